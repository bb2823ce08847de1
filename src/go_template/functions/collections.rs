//! Functions of lists and maps.

use std::collections::HashSet;

use gotmpl::Value;

use super::{Arguments, Function, MANY, Outcome};
use crate::go_template::budget::check_product;
use crate::go_template::values::{Fields, list, map, text};

#[rustfmt::skip]
pub const FUNCTIONS: &[Function] = &[
    ("list", 0..=MANY, |given| Ok(list(given.0.to_vec()))),
    ("until", 1..=1, until),
    ("first", 1..=1, |given| Ok(given.list(0)?.first().cloned().unwrap_or(Value::Nil))),
    ("last", 1..=1, |given| Ok(given.list(0)?.last().cloned().unwrap_or(Value::Nil))),
    ("rest", 1..=1, |given| Ok(list(given.list(0)?.iter().skip(1).cloned()))),
    ("initial", 1..=1, |given| Ok(list(given.list(0)?.split_last().map_or(&[][..], |(_, others)| others).to_vec()))),
    ("append", 2..=2, |given| Ok(list([given.list(0)?, given.from(1)].concat()))),
    ("push", 2..=2, |given| Ok(list([given.list(0)?, given.from(1)].concat()))),
    ("prepend", 2..=2, |given| Ok(list([given.from(1), given.list(0)?].concat()))),
    ("concat", 0..=MANY, concatenate),
    ("reverse", 1..=1, |given| Ok(list(given.list(0)?.iter().rev().cloned()))),
    ("compact", 1..=1, |given| Ok(list(given.list(0)?.iter().filter(|item| item.is_truthy()).cloned()))),
    ("without", 1..=MANY, |given| Ok(list(given.list(0)?.iter().filter(|item| !given.from(1).contains(item)).cloned()))),
    ("uniq", 1..=1, unique),
    ("has", 2..=2, |given| Ok(Value::Bool(given.list(1).unwrap_or_default().contains(given.any(0))))),
    ("slice", 1..=3, slice),
    ("sortAlpha", 1..=1, sort),
    ("toStrings", 1..=1, |given| Ok(list(given.list(0)?.iter().map(|item| text(item.to_string()))))),
    ("dict", 0..=MANY, dictionary),
    ("get", 2..=2, |given| Ok(given.map(0)?.get(given.text(1)?).cloned().unwrap_or(text("")))),
    ("hasKey", 2..=2, |given| Ok(Value::Bool(given.map(0)?.contains_key(given.text(1)?)))),
    ("dig", 3..=MANY, dig),
    ("keys", 0..=MANY, keys),
    ("values", 1..=1, |given| Ok(list(given.map(0)?.values().cloned()))),
    ("pluck", 1..=MANY, pluck),
    ("pick", 1..=MANY, |given| filter(given, true)),
    ("omit", 1..=MANY, |given| filter(given, false)),
    ("unset", 2..=2, |given| filter(given, false)),
    ("set", 3..=3, set),
    ("merge", 1..=MANY, |given| merge(given, false)),
    ("mergeOverwrite", 1..=MANY, |given| merge(given, true)),
    ("deepCopy", 1..=1, |given| Ok(given.any(0).clone())),
    ("deepEqual", 2..=2, |given| Ok(Value::Bool(given.any(0) == given.any(1)))),
];

fn until(given: Arguments) -> Outcome {
    check_product(given.count(0)?, 1)?;
    Ok(list((0..given.integer(0)?).map(Value::Int)))
}

fn concatenate(given: Arguments) -> Outcome {
    let mut all = Vec::new();
    for position in 0..given.0.len() {
        all.extend_from_slice(given.list(position)?);
    }
    Ok(list(all))
}

fn unique(given: Arguments) -> Outcome {
    let mut seen = HashSet::new();
    let mut items = given.list(0)?.to_vec();
    items.retain(|item| seen.insert(format!("{item:?}")));
    Ok(list(items))
}

/// Sprig's takes the place of Go's own, and refuses a string.
fn slice(given: Arguments) -> Outcome {
    given.list(0)?;
    let bound = |position: usize| given.0.get(position).and_then(Value::as_int);
    given.any(0).slice(bound(1), bound(2))
}

fn sort(given: Arguments) -> Outcome {
    let mut texts: Vec<String> = given.list(0)?.iter().map(Value::to_string).collect();
    texts.sort();
    Ok(list(texts.into_iter().map(text)))
}

fn dictionary(given: Arguments) -> Outcome {
    let value = |pair: &[Value]| pair.get(1).cloned().unwrap_or(text(""));
    let entry = |pair: &[Value]| (pair[0].to_string().into(), value(pair));
    Ok(map(given.0.chunks(2).map(entry).collect()))
}

/// Takes the keys, a default and the map.
fn dig(given: Arguments) -> Outcome {
    let last = given.0.len() - 1;
    let mut value = given.any(last);
    for position in 0..last - 1 {
        let Value::Map(fields) = value else {
            return Err(given.mismatch(last, "nested maps"));
        };
        match fields.get(given.text(position)?) {
            Some(inner) => value = inner,
            None => return Ok(given.any(last - 1).clone()),
        }
    }
    Ok(value.clone())
}

fn keys(given: Arguments) -> Outcome {
    let mut all = Vec::new();
    for position in 0..given.0.len() {
        all.extend(given.map(position)?.keys().cloned().map(text));
    }
    Ok(list(all))
}

fn pluck(given: Arguments) -> Outcome {
    let key = given.text(0)?;
    let found = given.from(1).iter().filter_map(|fields| fields.field(key));
    Ok(list(found.cloned()))
}

fn filter(given: Arguments, keeps_named: bool) -> Outcome {
    let mut fields = given.map(0)?.clone();
    let names: Vec<&str> = given.from(1).iter().filter_map(Value::as_str).collect();
    fields.retain(|key, _| names.contains(&key.as_ref()) == keeps_named);
    Ok(map(fields))
}

fn set(given: Arguments) -> Outcome {
    let mut fields = given.map(0)?.clone();
    fields.insert(given.text(1)?.into(), given.any(2).clone());
    Ok(map(fields))
}

fn merge(given: Arguments, overwrites: bool) -> Outcome {
    let mut merged = given.map(0)?.clone();
    for position in 1..given.0.len() {
        merged = merge_fields(&merged, given.map(position)?, overwrites);
    }
    Ok(map(merged))
}

/// An empty value gives way even where nothing is to be overwritten.
fn merge_fields(base: &Fields, top: &Fields, overwrites: bool) -> Fields {
    let mut merged = base.clone();
    for (key, new) in top {
        let value = match (base.get(key), new) {
            (Some(Value::Map(old)), Value::Map(new)) => map(merge_fields(old, new, overwrites)),
            (Some(old), _) if !overwrites && old.is_truthy() => old.clone(),
            _ => new.clone(),
        };
        merged.insert(key.clone(), value);
    }
    merged
}
