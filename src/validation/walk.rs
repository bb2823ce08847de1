//! Walks an object beside its schema and its live copy.

use foldhash::HashMap;
use serde_json::Value;

use super::bounds::{other_type, out_of_bounds};
use super::fault::{Fault, Hint, Problem};
use super::{Dialect, expressions, formats, stored};
use crate::knowledge::api::{Choice, Combination, Schema};
use crate::knowledge::template::{ObjectScope, applies};
use crate::kube::HIDDEN;
use crate::opaque;
use crate::text::{clipped, listed, nearest};
use crate::yaml::Node;

pub struct Walk<'d, 's> {
    dialect: Dialect,
    path: Vec<Step<'d>>,
    /// The maps around the current value, with their schemas.
    maps: Vec<(Node<'d>, &'s Schema)>,
    pub faults: Vec<Fault<'d>>,
}

enum Step<'d> {
    Key(&'d str),
    Item(usize),
}

impl<'d, 's> Walk<'d, 's> {
    pub fn new(dialect: Dialect) -> Self {
        Self {
            dialect,
            path: Vec::new(),
            maps: Vec::new(),
            faults: Vec::new(),
        }
    }

    pub fn starting_at(mut self, path: &'d str) -> Self {
        self.path.push(Step::Key(path));
        self
    }

    pub fn value(&mut self, node: Node<'d>, old: Node<'d>, schema: &'s Schema) {
        let known = self.faults.len();
        self.known_value(node, old, schema);
        if self.faults.len() > known && node.is_opaque() {
            self.faults.truncate(known);
        }
    }

    /// Few values are opaque, so that is asked only of one that has a fault.
    fn known_value(&mut self, node: Node<'d>, old: Node<'d>, schema: &'s Schema) {
        if node.is_null() {
            return;
        }
        if let Some(expected) = other_type(node, schema) {
            let text = format!("must be {expected}, but is {}", node.type_name());
            return self.add("", node, node.absent(), Problem::Type(text));
        }
        let known = self.faults.len();
        if let Some(referred) = schema.referred() {
            self.value(node, old, referred);
        }
        if node.is_map() {
            self.map(node, old, schema);
        } else if node.is_list() {
            self.list(node, old, schema);
        }
        if let Some(problem) = self
            .unlisted(node, schema)
            .or_else(|| out_of_bounds(node, schema).map(Problem::Value))
        {
            self.add("", node, old, problem);
        }
        if let Some([least, most]) = schema.usual_range
            && node
                .int()
                .is_some_and(|number| number != 0 && !(least..=most).contains(&number))
        {
            self.add(
                "",
                node,
                old,
                Problem::Unusual(format!("must be from {least} to {most}")),
            );
        }
        if !fits_alternatives(node, schema) {
            self.add(
                "",
                node,
                old,
                Problem::Rule("it must fit exactly one of the forms that the schema allows".into()),
            );
        }
        // The server evaluates no rule on a value of the wrong shape.
        if self.faults[known..]
            .iter()
            .all(|fault| !matches!(fault.problem, Problem::Type(_) | Problem::Missing(_)))
        {
            for problem in expressions::broken(node, old, schema) {
                self.add("", node, old, problem);
            }
        }
    }

    /// `field` is a path below the current value, or empty.
    fn add(&mut self, field: &str, node: Node<'d>, old: Node<'d>, problem: Problem<'d>) {
        let mut path = String::new();
        for step in &self.path {
            match step {
                Step::Key(key) => path += &format!(".{}", clipped(key, 80)),
                Step::Item(position) => path += &format!("[{position}]"),
            }
        }
        path = format!("{path}.{}", clipped(field, 80))
            .trim_matches('.')
            .into();
        let is_unchanged = old.exists() && old.to_json() == node.to_json();
        self.faults.push(Fault {
            path,
            node,
            problem,
            is_unchanged,
        });
    }

    fn map(&mut self, node: Node<'d>, old: Node<'d>, schema: &'s Schema) {
        let mut unknown = Vec::new();
        if schema.reference.is_none() {
            self.maps.push((node, schema));
            for (key, value) in node.entries() {
                if let Some(text) = schema
                    .keys_are
                    .and_then(|format| formats::mismatch(format, key))
                {
                    // A value that has run over its line becomes a key.
                    let is_secret = self.maps[0].0.get("kind").is("Secret") && self.maps.len() == 2;
                    let shown = if is_secret { HIDDEN } else { key.str() };
                    self.add(
                        shown,
                        key,
                        key.absent(),
                        Problem::Value(format!("is a key, and {text}")),
                    );
                }
                let Some(field) = schema.field(key.str()) else {
                    unknown.push(key);
                    continue;
                };
                self.path.push(Step::Key(key.str()));
                self.value(value, old.get(key.str()), field);
                self.path.pop();
            }
            self.maps.pop();
        }
        let is_absent = |name: &&String| {
            let field = schema.properties.get(*name);
            let is_kept = node.get(name).exists()
                || (node.entry(name).is_some() && field.is_some_and(|field| field.nullable));
            !is_kept && field.is_none_or(|field| field.default.is_none())
        };
        let needed = schema.needs.iter().filter(|path| is_unset(node, path));
        let mut missing: Vec<&String> = schema
            .required
            .iter()
            .filter(is_absent)
            .chain(needed)
            .collect();
        missing.dedup_by(|later, earlier| later.starts_with(&format!("{earlier}.")));
        for path in missing {
            // One slip gives one fault.
            match unknown
                .iter()
                .position(|key| nearest(key.str(), [path.as_str()]).is_some())
            {
                Some(position) => {
                    let key = unknown.remove(position);
                    let text = format!(
                        "is required, and `{}` is not how it is spelt",
                        clipped(key.str(), 80)
                    );
                    self.add(path, key, key.absent(), Problem::Missing(text));
                }
                None => self.add(path, node, old, Problem::Missing("is required".into())),
            }
        }
        for rule in &schema.refuses {
            self.combination(node, rule);
        }
        // A field that is newer than the table may be a further choice, and a near miss is told as such.
        let is_explained = |key: &Node| {
            self.may_be_newer(key.str(), schema) || self.hint(node, key.str(), schema).is_some()
        };
        if !unknown.iter().any(is_explained) {
            self.choice(node, schema);
        }
        for key in unknown {
            let hint = self.hint(node, key.str(), schema);
            let may_be_newer = self.may_be_newer(key.str(), schema);
            self.add(
                key.str(),
                key,
                key.absent(),
                Problem::Unknown { hint, may_be_newer },
            );
        }
    }

    fn may_be_newer(&self, key: &str, schema: &Schema) -> bool {
        let is_word = key.starts_with(char::is_lowercase) && key.chars().all(char::is_alphanumeric);
        self.dialect != Dialect::Crd
            && is_word
            && !schema.settled
            && !self.is_near_known(key, schema)
    }

    fn is_near_known(&self, key: &str, schema: &Schema) -> bool {
        nearest(key, schema.properties.keys().map(String::as_str)).is_some()
            || self
                .maps
                .last()
                .is_some_and(|(_, parent)| parent.properties.contains_key(key))
            || schema
                .properties
                .values()
                .any(|field| fields_of(field).properties.contains_key(key))
    }

    /// None where the right field is set too, since nothing is lost then.
    fn hint(&self, node: Node, key: &str, schema: &Schema) -> Option<Hint> {
        if let Some(name) = nearest(key, schema.properties.keys().map(String::as_str)) {
            return node.get(name).is_null().then(|| Hint::Spelt(name.into()));
        }
        let value = node.get(key);
        let takes_it = |map: &Schema| {
            map.properties
                .get(key)
                .is_some_and(|field| other_type(value, field.resolved()).is_none())
        };
        if value.is_empty() {
            return None;
        }
        if let Some((parent, _)) = self.maps.last().filter(|(_, parent)| takes_it(parent)) {
            return parent.get(key).is_null().then_some(Hint::LevelUp);
        }
        let (name, _) = schema
            .properties
            .iter()
            .find(|(name, field)| node.get(name).exists() && takes_it(fields_of(field)))?;
        let below = node.get(name);
        below
            .items()
            .chain([below])
            .all(|map| map.get(key).is_null())
            .then(|| Hint::Below(name.clone()))
    }

    fn combination(&mut self, node: Node<'d>, rule: &Combination) {
        let is_written = |path: &&String| node.at(path).is_map() || !node.at(path).is_empty();
        let is_lacking = |path: &&String| is_unset(node, path);
        let (path, place, problem) = if let Some(path) = rule.with.as_ref().filter(is_written) {
            (
                path,
                node.at(path),
                Problem::Value(format!("is not allowed {}", rule.why)),
            )
        } else if let Some(path) = rule.without.as_ref().filter(is_lacking) {
            (
                path,
                node,
                Problem::Missing(format!("is required {}", rule.why)),
            )
        } else if let Some(path) = &rule.lacking {
            (
                path,
                node.at(path),
                Problem::Missing(format!("needs {}", rule.why)),
            )
        } else {
            return;
        };
        let conditions = rule.when.iter().chain(&rule.unless);
        let mut tested = conditions.flat_map(|condition| condition.path.select(node));
        if applies(&rule.when, &rule.unless, &ObjectScope::of(node)) && !tested.any(Node::is_opaque)
        {
            self.add(path, place, node.absent(), problem);
        }
    }

    fn choice(&mut self, node: Node<'d>, schema: &Schema) {
        let Some(choice) = schema.choice else { return };
        let options = schema
            .properties
            .iter()
            .filter(|(_, field)| field.reference.is_some())
            .map(|(name, _)| name);
        let chosen: Vec<_> = options
            .clone()
            .filter(|name| node.get(name).exists())
            .collect();
        if let [first, second, ..] = chosen[..] {
            self.add(
                second,
                node.get(second),
                node.absent(),
                Problem::Value(format!("is not allowed with `{first}`")),
            );
        } else if chosen.is_empty() && choice == Choice::One {
            let names = listed(options.map(|name| format!("`{name}`")), 6);
            self.add(
                "",
                node,
                node.absent(),
                Problem::Missing(format!("needs one of {names}")),
            );
        }
    }

    fn list(&mut self, node: Node<'d>, old: Node<'d>, schema: &'s Schema) {
        let item_schema = schema.item();
        let key_of = |item| stored::key_of(item, &schema.list_keys, item_schema);
        // As on the server, only the items of a list with keys have a live counterpart.
        let old_items: HashMap<_, _> = old
            .items()
            .filter_map(|item| Some((key_of(item).filter(|_| !schema.list_keys.is_empty())?, item)))
            .collect();
        for (position, item) in node.items().enumerate() {
            self.path.push(Step::Item(position));
            let old_item = (!old_items.is_empty())
                .then(|| old_items.get(&key_of(item)?))
                .flatten();
            self.value(
                item,
                old_item.copied().unwrap_or(item.absent()),
                item_schema,
            );
            if item.is_null()
                && item_schema.sort.is_some()
                && !item_schema.nullable
                && item_schema.default.is_none()
                && self.dialect != Dialect::Go
            {
                self.add(
                    "",
                    item,
                    item.absent(),
                    Problem::Type("must not be empty".into()),
                );
            }
            self.path.pop();
        }
        let is_keyed = matches!(schema.list_type.as_deref(), Some("set" | "map"));
        for keys in is_keyed
            .then_some(&schema.list_keys)
            .into_iter()
            .chain(&schema.unique)
        {
            let Some((first, second, key)) = repeated(node, keys, item_schema) else {
                continue;
            };
            let is_always_refused = self.dialect != Dialect::Go || schema.unique.contains(keys);
            let breaks_patch = second.0 > first.0 + 1
                && old.exists()
                && repeated(old, keys, item_schema).is_none();
            let [first, second] =
                [first.1, second.1].map(|item| keys.first().map_or(item, |key| item.get(key)));
            return self.add(
                "",
                second,
                node.absent(),
                Problem::Repeated {
                    first,
                    key,
                    is_always_refused,
                    breaks_patch,
                },
            );
        }
    }

    fn unlisted(&self, node: Node, schema: &Schema) -> Option<Problem<'d>> {
        let is_same = |allowed: &Value| {
            let value = node.to_json();
            *allowed == value || (value.is_number() && allowed.as_f64() == value.as_f64())
        };
        if schema.allowed.is_empty()
            || schema.allowed.iter().any(is_same)
            || (self.dialect == Dialect::Go && node.is(""))
        {
            return None;
        }
        let names = schema.allowed.iter().map(|value| {
            format!(
                "`{}`",
                clipped(value.as_str().unwrap_or(&value.to_string()), 40)
            )
        });
        let text = format!("must be one of {}", listed(names, 8));
        let is_word = node.str().starts_with(char::is_uppercase)
            && node.str().chars().all(char::is_alphanumeric);
        let may_be_newer = self.dialect != Dialect::Crd
            && is_word
            && nearest(node.str(), schema.allowed.iter().filter_map(Value::as_str)).is_none();
        let is_settled = self.maps.last().is_some_and(|(_, map)| map.settled);
        Some(if may_be_newer && !is_settled {
            Problem::UnlistedValue(text)
        } else {
            Problem::Value(text)
        })
    }
}

/// The schema of a field that is a map, or that of its items.
fn fields_of(field: &Schema) -> &Schema {
    field.items.as_deref().unwrap_or(field).resolved()
}

/// Whether Go sees the zero value there. What lies below a value of the wrong type is not known.
fn is_unset(map: Node, path: &str) -> bool {
    let mut node = map;
    for key in path.split(['.']) {
        if node.exists() && !node.is_map() {
            return false;
        }
        node = node.get(key);
    }
    !node.is_map() && (node.is_empty() || node.int() == Some(0) || node.bool() == Some(false))
}

/// Whether the value meets `allOf`, `anyOf`, `oneOf` and `not`.
fn fits_alternatives(node: Node, schema: &Schema) -> bool {
    if schema.all_of.is_empty()
        && schema.any_of.is_empty()
        && schema.one_of.is_empty()
        && schema.not.is_none()
    {
        return true;
    }
    // The server judges the value with its defaults, and an opaque one may be anything.
    let stored = stored::value(node, schema);
    let has_default = stored
        .as_object()
        .is_some_and(|fields| fields.keys().any(|key| node.get(key).is_null()));
    if has_default || opaque::is_opaque(&stored.to_string()) {
        return true;
    }
    let fits = |alternative: &Schema| {
        let mut walk = Walk::new(Dialect::Crd);
        walk.value(node, node.absent(), alternative);
        walk.faults
            .iter()
            .all(|fault| matches!(fault.problem, Problem::Unknown { .. }))
    };
    schema.all_of.iter().all(fits)
        && (schema.any_of.is_empty() || schema.any_of.iter().any(fits))
        && (schema.one_of.is_empty() || schema.one_of.iter().filter(|form| fits(form)).count() == 1)
        && !schema.not.as_deref().is_some_and(fits)
}

type Numbered<'d> = (usize, Node<'d>);

/// The first two items that agree on the keys, with those keys' values.
fn repeated<'d>(
    list: Node<'d>,
    keys: &[String],
    item_schema: &Schema,
) -> Option<(Numbered<'d>, Numbered<'d>, String)> {
    list.items().nth(1)?;
    let mut seen = HashMap::default();
    list.items().enumerate().find_map(|(position, item)| {
        let key = stored::key_of(item, keys, item_schema)?;
        Some((
            seen.insert(key.clone(), (position, item))?,
            (position, item),
            key.into(),
        ))
    })
}
