//! The values that the user gives a chart, merged as helm merges them. They decide what a chart that was not read is
//! taken to install.

use serde_json::Value;

use super::context::Context;
use crate::argo::HelmSettings;
use crate::files::FoundPath;
use crate::yaml::{self, Schemas};

/// The content of a values file. None if it cannot be read.
pub fn of_file(file: &FoundPath, context: &Context) -> Option<Value> {
    let documents = file.tree(&context.files).read_documents(&file.path).ok()?;
    Some(
        documents
            .first()
            .map_or(Value::Null, |document| document.root().to_json()),
    )
}

/// Lays an Application's inline values and parameters over `values`. None if those cannot be read.
pub fn with_inline(mut values: Value, settings: &HelmSettings) -> Option<Value> {
    for document in yaml::parse_text(settings.inline_values.as_str(), Schemas::Keep).ok()? {
        merge(&mut values, document.root().to_json());
    }
    for parameter in &settings.parameters {
        let mut nested = match parameter.value.parse::<bool>() {
            Ok(switch) if !parameter.force_string => switch.into(),
            _ => Value::from(parameter.value.as_str()),
        };
        // A dot after a backslash is part of a key.
        for key in parameter.name.replace("\\.", "\0").rsplit('.') {
            nested = Value::from_iter([(key.replace('\0', "."), nested)]);
        }
        merge(&mut values, nested);
    }
    Some(values)
}

/// Maps are merged key by key, and anything else replaces what was there.
pub fn merge(base: &mut Value, top: Value) {
    match (base, top) {
        (Value::Object(base), Value::Object(top)) => {
            for (key, value) in top {
                match base.get_mut(&key) {
                    Some(old) if !value.is_null() => merge(old, value),
                    _ => drop(base.insert(key, value)),
                }
            }
        }
        (_, Value::Null) => {}
        (base, top) => *base = top,
    }
}

/// The value at a path of keys joined by dots.
pub fn at<'v>(values: &'v Value, path: &str) -> &'v Value {
    path.split('.').fold(values, |value, key| &value[key])
}
