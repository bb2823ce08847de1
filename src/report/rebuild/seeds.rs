//! What must be there first, in sentences.

use indexmap::{IndexMap, IndexSet};

use super::MOST_NAMED_APPS;
use super::app_names;
use crate::kube::{Key, Name};
use crate::rebuild::{AppId, ClusterRebuild, Missing, Rebuild, Seed};
use crate::text::{counted, listed};

pub const HEADING: &str = "Must be there first";
pub const UNSURE_HEADING: &str =
    "Must be there first, unless a source that was not read provides it";

const MOST_NAMES: usize = 4;

/// One seed, or several that someone would provide in one go.
pub struct SeedLine {
    pub what: String,
    /// Who needs it, and where it may come from.
    pub why: String,
    /// All that is missing and all who need it. None if the two above say it all.
    pub in_full: Option<String>,
    /// A source that was not read may provide it after all.
    pub may_be_unread: bool,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Group {
    KindsOf(Name),
    Namespaces,
    Alone(Missing),
}

/// The most needed come first, and those that an unread source may provide last.
pub fn lines(rebuild: ClusterRebuild) -> Vec<SeedLine> {
    let mut groups: IndexMap<(Group, bool), Vec<&Seed>> = IndexMap::new();
    for seed in rebuild.seeds() {
        let group = match seed.missing {
            Missing::Kind(kind) => Group::KindsOf(kind.group),
            Missing::Object(key) if key.is_namespace() => Group::Namespaces,
            other => Group::Alone(other),
        };
        let together = groups.entry((group, seed.may_be_unread)).or_default();
        together.push(seed);
    }
    let lines = groups
        .into_iter()
        .map(|((group, may_be_unread), seeds)| SeedLine {
            what: what(group, &seeds),
            why: why(rebuild.whole, &seeds),
            in_full: in_full(rebuild.whole, &seeds),
            may_be_unread,
        });
    let registration = (!rebuild.is_registered()).then(|| SeedLine {
        what: "The cluster's registration in Argo CD".into(),
        why: "because no cluster Secret in the repository is for it".into(),
        in_full: None,
        may_be_unread: false,
    });
    registration.into_iter().chain(lines).collect()
}

pub fn sure_and_unsure(rebuild: ClusterRebuild) -> (Vec<SeedLine>, Vec<SeedLine>) {
    let lines = lines(rebuild).into_iter();
    lines.partition(|line| !line.may_be_unread)
}

fn what(group: Group, seeds: &[&Seed]) -> String {
    let names = listed(seeds.iter().map(|seed| name_of(seed)), MOST_NAMES);
    let plural = if seeds.len() > 1 { "s" } else { "" };
    match group {
        Group::KindsOf(api_group) => format!("CRD{plural} for {names} ({api_group})"),
        Group::Namespaces => format!("Namespace{plural} {names}"),
        Group::Alone(Missing::Object(key)) => with_namespace(&key),
        Group::Alone(Missing::Key(object, key)) => {
            format!("Key `{key}` of {}", with_namespace(&object))
        }
        Group::Alone(_) => format!("A running controller: {names}"),
    }
}

fn name_of(seed: &Seed) -> Name {
    match seed.missing {
        Missing::Kind(kind) => kind.kind,
        Missing::Object(key) | Missing::Key(key, _) => key.name,
        Missing::Controller(controller) => controller.name,
    }
}

fn in_full(whole: &Rebuild, seeds: &[&Seed]) -> Option<String> {
    let apps = seeds
        .iter()
        .flat_map(|seed| seed.apps.iter().chain(&seed.further_apps));
    let apps: IndexSet<&str> = apps.map(|&app| whole.apps[app].name.as_str()).collect();
    let is_cut = seeds.len() > MOST_NAMES || apps.len() > MOST_NAMED_APPS;
    let names = listed(seeds.iter().map(|seed| name_of(seed)), usize::MAX);
    is_cut.then(|| format!("{names}, for {}", listed(apps, usize::MAX)))
}

fn with_namespace(key: &Key) -> String {
    if key.namespace.is_empty() {
        format!("{} {}", key.kind, key.name)
    } else {
        format!("{} {}/{}", key.kind, key.namespace, key.name)
    }
}

fn why(whole: &Rebuild, seeds: &[&Seed]) -> String {
    let first = seeds[0];
    let apps: IndexSet<AppId> = seeds.iter().flat_map(|seed| &seed.apps).copied().collect();
    let names = app_names(whole, apps);
    let mut why = match (seeds, &first.users[..]) {
        ([_], [user]) => format!("for {user} in {names}"),
        _ => format!("for {names}"),
    };
    if seeds.len() == 1 && !first.further_apps.is_empty() {
        let objects = counted(first.further_objects, "more resource");
        let apps = app_names(whole, first.further_apps.iter().copied());
        why += &format!(", and through that for {objects} in {apps}");
    }
    if let Some(holder) = seeds.iter().find_map(|seed| seed.unsynced_holder.as_ref()) {
        why += &format!("; see {holder}, which no Application syncs");
    } else if let Some(registrar) = seeds.iter().find_map(|seed| seed.registrar) {
        why += &format!("; {registrar} probably registers the CRDs when it starts");
    }
    why
}
