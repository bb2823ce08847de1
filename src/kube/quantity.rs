//! Resource quantities, which the API server compares by value.

/// The suffixes for the powers of 1000, from the first power up.
const DECIMAL_SUFFIXES: [&str; 6] = ["k", "M", "G", "T", "P", "E"];
/// The suffixes for the powers of 1024, from the first power up.
const BINARY_SUFFIXES: [&str; 6] = ["Ki", "Mi", "Gi", "Ti", "Pi", "Ei"];

/// The value of a quantity in millionths, so that `500m` and `0.5`, or `1Gi` and `1024Mi`, come out equal.
pub fn quantity(text: &str) -> Option<i128> {
    let suffix_start = text.find(|c: char| !c.is_ascii_digit() && !".+-".contains(c));
    let (number, suffix) = text.split_at(suffix_start.unwrap_or(text.len()));
    let number: f64 = number.parse().ok()?;
    let millionths = number * factor_of(suffix)? * 1e6;
    Some(millionths.round() as i128)
}

fn factor_of(suffix: &str) -> Option<f64> {
    match suffix {
        "" => return Some(1.0),
        "m" => return Some(1e-3),
        "u" => return Some(1e-6),
        "n" => return Some(1e-9),
        _ => {}
    }
    for (base, suffixes) in [(1000_f64, DECIMAL_SUFFIXES), (1024_f64, BINARY_SUFFIXES)] {
        if let Some(position) = suffixes.iter().position(|&known| known == suffix) {
            return Some(base.powi(position as i32 + 1));
        }
    }
    Some(10_f64.powi(suffix.strip_prefix(['e', 'E'])?.parse().ok()?))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn quantities_are_read_in_millionths() {
        for (input, expected) in [
            ("2", 2_000_000),
            ("0.5", 500_000),
            ("500m", 500_000),
            ("1k", 1_000_000_000),
            ("1.5M", 1_500_000_000_000),
            ("1Ki", 1_024_000_000),
            ("1Gi", 1_073_741_824_000_000),
            ("1024Mi", 1_073_741_824_000_000),
        ] {
            assert_eq!(quantity(input), Some(expected), "{input}");
        }
    }

    #[test]
    fn other_text_is_no_quantity() {
        for input in ["", "Gi", "1GB", "1K", "1 Gi", "1.2.3"] {
            assert_eq!(quantity(input), None, "{input}");
        }
    }
}
