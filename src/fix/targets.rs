//! The `target` of each patch in a Component.
//!
//! A Component runs before its parent adds a namespace, a prefix, a suffix or a hash, so a target must not depend on
//! those. It must not match more than its object either, so it allows only for what may really have been added. A
//! target's name is a regular expression.

use foldhash::HashMap;
use serde_json::{Value, json};

use crate::argo::{Affixes, Storage, Unit};
use crate::kube::{Key, KindKey, Name, Origin, Resource};
use crate::text::regex_escaped;

/// What kustomize puts at the end of a generated name.
const HASH_PATTERN: &str = "(-[2456789bcdfghkmt]{10})?";

/// Where a Component is going to be listed.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Use {
    InOwnKustomization,
    /// There, or in an overlay on top of the finished objects.
    Anywhere,
}

pub struct PatchTargets {
    /// How many of the unit's objects each kind and name stands for, before or after kustomize renames them.
    counts: HashMap<(KindKey, Name), usize>,
    /// What kustomize has added to the names.
    affixes: Affixes,
    used: Use,
}

impl PatchTargets {
    pub fn of(unit: &Unit, used: Use) -> Self {
        let affixes = match &unit.storage {
            Storage::Kustomization { affixes, .. } => affixes.clone(),
            Storage::Chart | Storage::Remote => Affixes::default(),
            Storage::Manifests => guessed_affixes(unit),
        };
        let mut targets = Self {
            counts: HashMap::default(),
            affixes,
            used,
        };
        for resource in &unit.resources {
            let key = resource.key;
            let mut names = vec![key.name];
            names.extend(written_name(resource));
            names.extend(targets.without_affixes(&key).map(Name::new));
            names.sort();
            names.dedup();
            for name in names {
                *targets.counts.entry((key.kind_key(), name)).or_default() += 1;
            }
        }
        targets
    }

    pub fn target(&self, resource: &Resource) -> Value {
        let key = resource.key;
        // Without a group, a target would match the kinds of that name in all groups.
        let group = if key.group.is_empty() {
            "^$".into()
        } else {
            regex_escaped(&key.group)
        };
        let mut target = json!({"kind": &*key.kind, "group": group});
        let inner_name = self.without_affixes(&key).map_or(key.name, Name::new);
        // Kustomize also matches the name that an object was written with.
        if self.count(&key, inner_name) > 1
            && self.used == Use::InOwnKustomization
            && let Some(name) = written_name(resource).filter(|&name| self.count(&key, name) == 1)
        {
            target["name"] = regex_escaped(&name).into();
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

    /// The name before the kustomization has added anything. None for an object that it has not renamed.
    fn without_affixes(&self, key: &Key) -> Option<&'static str> {
        let rest = key.name_without_hash().strip_prefix(&self.affixes.prefix)?;
        rest.strip_suffix(&self.affixes.suffix)
            .filter(|_| is_renamed(key))
    }

    fn count(&self, key: &Key, name: Name) -> usize {
        self.counts
            .get(&(key.kind_key(), name))
            .copied()
            .unwrap_or(0)
    }

    /// Matches the name with and without what parent kustomizations may have added.
    fn name_pattern(&self, key: &Key) -> String {
        let is_unambiguous = |core: &&str| {
            self.used == Use::InOwnKustomization
                || self.count(key, Name::new(core)) == self.count(key, key.name)
        };
        let Some(core) = self.without_affixes(key).filter(is_unambiguous) else {
            return regex_escaped(&key.name);
        };
        let hash = if key.name == key.name_without_hash() {
            ""
        } else {
            HASH_PATTERN
        };
        // Each parent may have added one more part on the outside.
        let mut before = String::new();
        let mut after = String::new();
        if self.used == Use::Anywhere {
            for part in self.affixes.prefix.split_inclusive('-') {
                before = format!("({before}{})?", regex_escaped(part));
            }
            let mut rest = self.affixes.suffix.as_str();
            while !rest.is_empty() {
                let (inner, part) = rest.split_at(rest.rfind('-').unwrap_or(0));
                after = format!("({}{after})?", regex_escaped(part));
                rest = inner;
            }
        }
        format!("{before}{}{after}{hash}", regex_escaped(core))
    }
}

fn is_renamed(key: &Key) -> bool {
    !key.is_crd() && !key.is_namespace() && !key.is("apiregistration.k8s.io", "APIService")
}

/// For kustomize's output without its kustomization: what all names share, as far as it is not of their own.
fn guessed_affixes(unit: &Unit) -> Affixes {
    let (mut prefix, mut suffix) = shared_affixes(&renamed_names(unit));
    // Kustomize renames no label, so the part of a name that its labels repeat was written by hand.
    for resource in unit
        .resources
        .iter()
        .filter(|resource| is_renamed(&resource.key))
    {
        let name = resource.key.name_without_hash();
        for (_, label) in resource.at("metadata.labels").entries() {
            let Some((before, after)) = name.split_once(label.str()) else {
                continue;
            };
            let reaches_core = before.len() + label.str().len() > prefix.len()
                && after.len() + label.str().len() > suffix.len();
            if reaches_core
                && prefix.starts_with(before)
                && (before.is_empty() || before.ends_with('-'))
            {
                prefix = &prefix[..before.len()];
            }
            if reaches_core
                && suffix.ends_with(after)
                && (after.is_empty() || after.starts_with('-'))
            {
                suffix = &suffix[suffix.len() - after.len()..];
            }
        }
    }
    Affixes {
        prefix: prefix.into(),
        suffix: suffix.into(),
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
    let renamed = keys.filter(|key| is_renamed(key));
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
