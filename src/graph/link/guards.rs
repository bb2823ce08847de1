//! The fail-closed webhooks whose backends come up during a sync, filed by the requests that they can match.

use typed_index_collections::TiVec;

use super::builder::{GraphBuilder, given};
use super::providers::Linker;
use crate::graph::catalog::Entry;
use crate::graph::fact::{Fact, Need, Via};
use crate::graph::members::{MemberId, Members};
use crate::graph::multimap::MultiMap;
use crate::graph::unit_graph::{Vertex, VertexId};
use crate::ids::define_id;
use crate::kube::webhook::{self, Request, Webhook};

/// Up to this many guards are each linked to every request that they match.
///
/// Among more, those edges would outgrow the rest of the graph. A guard that is registered only once its backend is
/// healthy refuses nothing, so it then gets one edge that says so, and that a fix must respect.
const MOST_LINKED_IN_FULL: usize = 32;

define_id! {
    /// A guard among those of one sync.
    GuardId
}

/// A fail-closed webhook whose backend comes up during the sync.
pub struct Guard<'w> {
    pub configuration: Entry<'w, MemberId>,
    pub webhook: Webhook<'w>,
    /// The vertex from which it answers.
    pub backend: VertexId,
}

/// Which requests for one resource a guard is filed for.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Reach<'a> {
    /// Those without a namespace, to which no namespace selector applies.
    Cluster,
    AnyNamespace,
    /// Those whose namespace has this label.
    Labelled(&'a str, &'a str),
}

#[derive(Default)]
pub struct Guards<'w> {
    list: TiVec<GuardId, Guard<'w>>,
    /// By [`heading`].
    index: MultiMap<String, GuardId>,
}

impl<'w> Guards<'w> {
    pub fn of(linker: &mut Linker<'_, 'w>) -> Self {
        let all = find(linker);
        let is_crowd = all.len() > MOST_LINKED_IN_FULL;
        let mut guards = Self::default();
        for guard in all {
            let configuration = guard.configuration.id;
            if is_crowd
                && is_true_before(&linker.graph, linker.members, guard.backend, configuration)
            {
                let offset = guard.webhook.node.offset();
                let need = Need::new(Fact::Serving(guard.webhook.service), Via::Field, offset);
                let registered = linker.graph.applied(configuration);
                linker
                    .graph
                    .add_derived_need(registered, guard.backend, need);
            } else {
                guards.add(guard);
            }
        }
        guards
    }

    fn add(&mut self, guard: Guard<'w>) {
        let id = self.list.next_key();
        let namespaces = match guard.webhook.required_namespace_label() {
            Some((key, value)) => Reach::Labelled(key, value),
            None => Reach::AnyNamespace,
        };
        for resource in guard.webhook.resources() {
            for reach in [Reach::Cluster, namespaces] {
                self.index.insert(heading(resource, reach), id);
            }
        }
        self.list.push(guard);
    }

    pub fn is_empty(&self) -> bool {
        self.list.is_empty()
    }

    /// The guards that may match the request, in the order of the members.
    pub fn candidates(&self, request: &Request) -> impl Iterator<Item = &Guard<'w>> {
        let mut reaches = Vec::new();
        if let Some(labels) = request.namespace_labels {
            reaches.push(Reach::AnyNamespace);
            reaches.extend(
                labels
                    .0
                    .iter()
                    .map(|&(key, value)| Reach::Labelled(key, value)),
            );
        } else {
            reaches.push(Reach::Cluster);
        }
        let mut ids = Vec::new();
        for reach in reaches {
            for resource in [request.plural, "*"] {
                ids.extend(self.index.get(heading(resource, reach)));
            }
        }
        ids.sort_unstable();
        ids.dedup();
        ids.into_iter().map(|id| &self.list[id])
    }
}

/// `resource` is a plural, or `*`.
fn heading(resource: &str, reach: Reach) -> String {
    match reach {
        Reach::Cluster => format!("{resource}"),
        Reach::AnyNamespace => format!("{resource} "),
        Reach::Labelled(a, b) => format!("{resource} {a}={b}"),
    }
}

fn find<'w>(linker: &mut Linker<'_, 'w>) -> Vec<Guard<'w>> {
    let mut guards = Vec::new();
    for configuration in linker.members.catalog.entries() {
        if !webhook::is_configuration(&configuration.key()) {
            continue;
        }
        for webhook in webhook::fail_closed(configuration.resource) {
            let trusted = if webhook.has_ca_bundle() {
                None
            } else {
                linker.resolve(Fact::Trusted(configuration.key()))
            };
            let serving = linker.resolve(Fact::Serving(webhook.service));
            let backend = linker
                .graph
                .all(serving.into_iter().chain(trusted).collect());
            if backend != given() {
                guards.push(Guard {
                    configuration,
                    webhook,
                    backend,
                });
            }
        }
    }
    guards
}

/// Whether the sync surely waits for `vertex` in an earlier wave than that of `later`.
fn is_true_before(
    graph: &GraphBuilder,
    members: &Members,
    vertex: VertexId,
    later: MemberId,
) -> bool {
    let is_earlier = |member: MemberId| {
        let [first, second] = [member, later].map(|id| members[id].directives);
        let are_own = members.is_own(member) && members.is_own(later);
        are_own && !first.is_hook && !second.is_hook && first.wave < second.wave
    };
    let mut inputs = graph.vertices.neighbors(vertex);
    match graph.vertices[vertex] {
        Vertex::All => inputs.all(|input| is_true_before(graph, members, input, later)),
        Vertex::Any => inputs.any(|input| is_true_before(graph, members, input, later)),
        Vertex::Applied(member) => is_earlier(member),
        Vertex::Ready(member) => is_earlier(member) && members.is_checked(member),
        _ => false,
    }
}
