//! Plays the scripts of all apps at once, with a clock, so that it shows whose retries run out.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use foldhash::HashMap;
use petgraph::visit::EdgeRef;
use typed_index_collections::{TiSlice, TiVec};

use super::app::{AppId, Progress};
use super::app_tree::AppTree;
use super::script::{Action, Requirement, Script, Setting};
use crate::argo::Seconds;
use crate::confidence::Confidence;
use crate::facts::{Fact, MultiMap, Via};
use crate::graph::{Graph, MemberId, Vertex, VertexId};
use crate::sync::{Propagation, SimulationMode};

/// Argo CD notices a new Application and renders it.
const BEFORE_SYNC: Seconds = 5;
/// The API server accepts an object and acts on it.
const APPLY: Seconds = 1;
const BETWEEN_WAVES: Seconds = 2;

/// What a timeline assumes of the things that no manifest tells.
#[derive(Clone, Copy)]
pub struct Outlook {
    pub mode: SimulationMode,
    /// How long pods take to start.
    pub pod_start: Seconds,
    /// How much later than planned a last attempt may come, since Argo CD takes up Applications in no fixed order.
    pub slack: Seconds,
}

impl Outlook {
    /// What stalls even so is sure to.
    pub const LUCKY: Self = Self {
        mode: SimulationMode::of_rebuild(Confidence::Certain),
        pod_start: 20,
        slack: 5,
    };

    /// What comes up even so converges.
    pub const UNLUCKY: Self = Self {
        mode: SimulationMode::of_rebuild(Confidence::Likely),
        pod_start: 60,
        slack: 0,
    };

    /// Whose retries run out even so is likely to fail.
    pub const QUICK: Self = Self {
        mode: Self::UNLUCKY.mode,
        ..Self::LUCKY
    };

    /// The same, for a cluster that holds what `--from` shows.
    pub fn with_live(mut self) -> Self {
        self.mode.has_empty_cluster = false;
        self
    }
}

/// Where one app's sync stands.
#[derive(Clone, Copy, Default)]
pub struct Sync {
    pub progress: Progress,
    /// The position in its script of the next action.
    pub next: usize,
    /// When the present run of failed attempts began.
    pub failing_since: Option<Seconds>,
    /// When the last attempt of that run is, if there is a limit.
    pub last_attempt: Option<Seconds>,
    pub has_given_up: bool,
}

/// At one moment, everything comes true before any sync looks at it.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Event {
    ComesTrue(VertexId),
    Resume(AppId),
}

pub struct Timeline<'a> {
    pub propagation: Propagation<'a>,
    pub graph: &'a Graph<'a>,
    pub tree: &'a AppTree<'a>,
    pub scripts: &'a TiSlice<AppId, Script>,
    pub outlook: Outlook,
    pub syncs: TiVec<AppId, Sync>,
    /// When its sync first sent each member, or first failed to validate it.
    pub reached: HashMap<MemberId, Seconds>,
    pub is_sent: TiVec<MemberId, bool>,
    /// For each member, its `Precedes` vertices, each with the member that it must be ahead of.
    races: MultiMap<MemberId, (VertexId, MemberId)>,
    sleepers: HashMap<VertexId, Vec<AppId>>,
    events: BinaryHeap<Reverse<(Seconds, Event)>>,
    now: Seconds,
}

impl<'a> Timeline<'a> {
    pub fn run(setting: Setting<'a>, outlook: Outlook) -> Self {
        let graph = setting.graph;
        let waits_for_its_sync = |vertex| {
            matches!(
                vertex,
                Vertex::Applied(_) | Vertex::Begun(_) | Vertex::Precedes(..)
            )
        };
        let mut timeline = Self {
            propagation: Propagation::new(graph, outlook.mode, waits_for_its_sync),
            graph,
            tree: setting.tree,
            scripts: setting.scripts,
            outlook,
            syncs: vec![Sync::default(); setting.scripts.len()].into(),
            reached: HashMap::default(),
            is_sent: vec![false; graph.members.count()].into(),
            races: MultiMap::default(),
            sleepers: HashMap::default(),
            events: BinaryHeap::new(),
            now: 0,
        };
        timeline.set_out();
        while let Some(Reverse((time, event))) = timeline.events.pop() {
            timeline.now = time;
            match event {
                Event::ComesTrue(vertex) => timeline.make_true(vertex),
                Event::Resume(app) => timeline.resume(app),
            }
        }
        timeline
    }

    fn set_out(&mut self) {
        for vertex in self.graph.vertices.node_indices() {
            if let Vertex::Precedes(member, other) = self.graph.vertices[vertex] {
                self.races.insert(member, (vertex, other));
            }
        }
        for vertex in self.propagation.due_at_start() {
            self.schedule(0, Event::ComesTrue(vertex));
        }
        for (id, app) in self.tree.apps.iter_enumerated() {
            if app.parent.is_none() && app.takes_part() {
                self.schedule(0, Event::Resume(id));
            }
        }
    }

    fn schedule(&mut self, delay: Seconds, event: Event) {
        self.events
            .push(Reverse((self.now.saturating_add(delay), event)));
    }

    fn make_true(&mut self, vertex: VertexId) {
        if self.time(vertex).is_some() {
            return;
        }
        if let Vertex::Applied(member) = self.graph.vertices[vertex] {
            let last_attempt = self.syncs[self.tree.holder(member)].last_attempt;
            let deadline = last_attempt.map(|time| time.saturating_add(self.outlook.slack));
            let mut inputs = self.propagation.inputs(vertex);
            if deadline.is_some() && inputs.any(|edge| self.time(edge.target()) > deadline) {
                return;
            }
            if let Some(child) = self.tree.defined_by(member) {
                self.schedule(BEFORE_SYNC, Event::Resume(child));
            }
        }
        let mut due = Vec::new();
        self.propagation
            .make_true(vertex, self.now, |dependent| due.push(dependent));
        for dependent in due {
            self.schedule(self.duration(dependent), Event::ComesTrue(dependent));
        }
        for app in self.sleepers.remove(&vertex).unwrap_or_default() {
            self.schedule(0, Event::Resume(app));
        }
    }

    fn release(&mut self, vertex: VertexId) {
        if self.propagation.release(vertex) {
            self.schedule(self.duration(vertex), Event::ComesTrue(vertex));
        }
    }

    /// How long a vertex takes once it has its inputs.
    fn duration(&self, vertex: VertexId) -> Seconds {
        match self.graph.vertices[vertex] {
            Vertex::Applied(_) | Vertex::Begun(_) => APPLY,
            Vertex::Milestone(member, milestone) => {
                let facts = self.graph.members[member].facts;
                let starts_pods = facts.pod_creation == Some(milestone);
                // One pod unpacks a package, and another runs its operator.
                if facts.milestones[milestone]
                    .makes
                    .iter()
                    .any(|product| matches!(product.fact, Fact::PackageInstalled(_)))
                    && self.tree.defined_by(member).is_none()
                {
                    return 2 * self.outlook.pod_start;
                }
                // The milestone of an Application stands for a whole source that was not read.
                if starts_pods || self.tree.defined_by(member).is_some() {
                    self.outlook.pod_start
                } else {
                    0
                }
            }
            _ => 0,
        }
    }

    /// Carries out the app's actions until one of them has to wait.
    fn resume(&mut self, app: AppId) {
        self.syncs[app].progress.start.get_or_insert(self.now);
        while let Some(&action) = self.scripts[app].actions.get(self.syncs[app].next) {
            match action {
                Action::Apply(member) => self.send(member),
                Action::Begin(vertex) => self.release(vertex),
                Action::Require(requirement) if !self.passes(app, requirement) => return,
                Action::Await(vertex, confidence)
                    if confidence >= self.outlook.mode.weakest && self.time(vertex).is_none() =>
                {
                    return self.sleep(app, vertex);
                }
                Action::Precondition(requirement) if !self.is_met(requirement) => {
                    return self.sleep(app, requirement.provider);
                }
                Action::Require(_) | Action::Await(..) | Action::Precondition(_) => {}
                Action::Pause => {
                    self.syncs[app].next += 1;
                    self.schedule(BETWEEN_WAVES, Event::Resume(app));
                    return;
                }
            }
            self.syncs[app].next += 1;
        }
        self.syncs[app].progress.end = Some(self.now);
    }

    fn sleep(&mut self, app: AppId, until: VertexId) {
        self.sleepers.entry(until).or_default().push(app);
    }

    fn send(&mut self, member: MemberId) {
        self.reached.entry(member).or_insert(self.now);
        // A hook of two phases is sent twice.
        if !std::mem::replace(&mut self.is_sent[member], true) {
            self.release(self.graph.applied(member));
            let races: Vec<_> = self.races.get(member).collect();
            for (is_ahead, other) in races {
                if self.time(self.graph.applied(other)).is_none() {
                    self.release(is_ahead);
                }
            }
        }
    }

    fn is_met(&self, precondition: Requirement) -> bool {
        let live = &self.graph.members.world.live;
        let object = precondition.need.fact.object();
        let is_live = object.is_some_and(|key| live.has(&key));
        (is_live && !self.outlook.mode.has_empty_cluster)
            || self.time(precondition.provider).is_some()
    }

    /// Whether the sync gets past the requirement now. If not, it is resumed when it can, unless it has given up.
    fn passes(&mut self, app: AppId, requirement: Requirement) -> bool {
        let Requirement { need, provider, .. } = requirement;
        if need.via != Via::Apply && need.confidence < self.outlook.mode.weakest {
            return true;
        }
        if self.time(provider).is_none() {
            self.start_failing(app, requirement);
            return false;
        }
        let Some(since) = self.syncs[app].failing_since else {
            return true;
        };
        let attempt = self.retry_until_now(app, since);
        let sync = &mut self.syncs[app];
        if attempt.saturating_add(self.outlook.slack) < self.now {
            sync.has_given_up = true;
            return false;
        }
        sync.failing_since = None;
        sync.last_attempt = None;
        self.schedule(attempt.saturating_sub(self.now), Event::Resume(app));
        false
    }

    fn start_failing(&mut self, app: AppId, requirement: Requirement) {
        let retry = self.scripts[app].retry;
        let sync = &mut self.syncs[app];
        sync.failing_since = Some(self.now);
        let time_left = retry.time_left(sync.progress.retries);
        sync.last_attempt = time_left.map(|left| self.now.saturating_add(left));
        self.reached.entry(requirement.member).or_insert(self.now);
        self.sleep(app, requirement.provider);

        // Argo CD can take an Application for healthy although its sync fails, and then the parent goes on.
        if requirement.need.confidence < self.outlook.mode.weakest
            && let Some(definition) = self.tree.definition(app)
        {
            self.schedule(0, Event::ComesTrue(self.graph.ready(definition)));
        }
    }

    /// Uses up retries, and returns the time of the first attempt from now on, or else of the last one.
    fn retry_until_now(&mut self, app: AppId, since: Seconds) -> Seconds {
        let retry = self.scripts[app].retry;
        let Some(limit) = retry.limit else {
            return self.now;
        };
        let retries = &mut self.syncs[app].progress.retries;
        let mut attempt = since;
        while attempt < self.now && *retries < limit {
            *retries += 1;
            attempt = attempt.saturating_add(retry.pause_before(*retries));
        }
        attempt
    }

    /// None if the vertex never comes true.
    pub fn time(&self, vertex: VertexId) -> Option<Seconds> {
        self.propagation.time(vertex)
    }

    /// The apps that a need on `vertex` comes down to.
    pub fn suppliers(&self, vertex: VertexId) -> impl Iterator<Item = AppId> {
        let suppliers = self.propagation.suppliers(vertex).into_iter();
        suppliers.filter_map(|supplier| match self.graph.vertices[supplier] {
            Vertex::Begun(unit) => self.tree.app_of(unit),
            other => Some(self.tree.owner(other.member()?)),
        })
    }

    /// The apps that take part and do not come up.
    pub fn unfinished(&self) -> impl Iterator<Item = AppId> {
        let apps = self.tree.apps.iter_enumerated();
        apps.filter(|&(id, app)| app.takes_part() && self.syncs[id].progress.end.is_none())
            .map(|(id, _)| id)
    }
}
