//! The live objects that leave the input, and what becomes of each.

use foldhash::fast::RandomState;
use indexmap::IndexMap;

use super::catalog::Entry;
use super::fact::Fact;
use super::world::World;
use crate::argo::{Phase, UnitId};
use crate::kube::Key;

/// How an object comes to have no source any more.
#[derive(Clone, Copy, Debug)]
pub struct Removal {
    /// The unit whose sync does it.
    pub unit: UnitId,
    /// The live object itself, or the one that made it.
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
        let may_prune = unit
            .application()
            .is_none_or(|application| application.may_prune());
        for source in pruned_by(world, id) {
            let is_deleted = may_prune && !source.facts.directives.options.never_prune;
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
            if !is_deleted || source.owns_products() {
                for product in products(source) {
                    removals.entry(product).or_insert(removal);
                }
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
