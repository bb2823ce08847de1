//! Reads files that SOPS has encrypted. It leaves the keys in clear text, so only the values are opaque.

use serde_json::Value;

use crate::opaque;
use crate::yaml::{self, Node};

/// A document as it would be decrypted.
pub struct Decrypted {
    pub content: Value,
    /// A switch or a number had to be made up, since no word can stand for one.
    pub is_guessed: bool,
}

pub fn is_encrypted(document: Node) -> bool {
    document.get("sops").is_map()
}

pub fn decrypted(document: Node) -> Decrypted {
    let mut content = document.to_json();
    if let Some(fields) = content.as_object_mut() {
        fields.shift_remove("sops");
    }
    let is_guessed = replace_values(&mut content);
    Decrypted {
        content,
        is_guessed,
    }
}

/// Returns whether it has made one up.
fn replace_values(value: &mut Value) -> bool {
    let (new, is_guess) = match value {
        Value::Array(items) => {
            items.retain(|item| type_of(item) != Some("comment"));
            return items
                .iter_mut()
                .fold(false, |any, item| replace_values(item) | any);
        }
        Value::Object(fields) => {
            return fields
                .values_mut()
                .fold(false, |any, field| replace_values(field) | any);
        }
        _ => match type_of(value) {
            None => return false,
            Some("bool") => (true.into(), true),
            Some("int" | "float") => (1.into(), true),
            Some(_) => (opaque::stand_in_for(&value.to_string()).into(), false),
        },
    };
    *value = new;
    is_guess
}

/// What an encrypted value was before, as in `ENC[AES256_GCM,data:…,type:str]`.
fn type_of(value: &Value) -> Option<&str> {
    Some(
        value
            .as_str()?
            .strip_prefix("ENC[")?
            .strip_suffix(']')?
            .rsplit_once(",type:")?
            .1,
    )
}

/// The names of the variables in an encrypted file of YAML, JSON or `NAME=value` lines.
pub fn variable_names(text: &str) -> Vec<String> {
    let names: Vec<String> = match yaml::json_of(text) {
        Some(Value::Object(fields)) if fields.contains_key("sops") => {
            fields.keys().cloned().collect()
        }
        _ => text
            .lines()
            .filter(|line| !line.starts_with('#'))
            .filter_map(|line| Some(line.split_once('=')?.0.into()))
            .collect(),
    };
    names
        .into_iter()
        .filter(|name| name != "sops" && !name.starts_with("sops_"))
        .collect()
}
