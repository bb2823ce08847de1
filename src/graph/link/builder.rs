//! A unit's graph while it is being built.

use petgraph::graph::DiGraph;
use typed_index_collections::TiVec;

use crate::confidence::Confidence;
use crate::facts::{MilestoneId, Need};
use crate::graph::member_set::{Member, MemberId, MemberSet};
use crate::graph::vertices::{Edge, EdgeReason, Graph, MemberVertices, Vertex, VertexId};

/// Every graph starts with these, so the three functions below can name them.
const FIRST_VERTICES: [Vertex; 3] = [Vertex::Given, Vertex::Live, Vertex::Never];

pub fn given() -> VertexId {
    VertexId::new(0)
}

pub fn live() -> VertexId {
    VertexId::new(1)
}

pub fn never() -> VertexId {
    VertexId::new(2)
}

impl<'w> Graph<'w> {
    /// A graph with the vertices of every member, and no need yet.
    pub(super) fn new(members: &'w MemberSet<'w>) -> Self {
        let mut graph = Self {
            members,
            vertices: DiGraph::new(),
            of_members: TiVec::new(),
            unprovided: Vec::new(),
        };
        for vertex in FIRST_VERTICES {
            graph.add(vertex);
        }
        let parents: foldhash::HashSet<MemberId> =
            members.iter().filter_map(|member| member.parent).collect();
        for member in members.iter() {
            let is_custom = member.key().group.contains('.');
            let may_wait = parents.contains(&member.id)
                || member.key().is_claim()
                || (is_custom && members.is_checked(member.id));
            let vertices = graph.add_member(member, may_wait);
            graph.of_members.push(vertices);
        }
        graph
    }

    /// With `may_wait`, linking may give its health needs of its own.
    fn add_member(&mut self, member: &Member, may_wait: bool) -> MemberVertices {
        let milestones = &member.facts.milestones;
        let applied = self.add(Vertex::Applied(member.id));
        let mut own = MemberVertices {
            applied,
            ready: applied,
        };
        if milestones.is_empty() && !may_wait {
            return own;
        }
        for (id, milestone) in milestones.iter_enumerated() {
            let vertex = self.add(Vertex::Milestone(member.id, id));
            self.join(
                vertex,
                milestone
                    .after
                    .map_or(applied, |after| own.milestone(after)),
            );
        }
        own.ready = self.add(Vertex::Ready(member.id));
        self.join(own.ready, applied);
        for (id, milestone) in milestones.iter_enumerated() {
            if milestone.holds_health {
                self.join(own.ready, own.milestone(id));
            }
        }
        own
    }

    pub(super) fn milestone(&self, member: MemberId, milestone: MilestoneId) -> VertexId {
        self.of_members[member].milestone(milestone)
    }

    pub(super) fn add(&mut self, vertex: Vertex) -> VertexId {
        self.vertices.add_node(vertex)
    }

    pub(super) fn join(&mut self, vertex: VertexId, input: VertexId) {
        self.join_with(vertex, input, Confidence::Certain);
    }

    pub(super) fn join_with(&mut self, vertex: VertexId, input: VertexId, confidence: Confidence) {
        let reason = EdgeReason::Shape;
        self.vertices
            .add_edge(vertex, input, Edge { confidence, reason });
    }

    /// Adds the edge for a need among the resource's own facts.
    pub(super) fn add_stated_need(&mut self, vertex: VertexId, provider: VertexId, need: &'w Need) {
        let confidence = need.confidence;
        let reason = EdgeReason::Stated(need);
        self.add_need(vertex, provider, Edge { confidence, reason });
    }

    /// Adds the edge for a need that arises only from the other members.
    pub(super) fn add_derived_need(&mut self, vertex: VertexId, provider: VertexId, need: Need) {
        let confidence = need.confidence;
        let reason = EdgeReason::Derived(Box::new(need));
        self.add_need(vertex, provider, Edge { confidence, reason });
    }

    fn add_need(&mut self, vertex: VertexId, provider: VertexId, mut edge: Edge<'w>) {
        // What nothing in the input provides may still come from outside.
        if provider == never() {
            edge.confidence = edge.confidence.min(Confidence::Likely);
        }
        if provider != given() {
            self.vertices.add_edge(vertex, provider, edge);
        }
    }

    /// A vertex that is true once all of the inputs are.
    pub(super) fn all(&mut self, mut inputs: Vec<VertexId>) -> VertexId {
        inputs.retain(|&input| input != given());
        self.combine(Vertex::All, inputs).unwrap_or(given())
    }

    /// A vertex that is true once one of the inputs is. None if there is no input.
    pub(super) fn any(&mut self, inputs: Vec<VertexId>) -> Option<VertexId> {
        // What is only live comes from outside the input, so a rebuild is taken to have it too.
        let is_only_live = !inputs.is_empty() && inputs.iter().all(|&input| input == live());
        if is_only_live || inputs.contains(&given()) {
            return Some(given());
        }
        self.combine(Vertex::Any, inputs)
    }

    /// An `All` or `Any` of the inputs. One input needs no new vertex, and no input gives None.
    fn combine(&mut self, combination: Vertex, mut inputs: Vec<VertexId>) -> Option<VertexId> {
        inputs.dedup();
        if inputs.len() < 2 {
            return inputs.pop();
        }
        let vertex = self.add(combination);
        // petgraph lists a vertex's edges newest first.
        for input in inputs.into_iter().rev() {
            self.join(vertex, input);
        }
        Some(vertex)
    }
}
