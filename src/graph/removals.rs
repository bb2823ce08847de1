//! The live objects that leave the input, and what becomes of each.

use foldhash::fast::RandomState;
use indexmap::IndexMap;

use super::catalog::Entry;
use super::fact::Fact;
use super::resource_facts::ResourceFacts;
use super::world::World;
use crate::argo::application::{is_application, is_set, written_options};
use crate::argo::{Phase, Prune, Unit, UnitId, Version, annotation};
use crate::kube::{Key, Object};

const RESOURCES_FINALIZER: &str = "resources-finalizer.argocd.argoproj.io";

/// How an object comes to have no source any more.
#[derive(Clone, Copy, Debug)]
pub struct Removal {
    /// The unit whose sync does it.
    pub unit: UnitId,
    /// The live object itself, the one that made it, or the Application that held it.
    pub source: Key,
    pub fate: Fate,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Fate {
    Deleted,
    /// Its source is not pruned, because that or its Application forbids it.
    Kept,
}

pub type Removals = IndexMap<Key, Removal, RandomState>;

pub fn of(world: &World) -> Removals {
    let mut removals = Removals::default();
    for (id, unit) in world.own_units() {
        for source in pruned_by(world, id) {
            let is_deleted = deletes(unit, source.facts, world.version(id));
            let fate = if is_deleted {
                Fate::Deleted
            } else {
                Fate::Kept
            };
            let removal = Removal {
                unit: id,
                source: source.key(),
                fate,
            };
            removals.insert(source.key(), removal);
            if is_deleted {
                add_cascade(world, source, removal, &mut removals);
            }
            if !is_deleted || source.owns_products() {
                for product in products(source) {
                    removals.entry(product).or_insert(removal);
                }
            }
        }
        if let Some(set) = unit
            .application_set()
            .filter(|set| !unit.is_partial && deletes_resources(set))
        {
            let dropped = unit.previous.iter().filter(|key| !world.all.has(key));
            for &source in dropped.filter(|_| {
                !set.at("spec.syncPolicy.applicationsSync")
                    .str()
                    .starts_with("create-")
            }) {
                add_held(
                    world,
                    &source,
                    Removal {
                        unit: id,
                        source,
                        fate: Fate::Deleted,
                    },
                    &mut removals,
                );
            }
        }
        // An owner that is given a new target deletes the old one.
        for new in world
            .unit_entries(id)
            .filter(|entry| entry.facts.is_applied())
        {
            let Some(source) = world.live.get(&new.key()).filter(|old| old.owns_products()) else {
                continue;
            };
            for product in products(source).filter(|product| !world.all.provides(product)) {
                removals.insert(
                    product,
                    Removal {
                        unit: id,
                        source: source.key(),
                        fate: Fate::Deleted,
                    },
                );
            }
        }
    }
    removals
}

/// Whether the unit's sync deletes a live object that has left its manifests.
pub fn deletes(unit: &Unit, old: &ResourceFacts, version: Version) -> bool {
    let own = old.directives.options;
    let options = own.in_force(own, unit.options(), version);
    let may_prune = unit
        .application()
        .is_none_or(|application| application.may_prune());
    may_prune && options.prune != Some(Prune::No)
}

/// Adds what is deleted along with an Application or ApplicationSet.
fn add_cascade(world: &World, owner: Entry<()>, removal: Removal, removals: &mut Removals) {
    let key = owner.key();
    if is_application(&key) && cascades(owner.resource) {
        add_held(world, &key, removal, removals);
    } else if is_set(&key) && deletes_resources(owner.resource) {
        for application in world.departed_with(&key) {
            add_held(world, application, removal, removals);
        }
    }
}

/// Whether the Application's resources are deleted with it, however it is deleted.
pub fn cascades(application: &Object) -> bool {
    let mut finalizers = application.at("metadata.finalizers").texts();
    finalizers.any(|finalizer| finalizer.starts_with(RESOURCES_FINALIZER))
}

/// Whether the object stays when its Application is deleted.
pub fn is_spared(object: &Object, application: Option<&Object>, version: Version) -> bool {
    let annotations = object.annotations();
    let own = annotations.get(annotation::OPTIONS).str();
    let is_inherited = version.inherits_prune_option()
        && !own.contains("Delete=")
        && application.is_some_and(|application| {
            let options = written_options(application);
            options.iter().any(|option| option.is("Delete=false"))
        });
    object.written.is_crd()
        || own.contains("Delete=false")
        || is_inherited
        || annotations.get("helm.sh/resource-policy").is("keep")
}

fn deletes_resources(set: &Object) -> bool {
    !set.at("spec.syncPolicy.preserveResourcesOnDeletion")
        .is_true()
}

fn add_held(world: &World, application: &Key, removal: Removal, removals: &mut Removals) {
    let holder = world
        .live
        .get(application)
        .map(|entry| &entry.resource.object);
    let version = world.earlier_version().unwrap_or(Version::NEWEST);
    for old in world
        .departed_with(application)
        .iter()
        .filter_map(|key| world.live.get(key))
    {
        if !is_spared(old.resource, holder, version)
            && removals.insert(old.key(), removal).is_none()
        {
            add_cascade(world, old, removal, removals);
        }
    }
}

/// The live objects that the unit held and no longer does.
pub fn pruned_by<'w>(world: &World<'w>, id: UnitId) -> Vec<Entry<'w, ()>> {
    let unit = &world.units[id];
    if !unit.kind.is_synced() || unit.is_partial {
        return Vec::new();
    }
    let is_taken_over = |key: &Key| {
        let holder = world.all.get(key).map(|entry| entry.id);
        holder.is_some_and(|holder| holder != id && world.units[holder].kind.owner().is_some())
    };
    // Argo CD does not track CRDs, so it never prunes them.
    let dropped = unit
        .previous
        .iter()
        .filter(|key| !key.is_crd() && unit.find(key).is_none() && !is_taken_over(key));
    dropped
        .filter_map(|key| world.live.get(key))
        .filter(|old| {
            !old.facts.directives.is_hook && old.facts.directives.phase() == Some(Phase::Sync)
        })
        .collect()
}

fn products(maker: Entry<()>) -> impl Iterator<Item = Key> {
    maker
        .facts
        .products()
        .filter_map(|product| match product.fact {
            Fact::Exists(key) => Some(key),
            _ => None,
        })
}
