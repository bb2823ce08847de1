//! The `target` of each patch in a Component.
//!
//! A Component runs before its parent adds a namespace, a prefix, a suffix or a hash, so a target must not depend on
//! those. A target's name is a regular expression.

use foldhash::HashMap;
use serde_json::{Value, json};

use crate::argo::Unit;
use crate::kube::{Key, KindKey, Name, Origin, Resource};

#[derive(Debug)]
pub struct PatchTargets {
    /// How many of the unit's objects each kind and name stands for, before or after kustomize renames them.
    counts: HashMap<(KindKey, Name), usize>,
    /// What every name starts with, where the unit looks like kustomize's own output.
    prefix: &'static str,
    /// What every name then ends with.
    suffix: &'static str,
}

impl PatchTargets {
    pub fn of(unit: &Unit) -> Self {
        let mut counts = HashMap::default();
        for resource in &unit.resources {
            let key = resource.key;
            *counts.entry((key.kind_key(), key.name)).or_default() += 1;
            if let Some(name) = written_name(resource).filter(|&name| name != key.name) {
                *counts.entry((key.kind_key(), name)).or_default() += 1;
            }
        }
        let (prefix, suffix) = shared_affixes(&renamed_names(unit));
        Self {
            counts,
            prefix,
            suffix,
        }
    }

    pub fn target(&self, resource: &Resource) -> Value {
        let key = resource.key;
        let mut target = json!({"kind": &*key.kind});
        if !key.group.is_empty() {
            target["group"] = escaped(&key.group).into();
        }
        if let Some(name) = written_name(resource).filter(|&name| self.count(&key, name) == 1) {
            target["name"] = escaped(&name).into();
            return target;
        }
        target["name"] = self.name_pattern(&key).into();
        // A target that names a namespace matches nothing once a parent sets another, so it is a last resort.
        if self.count(&key, key.name) > 1 {
            let namespace = resource.written.namespace.as_str();
            target["namespace"] = if namespace.is_empty() {
                "default"
            } else {
                namespace
            }
            .into();
        }
        target
    }

    fn count(&self, key: &Key, name: Name) -> usize {
        self.counts
            .get(&(key.kind_key(), name))
            .copied()
            .unwrap_or(0)
    }

    /// Matches the name with and without what parent kustomizations may have added.
    fn name_pattern(&self, key: &Key) -> String {
        let name = key.name_without_hash();
        let core = name
            .strip_prefix(self.prefix)
            .and_then(|rest| rest.strip_suffix(self.suffix));
        let is_unambiguous =
            |core: &&str| key.name == *core || self.count(key, Name::new(core)) == 0;
        let Some(core) = core.filter(is_unambiguous) else {
            return escaped(&key.name);
        };
        // Each parent may have added one more part on the outside.
        let mut before = String::new();
        for part in self.prefix.split_inclusive('-') {
            before = format!("({before}{})?", escaped(part));
        }
        let mut after = String::new();
        for part in self.suffix.rsplit('-').filter(|part| !part.is_empty()) {
            after = format!("(-{}{after})?", escaped(part));
        }
        let hash = if key.name == name {
            ""
        } else {
            "(-[a-z0-9]{10})?"
        };
        format!("{before}{}{after}{hash}", escaped(core))
    }
}

/// The name in the manifest that kustomize rendered the resource from.
fn written_name(resource: &Resource) -> Option<Name> {
    match resource.origin.as_deref() {
        Some(Origin::Manifest(source)) => Some(source.written.name),
        _ => None,
    }
}

/// The names that kustomize may have given a prefix or suffix. Empty for a unit of files that it has not built.
fn renamed_names(unit: &Unit) -> Vec<&'static str> {
    let is_built = |resource: &Resource| {
        resource.is_rendered() || resource.key.name != resource.key.name_without_hash()
    };
    if !unit.resources.iter().any(is_built) {
        return Vec::new();
    }
    let keys = unit.resources.iter().map(|resource| &resource.key);
    let renamed = keys.filter(|key| !key.is_crd() && !key.is_namespace());
    renamed.map(Key::name_without_hash).collect()
}

/// The longest prefix and suffix, each cut at a dash, that two or more names all have.
fn shared_affixes(names: &[&'static str]) -> (&'static str, &'static str) {
    let [first, _, ..] = names else {
        return ("", "");
    };
    let mut prefixes = first.match_indices('-').map(|(dash, _)| &first[..=dash]);
    let prefix = prefixes
        .rfind(|part| names.iter().all(|name| name.starts_with(part)))
        .unwrap_or("");
    let rest = &first[prefix.len()..];
    let mut suffixes = rest.match_indices('-').map(|(dash, _)| &rest[dash..]);
    let suffix = suffixes
        .find(|part| names.iter().all(|name| name.ends_with(part)))
        .unwrap_or("");
    (prefix, suffix)
}

fn escaped(name: &str) -> String {
    let mut pattern = String::new();
    for character in name.chars() {
        if r"\.+*?()|[]{}^$".contains(character) {
            pattern.push('\\');
        }
        pattern.push(character);
    }
    pattern
}
