//! The earliest step at which each vertex of one unit comes true, if every step were applied in turn.
//!
//! In a real sync, a gate that stays shut holds the later steps back. That is left out on purpose, so that one run
//! finds every independent cause.

use std::collections::VecDeque;

use super::propagation::{Moment, Propagation, SimulationMode};
use super::scheduled_unit::ScheduledUnit;
use crate::graph::{StepId, Vertex, VertexId};

/// What is true before the sync is so at moment 0.
pub fn moment_of(step: StepId) -> Moment {
    usize::from(step) as Moment + 1
}

/// Takes one pass over the graph.
pub fn simulate(unit: ScheduledUnit, mode: SimulationMode) -> Propagation {
    let mut propagation = Propagation::new(unit.graph, mode, |_| false);
    // Each queue is first in, first out, so that an object that is applied counts before one that something makes in
    // the same step.
    let mut queues = vec![VecDeque::new(); 1 + unit.schedule.steps.len()];
    let enqueue = |queues: &mut [VecDeque<VertexId>], vertex: VertexId, now: Moment| {
        let due = match unit.graph.vertices[vertex] {
            Vertex::Applied(member) => now.max(moment_of(unit.schedule.step_of(member))),
            _ => now,
        };
        if let Some(queue) = queues.get_mut(due as usize) {
            queue.push_back(vertex);
        }
    };
    for vertex in propagation.due_at_start() {
        enqueue(&mut queues, vertex, 0);
    }
    for now in 0..queues.len() as Moment {
        while let Some(vertex) = queues[now as usize].pop_front() {
            propagation.make_true(vertex, now, |dependent| {
                enqueue(&mut queues, dependent, now)
            });
        }
    }
    propagation
}
