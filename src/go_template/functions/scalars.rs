//! Defaults, conditions, types and whole numbers.

use gotmpl::{TemplateError, Value};

use super::{Arguments, FAILED, Function, MANY, Outcome};
use crate::go_template::values::text;

#[rustfmt::skip]
pub const FUNCTIONS: &[Function] = &[
    ("default", 1..=MANY, |given| Ok(given.from(1).first().filter(|value| value.is_truthy()).unwrap_or(given.any(0)).clone())),
    ("coalesce", 0..=MANY, |given| Ok(given.0.iter().find(|value| value.is_truthy()).cloned().unwrap_or(Value::Nil))),
    ("empty", 1..=1, |given| Ok(Value::Bool(!given.any(0).is_truthy()))),
    ("all", 0..=MANY, |given| Ok(Value::Bool(given.0.iter().all(Value::is_truthy)))),
    ("any", 0..=MANY, |given| Ok(Value::Bool(given.0.iter().any(Value::is_truthy)))),
    ("ternary", 3..=3, |given| Ok(given.any(if given.boolean(2)? { 0 } else { 1 }).clone())),
    ("fail", 1..=1, |_| Err(TemplateError::Exec(FAILED.into()))),
    ("kindOf", 1..=1, |given| Ok(text(kind(given.any(0))))),
    ("kindIs", 2..=2, |given| Ok(Value::Bool(given.text(0)? == kind(given.any(1))))),
    ("toString", 1..=1, |given| Ok(text(given.any(0).to_string()))),
    ("int", 1..=1, |given| Ok(Value::Int(whole(given.any(0))))),
    ("int64", 1..=1, |given| Ok(Value::Int(whole(given.any(0))))),
    ("atoi", 1..=1, |given| Ok(Value::Int(given.text(0)?.parse().unwrap_or(0)))),
    ("float64", 1..=1, |given| Ok(Value::Float(given.any(0).to_string().parse().unwrap_or(0.0)))),
    ("add1", 1..=1, |given| Ok(Value::Int(whole(given.any(0)).wrapping_add(1)))),
    ("add", 1..=MANY, |given| fold(given, i64::checked_add)),
    ("sub", 2..=2, |given| fold(given, i64::checked_sub)),
    ("mul", 1..=MANY, |given| fold(given, i64::checked_mul)),
    ("div", 2..=2, |given| fold(given, i64::checked_div)),
    ("mod", 2..=2, |given| fold(given, i64::checked_rem)),
    ("max", 1..=MANY, |given| fold(given, |first, second| Some(first.max(second)))),
    ("min", 1..=MANY, |given| fold(given, |first, second| Some(first.min(second)))),
];

fn kind(value: &Value) -> &'static str {
    match value {
        Value::Nil => "invalid",
        Value::List(_) => "slice",
        other => other.type_name(),
    }
}

/// What is no number counts as 0.
fn whole(value: &Value) -> i64 {
    match value {
        Value::Bool(value) => i64::from(*value),
        Value::String(digits) => digits.parse().unwrap_or(0),
        other => other.as_int().unwrap_or(0),
    }
}

fn fold(given: Arguments, step: fn(i64, i64) -> Option<i64>) -> Outcome {
    let mut result = whole(given.any(0));
    for operand in given.from(1) {
        result = step(result, whole(operand)).ok_or(given.mismatch(0, "number in range"))?;
    }
    Ok(Value::Int(result))
}
