//! Makes up the clusters of a set whose real ones are not in Git.

use std::collections::BTreeSet;
use std::path::Path;
use std::sync::LazyLock;

use regex_lite::Regex;

use super::git::GitFiles;
use crate::argo::application::Application;
use crate::argo::cluster::Cluster;
use crate::go_template::normalized_name;
use crate::kube::{Object, Selector};
use crate::opaque::MADE_UP;
use crate::paths::{is_manifest_name, normalized};
use crate::yaml::Node;

/// More sites than this add time, and hardly a finding.
const MAX_CLUSTERS: usize = 10;

/// A label or an annotation that a template reads, as a field or with `index`.
static METADATA: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r#"metadata\.(labels|annotations)(?:\.([\w./-]+)|\s+\\?["'`]([^"'`\\]+))"#)
        .expect("the pattern is valid")
});

/// One that fits the `selector`, and has whatever else the set reads. Sets with the same selector get the same one.
pub fn cluster(set: &Object, selector: Node, name: Option<&str>) -> Cluster {
    let mark = format!(
        "{MADE_UP}-{}",
        &blake3::hash(selector.to_json().to_string().as_bytes()).to_hex()[..4]
    );
    let server = format!(
        "https://{}{mark}.invalid",
        name.map(|name| format!("{name}.")).unwrap_or_default()
    );
    let mut cluster = Cluster {
        name: name.map_or(mark, String::from),
        server,
        ..Cluster::default()
    };
    for found in METADATA.captures_iter(&set.at("spec").to_json().to_string()) {
        let map = if &found[1] == "labels" {
            &mut cluster.labels
        } else {
            &mut cluster.annotations
        };
        map.extend(
            found
                .get(2)
                .or(found.get(3))
                .map(|key| (key.as_str().into(), MADE_UP.into())),
        );
    }
    cluster.labels.extend(
        Selector::of(selector)
            .equal
            .0
            .into_iter()
            .map(|(key, value)| (key.into(), value.into())),
    );
    for expression in selector.get("matchExpressions").items() {
        let key = expression.get("key").str().to_string();
        match expression.get("operator").str() {
            "In" => {
                let first = expression.get("values").texts().next().unwrap_or("");
                cluster.labels.insert(key, first.into());
            }
            "Exists" => {
                cluster.labels.entry(key).or_insert(MADE_UP.into());
            }
            "DoesNotExist" => {
                cluster.labels.remove(&key);
            }
            _ => {}
        }
    }
    cluster
}

/// The names for which the repository has the folder or the values file that an Application names after its cluster.
pub fn names_in_repository(
    application: &Object,
    made_up_name: &str,
    repository: &dyn GitFiles,
) -> Vec<String> {
    let sources = Application::of(application).sources();
    let mut names = BTreeSet::new();
    for source in &sources {
        let lender = |file: &str| {
            sources.iter().find(|other| {
                other
                    .reference_name()
                    .is_some_and(|name| file.starts_with(&format!("${name}/")))
            })
        };
        let files = source
            .node
            .at("helm.valueFiles")
            .texts()
            .map(|file| match lender(file) {
                Some(lender) => (
                    lender,
                    file.split_once('/').map_or("", |(_, path)| path).into(),
                ),
                None => (
                    source,
                    normalized(&Path::new(source.path()).join(file))
                        .to_string_lossy()
                        .trim_start_matches('/')
                        .to_string(),
                ),
            });
        for (home, path) in files.chain([(source, source.path().into())]) {
            let Some((before, after)) = path.split_once(made_up_name) else {
                continue;
            };
            let (url, revision, pattern) = (
                home.repository(),
                home.revision(),
                format!("{before}*{after}"),
            );
            let files = repository
                .files(url, revision, &pattern)
                .into_iter()
                .flatten()
                .map(|(path, _)| path);
            let found = files.filter(|_| is_manifest_name(Path::new(&path))).chain(
                repository
                    .directories(url, revision, &pattern)
                    .into_iter()
                    .flatten(),
            );
            names.extend(found.filter_map(|path| {
                Some(path.strip_prefix(before)?.strip_suffix(after)?.to_string())
            }));
        }
    }
    names
        .into_iter()
        .filter(|name| *name == normalized_name(name))
        .take(MAX_CLUSTERS)
        .collect()
}
