//! Follows a gate that stays shut back to its root cause, by the shortest chain of needs.

use std::collections::VecDeque;

use foldhash::HashMap;
use indexmap::IndexMap;
use petgraph::algo::kosaraju_scc;
use petgraph::graph::DiGraph;
use petgraph::visit::EdgeRef;

use super::propagation::{Moment, Propagation, SimulationMode};
use super::scheduled_unit::MemberNeed;
use crate::facts::Fact;
use crate::graph::{MemberId, MemberSet, Vertex, VertexId};
use crate::kube::Key;

/// Why the last need of a chain is not met in time.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Cause {
    /// This member meets it, but too late: in a later step, or after the last retry.
    Late(MemberId),
    /// The chain leads back into itself. The cycle is known by its lowest member.
    Cycle(MemberId),
    /// Nothing can meet it.
    Unmet(Fact),
}

/// One reason why a sync cannot finish.
pub struct Stall<'a> {
    pub cause: Cause,
    /// Needs that are not met in time, each because of the next. Never empty.
    pub chain: Vec<MemberNeed<'a>>,
    /// Other members that the same cause stops.
    pub others: Vec<MemberNeed<'a>>,
    /// That of the simulation which shows it.
    pub mode: SimulationMode,
}

impl<'a> Stall<'a> {
    /// The member that the sync stops at, and its need.
    pub fn victim(&self) -> MemberNeed<'a> {
        self.chain[0]
    }

    /// The objects that have the needs of the chain.
    pub fn keys(&self, members: &MemberSet) -> Vec<Key> {
        let waiters = self.chain.iter();
        waiters.map(|waiter| members.key(waiter.member)).collect()
    }

    /// The need that the cause leaves unmet.
    pub fn last(&self) -> MemberNeed<'a> {
        self.chain[self.chain.len() - 1]
    }
}

/// A simulation that has run to its end.
pub trait Playback<'a> {
    fn propagation(&self) -> &Propagation<'a>;

    /// What the sync that would bring the vertex about is stuck at. It takes the place of the vertex's own inputs.
    fn holdup(&self, vertex: VertexId) -> Option<LateInput<'a>>;

    /// The root cause, if this input would meet the need and is only too late.
    fn cause_at(&self, input: VertexId, waiter: MemberNeed, deadline: Moment) -> Option<Cause>;

    /// Whether the sync itself stops at this need of the vertex, and not at something that waits for its member.
    fn stops_sync(&self, waiter: MemberNeed, vertex: VertexId) -> bool;
}

/// A vertex that is not true in time, and the need that is behind waiting for it.
#[derive(Clone, Copy)]
pub struct LateInput<'a> {
    pub vertex: VertexId,
    pub waiter: Option<MemberNeed<'a>>,
}

impl<'a> LateInput<'a> {
    pub fn new(vertex: VertexId, waiter: Option<MemberNeed<'a>>) -> Self {
        Self { vertex, waiter }
    }
}

/// A need on the search's way, and the vertex that has it. The need of a gate itself has none.
#[derive(Clone, Copy)]
struct PassedNeed<'a> {
    waiter: MemberNeed<'a>,
    vertex: Option<VertexId>,
}

/// How the search reached a vertex.
#[derive(Clone, Copy)]
struct Visit<'a> {
    from: Option<VertexId>,
    last_need: Option<PassedNeed<'a>>,
    /// The first cause that was found through this vertex.
    cause: Option<Cause>,
}

/// The cycle that a vertex is on.
#[derive(Clone, Copy, PartialEq, Eq)]
enum CycleState {
    /// The number of its strongly connected set.
    Unreported(usize),
    Reported,
}

/// A breadth-first search from each shut gate along the inputs that are late.
pub struct CauseSearch<'s, 'a> {
    playback: &'s dyn Playback<'a>,
    visits: HashMap<VertexId, Visit<'a>>,
    /// None until some gate is never open.
    cycles: Option<HashMap<VertexId, CycleState>>,
    found: IndexMap<Cause, Stall<'a>>,
}

impl<'s, 'a> CauseSearch<'s, 'a> {
    pub fn new(playback: &'s dyn Playback<'a>) -> Self {
        Self {
            playback,
            visits: HashMap::default(),
            cycles: None,
            found: IndexMap::default(),
        }
    }

    pub fn into_stalls(self) -> impl Iterator<Item = Stall<'a>> + use<'a> {
        self.found.into_values()
    }

    /// Records each cause that the late inputs of a gate end in, and returns the first.
    pub fn explore(&mut self, gate: LateInput<'a>, deadline: Moment) -> Option<Cause> {
        if self.cycles.is_none() && self.playback.propagation().time(gate.vertex).is_none() {
            self.cycles = Some(self.find_cycles());
        }
        let mut queue = VecDeque::new();
        let at_once = self.follow(None, gate, deadline, &mut queue);
        while let Some(vertex) = queue.pop_front() {
            if let Some(cycle @ CycleState::Unreported(_)) = self.cycle_of(vertex) {
                self.record_cycle(vertex, cycle);
            }
            for input in self.late_inputs(vertex, deadline) {
                if let Some(cause) = self.follow(Some(vertex), input, deadline, &mut queue) {
                    self.mark_way_back(vertex, cause);
                }
            }
        }
        at_once.or_else(|| self.visits.get(&gate.vertex)?.cause)
    }

    /// Takes one step. Returns the cause if it ends at one, and otherwise queues the input if that is new.
    fn follow(
        &mut self,
        from: Option<VertexId>,
        input: LateInput<'a>,
        deadline: Moment,
        queue: &mut VecDeque<VertexId>,
    ) -> Option<Cause> {
        let own_need = input.waiter.map(|waiter| PassedNeed {
            waiter,
            vertex: from,
        });
        let last_need = own_need.or_else(|| self.visits[&from?].last_need);
        if let Some(last) = last_need
            && let Some(cause) = self.cause_at(input.vertex, last.waiter, deadline)
        {
            self.record(cause, last);
            return Some(cause);
        }
        let Some(earlier) = self.visits.get(&input.vertex) else {
            self.visits.insert(
                input.vertex,
                Visit {
                    from,
                    last_need,
                    cause: None,
                },
            );
            queue.push_back(input.vertex);
            return None;
        };
        // The earlier visit has found the cause already, and it stops this member too.
        let cause = earlier.cause?;
        self.found[&cause]
            .others
            .extend(last_need.map(|last| last.waiter));
        Some(cause)
    }

    /// In the order in which the needs were linked. Of an `Any`, only the best input is followed.
    fn late_inputs(&self, vertex: VertexId, deadline: Moment) -> Vec<LateInput<'a>> {
        let propagation = self.playback.propagation();
        if let Some(holdup) = self.playback.holdup(vertex) {
            return vec![holdup];
        }
        if propagation.vertex(vertex) == Vertex::Any {
            return vec![LateInput::new(propagation.best_input(vertex), None)];
        }
        let member = propagation.vertex(vertex).member();
        let mut late = Vec::new();
        for edge in propagation.inputs(vertex) {
            if !propagation.is_true_by(edge.target(), deadline) {
                let need = member.zip(edge.weight().need());
                let waiter = need.map(|(member, need)| MemberNeed { member, need });
                late.push(LateInput::new(edge.target(), waiter));
            }
        }
        // petgraph lists a vertex's edges newest first.
        late.reverse();
        late
    }

    fn cycle_of(&self, vertex: VertexId) -> Option<CycleState> {
        self.cycles.as_ref()?.get(&vertex).copied()
    }

    /// Each vertex that is never true because it depends on itself.
    fn find_cycles(&self) -> HashMap<VertexId, CycleState> {
        let propagation = self.playback.propagation();
        let vertices = propagation.graph.vertices.node_indices();
        let mut edges = Vec::new();
        for vertex in vertices.filter(|&vertex| propagation.time(vertex).is_none()) {
            for input in self.late_inputs(vertex, Moment::MAX) {
                edges.push((vertex, input.vertex));
            }
        }
        let stuck = DiGraph::<(), ()>::from_edges(edges);
        let mut cycles = HashMap::default();
        for (number, set) in kosaraju_scc(&stuck).into_iter().enumerate() {
            if set.len() > 1 || stuck.contains_edge(set[0], set[0]) {
                for vertex in set {
                    cycles.insert(vertex, CycleState::Unreported(number));
                }
            }
        }
        cycles
    }

    /// The root cause, if the search ends at this late input.
    fn cause_at(&self, input: VertexId, last: MemberNeed, deadline: Moment) -> Option<Cause> {
        if self.playback.propagation().vertex(input) == Vertex::Never {
            return Some(Cause::Unmet(last.need.fact));
        }
        self.playback
            .cause_at(input, last, deadline)
            .filter(|_| self.cycle_of(input).is_none())
    }

    /// The chain of the cause reaches from the need that stops the sync to `last`.
    fn record(&mut self, cause: Cause, last: PassedNeed<'a>) {
        let mut chain = vec![last.waiter];
        let mut passed = last;
        while let Some(vertex) = passed.vertex
            && !self.playback.stops_sync(passed.waiter, vertex)
            && let Some(earlier) = self.visits[&vertex].last_need
        {
            chain.push(earlier.waiter);
            passed = earlier;
        }
        chain.reverse();
        if let Some(known) = self.found.get_mut(&cause) {
            known.others.push(chain[0]);
        } else {
            self.add_stall(cause, chain);
        }
    }

    fn add_stall(&mut self, cause: Cause, chain: Vec<MemberNeed<'a>>) {
        let mode = self.playback.propagation().mode;
        self.found.entry(cause).or_insert(Stall {
            cause,
            chain,
            others: Vec::new(),
            mode,
        });
    }

    /// Notes the cause on the way back to the gate, because it stops the members there too.
    fn mark_way_back(&mut self, start: VertexId, cause: Cause) {
        let mut next = Some(start);
        while let Some(visit) = next.and_then(|vertex| self.visits.get_mut(&vertex))
            && visit.cause.is_none()
        {
            visit.cause = Some(cause);
            self.found[&cause]
                .others
                .extend(visit.last_need.map(|passed| passed.waiter));
            next = visit.from;
        }
    }

    /// Records the shortest way from `start` back to itself. A cycle is reported once, but the search goes on through it.
    fn record_cycle(&mut self, start: VertexId, cycle: CycleState) {
        // For each vertex, the one from which the walk first reached it, and the need between the two.
        let mut came_from: HashMap<VertexId, LateInput<'a>> = HashMap::default();
        let mut queue = VecDeque::from([start]);
        while let Some(vertex) = queue.pop_front() {
            for input in self.late_inputs(vertex, Moment::MAX) {
                if self.cycle_of(input.vertex) == Some(cycle)
                    && !came_from.contains_key(&input.vertex)
                {
                    came_from.insert(input.vertex, LateInput { vertex, ..input });
                    queue.push_back(input.vertex);
                }
            }
        }
        let reported = came_from
            .keys()
            .map(|&vertex| (vertex, CycleState::Reported));
        self.cycles.get_or_insert_default().extend(reported);

        let mut chain = Vec::new();
        let mut vertex = start;
        while let Some(earlier) = came_from.get(&vertex) {
            chain.extend(earlier.waiter);
            if earlier.vertex == start {
                break;
            }
            vertex = earlier.vertex;
        }
        chain.reverse();
        if let Some(lowest) = chain.iter().map(|waiter| waiter.member).min() {
            self.add_stall(Cause::Cycle(lowest), chain);
            self.mark_way_back(start, Cause::Cycle(lowest));
        }
    }
}
