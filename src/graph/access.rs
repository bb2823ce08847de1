//! What lets a pod use the API: RBAC, and a way out through its NetworkPolicies.

use petgraph::graph::NodeIndex;

use super::catalog::Entry;
use super::fact::Certainty;
use super::link::{Linker, already, always, never};
use super::scene::{Edge, Node};
use crate::kube::network::{ApiEgress, api_egress};
use crate::kube::rbac::{self, Access};
use crate::kube::{Key, Resource};

impl<'w> Linker<'_, 'w> {
    /// Each version of an object in view, with the node from which it is in force.
    fn versions(&self, key: &Key) -> Vec<(&'w Resource, NodeIndex)> {
        let new: Vec<_> = self
            .scene
            .catalog
            .with_key(key)
            .map(|entry| (entry.resource, self.applied[entry.id]))
            .collect();
        let live = self.scene.world.live_object(key).map(|entry| {
            (
                entry.resource,
                if new.is_empty() { always() } else { already() },
            )
        });
        new.into_iter().chain(live).collect()
    }

    /// One provider for each binding whose role allows `access`; without one, for each binding of the account.
    pub(super) fn grants(&mut self, account: &Key, access: Option<&Access>) -> Vec<NodeIndex> {
        let (scene, world) = (self.scene, self.scene.world);
        let bindings_in = |catalog: &super::Catalog<'w>| -> Vec<Entry<'w>> {
            if access.is_some() {
                catalog.bindings_covering(account).collect()
            } else {
                catalog.bindings_naming(account).collect()
            }
        };
        let new = bindings_in(&scene.catalog)
            .into_iter()
            .map(|entry| (entry.resource, self.applied[entry.id]));
        let live = bindings_in(&world.live)
            .into_iter()
            .filter(super::world::is_still_there);
        let live = live.map(|entry| {
            (
                entry.resource,
                if scene.catalog.get(&entry.resource.key).is_some() {
                    already()
                } else {
                    always()
                },
            )
        });
        let mut providers = Vec::new();
        for (binding, bound) in new.chain(live).collect::<Vec<_>>() {
            let roles = self.versions(&rbac::role_of(binding));
            let granting = roles
                .iter()
                .filter(|(role, _)| access.is_none_or(|access| rbac::grants(role, access)));
            let mut nodes: Vec<_> = granting.map(|(_, node)| *node).collect();
            // A role out of view may allow anything, except the built-in one that only reads.
            nodes.extend(
                (roles.is_empty() && (access.is_none() || rbac::role_of(binding).name != "view"))
                    .then_some(always()),
            );
            if access.is_none_or(|access| rbac::reaches(&binding.key, access)) {
                providers.extend(nodes.into_iter().map(|role| self.all([bound, role])));
            }
        }
        let is_bound_elsewhere = || {
            bindings_in(world.all())
                .iter()
                .any(|entry| scene.catalog.get(&entry.resource.key).is_none())
        };
        if providers.is_empty()
            && access.is_some()
            && scene.catalog.get(account).is_some()
            && !scene.unit.is_partial
            && !is_bound_elsewhere()
        {
            providers.push(never());
        }
        providers
    }

    /// What opens the way to the API server for the pods of `workload`.
    pub(super) fn ways_to_api(&mut self, workload: &Key) -> Vec<NodeIndex> {
        let (scene, world) = (self.scene, self.scene.world);
        let Some(pod) = scene.catalog.get(workload) else {
            return Vec::new();
        };
        let (new, live) = (
            scene.catalog.policies_selecting(pod),
            world.live.policies_selecting(pod),
        );
        let with = |policies: &[Entry<'w>], egress| -> Vec<Entry<'w>> {
            policies
                .iter()
                .copied()
                .filter(|policy| api_egress(policy.resource) == egress)
                .collect()
        };
        let (new_blocks, live_blocks) = (
            with(&new, ApiEgress::Blocked),
            with(&live, ApiEgress::Blocked),
        );
        if new_blocks.is_empty() && live_blocks.is_empty() {
            return vec![always()];
        }
        let is_foreign_policy =
            |key: &Key| key.kind.ends_with("NetworkPolicy") && key.group != "networking.k8s.io";
        let is_allowed_elsewhere = with(&world.all().policies_selecting(pod), ApiEgress::Allowed)
            .iter()
            .any(|policy| scene.catalog.get(&policy.resource.key).is_none());
        if is_allowed_elsewhere
            || scene.members[pod.id]
                .profile
                .pod(pod.resource)
                .is_some_and(|pod| pod.spec.get("hostNetwork").is_true())
            || world
                .entries()
                .any(|entry| is_foreign_policy(&entry.resource.key))
        {
            return vec![always()];
        }
        let mut ways: Vec<_> = with(&new, ApiEgress::Allowed)
            .iter()
            .map(|policy| self.applied[policy.id])
            .collect();
        let is_kept = |policy: &&Entry| {
            !new_blocks
                .iter()
                .any(|new| new.resource.key == policy.resource.key)
        };
        ways.extend(
            with(&live, ApiEgress::Allowed)
                .iter()
                .find(is_kept)
                .map(|_| already()),
        );
        let member = pod.id as u32;
        let mut open = Vec::new();
        for policy in &new_blocks {
            open.push(self.graph.add_node(Node::Precedes {
                member,
                other: policy.id as u32,
                pods: false,
            }));
        }
        for key in live_blocks
            .iter()
            .filter(is_kept)
            .map(|policy| policy.resource.key)
        {
            let is_pruned = scene.pruned().any(|(_, pruned)| pruned.resource.key == key);
            open.push(
                scene
                    .catalog
                    .get(&key)
                    .map_or(if is_pruned { always() } else { never() }, |new| {
                        self.applied[new.id]
                    }),
            );
        }
        open.extend(
            (live_blocks.len() > live_blocks.iter().filter(is_kept).count()).then_some(never()),
        );
        ways.push(self.all(open));
        ways
    }

    /// A Job that may create Secrets, and whose Role names this one, probably makes it.
    pub(super) fn hinted_maker(&mut self, secret: &Key) -> Option<NodeIndex> {
        let job = *self.jobs_naming_secrets().get(secret)?;
        let node = self.graph.add_node(Node::All);
        self.graph.add_edge(
            node,
            self.ready[job],
            Edge {
                certainty: Certainty::Likely,
                need: None,
            },
        );
        Some(node)
    }

    fn jobs_naming_secrets(&mut self) -> &foldhash::HashMap<Key, usize> {
        let catalog = &self.scene.catalog;
        self.named_secrets.get_or_insert_with(|| {
            let mut named = foldhash::HashMap::default();
            for job in catalog
                .entries()
                .iter()
                .filter(|entry| entry.resource.key.is_job())
            {
                let (key, Some(pod)) = (job.resource.key, job.profile.pod(job.resource)) else {
                    continue;
                };
                let create = Access {
                    verb: "create".into(),
                    target: key.sibling("", "secrets", ""),
                };
                let roles = catalog
                    .bindings_naming(&pod.account(&key))
                    .filter_map(|bound| catalog.get(&rbac::role_of(bound.resource)));
                let rules = roles
                    .filter(|role| rbac::grants(role.resource, &create))
                    .flat_map(|role| role.resource.at("rules").items());
                let secrets = rules
                    .flat_map(|rule| rule.get("resourceNames").texts())
                    .map(|name| key.sibling("", "Secret", name));
                let reads = |secret: &Key| job.profile.needs().any(|need| need.fact.key == *secret);
                named.extend(
                    secrets
                        .filter(|secret| !reads(secret))
                        .map(|secret| (secret, job.id)),
                );
            }
            named
        })
    }
}
