//! Between JSON and the engine's values.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use gotmpl::{TemplateError, Value};
use serde_json::Value as Json;

pub type Fields = BTreeMap<Arc<str>, Value>;

/// The parameters that Go keeps as maps of strings, in which a missing key reads as the empty string.
const STRING_MAPS: [&[&str]; 3] = [
    &["metadata", "labels"],
    &["metadata", "annotations"],
    &["values"],
];

/// The functions that tell a number from its text.
pub const NUMBER_FUNCTIONS: &str = "int int64 float64 printf toJson toYaml toPrettyJson toRawJson add add1 sub mul div mod max min eq ne lt le gt ge kindIs kindOf";

/// The functions that take only a `map[string]any`.
const MAP_FUNCTIONS: &str =
    "dig get hasKey keys values pluck pick omit set unset merge mergeOverwrite";

/// As Go prints a float, which every number in a file is: `1e+06` from a million on.
pub fn printed_number(number: f64) -> String {
    let scientific = format!("{number:e}");
    match scientific
        .split_once('e')
        .and_then(|(digits, exponent)| Some((digits, exponent.parse::<i32>().ok()?)))
    {
        Some((digits, exponent)) if !(-4..6).contains(&exponent) => {
            format!("{digits}e{exponent:+03}")
        }
        _ => number.to_string(),
    }
}

/// The engine prints every number in full, so one that Go prints otherwise is given to it as that text.
pub fn with_printed_numbers(json: &Json) -> Json {
    match json {
        Json::Number(number) => Some(printed_number(number.as_f64().unwrap_or_default()))
            .filter(|text| text.contains('e'))
            .map_or(json.clone(), Json::from),
        Json::Array(items) => items.iter().map(with_printed_numbers).collect(),
        Json::Object(fields) => fields
            .iter()
            .map(|(key, field)| (key, with_printed_numbers(field)))
            .collect(),
        other => other.clone(),
    }
}

/// Whether the call gives the labels or the annotations of a cluster to a function that cannot take them.
pub fn misuses_metadata(function: &str, arguments: &[Value], data: &Value) -> bool {
    let of_cluster = data.field("nameNormalized").and(data.field("metadata"));
    let is_metadata = |value: &Value| {
        ["labels", "annotations"].iter().any(|name| {
        matches!((of_cluster.and_then(|metadata| metadata.field(name)), value), (Some(Value::Map(own)), Value::Map(given)) if Arc::ptr_eq(own, given))
    })
    };
    match arguments {
        [keys @ .., _, _, map] if function == "dig" => {
            let mut value = Some(map);
            is_metadata(map)
                || keys.iter().any(|key| {
                    value = value.and_then(|map| map.field(key.as_str()?));
                    value.is_some_and(is_metadata)
                })
        }
        [map, ..] if function == "set" => is_metadata(map),
        _ => {
            MAP_FUNCTIONS.split(' ').any(|name| name == function)
                && arguments.iter().any(is_metadata)
        }
    }
}

/// As in Go, every number becomes a float.
pub fn from_json(json: &Json) -> Value {
    match json {
        Json::Null => Value::Nil,
        Json::Bool(value) => Value::Bool(*value),
        Json::Number(number) => Value::Float(number.as_f64().unwrap_or_default()),
        Json::String(value) => text(value.as_str()),
        Json::Array(items) => list(items.iter().map(from_json)),
        Json::Object(fields) => {
            let field = |(key, field): (&String, _)| (key.as_str().into(), from_json(field));
            map(fields.iter().map(field).collect())
        }
    }
}

pub fn to_json(value: &Value) -> Json {
    match value {
        Value::Bool(value) => (*value).into(),
        Value::Int(number) => (*number).into(),
        Value::Uint(number) => (*number).into(),
        Value::Float(number) if *number == (*number as i64) as f64 => (*number as i64).into(),
        Value::Float(number) => (*number).into(),
        Value::String(value) => value.as_ref().into(),
        Value::List(items) => items.iter().map(to_json).collect(),
        Value::Map(fields) => fields
            .iter()
            .map(|(key, field)| (key.as_ref(), to_json(field)))
            .collect(),
        Value::Nil | Value::Function(_) => Json::Null,
    }
}

pub fn text(value: impl Into<Arc<str>>) -> Value {
    Value::String(value.into())
}

pub fn list(items: impl IntoIterator<Item = Value>) -> Value {
    Value::List(items.into_iter().collect())
}

pub fn map(fields: Fields) -> Value {
    Value::Map(Arc::new(fields))
}

/// With `missingkey=zero`, each of the `fields` reads as empty in a map of strings that lacks it.
pub fn with_zero_values(parameters: &Json, fields: &BTreeSet<String>) -> Json {
    let mut filled = parameters.clone();
    for path in STRING_MAPS {
        if let Some(Json::Object(entries)) = filled.pointer_mut(&format!("/{}", path.join("/"))) {
            for field in fields {
                entries.entry(field).or_insert("".into());
            }
        }
    }
    filled
}

/// Go's `index`, which knows the maps of strings in `data`.
pub fn index_in(data: &Value) -> impl Fn(&[Value]) -> Result<Value, TemplateError> + use<> {
    let at = |path: &[&str]| match path.iter().try_fold(data, |value, key| value.field(key))? {
        Value::Map(fields) if fields.values().all(|field| field.as_str().is_some()) => {
            Some(fields.clone())
        }
        _ => None,
    };
    let string_maps: Vec<Arc<Fields>> = STRING_MAPS.into_iter().filter_map(at).collect();
    move |arguments| {
        let mut value = arguments.first().cloned().unwrap_or(Value::Nil);
        for key in arguments.iter().skip(1) {
            let is_string_map = matches!(&value, Value::Map(fields) if string_maps.iter().any(|known| Arc::ptr_eq(known, fields)));
            value = match value.index(key)? {
                Value::Nil if is_string_map => text(""),
                found => found,
            };
        }
        Ok(value)
    }
}
