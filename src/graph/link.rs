//! Builds a scene's graph: a node for each apply and stage, and for each need an edge to whatever provides it.

use foldhash::HashMap;
use petgraph::graph::{DiGraph, NodeIndex};

use super::catalog::Entry;
use super::fact::{Aspect, Certainty, Fact, Need, Via};
use super::scene::{Edge, Node, UnitGraph};
use crate::argo::Phase;
use crate::kube::Key;

// The three nodes that every graph starts with.
pub(super) fn always() -> NodeIndex {
    NodeIndex::new(0)
}

pub(super) fn already() -> NodeIndex {
    NodeIndex::new(1)
}

pub(super) fn never() -> NodeIndex {
    NodeIndex::new(2)
}

pub(super) struct Linker<'s, 'w> {
    pub scene: &'s UnitGraph<'w>,
    pub graph: DiGraph<Node, Edge<'w>>,
    pub applied: Vec<NodeIndex>,
    pub ready: Vec<NodeIndex>,
    /// None for a fact that nothing in view provides.
    pub resolved: HashMap<Fact, Option<NodeIndex>>,
    unprovided: Vec<(usize, &'w Need)>,
    /// The Secrets that Jobs' Roles name, once asked for.
    pub named_secrets: Option<HashMap<Key, usize>>,
}

type Linked<'w> = (
    DiGraph<Node, Edge<'w>>,
    Vec<NodeIndex>,
    Vec<NodeIndex>,
    Vec<(usize, &'w Need)>,
);

impl<'s, 'w> Linker<'s, 'w> {
    pub fn link(scene: &'s UnitGraph<'w>) -> Linked<'w> {
        // Growing step by step would leave as much again behind in the allocator.
        let size: usize = scene
            .members
            .iter()
            .map(|member| 2 + member.profile.stages.len())
            .sum();
        let (graph, applied, ready) = (
            DiGraph::with_capacity(size + 3, 2 * size),
            Vec::new(),
            Vec::new(),
        );
        let mut linker = Self {
            scene,
            graph,
            applied,
            ready,
            resolved: HashMap::default(),
            unprovided: Vec::new(),
            named_secrets: None,
        };
        for source in [Node::Given, Node::Live, Node::Never] {
            linker.graph.add_node(source);
        }
        let mut is_parent = vec![false; scene.members.len()];
        scene
            .members
            .iter()
            .filter_map(|member| member.parent)
            .for_each(|parent| is_parent[parent] = true);
        (0..scene.members.len()).for_each(|member| linker.add_member(member, is_parent[member]));
        for entry in scene.catalog.entries() {
            linker.link_stages(*entry);
            linker.link_to_parent(entry.id);
        }
        linker.link_admission();
        (
            linker.graph,
            linker.applied,
            linker.ready,
            linker.unprovided,
        )
    }

    fn add_member(&mut self, id: usize, is_parent: bool) {
        let (member, stages) = (id as u32, &self.scene.members[id].profile.stages);
        let applied = self.graph.add_node(Node::Applied(member));
        self.applied.push(applied);
        for (n, stage) in (0..).zip(stages) {
            let node = self.graph.add_node(Node::Milestone { member, stage: n });
            self.join(
                node,
                stage.after.map_or(applied, |after| self.stage(id, after)),
            );
        }
        if stages.is_empty() && !is_parent && !self.scene.key(id).is_claim() {
            return self.ready.push(applied);
        }
        let ready = self.graph.add_node(Node::Ready(member));
        self.ready.push(ready);
        self.join(ready, applied);
        (0..)
            .zip(stages)
            .filter(|(_, stage)| stage.holds_health)
            .for_each(|(n, _)| self.join(ready, self.stage(id, n)));
    }

    pub fn stage(&self, member: usize, stage: u32) -> NodeIndex {
        NodeIndex::new(self.applied[member].index() + 1 + stage as usize)
    }

    fn link_stages(&mut self, entry: Entry<'w>) {
        let Entry {
            id,
            resource,
            profile,
        } = entry;
        for (n, stage) in (0..).zip(&profile.stages) {
            // The API server itself refuses a bare Pod whose account or class is missing.
            let is_admission = resource.key.is("", "Pod") && profile.pod_stage == Some(n);
            let node = if is_admission {
                self.applied[id]
            } else {
                self.stage(id, n)
            };
            for need in &stage.needs {
                match self.provider_for(entry, need) {
                    Some(provider) => self.depend(node, provider, need),
                    None if self.scene.is_own(id) => self.unprovided.push((id, need)),
                    None => {}
                }
            }
        }
        if resource.key.is_claim() {
            self.link_first_consumer(entry);
        }
    }

    /// An Application is healthy once what it holds is, PostSync hooks aside.
    fn link_to_parent(&mut self, id: usize) {
        let member = &self.scene.members[id];
        let Some(parent) = member
            .parent
            .filter(|_| member.directives.phase() != Some(Phase::PostSync))
        else {
            return;
        };
        let gate = self.scene.gate(id);
        let is_generated = crate::argo::application::is_set(&self.scene.key(parent));
        if !is_generated {
            self.join(self.ready[parent], self.applied[id]);
        }
        if let Some(certainty) = gate {
            self.graph.add_edge(
                self.ready[parent],
                self.ready[id],
                Edge {
                    certainty,
                    need: None,
                },
            );
        }
    }

    fn link_first_consumer(&mut self, claim: Entry) {
        let (scene, resource) = (self.scene, claim.resource);
        let name = resource.at("spec.storageClassName");
        let wanted = resource
            .key
            .global("storage.k8s.io", "StorageClass", name.str());
        let is_default = |class: &Entry| {
            class
                .resource
                .annotations()
                .get("storageclass.kubernetes.io/is-default-class")
                .is("true")
        };
        let class = [&scene.catalog, scene.world.all(), &scene.world.live]
            .into_iter()
            .find_map(|catalog| match name.exists() {
                true => catalog.get(&wanted),
                false => catalog.of_kind(&wanted).find(is_default),
            });
        let binds_late = class.is_some_and(|class| {
            class
                .resource
                .at("volumeBindingMode")
                .is("WaitForFirstConsumer")
        });
        let is_prebound = resource.at("spec.volumeName").filled().is_some()
            || scene
                .catalog
                .of_kind(&resource.key.global("", "PersistentVolume", ""))
                .any(|volume| {
                    volume
                        .resource
                        .at("spec.claimRef.name")
                        .is(&resource.key.name)
                });
        if !binds_late || is_prebound {
            return;
        }
        let need = Need::new(Aspect::Consumed.of(resource.key), Via::Field, name.offset());
        // An operator's resource may name the claim for a pod that no manifest shows.
        let may_use = |other: &Entry| {
            !scene.world.is_given_kind(&other.resource.key)
                && other.resource.document.text().contains(&*resource.key.name)
        };
        match self.resolve(need.fact) {
            Some(provider) => self.depend_anew(self.ready[claim.id], provider, need),
            None if scene.world.all().makings(&resource.key).next().is_some()
                || scene.catalog.entries().iter().any(may_use) => {}
            None => self.depend_anew(
                self.ready[claim.id],
                never(),
                need.at_most(Certainty::Likely),
            ),
        }
    }

    pub fn join(&mut self, from: NodeIndex, to: NodeIndex) {
        self.graph.add_edge(
            from,
            to,
            Edge {
                certainty: Certainty::Certain,
                need: None,
            },
        );
    }

    fn depend(&mut self, from: NodeIndex, to: NodeIndex, need: &'w Need) {
        // What nothing in view grants may still be granted from outside.
        let certainty = if to == never() {
            need.certainty.min(Certainty::Likely)
        } else {
            need.certainty
        };
        if to != always() {
            self.graph.add_edge(
                from,
                to,
                Edge {
                    certainty,
                    need: Some(need),
                },
            );
        }
    }

    /// For a need that is in no profile. There are few, and the process is short-lived, so it is leaked.
    pub fn depend_anew(&mut self, from: NodeIndex, to: NodeIndex, need: Need) {
        if to != always() {
            self.depend(from, to, Box::leak(Box::new(need)));
        }
    }

    pub fn all(&mut self, inputs: impl IntoIterator<Item = NodeIndex>) -> NodeIndex {
        let inputs: Vec<_> = inputs
            .into_iter()
            .filter(|&input| input != always())
            .collect();
        self.combine(Node::All, inputs).unwrap_or(always())
    }

    pub fn any(&mut self, inputs: Vec<NodeIndex>) -> Option<NodeIndex> {
        // With no other provider it is not the input's to rebuild.
        if inputs.contains(&always())
            || (!inputs.is_empty() && inputs.iter().all(|&input| input == already()))
        {
            return Some(always());
        }
        self.combine(Node::Any, inputs)
    }

    fn combine(&mut self, kind: Node, mut inputs: Vec<NodeIndex>) -> Option<NodeIndex> {
        inputs.dedup();
        if inputs.len() < 2 {
            return inputs.pop();
        }
        let node = self.graph.add_node(kind);
        inputs
            .into_iter()
            .rev()
            .for_each(|input| self.join(node, input));
        Some(node)
    }
}
