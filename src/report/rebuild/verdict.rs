//! The verdict on a rebuild, and its reasons, in sentences.

use std::collections::BTreeMap;

use indexmap::IndexSet;

use crate::rebuild::{ClusterRebuild, Obstacle, Rebuild, Verdict};
use crate::render::SkipReason;
use crate::text::{counted, listed};

const MOST_NAMES: usize = 3;

/// One sentence that starts with the verdict.
pub fn headline(rebuild: ClusterRebuild) -> String {
    let apps = &rebuild.whole.apps;
    let first_stop = rebuild
        .obstacles()
        .next()
        .map(|obstacle| &apps[obstacle.app].name);
    let unread = rebuild.unread().count();
    let verdict = rebuild.verdict();
    match first_stop {
        Some(app) if verdict == Verdict::Stalls => format!("stalls at {app}"),
        _ if unread > 0 => format!(
            "unknown, because wavelint did not read {}",
            counted(unread, "source")
        ),
        Some(app) => format!("unknown, because it may stall at {app}"),
        None if verdict == Verdict::Unknown => {
            "unknown, because two Applications have the same name".into()
        }
        None if rebuild.seeds().next().is_some() || !rebuild.is_registered() => {
            "converges, once you have provided what must be there first".into()
        }
        None => "converges".into(),
    }
}

/// A sentence for each place where the rebuild stalls or may stall.
pub fn obstacles(rebuild: ClusterRebuild) -> Vec<String> {
    let sentences = rebuild.obstacles().map(|it| describe(rebuild.whole, it));
    // Two parents can create Applications of the same name from the same source.
    sentences.collect::<IndexSet<_>>().into_iter().collect()
}

/// What an app with this verdict does.
pub fn verb(verdict: Verdict) -> &'static str {
    match verdict {
        Verdict::Converges => "comes up",
        Verdict::Unknown => "may stall",
        Verdict::Stalls => "stalls",
    }
}

pub fn describe(whole: &Rebuild, obstacle: &Obstacle) -> String {
    let app = &whole.apps[obstacle.app].name;
    let verb = verb(obstacle.verdict);
    let cause = &obstacle.cause;
    match obstacle.rule {
        Some(rule) => format!("{app} {verb}: {cause} [{rule}]."),
        None => format!("{app} {verb}: {cause}."),
    }
}

/// A sentence for each thing that leaves the verdict open, whatever the simulation shows.
pub fn doubts(rebuild: ClusterRebuild) -> Vec<String> {
    let mut by_reason: BTreeMap<Option<SkipReason>, Vec<&str>> = BTreeMap::new();
    for source in rebuild.unread() {
        let names = by_reason.entry(source.reason).or_default();
        names.push(&source.name);
    }
    let mut sentences = Vec::new();
    if let Some(app) = rebuild.whole.name_clash {
        sentences.push(format!(
            "There is more than one {} in the input. If they are for different Argo CD installs, \
             run this on the folder of each.",
            rebuild.whole.apps[app].name
        ));
    }
    for (reason, names) in by_reason {
        let names = listed(names, MOST_NAMES);
        sentences.push(match reason {
            Some(reason) => format!(
                "Not read ({}): {names}. To include: {}.",
                reason.meaning(),
                reason.remedy()
            ),
            None => format!("Not read (excluded by the config): {names}."),
        });
    }
    sentences
}
