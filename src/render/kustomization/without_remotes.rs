//! What is left of a kustomization when its remote parts are not at hand: how to build that, and what its patches say
//! about the rest.

use std::sync::Arc;

use serde_json::{Map, Value, json};

use super::closure::{Closure, Followed};
use super::references::field;
use crate::argo::Patch;
use crate::files::Parsing;
use crate::paths::normalized;
use crate::render::context::Context;
use crate::render::layout::{Layout, Part};
use crate::text::regex_escaped;
use crate::yaml::{self, Document, Schemas};

const GENERATORS: [(&str, &str); 2] = [
    ("configMapGenerator", "ConfigMap"),
    ("secretGenerator", "Secret"),
];

/// Reads the files that one kustomization names.
#[derive(Clone, Copy)]
struct Files<'a> {
    followed: &'a Followed,
    layout: &'a Layout,
    context: &'a Context,
}

impl Files<'_> {
    fn part(&self, name: &str) -> Option<&Part> {
        self.layout.parts.get(&normalized(
            &self
                .followed
                .home
                .place_of(&self.followed.folder)
                .join(name),
        ))
    }

    fn text(self, name: &str) -> Option<String> {
        Some(
            yaml::decode(&self.part(name)?.bytes(self.context).ok()?)
                .0
                .into(),
        )
    }

    fn parse(self, text: &str) -> Option<Vec<Arc<Document>>> {
        match self.part(text) {
            Some(Part {
                text: Some(text), ..
            }) => yaml::parse_text(text, Schemas::Skip).ok(),
            Some(part) => part
                .home
                .tree(self.context)
                .parse(&part.path, Parsing::WithoutSchemas)
                .ok(),
            None => yaml::parse_text(text, Schemas::Skip).ok(),
        }
    }

    /// The documents in the file that `text` names, or else in the text itself. None if they are not valid.
    fn documents(self, text: &str) -> Option<Vec<Value>> {
        let documents = self.parse(text)?;
        let contents: Vec<Value> = documents
            .iter()
            .map(|document| document.root().to_json())
            .collect();
        contents
            .iter()
            .all(|content| content.is_object() || content.is_array())
            .then_some(contents)
    }

    /// The documents of an item of `patches`, `patchesJson6902` or `patchesStrategicMerge`.
    fn patch_documents(self, entry: &Value) -> Option<Vec<Value>> {
        self.documents(
            entry
                .as_str()
                .or(entry["path"].as_str())
                .or(entry["patch"].as_str())?,
        )
    }

    fn entries(&self, name: &str) -> &[Value] {
        field(&self.followed.content, &name.to_lowercase())
            .as_array()
            .map_or(&[], Vec::as_slice)
    }

    /// The keys of a generator, with their values.
    fn generated_data(self, generator: &Value) -> Map<String, Value> {
        let texts = |name: &str| {
            generator[name]
                .as_array()
                .into_iter()
                .flatten()
                .filter_map(Value::as_str)
        };
        let variables: Vec<String> = texts("envs").filter_map(|name| self.text(name)).collect();
        let lines = texts("literals").chain(variables.iter().flat_map(|text| text.lines()));
        let mut data: Map<_, _> = lines
            .filter_map(|line| line.split_once('='))
            .map(|(key, value)| (key.into(), value.trim_matches('"').into()))
            .collect();
        for entry in texts("files") {
            let (key, path) = entry
                .split_once('=')
                .unwrap_or((entry.rsplit('/').next().unwrap_or(entry), entry));
            data.insert(key.into(), self.text(path).into());
        }
        data
    }
}

impl Closure {
    fn files_of_each<'a>(
        &'a self,
        context: &'a Context,
    ) -> impl DoubleEndedIterator<Item = Files<'a>> {
        self.kustomizations.iter().map(move |followed| Files {
            followed,
            layout: &self.layout,
            context,
        })
    }

    /// Every patch, in about the order in which kustomize applies them. A generator counts as a patch of its data.
    pub fn patches(&self, context: &Context) -> Vec<Patch> {
        let mut patches = Vec::new();
        for files in self.files_of_each(context).rev() {
            for generator in files.entries("configMapGenerator") {
                let body = json!({"data": files.generated_data(generator)});
                patches.push(Patch {
                    kind: "ConfigMap".into(),
                    name: regex_escaped(text(&generator["name"])),
                    body,
                });
            }
            for entry in ["patchesStrategicMerge", "patches", "patchesJson6902"]
                .iter()
                .flat_map(|name| files.entries(name))
            {
                for body in files.patch_documents(entry).unwrap_or_default() {
                    let target = entry
                        .get("target")
                        .cloned()
                        .unwrap_or_else(|| target_of(&body));
                    patches.push(Patch {
                        kind: text(&target["kind"]).into(),
                        name: text(&target["name"]).into(),
                        body,
                    });
                }
            }
        }
        patches
    }

    /// Whether anything is left that could give an object.
    pub fn has_content(&self, context: &Context) -> bool {
        self.uses_helm
            || !self.local_objects(context).is_empty()
            || self
                .files_of_each(context)
                .any(|files| !files.entries("generators").is_empty())
    }

    /// Takes out, or makes harmless, all that fails when the object that it is for is not there. Returns whether
    /// a replacement went, which may have given an object its name.
    pub fn loosen(&mut self, context: &Context) -> bool {
        let local = self.local_objects(context);
        // An inner kustomization may have added a prefix or a suffix to the name. What a local chart gives is not known.
        let is_local = |kind: &str, name: &Value| {
            local.iter().any(|(other_kind, other_name)| {
                (kind.is_empty() || kind == other_kind)
                    && (name.is_null() || text(name).contains(other_name))
            })
        };
        let mut contents = Vec::new();
        let mut drops_replacement = false;
        for files in self.files_of_each(context) {
            let mut content = files.followed.content.clone();
            let mut set = |name: &str, items: Vec<Value>| {
                if let Some(list) = content.get_mut(name) {
                    *list = items.into();
                }
            };
            let kept = |name: &str, is_kept: &dyn Fn(&Value) -> bool| {
                files
                    .entries(name)
                    .iter()
                    .filter(|item| is_kept(item))
                    .cloned()
                    .collect()
            };
            for (name, kind) in GENERATORS {
                set(
                    name,
                    kept(name, &|generator| {
                        is_created(generator) || is_local(kind, &generator["name"])
                    }),
                );
            }
            set(
                "replicas",
                kept("replicas", &|item| {
                    ["Deployment", "StatefulSet"]
                        .iter()
                        .any(|kind| is_local(kind, &item["name"]))
                }),
            );
            set(
                "vars",
                kept("vars", &|item| {
                    is_local(text(&item["objref"]["kind"]), &item["objref"]["name"])
                }),
            );
            let has_source = |replacement: &Value| {
                is_local(
                    text(&replacement["source"]["kind"]),
                    &replacement["source"]["name"],
                )
            };
            let (local, others): (Vec<_>, Vec<_>) =
                replacements(files).into_iter().partition(has_source);
            drops_replacement |= !others.is_empty();
            set("replacements", local);
            set("patchesStrategicMerge", Vec::new());
            content["patches"] = targeted_patches(files).into();
            contents.push(content);
        }
        for (followed, content) in self.kustomizations.iter_mut().zip(contents) {
            followed.content = content;
        }
        drops_replacement
    }

    /// The kind and name of each object that a file or a generator gives.
    fn local_objects(&self, context: &Context) -> Vec<(String, String)> {
        let mut objects = Vec::new();
        for files in self.files_of_each(context) {
            let names = files
                .entries("resources")
                .iter()
                .chain(files.entries("bases"))
                .map(text);
            for name in names.filter(|name| files.part(name).is_some()) {
                let kind_and_name = |document: &Arc<Document>| {
                    let root = document.root();
                    (
                        root.get("kind").str().into(),
                        root.at("metadata.name").str().into(),
                    )
                };
                match files.parse(name) {
                    Some(documents) => objects.extend(documents.iter().map(kind_and_name)),
                    // A file that cannot be read counts too, so that the build says what is wrong with it.
                    None => objects.push(Default::default()),
                }
            }
            for (name, kind) in GENERATORS {
                let created = files
                    .entries(name)
                    .iter()
                    .filter(|generator| is_created(generator));
                objects.extend(
                    created.map(|generator| (kind.into(), text(&generator["name"]).into())),
                );
            }
        }
        objects
    }
}

fn is_created(generator: &Value) -> bool {
    !matches!(text(&generator["behavior"]), "merge" | "replace")
}

/// A patch without a `target` fails if its object is not there, and one with a target does nothing.
fn targeted_patches(files: Files) -> Vec<Value> {
    let mut patches = Vec::new();
    for entry in files
        .entries("patchesStrategicMerge")
        .iter()
        .chain(files.entries("patches"))
    {
        match files
            .patch_documents(entry)
            .filter(|_| entry.get("target").is_none())
        {
            Some(bodies) => patches.extend(
                bodies
                    .iter()
                    .map(|body| json!({"target": target_of(body), "patch": body.to_string()})),
            ),
            None if entry.is_string() => patches.push(json!({"path": entry})),
            None => patches.push(entry.clone()),
        }
    }
    patches
}

/// The target that selects the object which a strategic merge patch names.
fn target_of(body: &Value) -> Value {
    let mut target = json!({"kind": text(&body["kind"]), "name": regex_escaped(text(&body["metadata"]["name"]))});
    if let Some(namespace) = body["metadata"]["namespace"].as_str() {
        target["namespace"] = namespace.into();
    }
    target
}

/// The replacements, with those that are kept in files of their own.
fn replacements(files: Files) -> Vec<Value> {
    let mut all = Vec::new();
    for entry in files.entries("replacements") {
        let documents = entry["path"]
            .as_str()
            .and_then(|path| files.documents(path));
        for document in documents.unwrap_or(vec![entry.clone()]) {
            match document {
                Value::Array(several) => all.extend(several),
                one => all.push(one),
            }
        }
    }
    all
}

fn text(value: &Value) -> &str {
    value.as_str().unwrap_or("")
}
