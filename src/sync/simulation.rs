//! The earliest step at which each vertex comes true, if every step were applied in turn.
//!
//! In a real sync, a gate that stays shut holds the later steps back. That is left out on purpose, so that one run
//! finds every independent cause.

use std::collections::VecDeque;

use petgraph::Direction::Incoming;
use petgraph::graph::EdgeReference;
use petgraph::visit::EdgeRef;

use super::schedule::StepId;
use super::scheduled_unit::ScheduledUnit;
use crate::graph::{Certainty, Edge, Vertex, VertexId};

/// What a simulation takes for granted.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct SimulationMode {
    /// Needs that are less certain than this are ignored.
    pub weakest: Certainty,
    /// The cluster holds nothing of what the input provides, whatever `--from` shows.
    pub has_empty_cluster: bool,
}

impl SimulationMode {
    /// A sync to the cluster as it is.
    pub fn with_live(weakest: Certainty) -> Self {
        Self {
            weakest,
            has_empty_cluster: false,
        }
    }

    pub fn on_empty_cluster(weakest: Certainty) -> Self {
        Self {
            weakest,
            has_empty_cluster: true,
        }
    }
}

/// When a vertex comes true. An earlier time compares as less.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Time {
    BeforeSync,
    In(StepId),
    Never,
}

/// The vertices that are due at each time. Each queue is first in, first out, so that an object that is applied
/// counts before one that something makes in the same step.
struct Agenda {
    queues: Vec<VecDeque<VertexId>>,
}

impl Agenda {
    fn queue(&mut self, time: Time) -> Option<&mut VecDeque<VertexId>> {
        match time {
            Time::BeforeSync => self.queues.first_mut(),
            Time::In(step) => self.queues.get_mut(1 + usize::from(step)),
            Time::Never => None,
        }
    }

    fn push(&mut self, time: Time, vertex: VertexId) {
        if let Some(queue) = self.queue(time) {
            queue.push_back(vertex);
        }
    }

    fn pop(&mut self, time: Time) -> Option<VertexId> {
        self.queue(time)?.pop_front()
    }
}

/// The time at which each vertex of a unit comes true in one mode.
#[derive(Debug)]
pub struct Simulation<'a> {
    pub unit: ScheduledUnit<'a>,
    pub mode: SimulationMode,
    /// By vertex.
    times: Vec<Time>,
    /// By vertex: the input that made it due. For an `Any`, that is the first to come true.
    deciding_inputs: Vec<Option<VertexId>>,
}

impl<'a> Simulation<'a> {
    /// Takes one pass over the graph.
    pub fn run(unit: ScheduledUnit<'a>, mode: SimulationMode) -> Self {
        let size = unit.graph.vertices.node_count();
        let mut simulation = Self {
            unit,
            mode,
            times: vec![Time::Never; size],
            deciding_inputs: vec![None; size],
        };
        simulation.propagate();
        simulation
    }

    fn propagate(&mut self) {
        let vertices = &self.unit.graph.vertices;
        let steps = &self.unit.schedule.steps;
        let mut agenda = Agenda {
            queues: vec![VecDeque::new(); 1 + steps.len()],
        };
        // By vertex: how many more inputs must come true before it does.
        let mut awaited_inputs = Vec::with_capacity(vertices.node_count());
        for vertex in vertices.node_indices() {
            let count = self.inputs(vertex).count() as u32;
            awaited_inputs.push(if vertices[vertex] == Vertex::Any {
                count.min(1)
            } else {
                count
            });
            if count == 0 {
                agenda.push(self.earliest_time(vertex), vertex);
            }
        }
        for now in std::iter::once(Time::BeforeSync).chain(steps.keys().map(Time::In)) {
            while let Some(vertex) = agenda.pop(now) {
                self.times[vertex.index()] = now;
                for edge in vertices.edges_directed(vertex, Incoming) {
                    let dependent = edge.source();
                    let awaited = &mut awaited_inputs[dependent.index()];
                    if *awaited == 0 || !self.counts(edge.weight()) {
                        continue;
                    }
                    *awaited -= 1;
                    if *awaited == 0 {
                        self.deciding_inputs[dependent.index()] = Some(vertex);
                        agenda.push(self.earliest_time(dependent).max(now), dependent);
                    }
                }
            }
        }
    }

    /// The time before which a vertex cannot be true, whatever its inputs.
    fn earliest_time(&self, vertex: VertexId) -> Time {
        let schedule = self.unit.schedule;
        let can_be_true = match self.vertex(vertex) {
            Vertex::Applied(member) => return Time::In(schedule.step_of(member)),
            Vertex::Live => !self.mode.has_empty_cluster,
            Vertex::Never => false,
            // Pods are created a moment after their workload. Within one step they may win, so it is no certain fault.
            Vertex::PodsPrecede(first, second)
                if schedule.step_of(first) == schedule.step_of(second) =>
            {
                self.mode.weakest == Certainty::Certain
            }
            Vertex::Precedes(first, second) | Vertex::PodsPrecede(first, second) => {
                self.unit.applies_before(first, second)
            }
            _ => true,
        };
        if can_be_true {
            Time::BeforeSync
        } else {
            Time::Never
        }
    }

    pub fn vertex(&self, id: VertexId) -> Vertex {
        self.unit.graph.vertices[id]
    }

    /// Whether the edge is certain enough for this simulation.
    pub fn counts(&self, edge: &Edge) -> bool {
        edge.certainty >= self.mode.weakest
    }

    /// The edges to what the vertex depends on in this simulation.
    pub fn inputs(
        &self,
        vertex: VertexId,
    ) -> impl Iterator<Item = EdgeReference<'a, Edge<'a>>> + use<'a, '_> {
        let edges = self.unit.graph.vertices.edges(vertex);
        edges.filter(|edge| self.counts(edge.weight()))
    }

    pub fn is_true_by(&self, vertex: VertexId, step: StepId) -> bool {
        self.times[vertex.index()] <= Time::In(step)
    }

    pub fn is_never(&self, vertex: VertexId) -> bool {
        self.times[vertex.index()] == Time::Never
    }

    /// The input of an `Any` that comes true first. Where none does, it is the first that can explain why not.
    pub fn best_input(&self, any: VertexId) -> VertexId {
        if let Some(first) = self.deciding_inputs[any.index()] {
            return first;
        }
        let explains_nothing = |input: &VertexId| {
            self.vertex(*input) == Vertex::Live || self.vertex(*input).is_precedence()
        };
        let inputs = self.unit.graph.vertices.neighbors(any);
        inputs.min_by_key(explains_nothing).unwrap_or(any)
    }

    /// The vertices of members that a need on `vertex` comes down to. Empty where it is true before the sync.
    pub fn suppliers(&self, vertex: VertexId) -> Vec<VertexId> {
        match self.vertex(vertex) {
            Vertex::Any => self.suppliers(self.best_input(vertex)),
            Vertex::All => self
                .inputs(vertex)
                .flat_map(|edge| self.suppliers(edge.target()))
                .collect(),
            other if other.member().is_some() => vec![vertex],
            _ => Vec::new(),
        }
    }
}
