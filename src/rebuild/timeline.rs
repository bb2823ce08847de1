//! Plays the scripts of all apps at once, with a clock, so that it shows whose retries run out.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use foldhash::HashMap;
use petgraph::Direction::Incoming;
use petgraph::graph::EdgeReference;
use petgraph::visit::EdgeRef;
use typed_index_collections::{TiSlice, TiVec};

use super::app::{AppId, Progress};
use super::script::{Action, Requirement, Script};
use super::tree::AppTree;
use crate::argo::Seconds;
use crate::graph::{Certainty, Edge, MemberId, UnitGraph, Vertex, VertexId, Via};

/// Argo CD notices a new Application and renders it.
const BEFORE_SYNC: Seconds = 5;
/// The API server accepts an object and acts on it.
const APPLY: Seconds = 1;
const BETWEEN_WAVES: Seconds = 2;

/// What a timeline assumes of the things that no manifest tells.
#[derive(Clone, Copy, Debug)]
pub struct Outlook {
    /// Needs and health checks that are less certain than this are ignored.
    pub weakest: Certainty,
    /// How long pods take to start.
    pub pod_start: Seconds,
    /// How much later than planned a last attempt may come, since Argo CD takes up Applications in no fixed order.
    pub slack: Seconds,
}

impl Outlook {
    /// What stalls even so is sure to.
    pub const LUCKY: Self = Self {
        weakest: Certainty::Certain,
        pod_start: 20,
        slack: 5,
    };

    /// What comes up even so converges.
    pub const UNLUCKY: Self = Self {
        weakest: Certainty::Likely,
        pod_start: 60,
        slack: 0,
    };
}

/// Where one app's sync stands.
#[derive(Clone, Copy, Debug, Default)]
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
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Event {
    ComesTrue(VertexId),
    Resume(AppId),
}

#[derive(Debug)]
pub struct Timeline<'a, 'w> {
    pub graph: &'a UnitGraph<'w>,
    pub tree: &'a AppTree<'a, 'w>,
    pub scripts: &'a TiSlice<AppId, Script>,
    pub outlook: Outlook,
    pub syncs: TiVec<AppId, Sync>,
    /// When its sync first sent each member, or first failed to validate it.
    reached: HashMap<MemberId, Seconds>,
    is_sent: TiVec<MemberId, bool>,
    /// By vertex.
    times: Vec<Option<Seconds>>,
    /// By vertex: how many more of its inputs must come true.
    missing_inputs: Vec<u32>,
    sleepers: HashMap<VertexId, Vec<AppId>>,
    events: BinaryHeap<Reverse<(Seconds, Event)>>,
    now: Seconds,
}

impl<'a, 'w> Timeline<'a, 'w> {
    pub fn run(
        graph: &'a UnitGraph<'w>,
        tree: &'a AppTree<'a, 'w>,
        scripts: &'a TiSlice<AppId, Script>,
        outlook: Outlook,
    ) -> Self {
        let mut timeline = Self {
            graph,
            tree,
            scripts,
            outlook,
            syncs: vec![Sync::default(); scripts.len()].into(),
            reached: HashMap::default(),
            is_sent: vec![false; graph.members.count()].into(),
            times: vec![None; graph.vertices.node_count()],
            missing_inputs: Vec::new(),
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
            let inputs = self.inputs(vertex).count() as u32;
            let missing = match self.graph.vertices[vertex] {
                Vertex::Any => inputs.min(1),
                // An apply also waits for its sync to send it.
                Vertex::Applied(_) | Vertex::Never | Vertex::Live => inputs + 1,
                // This makes each `Precedes` true from the start: who wins such a race is for the findings to say.
                _ => inputs,
            };
            self.missing_inputs.push(missing);
            if missing == 0 {
                self.schedule(0, Event::ComesTrue(vertex));
            }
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

    /// The certainty of a refusal says only whether the Application reads unhealthy, so each one counts.
    pub fn counts(&self, edge: &Edge) -> bool {
        edge.certainty >= self.outlook.weakest
            || edge.need().is_some_and(|need| need.via == Via::Apply)
    }

    pub fn inputs(
        &self,
        vertex: VertexId,
    ) -> impl Iterator<Item = EdgeReference<'a, Edge<'w>>> + use<'a, 'w, '_> {
        let edges = self.graph.vertices.edges(vertex);
        edges.filter(|edge| self.counts(edge.weight()))
    }

    fn make_true(&mut self, vertex: VertexId) {
        if self.time(vertex).is_some() {
            return;
        }
        if let Vertex::Applied(member) = self.graph.vertices[vertex] {
            let last_attempt = self.syncs[self.tree.holder(member)].last_attempt;
            let has_failed = self.inputs(vertex).any(|edge| {
                let times = self.time(edge.target()).zip(last_attempt);
                times.is_some_and(|(met, last_attempt)| {
                    met > last_attempt.saturating_add(self.outlook.slack)
                })
            });
            if has_failed {
                return;
            }
            if let Some(child) = self.tree.defined_by(member) {
                self.schedule(BEFORE_SYNC, Event::Resume(child));
            }
        }
        self.times[vertex.index()] = Some(self.now);
        for edge in self.graph.vertices.edges_directed(vertex, Incoming) {
            if self.counts(edge.weight()) {
                self.give_input(edge.source());
            }
        }
        for app in self.sleepers.remove(&vertex).unwrap_or_default() {
            self.schedule(0, Event::Resume(app));
        }
    }

    fn give_input(&mut self, vertex: VertexId) {
        let missing = &mut self.missing_inputs[vertex.index()];
        if *missing == 1 {
            *missing = 0;
            self.schedule(self.duration(vertex), Event::ComesTrue(vertex));
        } else {
            *missing = missing.saturating_sub(1);
        }
    }

    /// How long a vertex takes once it has its inputs.
    fn duration(&self, vertex: VertexId) -> Seconds {
        match self.graph.vertices[vertex] {
            Vertex::Applied(_) => APPLY,
            Vertex::Milestone(member, milestone) => {
                let starts_pods = self.graph.members[member].facts.pod_creation == Some(milestone);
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
                Action::Require(requirement) if !self.passes(app, requirement) => return,
                Action::Await(vertex, certainty)
                    if certainty >= self.outlook.weakest && self.time(vertex).is_none() =>
                {
                    self.sleepers.entry(vertex).or_default().push(app);
                    return;
                }
                Action::Precondition(requirement) if self.time(requirement.provider).is_none() => {
                    self.sleepers
                        .entry(requirement.provider)
                        .or_default()
                        .push(app);
                    return;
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

    fn send(&mut self, member: MemberId) {
        self.reached.entry(member).or_insert(self.now);
        // A hook of two phases is sent twice.
        if !std::mem::replace(&mut self.is_sent[member], true) {
            self.give_input(self.graph.applied(member));
        }
    }

    /// Whether the sync gets past the requirement now. If not, it is resumed when it can, unless it has given up.
    fn passes(&mut self, app: AppId, requirement: Requirement) -> bool {
        let Requirement { need, provider, .. } = requirement;
        if need.via != Via::Apply && need.certainty < self.outlook.weakest {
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
        sync.last_attempt = retry
            .time_left(sync.progress.retries)
            .map(|left| self.now.saturating_add(left));
        self.reached.entry(requirement.member).or_insert(self.now);
        let sleepers = self.sleepers.entry(requirement.provider).or_default();
        sleepers.push(app);

        // Argo CD can take an Application for healthy although its sync fails, and then the parent goes on.
        if requirement.need.certainty < self.outlook.weakest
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
        self.times[vertex.index()]
    }

    /// When the member's sync first came to it.
    pub fn reached(&self, member: MemberId) -> Option<Seconds> {
        self.reached.get(&member).copied()
    }

    pub fn is_sent(&self, member: MemberId) -> bool {
        self.is_sent[member]
    }

    pub fn progress(&self, app: AppId) -> Progress {
        self.syncs[app].progress
    }

    /// Whether every app that takes part comes up.
    pub fn is_complete(&self) -> bool {
        let mut apps = self.tree.apps.iter().zip(&self.syncs);
        apps.all(|(app, sync)| !app.takes_part() || sync.progress.end.is_some())
    }

    /// The input of an `Any` that comes true first, or else one that belongs to a member.
    pub fn best_input(&self, any: VertexId) -> Option<VertexId> {
        let rank = |&input: &VertexId| {
            let is_foreign = matches!(self.graph.vertices[input], Vertex::Never | Vertex::Live);
            (self.time(input).unwrap_or(Seconds::MAX), is_foreign)
        };
        self.graph.vertices.neighbors(any).min_by_key(rank)
    }

    /// The members that a need on `vertex` comes down to.
    pub fn suppliers(&self, vertex: VertexId) -> Vec<MemberId> {
        match self.graph.vertices[vertex] {
            Vertex::Any => self
                .best_input(vertex)
                .map_or_else(Vec::new, |input| self.suppliers(input)),
            Vertex::All => {
                let inputs = self.graph.vertices.neighbors(vertex);
                inputs.flat_map(|input| self.suppliers(input)).collect()
            }
            other => other.member().into_iter().collect(),
        }
    }
}
