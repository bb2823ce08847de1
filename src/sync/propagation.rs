//! Makes the vertices of a graph come true, each once its inputs have. Whoever drives it keeps the time.

use petgraph::Direction::Incoming;
use petgraph::graph::EdgeReference;
use petgraph::visit::EdgeRef;

use crate::confidence::Confidence;
use crate::facts::{Need, Via};
use crate::graph::{Edge, Graph, MemberId, Vertex, VertexId};

/// A step of one sync, or a second of a rebuild.
pub type Moment = u64;

/// What a simulation takes for granted.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct SimulationMode {
    /// Needs that are less certain than this are ignored.
    pub weakest: Confidence,
    /// The cluster holds nothing of what the input provides, whatever `--from` shows.
    pub has_empty_cluster: bool,
    /// Each refusal by the API server counts. Its confidence says only whether a parent notices it.
    pub counts_all_refusals: bool,
}

impl SimulationMode {
    /// A sync to the cluster as it is.
    pub fn with_live(weakest: Confidence) -> Self {
        Self {
            weakest,
            has_empty_cluster: false,
            counts_all_refusals: false,
        }
    }

    pub fn on_empty_cluster(weakest: Confidence) -> Self {
        Self {
            has_empty_cluster: true,
            ..Self::with_live(weakest)
        }
    }

    pub const fn of_rebuild(weakest: Confidence) -> Self {
        Self {
            weakest,
            has_empty_cluster: true,
            counts_all_refusals: true,
        }
    }

    pub fn counts(self, edge: &Edge) -> bool {
        edge.confidence >= self.weakest
            || (self.counts_all_refusals && edge.need().is_some_and(|need| need.via == Via::Apply))
    }
}

pub struct Propagation<'a> {
    pub graph: &'a Graph<'a>,
    pub mode: SimulationMode,
    /// By vertex.
    states: Vec<VertexState>,
}

#[derive(Clone, Copy, Default)]
struct VertexState {
    /// How many more inputs must come true before it is due.
    awaited: u32,
    /// The input that made it due. For an `Any`, that is the first to come true.
    deciding_input: Option<VertexId>,
    true_since: Option<Moment>,
}

impl<'a> Propagation<'a> {
    /// A vertex that `is_held` is not due before [`Self::release`], whatever its inputs.
    pub fn new(
        graph: &'a Graph<'a>,
        mode: SimulationMode,
        is_held: impl Fn(Vertex) -> bool,
    ) -> Self {
        let mut propagation = Self {
            graph,
            mode,
            states: vec![VertexState::default(); graph.vertices.node_count()],
        };
        for id in graph.vertices.node_indices() {
            let inputs = propagation.inputs(id).count() as u32;
            propagation.states[id.index()].awaited = match graph.vertices[id] {
                Vertex::Any => inputs.min(1),
                Vertex::Never => 1,
                Vertex::Live => u32::from(mode.has_empty_cluster),
                vertex => inputs + u32::from(is_held(vertex)),
            };
        }
        propagation
    }

    /// The vertices that wait for nothing.
    pub fn due_at_start(&self) -> Vec<VertexId> {
        let all = self.graph.vertices.node_indices();
        all.filter(|vertex| self.states[vertex.index()].awaited == 0)
            .collect()
    }

    /// Takes away one of the things that a vertex waits for, and returns whether that was the last.
    pub fn release(&mut self, vertex: VertexId) -> bool {
        let awaited = &mut self.states[vertex.index()].awaited;
        let is_last = *awaited == 1;
        *awaited = awaited.saturating_sub(1);
        is_last
    }

    /// Calls `on_due` with each vertex that waited only for this one.
    pub fn make_true(&mut self, vertex: VertexId, now: Moment, mut on_due: impl FnMut(VertexId)) {
        self.states[vertex.index()].true_since = Some(now);
        for edge in self.graph.vertices.edges_directed(vertex, Incoming) {
            if self.mode.counts(edge.weight()) && self.release(edge.source()) {
                self.states[edge.source().index()].deciding_input = Some(vertex);
                on_due(edge.source());
            }
        }
    }

    pub fn vertex(&self, id: VertexId) -> Vertex {
        self.graph.vertices[id]
    }

    /// The edges to what the vertex depends on in this mode.
    pub fn inputs(
        &self,
        vertex: VertexId,
    ) -> impl Iterator<Item = EdgeReference<'a, Edge<'a>>> + use<'a> {
        let mode = self.mode;
        self.graph
            .vertices
            .edges(vertex)
            .filter(move |edge| mode.counts(edge.weight()))
    }

    /// None if the vertex never comes true.
    pub fn time(&self, vertex: VertexId) -> Option<Moment> {
        self.states[vertex.index()].true_since
    }

    pub fn is_true_by(&self, vertex: VertexId, deadline: Moment) -> bool {
        self.time(vertex).is_some_and(|time| time <= deadline)
    }

    /// The input of an `Any` that comes true first. Where none does, it is the first that can explain why not.
    pub fn best_input(&self, any: VertexId) -> VertexId {
        let uselessness = |input: &VertexId| match self.vertex(*input) {
            Vertex::Live => 2,
            Vertex::Never | Vertex::Precedes(..) => 1,
            _ => 0,
        };
        let inputs = self.graph.vertices.neighbors(any);
        let first = self.states[any.index()].deciding_input;
        first
            .or_else(|| inputs.min_by_key(uselessness))
            .unwrap_or(any)
    }

    /// The vertices that a need on `vertex` comes down to. Empty where it is true before the sync.
    pub fn suppliers(&self, vertex: VertexId) -> Vec<VertexId> {
        match self.vertex(vertex) {
            Vertex::Any => self.suppliers(self.best_input(vertex)),
            Vertex::All => self
                .graph
                .vertices
                .neighbors(vertex)
                .flat_map(|input| self.suppliers(input))
                .collect(),
            Vertex::Given | Vertex::Live | Vertex::Never | Vertex::Precedes(..) => Vec::new(),
            _ => vec![vertex],
        }
    }

    /// Each need of a member that counts in this mode, once with each vertex that it comes down to.
    pub fn supplied_needs(&self, member: MemberId) -> Vec<(&'a Need, Vertex)> {
        let mut supplied = Vec::new();
        for linked in self.graph.needs_of(member) {
            if self.mode.counts(linked.edge) {
                for supplier in self.suppliers(linked.provider) {
                    supplied.push((linked.need, self.vertex(supplier)));
                }
            }
        }
        supplied
    }
}
