//! The fail-closed webhooks whose backends come up during a sync, filed by the requests that they can match.

use foldhash::HashMap;
use typed_index_collections::TiVec;

use super::builder::given;
use super::providers::{Linker, backends};
use crate::facts::{Entry, Fact, MultiMap};
use crate::graph::member_set::{MemberId, MemberSet};
use crate::graph::vertices::VertexId;
use crate::ids::define_id;
use crate::kube::Name;
use crate::kube::webhook::{self, Request, Webhook};

/// Each guard is linked to the first request that it matches, which shows whether it answers in time, and to its own
/// backend. A further request only lengthens the report, so it is linked to no more than this many of one heading.
const MOST_REPEATED: usize = 32;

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
enum Audience {
    /// Those without a namespace, to which no namespace selector applies.
    Cluster,
    AnyNamespace,
    NamespaceLabel(Name, Name),
    ObjectLabel(Name, Name),
}

/// The guards under one heading, in the order in which they were registered.
#[derive(Default)]
struct Shelf {
    all: Vec<GuardId>,
    /// Those that have matched no request yet.
    unmatched: Vec<GuardId>,
}

#[derive(Default)]
pub struct Guards<'w> {
    list: TiVec<GuardId, Guard<'w>>,
    /// By a plural or `*`.
    shelves: HashMap<(Name, Audience), Shelf>,
    by_backend: MultiMap<MemberId, GuardId>,
}

impl<'w> Guards<'w> {
    pub fn register(&mut self, guard: Guard<'w>, members: &MemberSet) {
        let id = self.list.next_key();
        let webhook = &guard.webhook;
        let audiences = if let Some((key, value)) = webhook.object_selector.required_label() {
            vec![Audience::ObjectLabel(key.into(), value.into())]
        } else if let Some((key, value)) = webhook.namespace_selector.required_label() {
            let labelled = Audience::NamespaceLabel(key.into(), value.into());
            vec![Audience::Cluster, labelled]
        } else {
            vec![Audience::Cluster, Audience::AnyNamespace]
        };
        for resource in webhook.resources() {
            for &audience in &audiences {
                let shelf = self.shelves.entry((resource.into(), audience)).or_default();
                shelf.all.push(id);
                shelf.unmatched.push(id);
            }
        }
        for service in members.catalog.with_key(&webhook.service) {
            for workload in backends(&members.catalog, service.resource) {
                self.by_backend.insert(workload.id, id);
            }
        }
        self.list.push(guard);
    }

    /// The guards that a member's request is linked to, among those that `counts` accepts.
    pub fn matching(
        &mut self,
        member: MemberId,
        request: &Request,
        counts: impl Fn(&Guard) -> bool,
    ) -> Vec<&Guard<'w>> {
        let mut audiences = vec![Audience::Cluster];
        if let Some(labels) = request.namespace_labels {
            audiences = vec![Audience::AnyNamespace];
            for &(key, value) in &labels.0 {
                audiences.push(Audience::NamespaceLabel(key.into(), value.into()));
            }
        }
        for &(key, value) in &request.labels.0 {
            audiences.push(Audience::ObjectLabel(key.into(), value.into()));
        }
        let matches =
            |id: &GuardId| counts(&self.list[*id]) && self.list[*id].webhook.matches(request);
        let mut ids: Vec<GuardId> = self.by_backend.get(member).filter(matches).collect();
        for resource in [request.plural, "*"].map(Name::new) {
            for &audience in &audiences {
                if let Some(shelf) = self.shelves.get_mut(&(resource, audience)) {
                    let latest = shelf.all.iter().rev().take(MOST_REPEATED);
                    ids.extend(latest.copied().filter(matches));
                    ids.extend(shelf.unmatched.extract_if(.., |id| matches(id)));
                }
            }
        }
        ids.sort_unstable_by_key(|&id| (self.list[id].configuration.id, id));
        ids.dedup();
        ids.into_iter().map(|id| &self.list[id]).collect()
    }
}

pub fn find<'w>(linker: &mut Linker<'w>) -> Vec<Guard<'w>> {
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
