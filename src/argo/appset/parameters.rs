//! The parameters that generators produce, and the `{{ }}` actions that put them into a template.

use std::collections::BTreeMap;

use serde_json::{Map, Value};

/// The values for one Application by dotted name, which both template styles can address.
pub type Parameters = BTreeMap<String, String>;

/// One parameter for each scalar in `value`, named by the keys and list positions that lead to it.
pub fn flatten(value: &Value) -> Parameters {
    let mut parameters = Parameters::new();
    add_scalars(&mut parameters, "", value);
    parameters
}

fn add_scalars(parameters: &mut Parameters, name: &str, value: &Value) {
    match value {
        Value::Null => {}
        Value::Object(fields) => {
            for (key, field) in fields {
                add_scalars(parameters, &child_name(name, key), field);
            }
        }
        Value::Array(items) => {
            for (position, item) in items.iter().enumerate() {
                add_scalars(parameters, &child_name(name, &position.to_string()), item);
            }
        }
        Value::String(text) => {
            parameters.insert(name.into(), text.clone());
        }
        Value::Bool(_) | Value::Number(_) => {
            parameters.insert(name.into(), value.to_string());
        }
    }
}

fn child_name(parent: &str, key: &str) -> String {
    if parent.is_empty() {
        key.into()
    } else {
        format!("{parent}.{key}")
    }
}

/// Fills the actions in every key and string of `template`.
pub fn substitute(template: &Value, parameters: &Parameters) -> Value {
    match template {
        Value::String(text) => Value::String(fill(text, parameters)),
        Value::Array(items) => items
            .iter()
            .map(|item| substitute(item, parameters))
            .collect(),
        Value::Object(fields) => {
            let mut filled = Map::new();
            for (key, value) in fields {
                filled.insert(fill(key, parameters), substitute(value, parameters));
            }
            Value::Object(filled)
        }
        other => other.clone(),
    }
}

/// Whether any string in `value` still holds an action.
pub fn has_template_action(value: &Value) -> bool {
    match value {
        Value::String(text) => text.contains("{{"),
        Value::Array(items) => items.iter().any(has_template_action),
        Value::Object(fields) => fields.values().any(has_template_action),
        _ => false,
    }
}

/// Replaces the actions in `text` that are understood, and leaves the others as they are.
pub fn fill(text: &str, parameters: &Parameters) -> String {
    let mut filled = String::new();
    let mut rest = text;
    while let Some((before, opened)) = rest.split_once("{{")
        && let Some((action, after)) = opened.split_once("}}")
    {
        filled.push_str(before);
        match evaluate(action.trim_matches(['-', ' ']), parameters) {
            Some(value) => filled.push_str(&value),
            None => filled.extend(["{{", action, "}}"]),
        }
        rest = after;
    }
    filled.push_str(rest);
    filled
}

/// The value of an action such as `.name | lower`, or `None` if it has none or is not understood.
fn evaluate(action: &str, parameters: &Parameters) -> Option<String> {
    let mut stages = action.split('|');
    let name = parameter_name(stages.next()?)?;
    let mut value = parameters.get(name.trim_start_matches('.')).cloned();
    for stage in stages {
        let words: Vec<_> = stage.split_whitespace().collect();
        match words[..] {
            ["default", fallback] if fallback.starts_with('"') => {
                if value.as_deref().is_none_or(str::is_empty) {
                    value = Some(fallback.trim_matches('"').into());
                }
            }
            ["lower"] => value = value.map(|value| value.to_lowercase()),
            ["normalize"] => value = value.map(|value| normalized(&value)),
            _ => return None,
        }
    }
    value
}

/// The dotted name that the first stage of an action reads, as `.a.b` or as `index .a "b"`.
fn parameter_name(stage: &str) -> Option<String> {
    let words: Vec<_> = stage.split_whitespace().collect();
    match words.as_slice() {
        [name] => Some(name.to_string()),
        ["index", collection, keys @ ..] => {
            let mut name = collection.to_string();
            for key in keys {
                name.push('.');
                name.push_str(key.trim_matches('"'));
            }
            Some(name)
        }
        _ => None,
    }
}

/// Makes a DNS name: lower case, with `-` for each other character, and no `-` or `.` at either end.
pub fn normalized(name: &str) -> String {
    let is_forbidden = |c: char| !c.is_ascii_alphanumeric() && c != '.';
    let replaced = name.to_lowercase().replace(is_forbidden, "-");
    replaced.trim_matches(['-', '.']).into()
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn sample() -> Parameters {
        flatten(&json!({
            "name": "_My App.",
            "empty": "",
            "unset": null,
            "cluster": {"zones": ["a", "b"], "size": 3, "is-live": true},
        }))
    }

    #[test]
    fn both_template_styles_read_parameters() {
        for (input, expected) in [
            ("{{name}}", "_My App."),
            ("a-{{ .cluster.size }}-{{- .empty -}}b", "a-3-b"),
            ("{{cluster.zones.0}}", "a"),
            ("{{index .cluster.zones 1}}", "b"),
            (r#"{{ index .cluster "is-live" }}"#, "true"),
        ] {
            assert_eq!(fill(input, &sample()), expected, "{input}");
        }
    }

    #[test]
    fn a_few_functions_are_understood() {
        for (input, expected) in [
            ("{{.name | lower}}", "_my app."),
            ("{{.name | normalize}}", "my-app"),
            (r#"{{.name | default "x"}}"#, "_My App."),
            (r#"{{.empty | default "x"}}"#, "x"),
            (r#"{{.unset | default "X" | lower}}"#, "x"),
        ] {
            assert_eq!(fill(input, &sample()), expected, "{input}");
        }
    }

    #[test]
    fn other_actions_are_left_as_they_are() {
        for (input, expected) in [
            ("{{ .unset }}-{{cluster.size}}", "{{ .unset }}-3"),
            ("{{.name | upper}}", "{{.name | upper}}"),
            ("{{.empty | default .name}}", "{{.empty | default .name}}"),
            ("{{if .name}}a{{end}}", "{{if .name}}a{{end}}"),
            ("{{name", "{{name"),
        ] {
            assert_eq!(fill(input, &sample()), expected, "{input}");
        }
    }

    #[test]
    fn keys_and_nested_strings_are_filled() {
        for (input, expected) in [
            (json!({"k{{cluster.size}}": 1}), json!({"k3": 1})),
            (json!([{"a": "{{cluster.size}}"}]), json!([{"a": "3"}])),
        ] {
            assert_eq!(substitute(&input, &sample()), expected);
        }
    }
}
