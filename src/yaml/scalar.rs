//! Types unquoted scalars as kubectl does, by YAML 1.1: `yes` is a boolean and `010` is eight.

/// The prefixes of whole numbers, each with its radix, in the order in which they are tried.
const RADIX_PREFIXES: [(&str, u32); 5] = [("0x", 16), ("0o", 8), ("0b", 2), ("0", 8), ("", 10)];

/// The type of a scalar, with its value unless that is its text.
#[derive(PartialEq)]
pub enum Scalar {
    Null,
    Bool(bool),
    Int(i64),
    Float(f64),
    Text,
}

impl Scalar {
    /// What `text` means when it is written without quotes.
    pub fn of_plain(text: &str) -> Self {
        if spells_null(text) {
            return Self::Null;
        }
        match text {
            "y" | "Y" | "yes" | "Yes" | "YES" | "on" | "On" | "ON" | "true" | "True" | "TRUE" => {
                Self::Bool(true)
            }
            "n" | "N" | "no" | "No" | "NO" | "off" | "Off" | "OFF" | "false" | "False"
            | "FALSE" => Self::Bool(false),
            _ if text.starts_with(can_start_number) => number_or_text(&text.replace('_', "")),
            _ => Self::Text,
        }
    }
}

/// Whether `text` means null when it is written without quotes.
pub fn spells_null(text: &str) -> bool {
    matches!(text, "" | "~" | "null" | "Null" | "NULL")
}

fn can_start_number(c: char) -> bool {
    matches!(c, '0'..='9' | '+' | '-' | '.')
}

fn number_or_text(text: &str) -> Scalar {
    if let Some(value) = whole_number(text) {
        return Scalar::Int(value);
    }
    match text.parse::<f64>() {
        Ok(value) if value.is_finite() => Scalar::Float(value),
        _ => Scalar::Text,
    }
}

fn whole_number(text: &str) -> Option<i64> {
    let sign = if text.starts_with('-') { -1 } else { 1 };
    let unsigned = text.strip_prefix(['+', '-']).unwrap_or(text);
    for (prefix, radix) in RADIX_PREFIXES {
        // `from_str_radix` would accept a second sign after the prefix.
        if let Some(digits) = unsigned.strip_prefix(prefix)
            && !digits.starts_with(['+', '-'])
            && let Ok(value) = i64::from_str_radix(digits, radix)
        {
            return Some(sign * value);
        }
    }
    None
}
