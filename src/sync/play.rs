//! The earliest step at which each node comes true, if every step were applied in turn.
//!
//! That a shut gate would in truth hold the later steps back is left out on purpose: it lets one run find every
//! independent cause.

use petgraph::Direction::Incoming;
use petgraph::graph::{EdgeReference, NodeIndex};
use petgraph::visit::EdgeRef;

use super::Schedule;
use crate::graph::{Certainty, Edge, Node, UnitGraph};

/// What a play takes for granted.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct SimulationMode {
    /// Weaker needs are ignored.
    pub from: Certainty,
    /// False plays a rebuild: the cluster holds none of what the input provides.
    pub has_live: bool,
}

pub struct Simulation<'p, 'w> {
    pub scene: &'p UnitGraph<'w>,
    pub schedule: &'p Schedule,
    pub premise: SimulationMode,
    /// 0 is before the sync, and step `n` is `n + 1`.
    times: Vec<u32>,
    /// For an `Any` node, the input that came true first.
    first_inputs: Vec<NodeIndex>,
}

const NEVER: u32 = u32::MAX;

impl<'p, 'w> Simulation<'p, 'w> {
    pub fn new(scene: &'p UnitGraph<'w>, schedule: &'p Schedule, premise: SimulationMode) -> Self {
        let (graph, size) = (&scene.graph, scene.graph.node_count());
        let mut play = Self {
            scene,
            schedule,
            premise,
            times: vec![NEVER; size],
            first_inputs: vec![NodeIndex::end(); size],
        };
        let mut missing: Vec<u32> = graph
            .node_indices()
            .map(|node| play.inputs(node).count() as u32)
            .collect();
        let mut due: Vec<Vec<NodeIndex>> = vec![Vec::new(); schedule.steps.len() + 1];
        let enqueue = |due: &mut Vec<Vec<_>>, node, time: u32| {
            due.get_mut(time as usize)
                .into_iter()
                .for_each(|at| at.push(node))
        };
        for node in graph
            .node_indices()
            .filter(|node| missing[node.index()] == 0)
        {
            enqueue(&mut due, node, play.floor(node));
        }
        for now in 0..due.len() {
            // First in, first out: an object that is applied counts before one that something makes in that step.
            let mut next = 0;
            while let Some(&node) = due[now].get(next) {
                next += 1;
                play.times[node.index()] = now as u32;
                for edge in graph
                    .edges_directed(node, Incoming)
                    .filter(|edge| edge.weight().certainty >= premise.from)
                {
                    let (dependent, left) = (edge.source(), &mut missing[edge.source().index()]);
                    if *left == 1 || (*left > 0 && graph[dependent] == Node::Any) {
                        *left = 0;
                        play.first_inputs[dependent.index()] = node;
                        enqueue(&mut due, dependent, play.floor(dependent).max(now as u32));
                    } else {
                        *left = left.saturating_sub(1);
                    }
                }
            }
        }
        play
    }

    /// The time before which a node cannot be true, whatever its inputs.
    fn floor(&self, node: NodeIndex) -> u32 {
        let step_of = |member: u32| self.schedule.step_of(member as usize);
        let holds = match self.scene.graph[node] {
            Node::Applied(member) => return step_of(member) as u32 + 1,
            Node::Live => self.premise.has_live,
            Node::Never => false,
            // Pods are created a moment after their workload, so within one step it is a race.
            Node::Precedes {
                member,
                other,
                pods: true,
            } if step_of(member) == step_of(other) => self.premise.from == Certainty::Certain,
            Node::Precedes { member, other, .. } => {
                self.schedule
                    .applies_before(self.scene, member as usize, other as usize)
            }
            _ => true,
        };
        if holds { 0 } else { NEVER }
    }

    pub fn inputs(
        &self,
        node: NodeIndex,
    ) -> impl Iterator<Item = EdgeReference<'p, Edge<'w>>> + use<'p, 'w> {
        let from = self.premise.from;
        self.scene
            .graph
            .edges(node)
            .filter(move |edge| edge.weight().certainty >= from)
    }

    pub fn is_true_by(&self, node: NodeIndex, step: usize) -> bool {
        self.times[node.index()] as usize <= step + 1
    }

    pub fn is_never(&self, node: NodeIndex) -> bool {
        self.times[node.index()] == NEVER
    }

    /// The input of an `Any` node that comes true first, or where none does, the one most worth explaining.
    pub fn best_input(&self, node: NodeIndex) -> NodeIndex {
        let graph = &self.scene.graph;
        let is_bare =
            |input: &NodeIndex| matches!(graph[*input], Node::Live | Node::Precedes { .. });
        match self.first_inputs[node.index()] {
            first if first != NodeIndex::end() => first,
            _ => graph.neighbors(node).min_by_key(is_bare).unwrap_or(node),
        }
    }

    /// The nodes of members that a need on `node` comes down to. Empty where it is true before the sync.
    pub fn suppliers(&self, node: NodeIndex) -> Vec<NodeIndex> {
        match self.scene.graph[node] {
            Node::Any => self.suppliers(self.best_input(node)),
            Node::All => self
                .inputs(node)
                .flat_map(|edge| self.suppliers(edge.target()))
                .collect(),
            other => other.member().map(|_| node).into_iter().collect(),
        }
    }
}
