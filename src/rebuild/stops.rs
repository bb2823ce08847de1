//! Follows each sync that a timeline leaves unfinished back to its root cause.

use foldhash::{HashMap, HashSet};
use indexmap::{IndexMap, IndexSet};
use petgraph::visit::EdgeRef;

use super::app::AppId;
use super::script::{Action, Requirement};
use super::timeline::Timeline;
use crate::graph::{MemberId, Vertex, VertexId};

/// The last need on the way from a stuck sync to its cause.
pub type Stop = Requirement;

#[derive(Clone, Copy, Debug)]
pub enum Cause {
    /// The need is met only after the last retry of this app.
    GaveUp(AppId),
    /// This member would meet it, but the sync of this app does not get that far.
    Unsent(MemberId, AppId),
    Cycle,
    Unmet,
}

/// A stop that no other explains.
#[derive(Debug)]
pub struct RootStop {
    pub stop: Stop,
    pub cause: Cause,
    /// The apps that it keeps from coming up.
    pub stopped: Vec<AppId>,
}

/// Why one sync is stuck.
#[derive(Clone, Copy, Debug)]
struct Trace {
    /// None for a parent that only waits for the health of a child.
    stop: Option<Stop>,
    cause: Cause,
}

pub fn at_roots(timeline: &Timeline) -> Vec<RootStop> {
    let apps = &timeline.tree.apps;
    let is_stuck = |&app: &AppId| apps[app].takes_part() && timeline.progress(app).end.is_none();
    let stuck: Vec<AppId> = apps.keys().filter(is_stuck).collect();
    let traces: HashMap<AppId, Trace> = stuck
        .iter()
        .filter_map(|&app| Some((app, trace(timeline, app)?)))
        .collect();
    let stop_of = |app: AppId| traces.get(&app)?.stop;
    let next = |app: AppId| match traces.get(&app).map(|trace| trace.cause) {
        Some(Cause::Unsent(_, holder) | Cause::GaveUp(holder)) => holder,
        Some(Cause::Cycle | Cause::Unmet) => app,
        None => started_ancestor(timeline, app),
    };

    let mut roots: HashMap<AppId, AppId> = HashMap::default();
    let mut stopped: IndexMap<AppId, Vec<AppId>> = IndexMap::new();
    for first in stuck {
        let mut way = IndexSet::new();
        let mut app = first;
        while !roots.contains_key(&app) && way.insert(app) {
            app = next(app);
        }
        // The way ends at a known root or in a circle. Any app of the circle that has a need can explain it.
        let mut circle = way.iter().copied().skip_while(|&other| other != app);
        let in_circle = circle.find(|&other| stop_of(other).is_some());
        let root = roots.get(&app).copied().or(in_circle).unwrap_or(app);
        roots.extend(way.into_iter().map(|app| (app, root)));
        stopped.entry(root).or_default().push(first);
    }
    let explained = stopped.into_iter().filter_map(|(root, stopped)| {
        Some(RootStop {
            stop: stop_of(root)?,
            cause: traces[&root].cause,
            stopped,
        })
    });
    explained.collect()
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
fn trace(timeline: &Timeline, app: AppId) -> Option<Trace> {
    let sync = timeline.syncs[app];
    sync.progress.start?;
    match timeline.scripts[app].actions[sync.next] {
        Action::Require(requirement) if sync.has_given_up => Some(Trace {
            stop: Some(requirement),
            cause: Cause::GaveUp(app),
        }),
        Action::Require(requirement) | Action::Precondition(requirement) => {
            follow(timeline, requirement.provider, Some(requirement))
        }
        Action::Await(vertex, _) => follow(timeline, vertex, None),
        Action::Apply(_) | Action::Pause => None,
    }
}

/// Follows the inputs that never come true, from `start` to what they come down to.
fn follow(timeline: &Timeline, start: VertexId, mut stop: Option<Stop>) -> Option<Trace> {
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
        if let Some((member, &need)) = vertices[vertex].member().zip(edge.weight().need()) {
            stop = Some(Stop {
                member,
                need,
                provider: edge.target(),
            });
        }
        vertex = edge.target();
    };
    Some(Trace { stop, cause })
}
