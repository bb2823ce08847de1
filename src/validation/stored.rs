//! A value as the API server stores it: with defaults, and without what its schema lacks.

use std::borrow::Cow;

use serde_json::{Map, Value};

use crate::knowledge::api::{Format, Schema, Sort};
use crate::kube::quantity;
use crate::yaml::Node;

pub fn value(node: Node, schema: &Schema) -> Value {
    if node.is_null() {
        return schema
            .default
            .clone()
            .map_or(Value::Null, |default| with_defaults(default, schema));
    }
    with_defaults(node.to_json(), schema)
}

fn with_defaults(written: Value, schema: &Schema) -> Value {
    match written {
        Value::Object(mut fields) => {
            fields.retain(|key, value| {
                schema
                    .field(key)
                    .is_some_and(|field| !value.is_null() || field.nullable)
            });
            for (key, field) in &schema.resolved().properties {
                if let Some(default) = &field.default {
                    fields.entry(key).or_insert(default.clone());
                }
            }
            let filled = |(key, value): (String, Value)| {
                let value = with_defaults(value, schema.field(&key).unwrap_or(Schema::any()));
                (key, value)
            };
            fields.into_iter().map(filled).collect::<Map<_, _>>().into()
        }
        Value::Array(items) => items
            .into_iter()
            .map(|item| with_defaults(item, schema.item()))
            .collect(),
        Value::Number(number) if schema.sort == Some(Sort::Number) => number.as_f64().into(),
        other => other,
    }
}

/// The values of these fields of a list's item, or the item itself without any. None if the first is empty.
pub fn key_of<'d>(item: Node<'d>, keys: &[String], schema: &Schema) -> Option<Cow<'d, str>> {
    let text = |node: Node<'d>, schema: &Schema| {
        if node.is_string() {
            return Cow::Borrowed(node.str());
        }
        let stored = value(node, schema);
        Cow::Owned(stored.as_str().map_or(stored.to_string(), String::from))
    };
    let Some(first) = keys.first() else {
        return Some(text(item, schema));
    };
    item.get(first).filled()?;
    keys.iter()
        .map(|key| text(item.get(key), schema.at(key)))
        .reduce(|start, part| format!("{start}/{part}").into())
}

/// The first place at which two values differ.
#[derive(Clone, Copy)]
pub struct Difference<'d> {
    pub new: Node<'d>,
    pub old: Node<'d>,
}

/// Compares two values of one of Kubernetes' own types as the server does, after it has filled in its defaults.
pub struct Comparison<'a> {
    /// A dump holds values that no manifest does, so against one, only what the manifest says is compared.
    pub is_dump: bool,
    /// The nodes of both values that may change.
    pub passed_over: &'a [Node<'a>],
}

impl Comparison<'_> {
    pub fn first_difference<'d>(
        &self,
        new: Node<'d>,
        old: Node<'d>,
        schema: &Schema,
    ) -> Option<Difference<'d>> {
        let is_passed_over = |node: Node| {
            node.is_opaque() || self.passed_over.iter().any(|other| other.is_same_as(node))
        };
        if is_passed_over(new) || is_passed_over(old) || (self.is_dump && new.is_null()) {
            return None;
        }
        if new.is_map() || old.is_map() {
            let mut keys = new
                .entries()
                .chain(
                    old.entries()
                        .filter(|(key, _)| new.entry(key.str()).is_none()),
                )
                .map(|(key, _)| key.str());
            return keys.find_map(|key| match key {
                "status" | "creationTimestamp" => None,
                // The server brings it back from its old name `serviceAccount`, which no manifest owns.
                "serviceAccountName"
                    if new.get(key).is_null() && old.get("serviceAccount").is_null() =>
                {
                    None
                }
                "imagePullPolicy" if pull_policy(new) == pull_policy(old) => None,
                _ => self.first_difference(new.get(key), old.get(key), schema.field(key)?),
            });
        }
        if new.is_list() && old.is_list() && new.items().count() == old.items().count() {
            return new
                .items()
                .zip(old.items())
                .find_map(|(new, old)| self.first_difference(new, old, schema.item()));
        }
        (canonical(new, schema) != canonical(old, schema)).then_some(Difference { new, old })
    }
}

/// Go stores false, 0 and an empty text as it does a missing field.
fn canonical(node: Node, schema: &Schema) -> Value {
    if let Some(amount) = quantity(node.str()).filter(|_| schema.is == Some(Format::Quantity)) {
        return amount.to_string().into();
    }
    let stored = value(if node.is_empty() { node.absent() } else { node }, schema);
    if stored == false || stored == 0 {
        Value::Null
    } else {
        stored
    }
}

/// Its default depends on the image's tag.
fn pull_policy(container: Node<'_>) -> &str {
    let image = container
        .get("image")
        .str()
        .rsplit('/')
        .next()
        .unwrap_or("");
    let is_latest = image.ends_with(":latest") || !image.contains(':');
    container
        .get("imagePullPolicy")
        .filled()
        .unwrap_or(if is_latest { "Always" } else { "IfNotPresent" })
}
