//! Finds each gate that a simulation leaves shut, and follows it back to its root cause by the shortest chain.

use std::collections::VecDeque;

use foldhash::{HashMap, HashSet};
use indexmap::IndexMap;
use petgraph::visit::{EdgeFiltered, EdgeRef};

use super::schedule::StepId;
use super::scheduled_unit::{MemberNeed, ScheduledUnit};
use super::simulation::{Simulation, SimulationMode};
use crate::graph::{Certainty, Fact, MemberId, Need, Vertex, VertexId, Via};

/// Why the last need of a chain is not met in time.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Cause {
    /// This member meets it, but is applied in a later step.
    Late(MemberId),
    /// The chain leads back into itself. The cycle is known by its lowest member.
    Cycle(MemberId),
    /// Nothing can meet it.
    Unmet(Fact),
}

/// One reason why a sync cannot finish.
#[derive(Debug)]
pub struct Stall<'a> {
    pub cause: Cause,
    /// Needs that are not met in time, each because of the next. Never empty.
    pub chain: Vec<MemberNeed<'a>>,
    /// Other members that the same cause stops.
    pub others: Vec<MemberNeed<'a>>,
    /// The first simulation that shows it. They are run from the most certain one down, and a rebuild comes last.
    pub mode: SimulationMode,
}

impl<'a> Stall<'a> {
    /// The member that the sync stops at, and its need.
    pub fn victim(&self) -> MemberNeed<'a> {
        self.chain[0]
    }

    /// The need that the cause leaves unmet.
    pub fn last(&self) -> MemberNeed<'a> {
        self.chain[self.chain.len() - 1]
    }
}

/// One stall for each root cause, the most certain ones first.
pub fn stalls(unit: ScheduledUnit) -> Vec<Stall> {
    let search = |mode| StallSearch::run(&Simulation::run(unit, mode));
    // This simulation counts the most needs and has nothing live. If it shows no stall, none of the others does.
    if search(SimulationMode::on_empty_cluster(Certainty::Passing)).is_empty() {
        return Vec::new();
    }
    let certainties = [Certainty::Certain, Certainty::Likely, Certainty::Passing];
    let mut modes = Vec::from(certainties.map(SimulationMode::with_live));
    if unit.world.has_live() {
        modes.push(SimulationMode::on_empty_cluster(Certainty::Likely));
    }
    let mut seen = HashSet::default();
    let all = modes.into_iter().flat_map(search);
    all.filter(|stall| seen.insert(stall.cause)).collect()
}

/// A vertex that is not true by the step by which it must be.
#[derive(Clone, Copy)]
struct ShutGate {
    vertex: VertexId,
    deadline: StepId,
}

/// An input that is not true in time, and the need behind its edge.
#[derive(Clone, Copy)]
struct LateInput<'a> {
    vertex: VertexId,
    need: Option<&'a Need>,
}

/// A need on the search's way, and the vertex that has it.
#[derive(Clone, Copy)]
struct PassedNeed<'a> {
    waiter: MemberNeed<'a>,
    vertex: VertexId,
}

/// How the search reached a vertex.
#[derive(Clone, Copy, Default)]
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

/// The edge by which the walk around a cycle first reached a vertex.
struct CycleEdge<'a> {
    from: VertexId,
    need: Option<&'a Need>,
}

/// A breadth-first search from each shut gate along the inputs that are late.
struct StallSearch<'s, 'a> {
    simulation: &'s Simulation<'a>,
    unit: ScheduledUnit<'a>,
    visits: HashMap<VertexId, Visit<'a>>,
    cycles: HashMap<VertexId, CycleState>,
    found: IndexMap<Cause, Stall<'a>, foldhash::fast::RandomState>,
}

impl<'s, 'a> StallSearch<'s, 'a> {
    fn run(simulation: &'s Simulation<'a>) -> Vec<Stall<'a>> {
        let unit = simulation.unit;
        let mut search = Self {
            simulation,
            unit,
            visits: HashMap::default(),
            cycles: HashMap::default(),
            found: IndexMap::default(),
        };
        let own_tasks = unit
            .schedule
            .tasks()
            .filter(|task| unit.members.is_own(task.member));
        let gates: Vec<ShutGate> = own_tasks
            .filter_map(|task| search.shut_gate(task.member))
            .collect();
        if gates.iter().any(|gate| simulation.is_never(gate.vertex)) {
            search.find_cycles();
        }
        // Earlier steps go first. What is late for a later step is late for them too, so no vertex is visited twice.
        for gate in gates {
            search.explore(gate);
        }
        let stalls = search.found.into_values();
        stalls
            .filter(|stall| !is_within_one_child(unit, stall))
            .collect()
    }

    fn has_health_check(&self, member: MemberId) -> bool {
        self.unit.members.health_check(member) >= Some(self.simulation.mode.weakest)
    }

    /// The first deadline that the member misses: to be healthy in its step, to be applied, or ever to be healthy.
    fn shut_gate(&self, member: MemberId) -> Option<ShutGate> {
        let unit = self.unit;
        let shut = |vertex, deadline| {
            let is_late = !self.simulation.is_true_by(vertex, deadline);
            is_late.then_some(ShutGate { vertex, deadline })
        };
        let step = unit.schedule.step_of(member);
        let ready = unit.graph.ready(member);
        let is_checked = self.has_health_check(member);
        if is_checked
            && unit.is_awaited(member)
            && let Some(gate) = shut(ready, step)
        {
            return Some(gate);
        }
        if let Some(gate) = shut(unit.graph.applied(member), step) {
            return Some(gate);
        }
        // Nothing waits for the last step, but what can never be healthy there never works.
        if is_checked && !unit.key(member).is_claim() {
            return shut(ready, unit.schedule.end());
        }
        None
    }

    /// In the order in which the needs were linked. Of an `Any`, only the best input is followed.
    fn late_inputs(&self, vertex: VertexId, deadline: StepId) -> Vec<LateInput<'a>> {
        if self.simulation.vertex(vertex) == Vertex::Any {
            let vertex = self.simulation.best_input(vertex);
            return vec![LateInput { vertex, need: None }];
        }
        let mut late = Vec::new();
        for edge in self.simulation.inputs(vertex) {
            if !self.simulation.is_true_by(edge.target(), deadline) {
                late.push(LateInput {
                    vertex: edge.target(),
                    need: edge.weight().need(),
                });
            }
        }
        // petgraph lists a vertex's edges newest first.
        late.reverse();
        late
    }

    /// The need on an edge from `vertex`, with the member that has it.
    fn member_need(&self, vertex: VertexId, need: Option<&'a Need>) -> Option<MemberNeed<'a>> {
        Some(MemberNeed {
            member: self.simulation.vertex(vertex).member()?,
            need: need?,
        })
    }

    /// Notes each vertex that is never true because it depends on itself.
    fn find_cycles(&mut self) {
        let simulation = self.simulation;
        let vertices = &self.unit.graph.vertices;
        let stuck = EdgeFiltered::from_fn(vertices, |edge| {
            let is_stuck = simulation.is_never(edge.source()) && simulation.is_never(edge.target());
            let is_followed = vertices[edge.source()] != Vertex::Any
                || simulation.best_input(edge.source()) == edge.target();
            is_stuck && is_followed && simulation.counts(edge.weight())
        });
        for (number, set) in petgraph::algo::kosaraju_scc(&stuck).into_iter().enumerate() {
            if set.len() > 1 || vertices.contains_edge(set[0], set[0]) {
                for vertex in set {
                    self.cycles.insert(vertex, CycleState::Unreported(number));
                }
            }
        }
    }

    /// Follows the late inputs of a gate, and records each cause that they end in.
    fn explore(&mut self, gate: ShutGate) {
        if self.visits.contains_key(&gate.vertex) {
            return;
        }
        self.visits.insert(gate.vertex, Visit::default());
        let mut queue = VecDeque::from([gate.vertex]);
        while let Some(vertex) = queue.pop_front() {
            if let Some(&cycle @ CycleState::Unreported(_)) = self.cycles.get(&vertex) {
                self.record_cycle(vertex, cycle);
            }
            for input in self.late_inputs(vertex, gate.deadline) {
                let last_need = match self.member_need(vertex, input.need) {
                    Some(waiter) => Some(PassedNeed { waiter, vertex }),
                    None => self.visits[&vertex].last_need,
                };
                if let Some(last) = last_need
                    && let Some(cause) = self.cause_at(input.vertex, last.waiter, gate.deadline)
                {
                    self.record(cause, vertex, last);
                } else if let Some(earlier) = self.visits.get(&input.vertex) {
                    // The earlier visit has found the cause already, and it stops this member too.
                    if let Some((cause, last)) = earlier.cause.zip(last_need) {
                        self.found[&cause].others.push(last.waiter);
                        self.mark_way_back(vertex, cause);
                    }
                } else {
                    let visit = Visit {
                        from: Some(vertex),
                        last_need,
                        cause: None,
                    };
                    self.visits.insert(input.vertex, visit);
                    queue.push_back(input.vertex);
                }
            }
        }
    }

    /// The root cause, if the search ends at this late input.
    fn cause_at(&self, input: VertexId, last: MemberNeed, deadline: StepId) -> Option<Cause> {
        let vertex = self.simulation.vertex(input);
        if vertex == Vertex::Never || vertex.is_precedence() {
            return Some(Cause::Unmet(last.need.fact));
        }
        let member = vertex.member()?;
        let is_late = self.unit.schedule.step_of(member) > deadline;
        (is_late && !self.cycles.contains_key(&input)).then_some(Cause::Late(member))
    }

    /// Whether the sync itself stops at this need, and not at something that waits for its member.
    fn stops_sync(&self, PassedNeed { waiter, vertex }: PassedNeed) -> bool {
        let is_gate = self.has_health_check(waiter.member) && self.unit.is_awaited(waiter.member);
        let is_refused = matches!(waiter.need.via, Via::Apply | Via::Webhook);
        is_refused || (is_gate && self.unit.graph.holds_health(vertex))
    }

    /// Records a cause that was found at the vertex `at`. Its chain reaches from the need that stops the sync to `last`.
    fn record(&mut self, cause: Cause, at: VertexId, last: PassedNeed<'a>) {
        let mut chain = vec![last.waiter];
        let mut passed = last;
        while !self.stops_sync(passed)
            && let Some(earlier) = self.visits[&passed.vertex].last_need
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
        self.mark_way_back(at, cause);
    }

    fn add_stall(&mut self, cause: Cause, chain: Vec<MemberNeed<'a>>) {
        self.found.entry(cause).or_insert(Stall {
            cause,
            chain,
            others: Vec::new(),
            mode: self.simulation.mode,
        });
    }

    /// Notes the cause on the way back to the gate, because it stops the members there too.
    fn mark_way_back(&mut self, start: VertexId, cause: Cause) {
        let mut next = Some(start);
        while let Some(visit) = next.and_then(|vertex| self.visits.get_mut(&vertex))
            && visit.cause.is_none()
        {
            visit.cause = Some(cause);
            if let Some(passed) = visit.last_need {
                self.found[&cause].others.push(passed.waiter);
            }
            next = visit.from;
        }
    }

    /// Records the shortest way from `start` back to itself. A cycle is reported once, but the search goes on through it.
    fn record_cycle(&mut self, start: VertexId, cycle: CycleState) {
        let mut came_from: HashMap<VertexId, CycleEdge<'a>> = HashMap::default();
        let mut queue = VecDeque::from([start]);
        while let Some(vertex) = queue.pop_front() {
            for input in self.late_inputs(vertex, self.unit.schedule.end()) {
                if self.cycles.get(&input.vertex) == Some(&cycle)
                    && !came_from.contains_key(&input.vertex)
                {
                    let edge = CycleEdge {
                        from: vertex,
                        need: input.need,
                    };
                    came_from.insert(input.vertex, edge);
                    queue.push_back(input.vertex);
                }
            }
        }
        for &vertex in came_from.keys() {
            self.cycles.insert(vertex, CycleState::Reported);
        }

        let mut chain = Vec::new();
        let mut vertex = start;
        while let Some(edge) = came_from.get(&vertex) {
            chain.extend(self.member_need(edge.from, edge.need));
            if edge.from == start {
                break;
            }
            vertex = edge.from;
        }
        chain.reverse();
        if let Some(lowest) = chain.iter().map(|waiter| waiter.member).min() {
            self.add_stall(Cause::Cycle(lowest), chain);
            self.mark_way_back(start, Cause::Cycle(lowest));
        }
    }
}

/// Whether the stall lies wholly inside one child Application, whose own unit reports it.
fn is_within_one_child(unit: ScheduledUnit, stall: &Stall) -> bool {
    let child = unit.task(stall.victim().member);
    let is_in_child = |waiter: &MemberNeed| {
        !unit.members.is_own(waiter.member) && unit.task(waiter.member) == child
    };
    !matches!(stall.cause, Cause::Late(_)) && stall.chain.iter().all(is_in_child)
}
