//! What keeps a rebuild from finishing: the findings that stop a sync, and the root cause of each sync that is stuck.

use foldhash::HashMap;

use super::alarms::Alarm;
use super::app::{AppId, Verdict};
use super::findings::describe;
use super::seeds::{Missing, Seed};
use super::stalls::{self, RebuildStall};
use super::timeline::Timeline;
use crate::checks::{Finding, Rule};
use crate::confidence::Confidence;
use crate::kube::{Key, Name};

/// One reason why an app does not come up, or may not.
pub struct Obstacle {
    pub app: AppId,
    /// `Stalls` if it is certain, and otherwise `Unknown`.
    pub verdict: Verdict,
    /// A sentence without its full stop.
    pub cause: String,
    /// The rule under which `lint` reports it.
    pub rule: Option<Rule>,
    /// The clusters of the apps that it stops.
    pub clusters: Vec<Name>,
}

pub fn find(
    lucky: &Timeline,
    unlucky: &Timeline,
    alarms: &[Alarm],
    seeds: &[Seed],
) -> Vec<Obstacle> {
    let apps = &lucky.tree.apps;
    let mut obstacles = Vec::new();
    // The objects that an obstacle is about already, each with its position.
    let mut explained: HashMap<Key, usize> = HashMap::default();
    for alarm in alarms {
        let verdict = verdict_of(alarm.finding, seeds);
        let Some(verdict) = verdict.filter(|_| apps[alarm.app].takes_part()) else {
            continue;
        };
        for mention in alarm.finding.mentions() {
            explained.entry(mention.key).or_insert(obstacles.len());
        }
        obstacles.push(Obstacle {
            app: alarm.app,
            verdict,
            cause: alarm.finding.message.clone(),
            rule: Some(alarm.finding.rule),
            clusters: vec![apps[alarm.app].cluster],
        });
    }
    for (timeline, verdict) in [(lucky, Verdict::Stalls), (unlucky, Verdict::Unknown)] {
        for RebuildStall { stall, stopped } in stalls::find(timeline) {
            let keys = stall.keys(timeline.graph.members);
            let known = keys.iter().find_map(|key| explained.get(key).copied());
            let position = known.unwrap_or(obstacles.len());
            if position == obstacles.len() {
                explained.extend(keys.into_iter().map(|key| (key, position)));
                obstacles.push(Obstacle {
                    app: timeline.tree.owner(stall.victim().member),
                    verdict,
                    cause: describe(timeline, &stall).message,
                    rule: None,
                    clusters: Vec::new(),
                });
            }
            let obstacle = &mut obstacles[position];
            // Its finding rests on estimated times, but even the luckiest of those are too long.
            if obstacle.rule == Some(Rule::RetriesRunOut) {
                obstacle.verdict = obstacle.verdict.max(verdict);
            }
            if verdict >= obstacle.verdict {
                obstacle
                    .clusters
                    .extend(stopped.iter().map(|&app| apps[app].cluster));
            }
        }
    }
    // A verdict must never be better than its timeline, even where no cause could be traced.
    let mut unfinished = unlucky.unfinished();
    if let Some(app) = unfinished.next().filter(|_| obstacles.is_empty()) {
        obstacles.push(Obstacle {
            app,
            verdict: Verdict::Unknown,
            cause: "its sync does not finish in the simulation".into(),
            rule: None,
            clusters: unfinished
                .chain([app])
                .map(|app| apps[app].cluster)
                .collect(),
        });
    }
    obstacles.sort_by_key(|obstacle| std::cmp::Reverse(obstacle.verdict));
    obstacles
}

/// What a finding means for a rebuild. None if it does not stop one.
fn verdict_of(finding: &Finding, seeds: &[Seed]) -> Option<Verdict> {
    if !finding.grade.stops_rebuild() {
        return None;
    }
    let subject = finding.subject.key;
    let is_about = |seed: &Seed| match (finding.rule, seed.missing) {
        (Rule::MissingCrd, Missing::Kind(kind)) => subject.kind_key() == kind,
        (Rule::MissingNamespace, Missing::Object(key)) => subject.home() == key,
        _ => false,
    };
    match finding.grade.confidence {
        Confidence::Certain => Some(Verdict::Stalls),
        // An Application with no source brings nothing up, whichever revision it is meant for.
        _ if finding.rule == Rule::MissingSourcePath => Some(Verdict::Stalls),
        // The timeline knows the retries, and so is the better judge of what one Application needs of another.
        _ if finding.rule == Rule::NeedInLaterApplication || seeds.iter().any(is_about) => None,
        _ => Some(Verdict::Unknown),
    }
}
