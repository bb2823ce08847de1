//! Meets any number of orders in one pass. A search would drag a long chain along once for each of its links.

use std::collections::BinaryHeap;

use petgraph::graph::{DiGraph, NodeIndex};
use typed_index_collections::TiVec;

use super::problem::{Companions, Demand, Direction, Neighbour, WaveProblem};
use crate::facts::MultiMap;
use crate::fix::change::FindingId;
use crate::graph::MemberId;

/// A task moves more than once only in a cycle of orders, and in a strict cycle it would never stop.
const MOST_MOVES_PER_TASK: usize = 16;

/// The waves after a pass in one direction.
pub struct Sweep {
    pub problem: WaveProblem,
    /// Each move, with the finding that it is for.
    pub moved: Vec<(MemberId, FindingId)>,
}

/// A wave that a task must reach. The greatest goal is taken first.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Goal {
    /// Higher than that of each task that this one takes along.
    rank: usize,
    /// How far it is, so that a task makes its longest move first.
    distance: u64,
    task: MemberId,
    wave: i64,
    finding: FindingId,
}

/// For each task, those that a demand makes follow it.
type Demanded = MultiMap<MemberId, (Neighbour, FindingId)>;

impl Sweep {
    /// None if the demands cannot be met in this direction.
    pub fn run(
        problem: &WaveProblem,
        companions: Companions,
        demands: &[Demand],
        direction: Direction,
    ) -> Option<Self> {
        let demanded = demanded(demands, direction);
        let ranks = ranks(problem, &demanded, direction);
        let goal = |task: MemberId, wave: i64, finding| Goal {
            rank: ranks[task],
            distance: wave.abs_diff(problem.tasks[task].wave),
            task,
            wave,
            finding,
        };
        let goals_behind = |leader: MemberId, wave: i64| {
            let mut goals = Vec::new();
            for (follower, finding) in demanded.get(leader) {
                let wanted = direction.beyond(wave, follower.gap)?;
                goals.push(goal(follower.task, wanted, finding));
            }
            Some(goals)
        };
        let mut goals = BinaryHeap::new();
        for (leader, task) in problem.tasks.iter_enumerated() {
            goals.extend(goals_behind(leader, task.wave)?);
        }
        let mut sweep = Self {
            problem: problem.clone(),
            moved: Vec::new(),
        };
        while let Some(next) = goals.pop() {
            let Goal { task, wave, .. } = next;
            if direction.has_reached(sweep.problem.tasks[task].wave, wave) {
                continue;
            }
            if problem.tasks[task].is_pinned
                || sweep.moved.len() > MOST_MOVES_PER_TASK * problem.tasks.len()
            {
                return None;
            }
            sweep.moved.push((task, next.finding));
            for (follower, wave) in sweep.problem.move_task(task, wave, direction, companions)? {
                goals.push(goal(follower, wave, next.finding));
            }
            goals.extend(goals_behind(task, wave)?);
        }
        Some(sweep)
    }
}

fn demanded(demands: &[Demand], direction: Direction) -> Demanded {
    let mut demanded = Demanded::default();
    for Demand { order, finding } in demands {
        let (leader, task) = match direction {
            Direction::Earlier => (order.then, order.first),
            Direction::Later => (order.first, order.then),
        };
        let gap = i64::from(order.is_strict);
        demanded.insert(leader, (Neighbour { task, gap }, *finding));
    }
    demanded
}

/// Numbers the tasks so that each is above its followers. Those of one cycle share a number.
fn ranks(
    problem: &WaveProblem,
    demanded: &Demanded,
    direction: Direction,
) -> TiVec<MemberId, usize> {
    let node = |task: MemberId| NodeIndex::new(task.into());
    let mut graph = DiGraph::<MemberId, ()>::default();
    for task in problem.tasks.keys() {
        graph.add_node(task);
    }
    for leader in problem.tasks.keys() {
        let bound = problem.followers(leader, direction).iter().copied();
        for follower in bound.chain(demanded.get(leader).map(|(follower, _)| follower)) {
            graph.add_edge(node(leader), node(follower.task), ());
        }
    }
    let mut ranks: TiVec<MemberId, usize> = vec![0; problem.tasks.len()].into();
    for (rank, cycle) in petgraph::algo::kosaraju_scc(&graph).into_iter().enumerate() {
        for member in cycle {
            ranks[graph[member]] = rank;
        }
    }
    ranks
}
