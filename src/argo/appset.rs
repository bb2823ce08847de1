//! Expands an ApplicationSet as far as that is possible offline.

use std::collections::BTreeMap;
use std::sync::Arc;

use serde_json::Value;

use crate::kube::{Object, Origin, Selector, objects_of};
use crate::yaml::{self, Node, Schemas};

/// Values by dotted name, which both template styles can address.
type Parameters = BTreeMap<String, String>;

const MAX_APPLICATIONS: usize = 20_000;

/// What a git generator sees. Paths are relative to the repository's root; none means another repository.
pub trait Repository {
    fn directories(&self, url: &str, pattern: &str) -> Option<Vec<String>>;
    fn files(&self, url: &str, pattern: &str) -> Option<Vec<(String, Value)>>;
}

/// The Applications that `set` generates, or why they cannot be known.
pub fn expand(set: &Object, repository: &dyn Repository) -> Result<Vec<Object>, String> {
    if set.at("spec.templatePatch").filled().is_some() {
        return Err("it has a templatePatch".into());
    }
    let expander = Expander {
        repository,
        is_go: set.at("spec.goTemplate").is_true(),
    };
    let origin = Arc::new(Origin::Generator(set.site()));
    let mut applications = Vec::new();
    for generator in set.at("spec.generators").items() {
        let mut template = set.at("spec.template").to_json();
        generator
            .entries()
            .for_each(|(_, body)| overlay(&mut template, body.get("template").to_json()));
        for parameters in expander.generate(generator)? {
            let mut application = substitute(&template, &parameters);
            let (Value::Object(fields), Some(_)) =
                (&mut application, template["metadata"].as_object())
            else {
                return Err("its template has no metadata".into());
            };
            fields.insert("apiVersion".into(), "argoproj.io/v1alpha1".into());
            fields.insert("kind".into(), "Application".into());
            application["metadata"]["namespace"] = set.written.namespace.as_str().into();
            let decisive = [
                "/metadata/name",
                "/spec/source",
                "/spec/sources",
                "/spec/destination",
            ];
            if decisive
                .iter()
                .filter_map(|path| application.pointer(path))
                .any(has_template)
            {
                return Err("its template does more than substitute values".into());
            }
            let mut object =
                parse(&application).ok_or("its template gives no valid Application")?;
            object.origin = Some(origin.clone());
            applications.push(object);
        }
    }
    Ok(applications)
}

fn has_template(value: &Value) -> bool {
    match value {
        Value::String(text) => text.contains("{{"),
        Value::Array(items) => items.iter().any(has_template),
        Value::Object(fields) => fields.values().any(has_template),
        _ => false,
    }
}

fn parse(value: &Value) -> Option<Object> {
    objects_of(
        yaml::parse_text(value.to_string(), Schemas::Keep)
            .ok()?
            .first()?,
    )
    .ok()?
    .pop()
}

struct Expander<'r> {
    repository: &'r dyn Repository,
    is_go: bool,
}

impl Expander<'_> {
    fn generate(&self, generator: Node) -> Result<Vec<Parameters>, String> {
        let (kind, body) = generator
            .entries()
            .find(|(key, _)| !key.is("selector"))
            .ok_or("a generator is empty")?;
        let mut sets = match kind.str() {
            "list" if body.get("elementsYaml").is_null() => body
                .get("elements")
                .items()
                .map(|element| flatten(&element.to_json()))
                .collect(),
            "git" => self.git(body)?,
            "matrix" => self.matrix(body)?,
            "merge" => self.merge(body)?,
            other => {
                return Err(format!(
                    "its `{other}` generator needs a cluster or a service"
                ));
            }
        };
        let selector = Selector::of(generator.get("selector"));
        sets.retain(|set| {
            selector.matches(&crate::kube::Labels(
                set.iter().map(|(k, v)| (&**k, &**v)).collect(),
            ))
        });
        Ok(sets)
    }

    fn git(&self, body: Node) -> Result<Vec<Parameters>, String> {
        let (url, elsewhere) = (body.get("repoURL").str(), || {
            "its git generator reads another repository".to_string()
        });
        let mut found: BTreeMap<String, Vec<Parameters>> = BTreeMap::new();
        let mut excluded = Vec::new();
        for (entry, is_file) in body
            .get("directories")
            .items()
            .map(|e| (e, false))
            .chain(body.get("files").items().map(|e| (e, true)))
        {
            let pattern = entry.get("path").str();
            let matches = match is_file {
                true => self.repository.files(url, pattern).ok_or_else(elsewhere)?,
                false => {
                    let paths = self
                        .repository
                        .directories(url, pattern)
                        .ok_or_else(elsewhere)?;
                    paths.into_iter().map(|path| (path, Value::Null)).collect()
                }
            };
            for (path, content) in matches {
                if entry.get("exclude").is_true() {
                    excluded.push(path);
                    continue;
                }
                let contents = content.as_array().cloned().unwrap_or_else(|| vec![content]);
                let sets = contents
                    .iter()
                    .map(|content| self.git_parameters(body, &path, is_file, content))
                    .collect();
                found.insert(path, sets);
            }
        }
        Ok(found
            .into_iter()
            .filter(|(path, _)| !excluded.contains(path))
            .flat_map(|(_, sets)| sets)
            .collect())
    }

    fn git_parameters(&self, body: Node, path: &str, is_file: bool, content: &Value) -> Parameters {
        let (folder, file) = if is_file {
            path.rsplit_once('/').unwrap_or((".", path))
        } else {
            (path, "")
        };
        let prefix = body
            .get("pathParamPrefix")
            .filled()
            .map_or("path".into(), |prefix| format!("{prefix}.path"));
        let mut set = flatten(content);
        set.insert(
            if self.is_go {
                format!("{prefix}.path")
            } else {
                prefix.clone()
            },
            folder.into(),
        );
        for (name, value) in [
            ("basename", folder.rsplit('/').next().unwrap_or("")),
            ("filename", file),
        ] {
            set.insert(format!("{prefix}.{name}"), value.into());
            set.insert(format!("{prefix}.{name}Normalized"), normalized(value));
        }
        for (n, segment) in folder.split('/').enumerate() {
            set.insert(
                if self.is_go {
                    format!("{prefix}.segments.{n}")
                } else {
                    format!("{prefix}[{n}]")
                },
                segment.into(),
            );
        }
        for (key, value) in body.get("values").entries() {
            set.insert(format!("values.{}", key.str()), fill(value.str(), &set));
        }
        set
    }

    fn matrix(&self, body: Node) -> Result<Vec<Parameters>, String> {
        let [first, second] = body.get("generators").items().collect::<Vec<_>>()[..] else {
            return Err("a matrix generator needs exactly two generators".into());
        };
        let mut sets = Vec::new();
        for outer in self.generate(first)? {
            // The second generator may use the parameters of the first.
            let filled = substitute(&second.to_json(), &outer).to_string();
            let documents = yaml::parse_text(filled, Schemas::Keep).map_err(|error| error.cause)?;
            for mut inner in
                self.generate(documents.first().ok_or("a generator is empty")?.root())?
            {
                inner.extend(outer.clone());
                sets.push(inner);
            }
            if sets.len() > MAX_APPLICATIONS {
                return Err(format!(
                    "it generates more than {MAX_APPLICATIONS} Applications"
                ));
            }
        }
        Ok(sets)
    }

    fn merge(&self, body: Node) -> Result<Vec<Parameters>, String> {
        let mut generators = body.get("generators").items();
        let mut sets = self.generate(generators.next().ok_or("a merge generator is empty")?)?;
        for generator in generators {
            for update in self.generate(generator)? {
                let is_same = |set: &&mut Parameters| {
                    body.get("mergeKeys")
                        .texts()
                        .all(|k| set.get(k) == update.get(k))
                };
                sets.iter_mut()
                    .filter(is_same)
                    .for_each(|set| set.extend(update.clone()));
            }
        }
        Ok(sets)
    }
}

/// Lays `top` over `base`, map by map. Empty values leave the base as it is.
pub fn overlay(base: &mut Value, top: Value) {
    match (base, top) {
        (_, Value::Null) => {}
        (_, Value::String(text)) if text.is_empty() => {}
        (Value::Object(base), Value::Object(top)) => {
            top.into_iter()
                .for_each(|(key, value)| overlay(base.entry(key).or_insert(Value::Null), value));
        }
        (base, top) => *base = top,
    }
}

fn flatten(value: &Value) -> Parameters {
    fn add(name: &str, value: &Value, into: &mut Parameters) {
        let child = |key: &dyn std::fmt::Display| {
            if name.is_empty() {
                key.to_string()
            } else {
                format!("{name}.{key}")
            }
        };
        match value {
            Value::Null => {}
            Value::Object(fields) => fields
                .iter()
                .for_each(|(key, value)| add(&child(key), value, into)),
            Value::Array(items) => items
                .iter()
                .enumerate()
                .for_each(|(n, value)| add(&child(&n), value, into)),
            scalar => drop(
                into.insert(
                    name.into(),
                    scalar
                        .as_str()
                        .map_or_else(|| scalar.to_string(), Into::into),
                ),
            ),
        }
    }
    let mut parameters = Parameters::new();
    add("", value, &mut parameters);
    parameters
}

fn substitute(template: &Value, parameters: &Parameters) -> Value {
    match template {
        Value::String(text) => fill(text, parameters).into(),
        Value::Array(items) => items
            .iter()
            .map(|item| substitute(item, parameters))
            .collect(),
        Value::Object(fields) => fields
            .iter()
            .map(|(k, v)| (fill(k, parameters), substitute(v, parameters)))
            .collect(),
        other => other.clone(),
    }
}

/// Replaces the actions that are understood and leaves the others standing.
fn fill(mut text: &str, parameters: &Parameters) -> String {
    let mut filled = String::new();
    while let Some((before, (action, after))) = text
        .split_once("{{")
        .and_then(|(b, rest)| Some((b, rest.split_once("}}")?)))
    {
        filled += before;
        filled += &evaluate(action.trim_matches(['-', ' ']), parameters)
            .unwrap_or_else(|| format!("{{{{{action}}}}}"));
        text = after;
    }
    filled + text
}

fn evaluate(action: &str, parameters: &Parameters) -> Option<String> {
    let mut stages = action
        .split('|')
        .map(|stage| stage.split_whitespace().collect::<Vec<_>>());
    let name = match &stages.next()?[..] {
        [name] => name.to_string(),
        ["index", name, keys @ ..] => keys.iter().fold(name.to_string(), |name, key| {
            name + "." + key.trim_matches('"')
        }),
        _ => return None,
    };
    let mut value = parameters.get(name.trim_start_matches('.')).cloned();
    for stage in stages {
        value = match stage[..] {
            ["default", fallback] if fallback.starts_with('"') => value
                .filter(|value| !value.is_empty())
                .or(Some(fallback.trim_matches('"').into())),
            ["lower"] => value.map(|value| value.to_lowercase()),
            ["normalize"] => value.map(|value| normalized(&value)),
            _ => return None,
        };
    }
    value
}

fn normalized(name: &str) -> String {
    let name = name
        .to_lowercase()
        .replace(|c: char| !c.is_ascii_alphanumeric() && c != '.', "-");
    name.trim_matches(['-', '.']).into()
}
