//! Finds each gate that a play leaves shut, and follows it back to its root cause by the shortest chain.

use std::collections::VecDeque;

use foldhash::{HashMap, HashSet};
use indexmap::IndexMap;
use petgraph::graph::NodeIndex;
use petgraph::visit::{EdgeFiltered, EdgeRef};

use super::{Schedule, Simulation, SimulationMode};
use crate::graph::{Certainty, Fact, Need, Node, UnitGraph, Via};

/// A member, and a need of its that is not met in time.
#[derive(Clone, Copy)]
pub struct UnmetNeed<'w> {
    pub member: usize,
    pub need: &'w Need,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Cause {
    /// The member that meets the chain's last need is applied in a later step.
    Late(usize),
    /// The chain leads back into itself. The number is its lowest member.
    Cycle(usize),
    /// Nothing can meet the chain's last need.
    Unmet(Fact),
}

pub struct Stall<'w> {
    pub cause: Cause,
    /// Never empty. The first member is the one that the sync stops at.
    pub chain: Vec<UnmetNeed<'w>>,
    /// Other members that the same cause stops.
    pub others: Vec<UnmetNeed<'w>>,
    /// The strongest premise under which it happens.
    pub premise: SimulationMode,
}

/// One stall for each root cause.
pub fn stalls<'w>(scene: &UnitGraph<'w>, schedule: &Schedule) -> Vec<Stall<'w>> {
    let search = |from, has_live| {
        Search::run(&Simulation::new(
            scene,
            schedule,
            SimulationMode { from, has_live },
        ))
    };
    if search(Certainty::Passing, false).is_empty() {
        return Vec::new();
    }
    let premises =
        [Certainty::Certain, Certainty::Likely, Certainty::Passing].map(|from| (from, true));
    let rebuild = scene.world.has_live().then_some((Certainty::Likely, false));
    let mut seen = HashSet::default();
    let all = premises
        .into_iter()
        .chain(rebuild)
        .flat_map(|(from, has_live)| search(from, has_live));
    all.filter(|stall| seen.insert(stall.cause)).collect()
}

#[derive(Clone, Copy)]
struct Visit<'w> {
    from: Option<NodeIndex>,
    /// The last need on the way here, and the node that has it.
    hop: Option<(UnmetNeed<'w>, NodeIndex)>,
    /// The first stall found through this node.
    stall: Option<usize>,
}

struct Search<'s, 'w> {
    play: &'s Simulation<'s, 'w>,
    visits: HashMap<NodeIndex, Visit<'w>>,
    /// For each node on a cycle, the number of its strongly connected component.
    cycles: HashMap<NodeIndex, usize>,
    found: IndexMap<Cause, Stall<'w>, foldhash::fast::RandomState>,
}

impl<'s, 'w> Search<'s, 'w> {
    fn run(play: &'s Simulation<'s, 'w>) -> Vec<Stall<'w>> {
        let (scene, schedule) = (play.scene, play.schedule);
        let mut search = Self {
            play,
            visits: HashMap::default(),
            cycles: HashMap::default(),
            found: IndexMap::default(),
        };
        let in_order = schedule
            .steps
            .iter()
            .flat_map(|step| &step.tasks)
            .map(|task| task.member);
        let roots: Vec<_> = in_order
            .filter(|&member| scene.is_own(member))
            .filter_map(|member| search.shut_node(member))
            .collect();
        if roots.iter().any(|&(root, _)| play.is_never(root)) {
            search.find_cycles();
        }
        // Earlier steps go first: what is late for a later step is late for an earlier one, so no node is visited twice.
        roots
            .into_iter()
            .for_each(|(root, deadline)| search.explore(root, deadline));
        let leaves_its_task = |stall: &Stall| {
            let task = |hop: &UnmetNeed| scene.members[hop.member].task;
            matches!(stall.cause, Cause::Late(_))
                || stall
                    .chain
                    .iter()
                    .any(|hop| scene.is_own(hop.member) || task(hop) != task(&stall.chain[0]))
        };
        // A fault within one child Application is reported for that Application's own unit.
        search.found.into_values().filter(leaves_its_task).collect()
    }

    /// The node of a member that is not true when it must be, and the step by which it must.
    fn shut_node(&self, member: usize) -> Option<(NodeIndex, usize)> {
        let Simulation {
            scene,
            schedule,
            premise,
            ..
        } = *self.play;
        let (step, last) = (schedule.step_of(member), schedule.steps.len());
        let is_checked = scene.gate(member) >= Some(premise.from);
        // Nothing waits for the last step, but what can never be healthy there never works.
        let is_watched = is_checked && !scene.key(member).is_claim();
        let deadlines = [
            (is_checked && schedule.awaits(scene, member)).then_some((scene.ready(member), step)),
            Some((scene.applied(member), step)),
            is_watched.then_some((scene.ready(member), last)),
        ];
        deadlines
            .into_iter()
            .flatten()
            .find(|&(node, step)| !self.play.is_true_by(node, step))
    }

    fn late_inputs(&self, node: NodeIndex, deadline: usize) -> Vec<(NodeIndex, Option<&'w Need>)> {
        if self.play.scene.graph[node] == Node::Any {
            return vec![(self.play.best_input(node), None)];
        }
        let late = self
            .play
            .inputs(node)
            .filter(|edge| !self.play.is_true_by(edge.target(), deadline));
        let mut late: Vec<_> = late
            .map(|edge| (edge.target(), edge.weight().need))
            .collect();
        late.reverse();
        late
    }

    fn find_cycles(&mut self) {
        let play = self.play;
        let stuck = EdgeFiltered::from_fn(&play.scene.graph, |edge| {
            let is_followed = play.scene.graph[edge.source()] != Node::Any
                || play.best_input(edge.source()) == edge.target();
            play.is_never(edge.source())
                && play.is_never(edge.target())
                && edge.weight().certainty >= play.premise.from
                && is_followed
        });
        for (n, component) in petgraph::algo::kosaraju_scc(&stuck).into_iter().enumerate() {
            let is_cycle =
                component.len() > 1 || play.scene.graph.contains_edge(component[0], component[0]);
            self.cycles.extend(
                component
                    .into_iter()
                    .filter(|_| is_cycle)
                    .map(|node| (node, n)),
            );
        }
    }

    fn explore(&mut self, root: NodeIndex, deadline: usize) {
        let Simulation {
            scene, schedule, ..
        } = *self.play;
        if self.visits.contains_key(&root) {
            return;
        }
        self.visits.insert(
            root,
            Visit {
                from: None,
                hop: None,
                stall: None,
            },
        );
        let mut queue = VecDeque::from([root]);
        while let Some(node) = queue.pop_front() {
            if let Some(component) = self.cycles.get(&node).copied() {
                self.record_cycle(node, component);
            }
            for (input, need) in self.late_inputs(node, deadline) {
                let own_hop = need
                    .zip(scene.graph[node].member())
                    .map(|(need, member)| (UnmetNeed { member, need }, node));
                let hop = own_hop.or(self.visits[&node].hop);
                let late_member = scene.graph[input]
                    .member()
                    .filter(|&member| schedule.step_of(member) > deadline);
                match (late_member, scene.graph[input], hop) {
                    (Some(member), _, Some(hop)) if !self.cycles.contains_key(&input) => {
                        self.record(Cause::Late(member), node, hop)
                    }
                    (_, Node::Never | Node::Precedes { .. }, Some(hop)) => {
                        self.record(Cause::Unmet(hop.0.need.fact), node, hop)
                    }
                    _ => match self.visits.get(&input) {
                        Some(seen) => self.join(seen.stall, node, hop),
                        None => {
                            self.visits.insert(
                                input,
                                Visit {
                                    from: Some(node),
                                    hop,
                                    stall: None,
                                },
                            );
                            queue.push_back(input);
                        }
                    },
                }
            }
        }
    }

    /// Whether the sync itself stops at this hop, rather than at something that waits for it.
    fn stops_sync(&self, hop: UnmetNeed, node: NodeIndex) -> bool {
        let Simulation {
            scene,
            schedule,
            premise,
            ..
        } = *self.play;
        let is_gate =
            scene.gate(hop.member) >= Some(premise.from) && schedule.awaits(scene, hop.member);
        (is_gate && scene.holds_health(node)) || matches!(hop.need.via, Via::Apply | Via::Webhook)
    }

    fn record(&mut self, cause: Cause, at: NodeIndex, last: (UnmetNeed<'w>, NodeIndex)) {
        let mut chain = vec![last];
        while let Some(&(hop, node)) = chain.last()
            && let Some(earlier) = self.visits[&node]
                .hop
                .filter(|_| !self.stops_sync(hop, node))
        {
            chain.push(earlier);
        }
        let chain: Vec<UnmetNeed> = chain.into_iter().rev().map(|(hop, _)| hop).collect();
        match self.found.get_mut(&cause) {
            Some(stall) => stall.others.push(chain[0]),
            None => drop(self.found.insert(
                cause,
                Stall {
                    cause,
                    chain,
                    others: Vec::new(),
                    premise: self.play.premise,
                },
            )),
        }
        self.mark(at, self.found.get_index_of(&cause));
    }

    /// A node that was explored before leads to a stall that is known.
    fn join(
        &mut self,
        stall: Option<usize>,
        at: NodeIndex,
        hop: Option<(UnmetNeed<'w>, NodeIndex)>,
    ) {
        if let Some((index, (hop, _))) = stall.zip(hop) {
            self.found[index].others.push(hop);
            self.mark(at, stall);
        }
    }

    /// Notes the stall on the way back to the root, whose members it stops too.
    fn mark(&mut self, mut node: NodeIndex, stall: Option<usize>) {
        while let Some(visit) = self
            .visits
            .get_mut(&node)
            .filter(|visit| visit.stall.is_none())
        {
            visit.stall = stall;
            if let Some((index, (hop, _))) = stall.zip(visit.hop) {
                self.found[index].others.push(hop);
            }
            node = visit.from.unwrap_or(node);
        }
    }

    fn record_cycle(&mut self, start: NodeIndex, component: usize) {
        let scene = self.play.scene;
        let mut came_from: HashMap<NodeIndex, (NodeIndex, Option<&'w Need>)> = HashMap::default();
        let mut queue = VecDeque::from([start]);
        while let Some(node) = queue.pop_front() {
            for (input, need) in self.late_inputs(node, self.play.schedule.steps.len()) {
                if self.cycles.get(&input) == Some(&component) && !came_from.contains_key(&input) {
                    came_from.insert(input, (node, need));
                    queue.push_back(input);
                }
            }
        }
        let (mut chain, mut node) = (Vec::new(), start);
        while let Some(&(previous, need)) = came_from.get(&node) {
            chain.extend(
                need.zip(scene.graph[previous].member())
                    .map(|(need, member)| UnmetNeed { member, need }),
            );
            node = if previous == start {
                NodeIndex::end()
            } else {
                previous
            };
        }
        chain.reverse();
        // Each component is reported once; its later members still lead the search on.
        self.cycles
            .extend(came_from.keys().map(|&node| (node, usize::MAX)));
        if let Some(lowest) = chain
            .iter()
            .map(|hop| hop.member)
            .min()
            .filter(|_| component != usize::MAX)
        {
            let cause = Cause::Cycle(lowest);
            let stall = self.found.entry(cause);
            let index = stall.index();
            stall.or_insert(Stall {
                cause,
                chain,
                others: Vec::new(),
                premise: self.play.premise,
            });
            self.mark(start, Some(index));
        }
    }
}
