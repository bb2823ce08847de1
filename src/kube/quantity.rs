//! Resource quantities, which the API server compares by value.

/// In millionths, so that `500m` and `0.5`, or `1Gi` and `1024Mi`, come out equal.
pub fn quantity(text: &str) -> Option<i128> {
    let (number, unit) = text.split_at(
        text.find(|c: char| !c.is_ascii_digit() && c != '.')
            .unwrap_or(text.len()),
    );
    let power = |units: [&str; 6]| {
        units
            .iter()
            .position(|known| *known == unit)
            .map(|n| n as i32 + 1)
    };
    let factor = match unit {
        "" => 1.0,
        "m" => 1e-3,
        _ => power(["k", "M", "G", "T", "P", "E"])
            .map(|n| 1000_f64.powi(n))
            .or(power(["Ki", "Mi", "Gi", "Ti", "Pi", "Ei"]).map(|n| 1024_f64.powi(n)))?,
    };
    Some((number.parse::<f64>().ok()? * factor * 1e6).round() as i128)
}
