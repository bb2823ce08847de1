//! What must come along when a task changes its wave.

use petgraph::graph::NodeIndex;
use petgraph::visit::{Dfs, EdgeRef, Walker};

use crate::checks::Order;
use crate::graph::{Certainty, Node, UnitGraph};
use crate::kube::rbac;
use crate::sync::{Schedule, Simulation, SimulationMode};

/// The orders between the unit's tasks that a rebuild relies on, so that a patch also works on an empty cluster.
pub fn of(scene: &UnitGraph, schedule: &Schedule) -> Vec<Order> {
    let play = Simulation::new(
        scene,
        schedule,
        SimulationMode {
            from: Certainty::Likely,
            has_live: false,
        },
    );
    let mut orders = Vec::with_capacity(scene.members.len());
    for entry in scene.catalog.entries() {
        let then = scene.members[entry.id].task;
        let needs = scene
            .nodes_of(entry.id)
            .flat_map(|node| play.inputs(node))
            .filter(|edge| edge.weight().need.is_some());
        for node in needs
            .flat_map(|edge| play.suppliers(edge.target()))
            .map(|node| scene.graph[node])
        {
            let Some(supplier) = node
                .member()
                .filter(|&supplier| !is_hoisted(scene, supplier))
            else {
                continue;
            };
            let first = scene.members[supplier].task;
            // Where the author made the sync wait between the two, it goes on waiting.
            let is_strict = !matches!(node, Node::Applied(_))
                && schedule.step_of(first) < schedule.step_of(then);
            if first != then && schedule.step(first).phase == schedule.step(then).phase {
                orders.push(Order {
                    first,
                    then,
                    is_strict,
                });
            }
        }
    }
    orders.sort_unstable();
    orders.dedup();
    orders
}

/// The orders that keep a hook which moves into the Sync phase before or after the workloads, as its phase did.
/// Those that it depends on, or that depend on it, are the fault and are left out.
pub fn of_former_phase(
    scene: &UnitGraph,
    schedule: &Schedule,
    hook: usize,
    was_before: bool,
) -> Vec<Order> {
    let orders = of(scene, schedule);
    let ends = |order: &Order| {
        if was_before {
            (order.then, order.first)
        } else {
            (order.first, order.then)
        }
    };
    let graph = petgraph::graph::DiGraph::<(), ()>::from_edges(
        orders
            .iter()
            .map(ends)
            .chain([(hook, hook)])
            .map(|(a, b)| (a as u32, b as u32)),
    );
    let linked: foldhash::HashSet<_> = Dfs::new(&graph, NodeIndex::new(hook))
        .iter(&graph)
        .map(|node| node.index())
        .collect();
    let workloads = scene.own().filter(|(member, own)| {
        own.profile.pod_stage.is_some() && !own.directives.is_hook && !linked.contains(member)
    });
    let order = |(other, _)| {
        if was_before {
            Order {
                first: hook,
                then: other,
                is_strict: true,
            }
        } else {
            Order {
                first: other,
                then: hook,
                is_strict: true,
            }
        }
    };
    workloads.map(order).collect()
}

fn is_hoisted(scene: &UnitGraph, member: usize) -> bool {
    scene.is_own(member) && (scene.key(member).is_crd() || scene.key(member).is_namespace())
}

/// What a workload uses without naming it: its RBAC, and the NetworkPolicies that select it.
pub fn companions(scene: &UnitGraph, member: usize) -> Vec<usize> {
    let entry = scene.entry(member);
    let Some(pod) = entry.profile.pod(entry.resource) else {
        return Vec::new();
    };
    let bindings = scene
        .catalog
        .bindings_naming(&pod.account(&entry.resource.key));
    let rbac = bindings
        .flat_map(|binding| {
            [
                Some(binding),
                scene.catalog.get(&rbac::role_of(binding.resource)),
            ]
        })
        .flatten();
    rbac.chain(scene.catalog.policies_selecting(entry))
        .map(|entry| entry.id)
        .filter(|&id| scene.is_own(id))
        .collect()
}
