//! What a schema says of one value by itself: its type, its format and its limits.

use regex_lite::Regex;
use serde_json::Value;

use super::{formats, stored};
use crate::knowledge::api::{Schema, Sort};
use crate::text::clipped;
use crate::yaml::Node;

/// What the value must be, if it is something else.
pub fn other_type(node: Node, schema: &Schema) -> Option<&'static str> {
    let is_whole = || number(node).is_some_and(|number| number.fract() == 0.0);
    let (fits, expected) = match schema.sort {
        _ if schema.is_int_or_string => {
            (node.is_string() || is_whole(), "a whole number or a string")
        }
        None => return None,
        Some(Sort::Object) => (node.is_map(), "a map"),
        Some(Sort::Array) => (node.is_list(), "a list"),
        Some(Sort::String) => (node.is_string(), "a string"),
        Some(Sort::Integer) => (is_whole(), "a whole number"),
        Some(Sort::Number) => (number(node).is_some(), "a number"),
        Some(Sort::Boolean) => (node.bool().is_some(), "true or false"),
    };
    (!fits).then_some(expected)
}

fn number(node: Node) -> Option<f64> {
    node.text()
        .filter(|_| !node.is_string())
        .and_then(|_| node.to_json().as_f64())
}

pub fn out_of_bounds(node: Node, schema: &Schema) -> Option<String> {
    if let Some(text) = schema.is.and_then(|format| formats::mismatch(format, node)) {
        return Some(text);
    }
    if let Some(pattern) = schema.pattern.as_ref().filter(|_| node.is_string())
        && pattern
            .get(|text| Regex::new(text).ok())
            .is_some_and(|regex| !regex.is_match(node.str()))
    {
        return Some(format!("must match `{}`", clipped(&pattern.text, 100)));
    }
    if let Some(least) = schema.minimum.filter(|&least| {
        number(node)
            .is_some_and(|value| value < least || (value == least && schema.exclusive_minimum))
    }) {
        return Some(format!(
            "must be {} {least}",
            if schema.exclusive_minimum {
                "above"
            } else {
                "at least"
            }
        ));
    }
    if let Some(most) = schema.maximum.filter(|&most| {
        number(node)
            .is_some_and(|value| value > most || (value == most && schema.exclusive_maximum))
    }) {
        return Some(format!(
            "must be {} {most}",
            if schema.exclusive_maximum {
                "below"
            } else {
                "at most"
            }
        ));
    }
    schema.min_size.or(schema.max_size)?;
    let (size, unit) = match stored::value(node, schema) {
        Value::String(text) => (text.chars().count(), "characters"),
        Value::Array(items) => (items.len(), "items"),
        Value::Object(fields) => (fields.len(), "fields"),
        _ => return None,
    };
    let too_few = schema
        .min_size
        .filter(|&least| size < least)
        .map(|least| format!("must have at least {least} {unit}"));
    too_few.or(schema
        .max_size
        .filter(|&most| size > most)
        .map(|most| format!("must have at most {most} {unit}")))
}
