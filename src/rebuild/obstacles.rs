//! What keeps a rebuild from finishing: the findings that stop a sync, and the root cause of each sync that is stuck.

use foldhash::HashMap;

use super::app::{AppId, Verdict};
use super::stops::{self, Cause, RootStop, Stop};
use super::timeline::Timeline;
use super::tree::Alarm;
use crate::checks::{Rule, Severity, wanted};
use crate::kube::{Key, Name};
use crate::text::spoken_duration;

/// One reason why an app does not come up, or may not.
#[derive(Debug)]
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

pub fn find(lucky: &Timeline, unlucky: &Timeline, alarms: &[Alarm]) -> Vec<Obstacle> {
    let apps = &lucky.tree.apps;
    let mut obstacles = Vec::new();
    // The objects that an obstacle is about already, each with its position.
    let mut explained: HashMap<Key, usize> = HashMap::default();
    for alarm in alarms.iter().filter(|alarm| apps[alarm.app].takes_part()) {
        let Some(verdict) = verdict_of(alarm) else {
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
        for RootStop {
            stop,
            cause,
            stopped,
        } in stops::at_roots(timeline)
        {
            let victim = timeline.graph.members.key(stop.member);
            let position = *explained.entry(victim).or_insert(obstacles.len());
            if position == obstacles.len() {
                obstacles.push(Obstacle {
                    app: timeline.tree.owner(stop.member),
                    verdict,
                    cause: describe(timeline, stop, cause),
                    rule: None,
                    clusters: Vec::new(),
                });
            }
            let obstacle = &mut obstacles[position];
            if verdict >= obstacle.verdict {
                obstacle
                    .clusters
                    .extend(stopped.iter().map(|&app| apps[app].cluster));
            }
        }
    }
    // A verdict must never be better than its timeline, even where no cause could be traced.
    let mut unfinished = apps
        .keys()
        .filter(|&app| apps[app].takes_part() && unlucky.progress(app).end.is_none());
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

/// What a finding means for a rebuild. None if it does not stop one, or if the timeline is the better judge.
fn verdict_of(alarm: &Alarm) -> Option<Verdict> {
    let finding = alarm.finding;
    match (finding.rule, finding.severity) {
        // Argo CD is installed by hand first, so on a new cluster its controller has no race to lose.
        (Rule::ControllerLockout, _) => None,
        (Rule::MissingSourcePath, _) | (_, Severity::Error) => Some(Verdict::Stalls),
        (Rule::NeedInLaterApplication, _) => None,
        (Rule::ProducerCutOff, _) => Some(Verdict::Unknown),
        (rule, _) => (rule.default_severity() == Severity::Error).then_some(Verdict::Unknown),
    }
}

fn describe(timeline: &Timeline, stop: Stop, cause: Cause) -> String {
    let tree = timeline.tree;
    let name = |app: AppId| &tree.apps[app].name;
    let obstacle = match cause {
        Cause::GaveUp(app) => gave_up(timeline, stop, app),
        Cause::Unsent(supplier, holder) if tree.owner(supplier) == holder => format!(
            "which {} never applies, because the syncs wait for each other",
            name(holder)
        ),
        Cause::Unsent(supplier, holder) => format!(
            "which comes from {}; {} never creates that Application, because the syncs wait for each other",
            name(tree.owner(supplier)),
            name(holder)
        ),
        Cause::Cycle => "which depends on it in turn".into(),
        Cause::Unmet => "and nothing in the repository provides that".into(),
    };
    let victim = tree.members.key(stop.member);
    format!("{victim} {}, {obstacle}", wanted(&stop.need))
}

fn gave_up(timeline: &Timeline, stop: Stop, app: AppId) -> String {
    let tree = timeline.tree;
    let sync = timeline.syncs[app];
    let since = sync.failing_since.unwrap_or(0);
    let suppliers = timeline.suppliers(stop.provider);
    let source = suppliers.first().map_or(app, |&member| tree.owner(member));
    let delay = timeline.time(stop.provider).unwrap_or(since) - since;
    let patience = spoken_duration(sync.last_attempt.unwrap_or(since) - since);
    let limit = match sync.progress.retries {
        0 => "has no retries".into(),
        1 => format!("gives up after 1 retry ({patience})"),
        count => format!("gives up after {count} retries ({patience})"),
    };
    format!(
        "which {} provides roughly {} after the first attempt, but {} {limit}",
        tree.apps[source].name,
        spoken_duration(delay),
        tree.apps[app].name
    )
}
