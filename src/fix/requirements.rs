//! What must come along when a task changes its wave.

use crate::checks::Order;
use crate::confidence::Confidence;
use crate::facts::MultiMap;
use crate::graph::{MemberId, Members, Vertex};
use crate::kube::rbac;
use crate::sync::{ScheduledUnit, SimulationMode, simulate};

/// The orders between the unit's tasks that a rebuild relies on, so that a patch also works on an empty cluster.
pub fn of(unit: ScheduledUnit) -> Vec<Order> {
    let simulation = simulate(unit, SimulationMode::on_empty_cluster(Confidence::Likely));
    let mut orders = Vec::new();
    for entry in unit.members.catalog.entries() {
        for (_, supplier) in simulation.supplied_needs(entry.id) {
            orders.extend(order_with(unit, supplier, unit.task(entry.id)));
        }
    }
    orders.sort_unstable();
    orders.dedup();
    orders
}

/// The order between the task behind a supplying vertex and the task `then`, if their waves matter.
fn order_with(unit: ScheduledUnit, supplier: Vertex, then: MemberId) -> Option<Order> {
    let member = supplier.member()?;
    let key = unit.key(member);
    let is_hoisted = unit.members.is_own(member) && (key.is_crd() || key.is_namespace());
    let first = unit.task(member);
    if is_hoisted || first == then || unit.phase(first) != unit.phase(then) {
        return None;
    }
    // Where the author made the sync wait between the two, it goes on waiting.
    let is_strict =
        !matches!(supplier, Vertex::Applied(_)) && unit.schedule.is_in_earlier_step(first, then);
    Some(Order {
        first,
        then,
        is_strict,
    })
}

/// The orders that keep a hook which moves into the Sync phase before or after the workloads, as its phase did.
///
/// They leave out the workloads that must be on its other side, because those are why it moves.
pub fn of_former_phase(unit: ScheduledUnit, hook: MemberId, was_before: bool) -> Vec<Order> {
    let mut next = MultiMap::default();
    for order in of(unit) {
        if was_before {
            next.insert(order.then, order.first);
        } else {
            next.insert(order.first, order.then);
        }
    }
    let on_other_side = next.reachable(&[hook]);
    let mut orders = Vec::new();
    for other in unit.members.own() {
        if other.facts.starts_pods()
            && !other.directives.is_hook
            && !on_other_side.contains(&other.id)
        {
            let (first, then) = if was_before {
                (hook, other.id)
            } else {
                (other.id, hook)
            };
            orders.push(Order {
                first,
                then,
                is_strict: true,
            });
        }
    }
    orders
}

/// What a workload uses without naming it: its RBAC, and the NetworkPolicies that select it.
pub fn companions(members: &Members, member: MemberId) -> Vec<MemberId> {
    let workload = members[member].entry();
    let Some(pod) = workload.pod() else {
        return Vec::new();
    };
    let catalog = &members.catalog;
    let mut companions = Vec::new();
    for binding in catalog.bindings_naming(&pod.account(&workload.key())) {
        companions.push(binding);
        companions.extend(catalog.get(&rbac::role_of(binding.resource)));
    }
    companions.extend(catalog.policies_selecting(workload));
    let ids = companions.into_iter().map(|entry| entry.id);
    ids.filter(|&id| members.is_own(id)).collect()
}
