//! Evaluates the CEL rules of a CRD. One that cannot be evaluated is passed over.

use std::collections::HashMap;
use std::sync::{Arc, LazyLock};

use cel::extractors::This;
use cel::{Context, Env, RuntimeOptions};
use regex_lite::Regex;
use serde_json::Value;

use super::fault::Problem;
use super::stored;
use crate::knowledge::api::{Expression, Schema};
use crate::opaque;
use crate::text::clipped;
use crate::yaml::Node;

const MAX_RULE_BYTES: usize = 4_000;
const MAX_ITERATIONS: u64 = 100_000;
const MAX_VALUE_BYTES: f64 = 1e9;

/// A field with one of these names is `__NAME__` in a rule.
const RESERVED: &str = "true false null in as break const continue else for function if import let loop package namespace return var void while";

static ENVIRONMENT: LazyLock<Arc<Env>> = LazyLock::new(|| {
    let mut environment = Env::stdlib();
    environment.set_options(RuntimeOptions::default().with_max_iterations(MAX_ITERATIONS));
    for extension in [cel::extensions::strings, cel::extensions::sets] {
        environment
            .add_extension(extension)
            .expect("each is added once");
    }
    Arc::new(environment)
});

static LITERAL: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r#"'[^'\\"\n]*'|"[^'\\"\n]*""#).expect("the pattern is valid"));
static LOOP: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"\b(all|exists|exists_one|existsOne|filter|map|optMap|optFlatMap)\b")
        .expect("the pattern is valid")
});
static EXPANSION: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"\b(replace|join|format|quote)\s*[(/]").expect("the pattern is valid")
});

pub fn broken<'d>(node: Node<'d>, old: Node<'d>, schema: &Schema) -> Vec<Problem<'d>> {
    if schema.expressions.is_empty() {
        return Vec::new();
    }
    let values = [node, old].map(|node| stored::value(node, schema));
    let text = format!("{}{}", values[0], values[1]);
    if opaque::is_opaque(&text) || has_typed_text(node, schema) {
        return Vec::new();
    }
    let mut context = Context::with_env(ENVIRONMENT.clone());
    context
        .add_function("matches", matches)
        .expect("the crate is built without its own");
    context.add_variable_from_value("self", converted(&values[0], schema));
    context.add_variable_from_value("oldSelf", converted(&values[1], schema));
    let check = |expression: &Expression| {
        let rule = &expression.rule;
        let is_transition = rule.text.contains("oldSelf");
        if expression.optional_old_self
            || (is_transition && old.is_null())
            || !is_affordable(&rule.text, text.len())
        {
            return None;
        }
        let outcome = rule
            .get(|text| ENVIRONMENT.compile(text).ok())?
            .execute(&context)
            .ok()?;
        let message = clipped(
            expression.message.as_ref().unwrap_or(&rule.text).trim(),
            200,
        )
        .into();
        let problem = if is_transition {
            Problem::Transition { message, old }
        } else {
            Problem::Rule(message)
        };
        (outcome == cel::Value::Bool(false)).then_some(problem)
    };
    schema.expressions.iter().filter_map(check).collect()
}

/// The evaluator limits only iterations. Each loop can multiply the size of a value by what the rule adds or lists.
fn is_affordable(rule: &str, value_bytes: usize) -> bool {
    let code = LITERAL.replace_all(rule, "");
    let listed = if code.contains(['[', '{']) {
        code.matches(',').count()
    } else {
        0
    };
    let growth = (1 + code.matches('+').count() + listed) as f64;
    let bytes =
        (value_bytes + rule.len()) as f64 * growth.powi(1 + LOOP.find_iter(&code).count() as i32);
    rule.len() <= MAX_RULE_BYTES && !EXPANSION.is_match(&code) && bytes <= MAX_VALUE_BYTES
}

/// The server gives a rule such a text as a time, a duration or bytes, which compare otherwise.
fn has_typed_text(node: Node, schema: &Schema) -> bool {
    (node.is_string()
        && matches!(
            schema.format.as_deref(),
            Some("date" | "date-time" | "duration" | "byte")
        ))
        || node.items().any(|item| has_typed_text(item, schema.item()))
        || node.entries().any(|(key, value)| {
            schema
                .field(key.str())
                .is_some_and(|field| has_typed_text(value, field))
        })
}

fn matches(
    This(text): This<Arc<String>>,
    pattern: Arc<String>,
) -> Result<bool, cel::ExecutionError> {
    let regex = Regex::new(&pattern)
        .map_err(|error| cel::ExecutionError::function_error("matches", error))?;
    Ok(regex.is_match(&text))
}

fn converted(value: &Value, schema: &Schema) -> cel::Value {
    match value {
        Value::Null => cel::Value::Null,
        Value::Bool(flag) => cel::Value::Bool(*flag),
        Value::Number(number) => number.as_i64().map_or(
            cel::Value::Float(number.as_f64().unwrap_or_default()),
            cel::Value::Int,
        ),
        Value::String(text) => text.as_str().into(),
        Value::Array(items) => {
            let mut items: Vec<&Value> = items.iter().collect();
            // Such lists are equal in any order.
            if matches!(schema.list_type.as_deref(), Some("set" | "map")) {
                items.sort_by_cached_key(|item| {
                    schema
                        .list_keys
                        .first()
                        .map_or(*item, |key| &item[key])
                        .to_string()
                });
            }
            items
                .into_iter()
                .map(|item| converted(item, schema.item()))
                .collect::<Vec<_>>()
                .into()
        }
        Value::Object(fields) => {
            let mut map = HashMap::new();
            for (key, field) in fields.iter().filter(|(_, field)| !field.is_null()) {
                let field = converted(field, schema.field(key).unwrap_or(Schema::any()));
                // Newer servers take a reserved word as it is, too.
                if schema.properties.contains_key(key) {
                    map.insert(escaped(key), field.clone());
                }
                map.insert(key.clone(), field);
            }
            map.into()
        }
    }
}

fn escaped(name: &str) -> String {
    if RESERVED.split(' ').any(|word| word == name) {
        return format!("__{name}__");
    }
    name.replace("__", "__underscores__")
        .replace('.', "__dot__")
        .replace('-', "__dash__")
        .replace('/', "__slash__")
}
