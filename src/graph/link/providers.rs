//! Finds what provides a fact: a member, something that a member makes, or what is live.

use foldhash::HashMap;

use super::access;
use super::api_egress::WaysToApi;
use super::builder::{given, live};
use super::scope::Scope;
use crate::confidence::Confidence;
use crate::facts::{Catalog, Entry, Fact, Need, Production, Selection, Via};
use crate::graph::member_set::{MemberId, MemberSet};
use crate::graph::vertices::{Graph, Vertex, VertexId};
use crate::knowledge::Knowledge;
use crate::kube::{Key, Resource, Selector};

/// Gives each fact one vertex, which is true once any of its providers is.
pub struct Linker<'w> {
    pub scope: Scope<'w>,
    pub members: &'w MemberSet<'w>,
    ways_to_api: WaysToApi,
    pub graph: Graph<'w>,
    /// None for a fact that nothing provides.
    resolved: HashMap<Fact, Option<VertexId>>,
    /// The Job that probably makes each Secret, once that has been asked for.
    likely_makers: Option<HashMap<Key, MemberId>>,
}

impl<'w> Linker<'w> {
    pub fn new(scope: Scope<'w>) -> Self {
        let members = scope.members();
        Self {
            scope,
            members,
            ways_to_api: WaysToApi::default(),
            graph: Graph::new(members),
            resolved: HashMap::default(),
            likely_makers: None,
        }
    }

    pub fn provider_for(&mut self, waiter: Entry<MemberId>, need: &Need) -> Option<VertexId> {
        let members = self.members;
        let catalog = &members.catalog;
        let is_own_service = |service: Entry<MemberId>| leads_to(service.resource, waiter);
        let is_own_and_published = |service: Entry<MemberId>| {
            publishes_unready(service.resource) && is_own_service(service)
        };
        let is_headless_for_others = |service: Entry<MemberId>| {
            resolves_only_when_ready(service.resource) && !is_own_service(service)
        };
        let makes_it_itself = || {
            let mut productions = catalog.productions(need.fact.topic());
            productions.any(|made| made.maker.id == waiter.id && made.product.fact == need.fact)
        };
        let is_served =
            |kind| members.is_defined_elsewhere(kind) || members.world.live.has_kind(kind);
        let fact = match (need.via, need.fact) {
            (Via::Source, Fact::KindServed(kind)) if is_served(kind) => return Some(given()),
            (Via::Probe, Fact::Serving(key))
                if catalog.with_key(&key).any(is_own_and_published) =>
            {
                Fact::Exists(key)
            }
            // A command does not wait for its own pod: it looks before it creates, and polls its own Service for peers.
            (Via::Command, fact) => match fact {
                Fact::Exists(_) | Fact::Migrated(_) if makes_it_itself() => return Some(given()),
                Fact::SelectionReady(pods) if selects_pods_of(pods, waiter) => return Some(given()),
                Fact::Serving(key) if catalog.with_key(&key).any(is_own_service) => {
                    Fact::Exists(key)
                }
                Fact::Exists(key) if catalog.with_key(&key).any(is_headless_for_others) => {
                    Fact::Serving(key)
                }
                _ => fact,
            },
            (_, fact) => fact,
        };
        self.resolve(fact)
    }

    /// The vertex at which the fact comes true. None if nothing provides it.
    pub fn resolve(&mut self, fact: Fact) -> Option<VertexId> {
        if let Some(&known) = self.resolved.get(&fact) {
            return known;
        }
        let providers = self.providers(fact);
        let vertex = match (self.graph.any(providers), fact) {
            // Something outside the input fills in the key, but not before the object is there.
            (None, Fact::HasKey(object, _)) => self.resolve(Fact::Exists(object)),
            (None, Fact::Exists(key)) if key.is_secret() => self.likely_maker(&key),
            (found, _) => found,
        };
        self.resolved.insert(fact, vertex);
        vertex
    }

    fn providers(&mut self, fact: Fact) -> Vec<VertexId> {
        let graph = &mut self.graph;
        match fact {
            Fact::HasRole(account) => access::grants(graph, &account, None),
            Fact::Permitted(account, request) => access::grants(graph, &account, Some(&request)),
            Fact::ReachesApi(workload) => self.ways_to_api.of(graph, self.scope, &workload),
            _ if self.is_given(fact) => vec![given()],
            _ => {
                let mut providers = self.member_providers(fact);
                providers.extend(self.live_providers(fact));
                providers
            }
        }
    }

    /// Whether the fact holds whatever the sync does.
    fn is_given(&self, fact: Fact) -> bool {
        let given = &self.members.world.given;
        if let Fact::KindServed(kind) = fact
            && given.has_kind(kind)
        {
            return true;
        }
        // A given object that the sync also applies is there from the start, but its content comes from the sync.
        let is_applied = fact
            .object()
            .is_some_and(|key| self.members.catalog.has(&key));
        given.has_topic(fact.topic()) && (!is_applied || matches!(fact, Fact::Exists(_)))
    }

    fn member_providers(&mut self, fact: Fact) -> Vec<VertexId> {
        let catalog = &self.members.catalog;
        let mut providers = Vec::new();
        for made in productions(catalog, fact, self.members.world.knowledge) {
            let mut vertex = self.graph.milestone(made.maker.id, made.milestone);
            if made.product.is_assumed {
                vertex = self.likely(vertex);
            }
            providers.push(vertex);
        }
        // Being applied does not bind a claim, or give an object its credentials.
        if matches!(fact, Fact::Consumed(_) | Fact::Trusted(_)) {
            return providers;
        }
        for entry in objects(catalog, fact) {
            let applied = self.graph.applied(entry.id);
            providers.push(match fact {
                Fact::Serving(_) => self.serving(entry.resource, applied),
                Fact::Ready(_) | Fact::ControllerRunning(_) | Fact::SelectionReady(_) => {
                    self.graph.ready(entry.id)
                }
                _ => applied,
            });
        }
        providers
    }

    /// A live object has got past its first start, so it is bound, trusted and ready.
    fn live_providers(&mut self, fact: Fact) -> Vec<VertexId> {
        let world = self.members.world;
        let mut providers = Vec::new();
        if !productions(&world.live, fact, world.knowledge).is_empty() {
            providers.push(live());
        }
        for entry in objects(&world.live, fact) {
            if entry.is_still_there() {
                providers.push(match fact {
                    Fact::Serving(_) => self.serving(entry.resource, live()),
                    _ => live(),
                });
            }
        }
        if world.is_in_use(&fact) {
            providers.push(live());
        }
        providers
    }

    /// A Service answers once it `exists` and one of its workloads is ready. If it has none, to exist is enough.
    fn serving(&mut self, service: &Resource, exists: VertexId) -> VertexId {
        let mut pods = Vec::new();
        for workload in backends(&self.members.catalog, service) {
            pods.push(self.graph.ready(workload.id));
        }
        if !backends(&self.members.world.live, service).is_empty() {
            pods.push(live());
        }
        let any_pod = self.graph.any(pods).unwrap_or(given());
        self.graph.all(vec![exists, any_pod])
    }

    /// A vertex that waits for the Job which probably makes the Secret.
    fn likely_maker(&mut self, secret: &Key) -> Option<VertexId> {
        let catalog = &self.members.catalog;
        let makers = self
            .likely_makers
            .get_or_insert_with(|| access::likely_secret_makers(catalog));
        let job = *makers.get(secret)?;
        Some(self.likely(self.graph.ready(job)))
    }

    /// A vertex whose one edge says that it is only likely to wait for `input`.
    fn likely(&mut self, input: VertexId) -> VertexId {
        let vertex = self.graph.add(Vertex::All);
        self.graph.join_with(vertex, input, Confidence::Likely);
        vertex
    }
}

/// What makes the fact true at run time.
fn productions<'w, Id: Copy>(
    catalog: &Catalog<'w, Id>,
    fact: Fact,
    knowledge: &Knowledge,
) -> Vec<Production<'w, Id>> {
    if let Fact::KindServed(kind) = fact {
        return catalog.installers(kind, knowledge);
    }
    let about_it = catalog.productions(fact.topic());
    about_it
        .filter(|made| made.product.satisfies(&fact))
        .collect()
}

/// The objects that make the fact true by being there or by being ready.
fn objects<'w, Id: Copy>(catalog: &Catalog<'w, Id>, fact: Fact) -> Vec<Entry<'w, Id>> {
    match fact {
        Fact::KindServed(kind) => catalog.definitions(kind).collect(),
        Fact::ControllerRunning(controller) => catalog.running(controller).collect(),
        Fact::SelectionReady(selection) => selected(catalog, selection),
        Fact::HasKey(object, key) => {
            let mut holders: Vec<_> = catalog.with_key(&object).collect();
            holders.retain(|entry| may_have_key(entry.resource, &key));
            holders
        }
        _ => fact
            .object()
            .map_or_else(Vec::new, |key| catalog.with_key(&key).collect()),
    }
}

/// A dump whose data was taken out may have any key.
fn may_have_key(resource: &Resource, key: &str) -> bool {
    resource.has_data_key(key) || (resource.is_dumped() && !resource.has_data())
}

/// None for a Service that selects no pods.
fn pod_selector(service: &Resource) -> Option<Selector<'_>> {
    let selector = Selector::of_map(service.at("spec.selector"));
    (!selector.equal.0.is_empty()).then_some(selector)
}

/// The workloads that keep pods running behind a Service.
pub fn backends<'w, Id: Copy>(catalog: &Catalog<'w, Id>, service: &Resource) -> Vec<Entry<'w, Id>> {
    let Some(selector) = pod_selector(service) else {
        return Vec::new();
    };
    let mut workloads = catalog.workloads_selected(&service.key, &selector);
    workloads.retain(|entry| entry.facts.keeps_pods_running());
    workloads
}

/// Whether the workload is one of the Service's backends.
fn leads_to(service: &Resource, workload: Entry<MemberId>) -> bool {
    service.key.namespace == workload.key().namespace
        && workload.facts.keeps_pods_running()
        && pod_selector(service).is_some_and(|selector| workload.has_pods_matching(&selector))
}

/// A headless Service has no address of its own.
fn resolves_only_when_ready(service: &Resource) -> bool {
    service.at("spec.clusterIP").is("None") && !publishes_unready(service)
}

fn publishes_unready(service: &Resource) -> bool {
    service.at("spec.publishNotReadyAddresses").is_true()
}

fn selects_pods_of(selection: Selection, workload: Entry<MemberId>) -> bool {
    let selector = Selector::parse(&selection.selector);
    selector.is_some_and(|selector| workload.has_pods_matching(&selector))
}

/// The objects of the selection. For pods, these are their workloads.
fn selected<'w, Id: Copy>(catalog: &Catalog<'w, Id>, selection: Selection) -> Vec<Entry<'w, Id>> {
    let Some(selector) = Selector::parse(&selection.selector) else {
        return Vec::new();
    };
    let any_object = selection.kind.object(selection.namespace, "".into());
    if any_object.is_pod() {
        return catalog.workloads_selected(&any_object, &selector);
    }
    let mut objects: Vec<_> = catalog.of_kind(selection.kind).collect();
    objects.retain(|entry| {
        entry.key().namespace == selection.namespace && selector.matches(&entry.resource.labels())
    });
    objects
}
