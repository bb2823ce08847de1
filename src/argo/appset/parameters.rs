//! The parameters that generators give, and the two template styles that put them into text.

use serde_json::{Map, Value};

use super::obstacle::{Expanded, Obstacle};
use crate::argo::SetFault;
use crate::go_template::{self, Engine, Fault};
use crate::kube::{Labels, Object, Selector};

/// The values for one Application. Without `goTemplate` they are flat, with dots in their names.
#[derive(Clone, Default)]
pub struct Parameters {
    pub values: Map<String, Value>,
    /// They are those of the local cluster, of which no Secret is in the input.
    pub is_assumed: bool,
}

impl Parameters {
    pub fn of(values: Map<String, Value>) -> Self {
        Self {
            values,
            is_assumed: false,
        }
    }

    /// Lays `top` over these, map by map.
    pub fn merge(&mut self, top: &Self) {
        merge_maps(&mut self.values, &top.values);
        self.is_assumed |= top.is_assumed;
    }

    /// Each scalar as a string, named by the keys and list positions that lead to it.
    pub fn flattened(&self) -> Map<String, Value> {
        let mut flat = Map::new();
        for (key, value) in &self.values {
            add_scalars(&mut flat, key, value);
        }
        flat
    }

    pub fn is_selected_by(&self, selector: &Selector) -> bool {
        let flat = self.flattened();
        let pairs = flat
            .iter()
            .map(|(name, value)| (name.as_str(), value.as_str().unwrap_or("")));
        selector.matches(&Labels(pairs.collect()))
    }
}

fn merge_maps(base: &mut Map<String, Value>, top: &Map<String, Value>) {
    for (key, value) in top {
        match (base.get_mut(key), value) {
            (Some(Value::Object(old)), Value::Object(new)) => merge_maps(old, new),
            _ => {
                base.insert(key.clone(), value.clone());
            }
        }
    }
}

fn add_scalars(flat: &mut Map<String, Value>, name: &str, value: &Value) {
    match value {
        Value::Object(fields) => {
            for (key, field) in fields {
                add_scalars(flat, &format!("{name}.{key}"), field);
            }
        }
        Value::Array(items) => {
            for (position, item) in items.iter().enumerate() {
                add_scalars(flat, &format!("{name}.{position}"), item);
            }
        }
        scalar => {
            let text = match scalar {
                Value::Null => "<nil>".into(),
                Value::String(text) => text.clone(),
                Value::Number(number) => {
                    go_template::printed_number(number.as_f64().unwrap_or_default())
                }
                other => other.to_string(),
            };
            flat.insert(name.into(), text.into());
        }
    }
}

/// The language of a set's templates.
pub enum Style {
    /// The default, in which `{{path.basename}}` is replaced if there is such a parameter.
    Simple,
    /// With `goTemplate: true`, in which it is `{{.path.basename}}`.
    Go(Engine),
}

impl Style {
    pub fn of(set: &Object) -> Self {
        if set.at("spec.goTemplate").is_true() {
            Self::Go(Engine::new(set.at("spec.goTemplateOptions").texts()))
        } else {
            Self::Simple
        }
    }

    pub fn is_go(&self) -> bool {
        matches!(self, Self::Go(_))
    }

    /// Adds a parameter, nested or with dots in its name as the style has it.
    pub fn add(&self, parameters: &mut Parameters, path: &[&str], value: Value) {
        let nested = match self {
            Self::Simple => Value::from_iter([(path.join("."), value)]),
            Self::Go(_) => path
                .iter()
                .rev()
                .fold(value, |inner, key| Value::from_iter([(*key, inner)])),
        };
        if let Value::Object(top) = nested {
            merge_maps(&mut parameters.values, &top);
        }
    }

    /// `parameters` is a map.
    pub fn fill(&self, text: &str, parameters: &Value) -> Expanded<String> {
        let filled = match self {
            Self::Simple => replace_tags(text, parameters),
            Self::Go(engine) => engine.render(text, parameters),
        };
        filled.map_err(|fault| obstacle_of(fault, text))
    }

    /// None unless the parameters have all that the text reads.
    pub fn fill_if_complete(&self, text: &str, parameters: &Value) -> Option<String> {
        match self {
            Self::Simple => replace_tags(text, parameters).ok(),
            Self::Go(engine) => engine.strict().render(text, parameters).ok(),
        }
    }

    /// Fills every key and string of `template`, each as a template of its own.
    pub fn fill_all(&self, template: &Value, parameters: &Value) -> Expanded<Value> {
        match template {
            Value::String(text) => self.fill(text, parameters).map(Value::String),
            Value::Array(items) => items
                .iter()
                .map(|item| self.fill_all(item, parameters))
                .collect(),
            Value::Object(fields) => {
                let mut filled = Map::new();
                // Argo CD drops a null, so in `valuesObject` it does not remove the chart's default.
                for (key, value) in fields.iter().filter(|(_, value)| !value.is_null()) {
                    filled.insert(
                        self.fill(key, parameters)?,
                        self.fill_all(value, parameters)?,
                    );
                }
                Ok(Value::Object(filled))
            }
            other => Ok(other.clone()),
        }
    }
}

fn obstacle_of(fault: Fault, text: &str) -> Obstacle {
    match fault {
        Fault::Unsupported(what) => Obstacle::Unknown(format!(
            "its template uses {what}, which wavelint does not support"
        )),
        Fault::Doubtful => Obstacle::WrongType,
        Fault::TooLarge => {
            Obstacle::Unknown("its template makes too much text, or loops too often".into())
        }
        fault => Obstacle::Refused(SetFault::Template(fault), Some(text.into())),
    }
}

/// The text between each `{{` and `}}`, without the spaces at its ends.
pub fn tags(text: &str) -> impl Iterator<Item = &str> {
    text.split("{{")
        .skip(1)
        .filter_map(|opened| Some(opened.split_once("}}")?.0.trim()))
}

/// A tag that names no string stays as it is.
fn replace_tags(text: &str, parameters: &Value) -> Result<String, Fault> {
    let mut filled = String::new();
    let mut rest = text;
    while let Some((before, opened)) = rest.split_once("{{")
        && let Some((tag, after)) = opened.split_once("}}")
    {
        filled.push_str(before);
        match parameters[tag.trim()].as_str() {
            Some(value) => filled.push_str(value),
            None => filled.extend(["{{", tag, "}}"]),
        }
        if filled.len() > go_template::MAX_BYTES {
            return Err(Fault::TooLarge);
        }
        rest = after;
    }
    Ok(filled + rest)
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn the_simple_style_replaces_only_whole_names_of_strings() {
        let parameters = json!({"a.b": "x", "size": 3});
        let table = [
            ("{{a.b}}-{{ a.b }}", "x-x"),
            ("{{.a.b}}", "{{.a.b}}"),
            ("{{a.b | lower}}", "{{a.b | lower}}"),
            ("{{size}} {{ absent }}", "{{size}} {{ absent }}"),
            ("{{a.b", "{{a.b"),
        ];
        for (text, wanted) in table {
            assert_eq!(replace_tags(text, &parameters).unwrap(), wanted, "{text}");
        }
    }
}
