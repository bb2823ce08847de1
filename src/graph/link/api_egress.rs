//! Whether NetworkPolicies let a pod reach the API server.

use foldhash::{HashMap, HashSet};

use super::builder::{given, live, never};
use super::scope::Scope;
use crate::argo::UnitId;
use crate::facts::{Entry, PolicySelection};
use crate::graph::member_set::{Member, MemberId};
use crate::graph::vertices::{Graph, VertexId};
use crate::kube::Key;
use crate::kube::network::ApiEgress;

/// Worked out once for all pods that the same policies select: of the members, of what is live, and of all units.
#[derive(Default)]
pub struct WaysToApi(HashMap<[PolicySelection; 3], Option<Block>>);

/// What keeps some pods from the API server, and what ends that.
struct Block {
    /// From when a policy allows it.
    allowed: Vec<VertexId>,
    /// The first of the members that block it.
    first_policy: Option<MemberId>,
    /// From when no live policy blocks it any more.
    lifted: VertexId,
}

impl WaysToApi {
    /// What opens the way for the pods of a workload: a policy that allows it, or none that blocks it.
    pub fn of(&mut self, graph: &mut Graph, scope: Scope, key: &Key) -> Vec<VertexId> {
        let members = scope.members();
        let world = members.world;
        let Some(workload) = members.catalog.get(key) else {
            return Vec::new();
        };
        if workload.uses_host_network()
            || world.has_plugin_policies
            || members.has_unread_siblings(workload.id)
        {
            return vec![given()];
        }
        let selections = [
            members.catalog.policy_selection(workload),
            world.live.policy_selection(workload),
            world.all.policy_selection(workload),
        ];
        let known = self.0.entry(selections);
        let Some(block) = known.or_insert_with(|| block_of(graph, scope, workload)) else {
            return vec![given()];
        };
        let mut ways = block.allowed.clone();
        let is_ahead = block
            .first_policy
            .is_none_or(|policy| scope.starts_before(workload.id, policy));
        ways.push(if is_ahead { block.lifted } else { never() });
        ways
    }
}

/// None if nothing blocks, or if a policy of another unit may open the way.
fn block_of(graph: &mut Graph, scope: Scope, workload: Entry<MemberId>) -> Option<Block> {
    let members = scope.members();
    let world = members.world;
    let new_blocking = members.catalog.policies_with(ApiEgress::Blocked, workload);
    let old_blocking = world.live.policies_with(ApiEgress::Blocked, workload);
    let all_allowing = world.all.policies_with(ApiEgress::Allowed, workload);
    let is_foreign = |policy: &Entry<UnitId>| !members.catalog.has(&policy.key());
    let is_open = new_blocking.is_empty() && old_blocking.is_empty();
    if is_open || all_allowing.iter().any(is_foreign) {
        return None;
    }

    let blocks_after_sync: HashSet<Key> = new_blocking.iter().map(|policy| policy.key()).collect();
    let new_allowing = members.catalog.policies_with(ApiEgress::Allowed, workload);
    let applies = new_allowing.iter().map(|policy| graph.applied(policy.id));
    let mut allowed = Vec::from_iter(graph.any(applies.collect()));
    let old_allowing = world.live.policies_with(ApiEgress::Allowed, workload);
    let ends_open = |policy: &Entry<()>| !blocks_after_sync.contains(&policy.key());
    if old_allowing.iter().any(ends_open) {
        allowed.push(live());
    }

    // A live policy stops blocking when the sync replaces it by one that does not, or prunes it.
    let pruned: HashSet<Key> = members.pruned().map(Member::key).collect();
    let lifting = |policy: &Entry<()>| match members.catalog.get(&policy.key()) {
        Some(successor) if ends_open(policy) => graph.applied(successor.id),
        None if pruned.contains(&policy.key()) => given(),
        _ => never(),
    };
    let liftings = old_blocking.iter().map(lifting).collect();
    Some(Block {
        allowed,
        first_policy: scope.earliest(new_blocking.iter().map(|policy| policy.id)),
        lifted: graph.all(liftings),
    })
}
