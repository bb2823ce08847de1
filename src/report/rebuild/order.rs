//! The order in which the apps of a cluster come up, and what makes them wait.

use foldhash::{HashMap, HashSet};
use indexmap::{IndexMap, IndexSet};

use super::app_names;
use crate::argo::Seconds;
use crate::confidence::Confidence;
use crate::rebuild::{App, AppId, AppKind, ClusterRebuild, Link, Stage, Verdict};

/// Apps that come up together.
pub struct Row<'b> {
    pub label: String,
    pub apps: Vec<&'b App>,
}

/// What decides when an app comes up.
#[derive(Clone, PartialEq, Eq, Hash)]
enum Turn {
    /// The name of its stage.
    Own(String),
    /// It starts earlier, but cannot finish until this app has met one of its needs.
    After(AppId),
    Stuck,
    NeverStarted,
}

pub fn rows(rebuild: ClusterRebuild<'_>) -> Vec<Row<'_>> {
    let apps = &rebuild.whole.apps;
    // For each app that has to wait for another, the need that is met last.
    let mut waits = HashMap::default();
    for link in &rebuild.whole.links {
        if link.wait_ends.is_some() {
            waits.entry(link.from).or_insert(link);
        }
    }
    let mut turns: IndexMap<Turn, (Seconds, Vec<&App>)> = IndexMap::new();
    for (id, app) in rebuild.apps().filter(|(_, app)| app.takes_part()) {
        // An ApplicationSet that was read is shown as the Applications that it generates.
        if app.kind == AppKind::ApplicationSet && app.is_read() {
            continue;
        }
        let (turn, time) = turn_of(app, waits.get(&id).copied());
        // A stage is placed where it begins, and a wait where it ends for all.
        let pick = match turn {
            Turn::After(_) => Seconds::max,
            _ => Seconds::min,
        };
        let (row_time, together) = turns.entry(turn).or_insert((time, Vec::new()));
        *row_time = pick(*row_time, time);
        together.push(app);
    }
    turns.sort_by_cached_key(|turn, (time, together)| {
        (*time, *turn == Turn::NeverStarted, &together[0].stage)
    });
    let is_certain = rebuild.verdict() == Verdict::Stalls;
    let rows = turns.into_iter().map(|(turn, (_, together))| Row {
        label: match turn {
            Turn::Own(stage) => stage,
            Turn::After(supplier) => format!("after {}", apps[supplier].name),
            Turn::Stuck if is_certain => "stuck".into(),
            Turn::Stuck => "may be stuck".into(),
            Turn::NeverStarted if is_certain => "never started".into(),
            Turn::NeverStarted => "may never start".into(),
        },
        apps: together,
    });
    rows.collect()
}

fn turn_of(app: &App, wait: Option<&Link>) -> (Turn, Seconds) {
    let Some(start) = app.progress.start else {
        return (Turn::NeverStarted, Seconds::MAX);
    };
    if app.stage == Stage::ByHand {
        return (Turn::Own(app.stage.to_string()), start);
    }
    if app.progress.end.is_none() || app.verdict == Verdict::Stalls {
        return (Turn::Stuck, Seconds::MAX);
    }
    match wait {
        Some(link) => (Turn::After(link.to), link.wait_ends.unwrap_or(start)),
        None => (Turn::Own(app.stage.to_string()), start),
    }
}

/// Sentences on what waits and what does not.
pub fn remarks(rebuild: ClusterRebuild) -> Vec<String> {
    let mut remarks = waiting_for_waves(rebuild);
    let names_where = |is_meant: fn(&App) -> bool| {
        let meant = rebuild
            .apps()
            .filter(|(_, app)| app.takes_part() && is_meant(app));
        app_names(rebuild.whole, meant.map(|(id, _)| id))
    };
    let retrying = names_where(|app| app.progress.retries > 0 && app.progress.end.is_some());
    if !retrying.is_empty() {
        remarks.push(format!(
            "The first sync fails and a retry succeeds in {retrying}."
        ));
    }
    let manual = names_where(|app| app.is_manual);
    if !manual.is_empty() {
        remarks.push(format!(
            "There is no automated sync in {manual}: start it by hand."
        ));
    }
    remarks
}

/// Whether each parent whose children are in several waves waits between those.
fn waiting_for_waves(rebuild: ClusterRebuild) -> Vec<String> {
    let whole = rebuild.whole;
    let mut children: IndexMap<AppId, Vec<&App>> = IndexMap::new();
    for (_, app) in rebuild.apps() {
        if let Some(parent) = app.parent {
            children.entry(parent).or_default().push(app);
        }
    }
    let mut parents: IndexMap<&str, IndexSet<AppId>> = IndexMap::new();
    for (parent, children) in children {
        let stages: HashSet<&Stage> = children.iter().map(|child| &child.stage).collect();
        if stages.len() < 2 {
            continue;
        }
        for child in children {
            if let Some(behaviour) = behaviour_of_waves(child) {
                parents.entry(behaviour).or_default().insert(parent);
            }
        }
    }
    let sentences = parents.into_iter();
    sentences
        .map(|(behaviour, parents)| format!("In {}, {behaviour}.", app_names(whole, parents)))
        .collect()
}

fn behaviour_of_waves(child: &App) -> Option<&'static str> {
    match (child.kind, child.health_check) {
        (AppKind::Application, Some(Confidence::Certain)) => {
            Some("each wave waits until the Applications before it are healthy")
        }
        (AppKind::Application, Some(Confidence::Likely)) => Some(
            "the waves wait only if argocd-cm has a health check for Applications, and argocd-cm was not read",
        ),
        (AppKind::Application, None) => None,
        (AppKind::Application, _) => {
            Some("the waves do not wait, because argocd-cm has no health check for Applications")
        }
        (AppKind::ApplicationSet, _) => {
            Some("no wave waits for the Applications that an ApplicationSet generates")
        }
        (AppKind::Manifests, _) => None,
    }
}
