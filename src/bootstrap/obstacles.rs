//! What keeps a rebuild from finishing: the findings that stop a sync, and the root cause of each sync that is stuck.

use std::fmt;

use foldhash::{HashMap, HashSet};
use indexmap::IndexMap;
use petgraph::visit::EdgeRef;

use super::app::AppId;
use super::script::Action;
use super::timeline::Timeline;
use super::tree::Alarm;
use crate::checks::{Rule, Severity, wanted};
use crate::graph::{MemberId, Need, Vertex, VertexId};
use crate::kube::{Key, Name};
use crate::text::spoken_duration;

/// Whether a cluster comes up, best first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Verdict {
    Converges,
    Unknown,
    Stalls,
}

impl fmt::Display for Verdict {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Converges => "converges",
            Self::Unknown => "unknown",
            Self::Stalls => "stalls",
        })
    }
}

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
        for (stop, stopped) in root_stops(timeline) {
            let victim = timeline.graph.members.key(stop.victim);
            let position = *explained.entry(victim).or_insert(obstacles.len());
            if position == obstacles.len() {
                obstacles.push(Obstacle {
                    app: timeline.tree.owner(stop.victim),
                    verdict,
                    cause: describe(timeline, stop),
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

/// The last need on the way from a stuck sync to its cause.
#[derive(Clone, Copy, Debug)]
struct Stop<'a> {
    victim: MemberId,
    need: &'a Need,
    /// The vertex that would meet the need.
    provider: VertexId,
    cause: Cause,
}

#[derive(Clone, Copy, Debug)]
enum Cause {
    /// The need is met only after the last retry of this app.
    GaveUp(AppId),
    /// This member would meet it, but the sync of this app does not get that far.
    Unsent(MemberId, AppId),
    Cycle,
    Unmet,
}

/// Each stop that no other explains, with the apps that it keeps from coming up.
fn root_stops<'a>(timeline: &Timeline<'a, '_>) -> Vec<(Stop<'a>, Vec<AppId>)> {
    let apps = &timeline.tree.apps;
    let is_stuck = |app: AppId| apps[app].takes_part() && timeline.progress(app).end.is_none();
    let stops: HashMap<AppId, Stop> = apps
        .keys()
        .filter(|&app| is_stuck(app))
        .filter_map(|app| Some((app, stop_of(timeline, app)?)))
        .collect();
    let next = |app: AppId| match stops.get(&app).map(|stop| stop.cause) {
        Some(Cause::Unsent(_, holder) | Cause::GaveUp(holder)) => holder,
        Some(Cause::Cycle | Cause::Unmet) => app,
        None => started_ancestor(timeline, app),
    };

    let mut roots: HashMap<AppId, AppId> = HashMap::default();
    let mut stopped: IndexMap<AppId, Vec<AppId>> = IndexMap::new();
    for first in apps.keys().filter(|&app| is_stuck(app)) {
        let mut way = HashSet::default();
        let mut app = first;
        while !roots.contains_key(&app) && way.insert(app) {
            app = next(app);
        }
        let root = roots.get(&app).copied().unwrap_or(app);
        roots.extend(way.into_iter().map(|app| (app, root)));
        stopped.entry(root).or_default().push(first);
    }
    let explained = stopped.into_iter();
    explained
        .filter_map(|(root, apps)| Some((*stops.get(&root)?, apps)))
        .collect()
}

/// The app itself if its sync has started, or else the one above it whose sync does not get to it.
fn started_ancestor(timeline: &Timeline, mut app: AppId) -> AppId {
    while timeline.progress(app).start.is_none()
        && let Some(parent) = timeline.tree.apps[app].parent
    {
        app = parent;
    }
    app
}

/// None for an app that has not started.
fn stop_of<'a>(timeline: &Timeline<'a, '_>, app: AppId) -> Option<Stop<'a>> {
    let sync = timeline.syncs[app];
    sync.progress.start?;
    match timeline.scripts[app].actions[sync.next] {
        Action::Require(requirement) => {
            let stop = Stop {
                victim: requirement.member,
                need: requirement.need,
                provider: requirement.provider,
                cause: Cause::GaveUp(app),
            };
            if sync.has_given_up {
                Some(stop)
            } else {
                follow(timeline, requirement.provider, Some(stop))
            }
        }
        Action::Await(vertex, _) => follow(timeline, vertex, None),
        Action::Apply(_) | Action::Pause => None,
    }
}

/// Follows the inputs that never come true, from `start` to what they come down to.
fn follow<'a>(
    timeline: &Timeline<'a, '_>,
    start: VertexId,
    mut last: Option<Stop<'a>>,
) -> Option<Stop<'a>> {
    let vertices = &timeline.graph.vertices;
    let mut visited = HashSet::default();
    let mut vertex = start;
    let cause = loop {
        if !visited.insert(vertex) {
            break Cause::Cycle;
        }
        if vertices[vertex] == Vertex::Any {
            vertex = timeline.best_input(vertex)?;
            continue;
        }
        let mut inputs = timeline.inputs(vertex);
        let missing = inputs.find(|edge| timeline.time(edge.target()).is_none());
        if let Vertex::Applied(member) = vertices[vertex]
            && (missing.is_none() || !timeline.is_sent(member))
        {
            let holder = started_ancestor(timeline, timeline.tree.holder(member));
            break Cause::Unsent(member, holder);
        }
        let Some(edge) = missing else {
            break Cause::Unmet;
        };
        if let Some((victim, need)) = vertices[vertex].member().zip(edge.weight().need()) {
            last = Some(Stop {
                victim,
                need,
                provider: edge.target(),
                cause: Cause::Unmet,
            });
        }
        vertex = edge.target();
    };
    // A parent that waits for a child meets no need on its way, and the child's own stop explains both.
    last.map(|stop| Stop { cause, ..stop })
}

fn describe(timeline: &Timeline, stop: Stop) -> String {
    let tree = timeline.tree;
    let name = |app: AppId| &tree.apps[app].name;
    let obstacle = match stop.cause {
        Cause::GaveUp(app) => gave_up(timeline, stop, app),
        Cause::Unsent(supplier, holder) if tree.owner(supplier) == holder => format!(
            "but {} is itself stuck before it applies {}",
            name(holder),
            tree.members.key(supplier)
        ),
        Cause::Unsent(supplier, holder) => format!(
            "which comes from {}, but {} is stuck before it creates that Application",
            name(tree.owner(supplier)),
            name(holder)
        ),
        Cause::Cycle => "which depends on it in turn".into(),
        Cause::Unmet => "and nothing in the repository provides that".into(),
    };
    let victim = tree.members.key(stop.victim);
    format!("{victim} {}, {obstacle}", wanted(stop.need))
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
