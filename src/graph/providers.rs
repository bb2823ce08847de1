//! Finds what provides a fact: a member, something that a member makes, or what is live.

use petgraph::graph::NodeIndex;

use super::catalog::{Entry, Making};
use super::fact::{Aspect, Fact, Need, Via};
use super::link::{Linker, already, always};
use super::world::is_still_there;
use crate::kube::{Key, Selector};

impl<'w> Linker<'_, 'w> {
    /// A waiter does not wait for itself: it polls its own Service for peers, and looks before it creates.
    pub fn provider_for(&mut self, entry: Entry, need: &Need) -> Option<NodeIndex> {
        let (catalog, key) = (&self.scene.catalog, need.fact.key);
        match need.fact.aspect {
            _ if need.via != Via::Command => self.resolve(need.fact),
            Aspect::Exists | Aspect::Migrated
                if catalog.makings(&key).any(|making| {
                    making.maker.id == entry.id && making.product.fact == need.fact
                }) =>
            {
                Some(always())
            }
            Aspect::Serving
                if catalog
                    .with_key(&key)
                    .any(|service| selects(service, entry)) =>
            {
                self.resolve(Aspect::Exists.of(key))
            }
            Aspect::Exists
                if catalog.with_key(&key).any(|service| {
                    resolves_only_when_ready(service) && !selects(service, entry)
                }) =>
            {
                self.resolve(Aspect::Serving.of(key))
            }
            Aspect::Selected | Aspect::Ready if is_awaiting_itself(entry, &need.fact) => {
                Some(always())
            }
            _ => self.resolve(need.fact),
        }
    }

    pub fn resolve(&mut self, fact: Fact) -> Option<NodeIndex> {
        if let Some(&known) = self.resolved.get(&fact) {
            return known;
        }
        let providers = self.providers(fact);
        let node = match self.any(providers) {
            None if matches!(fact.aspect, Aspect::HasKey(_)) => {
                // Whoever fills in the key is out of view, but not before the object is there.
                self.resolve(Aspect::Exists.of(fact.key))
            }
            None if fact.aspect == Aspect::Exists && fact.key.is("", "Secret") => {
                self.hinted_maker(&fact.key)
            }
            found => found,
        };
        self.resolved.insert(fact, node);
        node
    }

    fn providers(&mut self, fact: Fact) -> Vec<NodeIndex> {
        let Fact { key, aspect } = fact;
        let (world, catalog) = (self.scene.world, &self.scene.catalog);
        match aspect {
            Aspect::Permits(access) => return self.grants(&key, access),
            Aspect::Egress => return self.ways_to_api(&key),
            Aspect::Served if world.is_given_kind(&key) => return vec![always()],
            _ if world.is_given(&key)
                && (catalog.get(&key).is_none() || aspect == Aspect::Exists) =>
            {
                return vec![always()];
            }
            _ => {}
        }
        let mut providers = Vec::new();
        for (catalog, is_live) in [(catalog, false), (&world.live, true)] {
            let makings: Vec<Making> = match aspect {
                Aspect::Served => catalog.installers(&key).collect(),
                _ => catalog
                    .makings(&key)
                    .filter(|making| makes(making, aspect))
                    .collect(),
            };
            providers.extend(makings.iter().map(|making| {
                if is_live {
                    already()
                } else {
                    self.stage(making.maker.id, making.stage)
                }
            }));
            let objects: Vec<Entry> = match aspect {
                Aspect::Served => catalog.definitions(&key).collect(),
                Aspect::Operated => catalog.controllers(&key).collect(),
                Aspect::Selected => selected(catalog, &key),
                // A live object has got past its first start, so it is bound, trusted and ready.
                Aspect::Consumed | Aspect::Trusted if !is_live => Vec::new(),
                Aspect::HasKey(name) => {
                    let is_redacted =
                        |entry: &Entry| entry.resource.is_dumped() && !entry.resource.has_data();
                    catalog
                        .with_key(&key)
                        .filter(|entry| entry.resource.has_data_key(&name) || is_redacted(entry))
                        .collect()
                }
                _ => catalog.with_key(&key).collect(),
            };
            for entry in objects
                .into_iter()
                .filter(|entry| !is_live || is_still_there(entry))
            {
                providers.push(match aspect {
                    Aspect::Serving => self.serving(entry, is_live),
                    _ if is_live => already(),
                    Aspect::Ready | Aspect::Operated | Aspect::Selected => self.ready[entry.id],
                    _ => self.applied[entry.id],
                });
            }
        }
        providers.extend(world.is_in_use(&fact).then_some(already()));
        providers
    }

    fn serving(&mut self, service: Entry, is_live: bool) -> NodeIndex {
        let selector = Selector::of_map(service.resource.at("spec.selector"));
        let backends = |catalog: &super::Catalog<'w>| {
            let mut found = if selector.equal.0.is_empty() {
                Vec::new()
            } else {
                catalog.workloads_selected(&service.resource.key, &selector)
            };
            found.retain(|entry| entry.profile.is_service(entry.resource));
            found
        };
        let live = backends(&self.scene.world.live)
            .into_iter()
            .map(|_| already());
        let pods = backends(&self.scene.catalog)
            .into_iter()
            .map(|entry| self.ready[entry.id])
            .chain(live)
            .collect();
        let pods = self.any(pods);
        self.all(
            [if is_live {
                already()
            } else {
                self.applied[service.id]
            }]
            .into_iter()
            .chain(pods),
        )
    }
}

fn makes(making: &Making, wanted: Aspect) -> bool {
    match (wanted, making.product.fact.aspect) {
        (Aspect::HasKey(key), Aspect::Exists | Aspect::Filled) => making
            .product
            .keys
            .as_ref()
            .is_none_or(|keys| keys.contains(&key)),
        (Aspect::Exists, made) => matches!(made, Aspect::Exists | Aspect::Ready | Aspect::Serving),
        (Aspect::Ready | Aspect::Serving, Aspect::Exists) => true,
        (wanted, made) => wanted == made,
    }
}

fn selects(service: Entry, workload: Entry) -> bool {
    let selector = Selector::of_map(service.resource.at("spec.selector"));
    service.resource.key.namespace == workload.resource.key.namespace
        && !selector.equal.0.is_empty()
        && workload.profile.is_service(workload.resource)
        && workload
            .profile
            .pod(workload.resource)
            .is_some_and(|pod| selector.matches(&pod.labels()))
}

/// A headless Service has no address of its own.
fn resolves_only_when_ready(Entry { resource, .. }: Entry) -> bool {
    resource.at("spec.clusterIP").is("None")
        && !resource.at("spec.publishNotReadyAddresses").is_true()
}

fn is_awaiting_itself(entry: Entry, fact: &Fact) -> bool {
    let selector = Selector::parse(&fact.key.name).filter(|_| fact.aspect == Aspect::Selected);
    selector
        .zip(entry.profile.pod(entry.resource))
        .is_some_and(|(selector, pod)| selector.matches(&pod.labels()))
}

/// The objects of the key's kind that the selector in its name matches; for pods, their workloads.
fn selected<'w>(catalog: &super::Catalog<'w>, key: &Key) -> Vec<Entry<'w>> {
    let Some(selector) = Selector::parse(&key.name) else {
        return Vec::new();
    };
    if key.is("", "Pod") {
        return catalog.workloads_selected(key, &selector);
    }
    let matches = |entry: &Entry| {
        entry.resource.key.namespace == key.namespace && selector.matches(&entry.resource.labels())
    };
    catalog.of_kind(key).filter(matches).collect()
}
