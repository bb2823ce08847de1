//! Makes one Application of a set's template and one result of a generator.

use serde_json::Value;

use super::obstacle::{Expanded, Obstacle};
use super::parameters::{Parameters, Style, tags};
use crate::argo::SetFault;
use crate::kube::{Object, objects_of};
use crate::yaml::{self, Node, Schemas, json_of};

/// What Go prints for a parameter that is missing.
const NO_VALUE: &str = "<no value>";
const MAX_NAME_LENGTH: usize = 253;

/// The set's template, with the generator's own template laid over it.
pub fn for_generator(set: &Object, generator: Node) -> Value {
    let mut template = set.at("spec.template").to_json();
    for (_, settings) in generator.entries() {
        overlay(&mut template, settings.get("template").to_json());
    }
    template
}

pub fn render(
    set: &Object,
    template: &Value,
    style: &Style,
    parameters: &Parameters,
) -> Expanded<Object> {
    let values = Value::Object(parameters.values.clone());
    let mut application = style.fill_all(template, &values)?;
    if let Some(text) = set.at("spec.templatePatch").filled() {
        let patch = json_of(&style.fill(text, &values)?)
            .filter(|patch| patch.is_object() || patch.is_null());
        let fault = SetFault::Malformed("its templatePatch does not produce a valid YAML map");
        let invalid = Obstacle::Refused(fault, Some(text.into()));
        apply_patch(&mut application, patch.ok_or(invalid)?);
    }
    if !application["metadata"].is_object() {
        return Err(Obstacle::Unknown("its template has no metadata".into()));
    }
    if !style.is_go() {
        check_tags(&application)?;
    }
    let name = application["metadata"]["name"].as_str().unwrap_or("");
    check_name(name, template["metadata"]["name"].as_str())?;

    application["apiVersion"] = "argoproj.io/v1alpha1".into();
    application["kind"] = "Application".into();
    application["metadata"]["namespace"] = set.written.namespace.as_str().into();
    to_object(&application).ok_or_else(|| {
        Obstacle::Unknown("its template does not produce a valid Application".into())
    })
}

/// A patch cannot change the project.
fn apply_patch(application: &mut Value, mut patch: Value) {
    if let Some(Value::Object(spec)) = patch.get_mut("spec") {
        spec.remove("project");
    }
    if !patch.is_null() {
        merge_patch(application, patch);
    }
}

/// A JSON merge patch: maps are merged, null removes a key, and anything else replaces what was there.
pub fn merge_patch(base: &mut Value, patch: Value) {
    let Value::Object(changes) = patch else {
        *base = patch;
        return;
    };
    let mut fields = base.as_object_mut().map(std::mem::take).unwrap_or_default();
    for (key, change) in changes {
        if change.is_null() {
            fields.shift_remove(&key);
        } else {
            merge_patch(fields.entry(key).or_insert(Value::Null), change);
        }
    }
    *base = Value::Object(fields);
}

/// Lays `top` over `base`, merging maps key by key. A null or an empty string leaves the base as it is.
pub fn overlay(base: &mut Value, top: Value) {
    match (base, top) {
        (_, Value::Null) => {}
        (_, Value::String(text)) if text.is_empty() => {}
        (Value::Object(base_fields), Value::Object(top_fields)) => {
            for (key, value) in top_fields {
                overlay(base_fields.entry(key).or_insert(Value::Null), value);
            }
        }
        (base, top) => *base = top,
    }
}

/// A tag that is left in Helm values may be meant for Helm. In a name, an address or a path, it is a fault.
fn check_tags(application: &Value) -> Expanded<()> {
    let spec = &application["spec"];
    let mut fields = vec![&application["metadata"]["name"]];
    fields.extend(["server", "name"].map(|field| &spec["destination"][field]));
    let sources = spec["sources"].as_array().into_iter().flatten();
    for source in sources.chain([&spec["source"]]) {
        fields.extend(["repoURL", "path", "chart"].map(|field| &source[field]));
    }
    for tag in fields.into_iter().filter_map(Value::as_str).flat_map(tags) {
        let is_parameter =
            |character: char| character.is_ascii_alphanumeric() || "._-[]".contains(character);
        let is_for_another_tool = tag.trim_start_matches('.').starts_with(char::is_uppercase)
            || !tag.chars().all(is_parameter);
        if is_for_another_tool {
            return Err(Obstacle::Unknown(
                "its template has `{{ }}` that Argo CD leaves as they are".into(),
            ));
        }
        // A label or an annotation can be put on a cluster's Secret from outside. The Application is then skipped.
        if !tag.starts_with("metadata.") {
            let fault = SetFault::LiteralTag(tag.into());
            return Err(Obstacle::Refused(fault, Some(tag.into())));
        }
    }
    Ok(())
}

fn check_name(name: &str, written: Option<&str>) -> Expanded<()> {
    let is_letter_or_digit =
        |character: char| character.is_ascii_lowercase() || character.is_ascii_digit();
    let is_valid_part = |part: &str| {
        part.starts_with(is_letter_or_digit)
            && part.ends_with(is_letter_or_digit)
            && part
                .chars()
                .all(|character| is_letter_or_digit(character) || character == '-')
    };
    if name.len() <= MAX_NAME_LENGTH && name.split('.').all(is_valid_part) {
        Ok(())
    } else if name.contains("{{") {
        Err(Obstacle::UnknownClusters)
    } else if name.replace(NO_VALUE, "").contains(['<', '$']) {
        Err(Obstacle::Unknown(
            "the name of its Applications has a placeholder".into(),
        ))
    } else {
        let fault = SetFault::InvalidName(name.into());
        Err(Obstacle::Refused(fault, written.map(String::from)))
    }
}

fn to_object(value: &Value) -> Option<Object> {
    let documents = yaml::parse_text(value.to_string(), Schemas::Keep).ok()?;
    objects_of(documents.first()?).ok()?.pop()
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn a_null_is_passed_over_by_an_overlay_and_removes_in_a_patch() {
        let table = [
            (
                json!({"a": {"c": 2}}),
                json!({"a": {"b": [1], "c": 2}}),
                json!({"a": {"b": [1], "c": 2}}),
            ),
            (
                json!({"a": {"b": [2]}}),
                json!({"a": {"b": [2]}}),
                json!({"a": {"b": [2]}}),
            ),
            (
                json!({"a": {"b": ""}}),
                json!({"a": {"b": [1]}}),
                json!({"a": {"b": ""}}),
            ),
            (json!({"a": null}), json!({"a": {"b": [1]}}), json!({})),
        ];
        for (top, overlaid, patched) in table {
            let mut first = json!({"a": {"b": [1]}});
            let mut second = first.clone();
            overlay(&mut first, top.clone());
            merge_patch(&mut second, top);
            assert_eq!((first, second), (overlaid, patched));
        }
    }
}
