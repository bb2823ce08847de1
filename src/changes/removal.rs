//! What becomes of a live object that has no source any more, and of all that goes with it.

use std::cmp::Reverse;

use foldhash::HashSet;
use foldhash::fast::RandomState;
use indexmap::IndexMap;

use super::deletion::{self, Trigger};
use super::set_policy::ControllerPolicy;
use crate::argo::application::{is_application, is_application_or_set, is_set};
use crate::argo::{Unit, UnitId, Version};
use crate::facts::{Catalog, Entry, EnvironmentFacts, Fact};
use crate::kube::{Key, Resource};

#[derive(Clone, Copy)]
pub struct Removal<'w> {
    /// The unit whose sync does it.
    pub unit: UnitId,
    /// The live object itself, the one that made it, or the first of those that take it along.
    pub source: Key,
    /// What takes it along: an ApplicationSet, an Application or a Namespace.
    pub parent: Option<Key>,
    /// The earlier unit that held it. None for an object that another one made.
    pub holder: Option<&'w Unit>,
    pub fate: Fate,
    pub trigger: Trigger,
}

/// The mildest comes first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Fate {
    /// It stays in the cluster, because it or its Application forbids the prune.
    Kept,
    /// Another Application now has it. It is deleted if the old one syncs first.
    Contested,
    Deleted,
}

/// Each removal by the key of its object.
pub type Removals<'w> = IndexMap<Key, Removal<'w>, RandomState>;

/// Follows deletions through the base.
pub(super) struct Cascade<'a, 'w> {
    pub sides: Sides<'a, 'w>,
    pub removals: Removals<'w>,
    pub unread_cascades: HashSet<Key>,
    pub policy_before: &'a ControllerPolicy,
}

impl<'w> Cascade<'_, 'w> {
    /// Notes the removal of an object, and of all that goes with it.
    pub fn remove(&mut self, old: &'w Resource, removal: Removal<'w>) {
        let is_no_worse = |known: &Removal| {
            (known.fate, Reverse(known.trigger)) >= (removal.fate, Reverse(removal.trigger))
        };
        if self.removals.get(&old.key).is_some_and(is_no_worse) {
            return;
        }
        self.removals.insert(old.key, removal);
        if let Some(maker) = self.sides.live.get(&old.key)
            && (removal.fate == Fate::Kept || maker.owns_products())
        {
            for product in products(maker) {
                self.removals.entry(product).or_insert(Removal {
                    holder: None,
                    parent: Some(old.key),
                    ..removal
                });
            }
        }
        if removal.fate == Fate::Kept {
            // An Application that stays keeps what it has.
            for (holder, held) in self.sides.earlier_unit_of(old).into_iter().flat_map(all_of) {
                self.remove(
                    held,
                    Removal {
                        parent: Some(old.key),
                        holder: Some(holder),
                        ..removal
                    },
                );
            }
            return;
        }
        if self.takes_unread(old, removal) {
            self.unread_cascades.insert(old.key);
        }
        for (holder, held) in self.taken_along(old, removal) {
            let needs_confirmation = is_application(&old.key)
                && deletion::needs_confirmation(held, old, self.sides.earlier_version);
            let trigger = if needs_confirmation {
                Trigger::Confirmation
            } else {
                removal.trigger
            };
            self.remove(
                held,
                Removal {
                    parent: Some(old.key),
                    holder: Some(holder),
                    trigger,
                    ..removal
                },
            );
        }
    }

    fn taken_along(
        &self,
        old: &'w Resource,
        removal: Removal<'w>,
    ) -> Vec<(&'w Unit, &'w Resource)> {
        if old.key.is_namespace() {
            // Where several units have the Namespace, they may be for different clusters.
            let is_shared = self
                .sides
                .earlier_units()
                .filter(|unit| unit.find(&old.key).is_some())
                .count()
                > 1;
            let meets = |unit: &&Unit| {
                removal
                    .holder
                    .is_some_and(|holder| std::ptr::eq(holder, *unit))
                    || (unit.kind.owner().is_some() && !is_shared)
            };
            let held = self.sides.earlier_units().filter(meets).flat_map(all_of);
            return held
                .filter(|(_, held)| held.key.home() == old.key)
                .collect();
        }
        let own = self
            .sides
            .earlier_unit_of(old)
            .filter(|_| self.takes_its_own(old, removal));
        let goes = |held: &Resource| {
            is_set(&old.key) || !deletion::is_spared(held, Some(old), self.sides.earlier_version)
        };
        own.into_iter()
            .flat_map(all_of)
            .filter(|(_, held)| goes(held) && self.sides.live.has(&held.key))
            .collect()
    }

    /// Whether it is an Application or an ApplicationSet, and what it has goes with it.
    fn takes_its_own(&self, old: &Resource, removal: Removal) -> bool {
        if is_set(&old.key) {
            deletion::takes_its_applications(old, removal.holder, self.policy_before)
        } else {
            is_application(&old.key) && deletion::has_finalizer(old, removal.holder)
        }
    }

    fn takes_unread(&self, old: &Resource, removal: Removal) -> bool {
        let unit_name = if is_set(&old.key) {
            old.written.to_string()
        } else {
            old.key.name.to_string()
        };
        let unread = &self.sides.facts.environment.stand_ins_before.unread;
        self.takes_its_own(old, removal)
            && (is_application(&old.key) || deletion::generates_finalizers(old))
            && unread.iter().any(|unit| unit.name == unit_name)
    }
}

/// The two sides of a change.
#[derive(Clone, Copy)]
pub struct Sides<'a, 'w> {
    pub facts: &'w EnvironmentFacts<'w>,
    pub all: &'a Catalog<'w, UnitId>,
    pub live: &'a Catalog<'w, ()>,
    /// The release of Argo CD that syncs a unit.
    pub version_of: &'a dyn Fn(UnitId) -> Version,
    pub earlier_version: Version,
}

impl<'w> Sides<'_, 'w> {
    fn earlier_units(self) -> impl Iterator<Item = &'w Unit> {
        self.facts.environment.own_earlier_units()
    }

    /// A chart that installs itself gives its Applications again with another address, and only the first have units.
    fn earlier_unit_of(self, owner: &Resource) -> Option<&'w Unit> {
        if !is_application_or_set(&owner.key) {
            return None;
        }
        let namesakes: Vec<&Unit> = self
            .earlier_units()
            .filter(|unit| {
                unit.kind
                    .owner()
                    .is_some_and(|other| other.written == owner.written)
            })
            .collect();
        match namesakes[..] {
            [only] => Some(only),
            _ => namesakes.into_iter().find(|unit| unit.is_defined_by(owner)),
        }
    }
}

pub(super) fn products(maker: Entry<()>) -> impl Iterator<Item = Key> {
    maker
        .facts
        .products()
        .filter_map(|product| match product.fact {
            Fact::Exists(key) => Some(key),
            _ => None,
        })
}

fn all_of(unit: &Unit) -> impl Iterator<Item = (&Unit, &Resource)> {
    unit.resources.iter().map(move |held| (unit, held))
}
