//! Compares one resource with its copy at the base.

use std::collections::{BTreeMap, BTreeSet};

use serde_json::Value;

use super::model::FieldChange;
use crate::argo::application::{Application, is_application, is_default_branch};
use crate::argo::ignored;
use crate::argo::remote::Remote;
use crate::argo::url::Url;
use crate::knowledge::Knowledge;
use crate::kube::pod::{Pod, split_image};
use crate::kube::{
    FieldDifference, HIDDEN, ORIGIN_ANNOTATION, Object, Redaction, Resource, Segment, differences,
    secret_data,
};
use crate::validation;
use crate::yaml::{self, Node};

/// The labels and annotations that every bump of a chart touches.
const ROUTINE_KEYS: [&str; 5] = [
    "helm.sh/chart",
    "app.kubernetes.io/version",
    "chart",
    "version",
    "controller-gen.kubebuilder.io/version",
];

/// How a resource differs from the base.
#[derive(Default)]
pub struct Comparison {
    /// Each with whether `ignoreDifferences` is about it.
    pub fields: Vec<(FieldChange, bool)>,
}

/// `rules` are the items of `ignoreDifferences` for it.
pub fn compare(
    old: &Resource,
    new: &Resource,
    rules: &[Node],
    redaction: &Redaction,
) -> Comparison {
    if old.is_copy_of(new) {
        return Comparison::default();
    }
    let (old, new) = (old.in_full(), new.in_full());
    let (show_old, show_new) = (redaction.of(&old), redaction.of(&new));
    let is_ignored = |path: &[Segment]| rules.iter().any(|&rule| ignored::ignores(rule, path));
    let mut fields = Vec::new();
    for difference in differences(old.root(), new.root())
        .iter()
        .filter(|difference| counts(difference, &old))
    {
        let keys = difference.keys();
        let name = keys.last().copied().unwrap_or("");
        let change = FieldChange {
            path: difference.path_text(),
            from: as_text(show_old(name, difference.old)),
            to: as_text(show_new(name, difference.new)),
            is_routine: matches!(keys[..], [.., "labels" | "annotations", key] if ROUTINE_KEYS.contains(&key)),
        };
        fields.push((change, is_ignored(&difference.path)));
    }
    for (key, change) in secret_keys(&old, &new) {
        fields.push((
            change,
            is_ignored(&[Segment::Key("data"), Segment::Key(key)]),
        ));
    }
    Comparison { fields }
}

fn counts(difference: &FieldDifference, old: &Object) -> bool {
    match difference.keys()[..] {
        ["metadata", "namespace" | "creationTimestamp"]
        | ["metadata", "annotations", ORIGIN_ANNOTATION]
        | ["status", ..] => false,
        ["data" | "stringData", ..] if old.written.is_secret() => false,
        // A dump holds what the server and the controllers have added.
        _ => difference.new.exists() || !old.is_dumped(),
    }
}

/// A value that a chart makes up anew in each render is no part of the change.
fn secret_keys<'o>(old: &'o Object, new: &'o Object) -> Vec<(&'o str, FieldChange)> {
    if !new.written.is_secret() {
        return Vec::new();
    }
    let (before, now) = (secret_data(old), secret_data(new));
    let is_random = |key: &str| {
        before.contains_key(key)
            && new
                .changing_keys
                .iter()
                .flat_map(|keys| keys.iter())
                .any(|random| *random == key)
    };
    let keys: BTreeSet<&str> = before.keys().chain(now.keys()).copied().collect();
    let change = |key| FieldChange {
        path: format!(
            "data[{}]",
            if validation::is_data_key(key) {
                key
            } else {
                HIDDEN
            }
        ),
        from: before.get(key).map(|_| HIDDEN.into()),
        to: now.get(key).map(|_| HIDDEN.into()),
        is_routine: false,
    };
    keys.into_iter()
        .filter(|key| before.get(key) != now.get(key) && !is_random(key))
        .map(|key| (key, change(key)))
        .collect()
}

fn as_text(value: Value) -> Option<String> {
    match value {
        Value::Null => None,
        Value::String(text) if text.contains('\n') => Some(text),
        other => Some(yaml::typed::write(&other).trim_end().into()),
    }
}

/// The tag of each image that a resource runs, or the version of each source of an Application.
pub fn versions(resource: &Resource, knowledge: &Knowledge) -> BTreeMap<String, String> {
    if is_application(&resource.key) {
        let sources = Application::of(resource)
            .sources()
            .into_iter()
            .filter(|source| !is_default_branch(source.revision()));
        return source_versions(
            &sources
                .map(|source| {
                    source
                        .remote_chart()
                        .unwrap_or(Remote::git(source.repository(), source.revision()))
                })
                .collect::<Vec<_>>(),
        );
    }
    let pod = knowledge
        .kind(&resource.key)
        .pod_path
        .and_then(|path| Pod::at(resource.root(), path));
    let images = pod
        .into_iter()
        .flat_map(Pod::all_containers)
        .map(|container| container.get("image").str());
    images
        .map(|image| {
            let (repository, _) = split_image(image);
            let tag = image[repository.len()..].trim_start_matches([':', '@']);
            (
                repository.into(),
                if tag.is_empty() { "latest" } else { tag }.into(),
            )
        })
        .collect()
}

pub fn source_versions(remotes: &[Remote]) -> BTreeMap<String, String> {
    let entry = |remote: &Remote| {
        let version = remote.version().unwrap_or("");
        let name = match remote {
            Remote::Chart { name, .. } => name.clone(),
            _ => Url::parse(remote.url())
                .shown()
                .replace(&format!("/{version}/"), "/")
                .trim_end_matches(".git")
                .into(),
        };
        (name, version.into())
    };
    remotes.iter().map(entry).collect()
}
