//! The AND/OR graph of one sync, or of a rebuild. An edge leads from what depends to what it depends on.

use petgraph::graph::{DiGraph, NodeIndex};
use petgraph::visit::EdgeRef;
use typed_index_collections::TiVec;

use super::member_set::{MemberId, MemberSet};
use crate::argo::UnitId;
use crate::confidence::Confidence;
use crate::facts::{MilestoneId, Need};

pub type VertexId = NodeIndex;

/// Something that comes true during a sync. It needs all of its inputs, unless it is an `Any`.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Vertex {
    /// True before the sync, and on a rebuild too.
    Given,
    /// True before the sync only because `--from` shows it.
    Live,
    Never,
    /// The API server has accepted the member, which is not before its step.
    Applied(MemberId),
    Milestone(MemberId, MilestoneId),
    /// The member is healthy.
    Ready(MemberId),
    All,
    Any,
    /// In a rebuild: the first member is sent before the second is applied. Only the clock can tell whether that is so.
    Precedes(MemberId, MemberId),
    /// In a rebuild: the unit's own sync has passed its validation.
    Begun(UnitId),
}

impl Vertex {
    /// The member that it is a state of.
    pub fn member(self) -> Option<MemberId> {
        match self {
            Self::Applied(member) | Self::Milestone(member, _) | Self::Ready(member) => {
                Some(member)
            }
            _ => None,
        }
    }
}

/// The dependence of a vertex on one of its inputs.
pub struct Edge<'w> {
    pub confidence: Confidence,
    pub(super) reason: EdgeReason<'w>,
}

pub(super) enum EdgeReason<'w> {
    /// The edge only gives the graph its shape.
    Shape,
    /// A need among the resource's own facts.
    Stated(&'w Need),
    /// A need that arises only from the other members, such as admission by their webhook.
    Derived(Box<Need>),
}

impl Edge<'_> {
    pub fn need(&self) -> Option<&Need> {
        match &self.reason {
            EdgeReason::Shape => None,
            EdgeReason::Stated(need) => Some(need),
            EdgeReason::Derived(need) => Some(need),
        }
    }
}

/// The vertices of one member. They are consecutive: its apply, each of its milestones, and its health.
#[derive(Clone, Copy)]
pub(super) struct MemberVertices {
    pub applied: VertexId,
    /// The same as `applied` for a member that is healthy at once.
    pub ready: VertexId,
}

impl MemberVertices {
    pub fn milestone(self, milestone: MilestoneId) -> VertexId {
        VertexId::new(self.applied.index() + 1 + usize::from(milestone))
    }
}

/// A need of a member, with the edge that stands for it.
#[derive(Clone, Copy)]
pub struct LinkedNeed<'g> {
    pub need: &'g Need,
    pub edge: &'g Edge<'g>,
    /// The vertex that has the need.
    pub at: VertexId,
    pub provider: VertexId,
}

/// What the members need from one another.
pub struct Graph<'w> {
    pub members: &'w MemberSet<'w>,
    pub vertices: DiGraph<Vertex, Edge<'w>>,
    pub(super) of_members: TiVec<MemberId, MemberVertices>,
    /// The needs that no member and nothing live provides.
    pub unprovided: Vec<(MemberId, &'w Need)>,
}

impl Graph<'_> {
    pub fn applied(&self, member: MemberId) -> VertexId {
        self.of_members[member].applied
    }

    pub fn ready(&self, member: MemberId) -> VertexId {
        self.of_members[member].ready
    }

    /// A member's apply, its milestones and its health.
    pub fn vertices_of(&self, member: MemberId) -> impl Iterator<Item = VertexId> + use<> {
        (self.applied(member).index()..=self.ready(member).index()).map(VertexId::new)
    }

    pub fn needs_of(&self, member: MemberId) -> impl Iterator<Item = LinkedNeed<'_>> {
        let edges = self
            .vertices_of(member)
            .flat_map(|vertex| self.vertices.edges(vertex));
        edges.filter_map(|edge| {
            Some(LinkedNeed {
                need: edge.weight().need()?,
                edge: edge.weight(),
                at: edge.source(),
                provider: edge.target(),
            })
        })
    }

    /// False for a milestone that its member can be healthy without.
    pub fn holds_health(&self, vertex: VertexId) -> bool {
        match self.vertices[vertex] {
            Vertex::Milestone(member, milestone) => {
                self.members[member].facts.milestones[milestone].holds_health
            }
            _ => true,
        }
    }
}
