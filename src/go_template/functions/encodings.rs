//! JSON, YAML, Base64 and checksums.

use base64::Engine as _;
use base64::engine::general_purpose::STANDARD;
use gotmpl::Value;
use serde_json::Value as Json;
use sha2::{Digest, Sha256};

use super::{Arguments, Function, Outcome};
use crate::go_template::values::{from_json, list, map, text, to_json};
use crate::yaml::json_of;

#[rustfmt::skip]
pub const FUNCTIONS: &[Function] = &[
    ("toJson", 1..=1, |given| Ok(text(safe_in_html(&to_json(given.any(0)).to_string())))),
    ("toPrettyJson", 1..=1, |given| Ok(text(safe_in_html(&format!("{:#}", to_json(given.any(0))))))),
    ("toRawJson", 1..=1, |given| Ok(text(to_json(given.any(0)).to_string()))),
    ("fromJson", 1..=1, |given| Ok(from_json(&serde_json::from_str(given.text(0)?).unwrap_or_default()))),
    ("toYaml", 1..=1, |given| Ok(text(yaml_lines(&to_json(given.any(0))).join("\n")))),
    ("fromYaml", 1..=1, |given| from_yaml(given, map(Default::default()))),
    ("fromYamlArray", 1..=1, |given| from_yaml(given, list([]))),
    ("b64enc", 1..=1, |given| Ok(text(STANDARD.encode(given.text(0)?)))),
    ("b64dec", 1..=1, decode),
    ("sha256sum", 1..=1, checksum),
];

/// Go writes these three as escapes.
fn safe_in_html(json: &str) -> String {
    json.replace('<', r"\u003c")
        .replace('>', r"\u003e")
        .replace('&', r"\u0026")
}

/// `empty` is what empty text gives, and has the type that any other must give.
fn from_yaml(given: Arguments, empty: Value) -> Outcome {
    match json_of(given.text(0)?).map(|json| from_json(&json)) {
        Some(Value::Nil) => Ok(empty),
        Some(value) if value.type_name() == empty.type_name() => Ok(value),
        _ => Err(given.mismatch(0, empty.type_name())),
    }
}

/// Block style as Go writes it, in which a list is not indented below its key.
fn yaml_lines(value: &Json) -> Vec<String> {
    let mut lines = Vec::new();
    match value {
        Json::Object(fields) if !fields.is_empty() => {
            for (key, field) in fields {
                let key = yaml_string(key);
                let below = yaml_lines(field);
                let margin = match field {
                    Json::Object(inner) if !inner.is_empty() => "  ",
                    Json::Array(inner) if !inner.is_empty() => "",
                    _ => {
                        lines.push(format!("{key}: {}", below[0]));
                        continue;
                    }
                };
                lines.push(format!("{key}:"));
                lines.extend(below.iter().map(|line| format!("{margin}{line}")));
            }
        }
        Json::Array(items) if !items.is_empty() => {
            for item in items {
                for (position, line) in yaml_lines(item).into_iter().enumerate() {
                    let margin = if position == 0 { "- " } else { "  " };
                    lines.push(format!("{margin}{line}"));
                }
            }
        }
        Json::String(value) => lines.push(yaml_string(value)),
        other => lines.push(other.to_string()),
    }
    lines
}

/// Plain if that reads back as the same string, and otherwise in quotes.
fn yaml_string(value: &str) -> String {
    let string = Json::from(value);
    let is_plain = !value.contains(['\n', '{'])
        && json_of(&format!("- {value}")).is_some_and(|read| read[0] == string);
    if is_plain {
        value.into()
    } else {
        string.to_string()
    }
}

fn decode(given: Arguments) -> Outcome {
    let bytes = STANDARD
        .decode(given.text(0)?)
        .map_err(|_| given.mismatch(0, "Base64"))?;
    Ok(text(String::from_utf8_lossy(&bytes)))
}

fn checksum(given: Arguments) -> Outcome {
    let digest = Sha256::digest(given.text(0)?);
    let digits: String = digest.iter().map(|byte| format!("{byte:02x}")).collect();
    Ok(text(digits))
}
