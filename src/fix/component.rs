//! Writes changes as a kustomize Component, and as an overlay around one.

use foldhash::HashMap;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::{Change, Removal};
use crate::argo::Unit;
use crate::checks::Place;
use crate::input::GENERATED_MARK;
use crate::kube::{Key, Name, Origin, Resource};
use crate::yaml::typed;

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
struct Component {
    api_version: String,
    kind: String,
    patches: Vec<Patch>,
}

#[derive(Serialize, Deserialize, PartialEq)]
struct Patch {
    target: Value,
    patch: String,
}

/// Puts a first line on a generated file by which it is known again, and known to be unedited.
pub fn signed(body: &str) -> String {
    format!(
        "{GENERATED_MARK} ({}). Once edited, it is never overwritten.\n{body}",
        checksum(body)
    )
}

pub fn is_signed(text: &str) -> bool {
    text.split_once('\n').is_some_and(|(head, body)| {
        head.starts_with(GENERATED_MARK) && head.contains(&checksum(body))
    })
}

fn checksum(body: &str) -> String {
    // Git may convert line ends on checkout.
    blake3::hash(body.replace("\r\n", "\n").as_bytes()).to_hex()[..12].into()
}

/// A Component with the changes, after the patches of the `earlier` one that they build on.
pub fn component(unit: &Unit, changes: &[Change], earlier: Option<&str>) -> String {
    let earlier = earlier.and_then(|text| typed::read::<Component>("", text).ok());
    let mut patches = earlier
        .map(|component| component.patches)
        .unwrap_or_default();
    let (kept, targets) = (patches.len(), Targets::of(unit));
    for change in changes {
        let patch = Patch {
            target: targets.target(&change.resource),
            patch: operations(change),
        };
        if !patches[..kept].contains(&patch) {
            patches.push(patch);
        }
    }
    signed(&typed::write(&Component {
        api_version: "kustomize.config.k8s.io/v1alpha1".into(),
        kind: "Component".into(),
        patches,
    }))
}

/// A JSON patch, unlike a strategic merge, leaves the rest of the object exactly as it is.
fn operations(change: &Change) -> String {
    let pointer = |place: Place, key: &str| {
        format!(
            "/{}/{}",
            place.path().replace('.', "/"),
            key.replace('~', "~0").replace('/', "~1")
        )
    };
    let additions = change
        .set
        .iter()
        .map(|(key, value)| json!({"op": "add", "path": pointer(Place::Annotations, key), "value": value}));
    let removals = change
        .remove
        .iter()
        .map(|Removal { place, key, .. }| json!({"op": "remove", "path": pointer(*place, key)}));
    typed::write(&additions.chain(removals).collect::<Vec<_>>())
}

pub fn overlay(base: &str, component: &str) -> String {
    let fields = json!({"apiVersion": "kustomize.config.k8s.io/v1beta1", "kind": "Kustomization", "resources": [base], "components": [component]});
    signed(&typed::write(&fields))
}

/// The unit's documents as one file, without the duplicates that kustomize would refuse.
pub fn copy_of(unit: &Unit) -> String {
    let mut documents: Vec<_> = unit
        .resources
        .iter()
        .map(|resource| &resource.document)
        .collect();
    documents.sort_by_key(|document| (&document.source.name, document.range().start));
    documents.dedup_by(|a, b| std::sync::Arc::ptr_eq(a, b));
    let mut text = String::with_capacity(
        documents
            .iter()
            .map(|document| document.text().len() + 5)
            .sum(),
    );
    for document in documents {
        text.extend([
            "---\n",
            document.text(),
            if document.text().ends_with('\n') {
                ""
            } else {
                "\n"
            },
        ]);
    }
    signed(&text)
}

/// A Component runs before its parent adds a namespace, a prefix or a hash, so a target must not depend on those.
struct Targets {
    /// How many objects each group, kind and name stands for.
    counts: HashMap<Key, usize>,
    /// What every name starts and ends with, where the unit looks like kustomize's own output.
    prefix: String,
    suffix: String,
}

fn unplaced(key: Key, name: Name) -> Key {
    Key {
        namespace: Name::default(),
        name,
        ..key
    }
}

/// The name in the manifest that kustomize rendered the resource from.
fn source_name(resource: &Resource) -> Option<Name> {
    if let Some(Origin::Manifest(source)) = resource.origin.as_deref() {
        Some(source.written.name)
    } else {
        None
    }
}

impl Targets {
    fn of(unit: &Unit) -> Self {
        let mut counts = HashMap::default();
        for resource in &unit.resources {
            let other_name = source_name(resource).filter(|&name| name != resource.key.name);
            other_name
                .into_iter()
                .chain([resource.key.name])
                .for_each(|name| *counts.entry(unplaced(resource.key, name)).or_default() += 1);
        }
        let is_rendered = unit.resources.iter().any(|it| {
            it.document.source.path.is_none() || it.key.name != it.key.name_without_hash()
        });
        let renamed = unit
            .resources
            .iter()
            .map(|it| &it.key)
            .filter(|key| is_rendered && !key.is_crd() && !key.is_namespace());
        let names: Vec<&str> = renamed.map(Key::name_without_hash).collect();
        let first = names
            .first()
            .copied()
            .filter(|_| names.len() > 1)
            .unwrap_or("");
        let prefix = first
            .match_indices('-')
            .map(|(at, _)| &first[..=at])
            .rfind(|part| names.iter().all(|name| name.starts_with(part)));
        let rest = &first[prefix.map_or(0, str::len)..];
        let suffix = rest
            .match_indices('-')
            .map(|(at, _)| &rest[at..])
            .find(|part| names.iter().all(|name| name.ends_with(part)));
        Self {
            counts,
            prefix: prefix.unwrap_or("").into(),
            suffix: suffix.unwrap_or("").into(),
        }
    }

    fn target(&self, resource: &Resource) -> Value {
        let (key, count) = (resource.key, |name: Name| {
            self.counts
                .get(&unplaced(resource.key, name))
                .copied()
                .unwrap_or(0)
        });
        let mut target = json!({"kind": &*key.kind});
        if !key.group.is_empty() {
            target["group"] = escaped(&key.group).into();
        }
        let unique_source = source_name(resource).filter(|&name| count(name) == 1);
        target["name"] = unique_source
            .map_or_else(|| self.pattern(&key), |name| escaped(&name))
            .into();
        if unique_source.is_none() && count(key.name) > 1 {
            target["namespace"] = Some(&*resource.written.namespace)
                .filter(|name| !name.is_empty())
                .unwrap_or("default")
                .into();
        }
        target
    }

    /// Matches the name with and without what a parent kustomization may have added.
    fn pattern(&self, key: &Key) -> String {
        let name = key.name_without_hash();
        let core = name
            .strip_prefix(&self.prefix)
            .and_then(|rest| rest.strip_suffix(&self.suffix));
        let Some(core) = core.filter(|core| {
            *core == &*key.name || !self.counts.contains_key(&unplaced(*key, Name::new(core)))
        }) else {
            return escaped(&key.name);
        };
        let before = self
            .prefix
            .split_inclusive('-')
            .fold(String::new(), |inner, part| {
                format!("({inner}{})?", escaped(part))
            });
        let after = self
            .suffix
            .rsplit('-')
            .filter(|part| !part.is_empty())
            .fold(String::new(), |inner, part| {
                format!("(-{}{inner})?", escaped(part))
            });
        let hash = Some(&key.name[name.len()..])
            .filter(|hash| !hash.is_empty())
            .map_or_else(String::new, |_| "(-[a-z0-9]{10})?".into());
        format!("{before}{}{after}{hash}", escaped(core))
    }
}

/// A target's name is a regular expression.
fn escaped(name: &str) -> String {
    name.chars()
        .flat_map(|c| {
            r"\.+*?()|[]{}^$"
                .contains(c)
                .then_some('\\')
                .into_iter()
                .chain([c])
        })
        .collect()
}
