//! Compares each unit with its earlier self.

use foldhash::fast::RandomState;
use foldhash::{HashMap, HashSet};
use indexmap::IndexMap;
use typed_index_collections::TiVec;

use super::deletion::{adds_finalizer, cascades, is_deleted_by, is_spared};
use crate::argo::application::{is_application, is_application_or_set, is_set};
use crate::argo::{Phase, Unit, UnitId, Version, install};
use crate::discover::Commit;
use crate::facts::{Catalog, Entry, EnvironmentFacts, Fact};
use crate::kube::{Key, Name, Resource};

/// How many resources of two units are compared by name, where they share no key.
const MAX_COMPARED: usize = 50;

pub struct ChangeSet<'w> {
    /// None unless what is live is the base revision of the input.
    pub commit: Option<Commit>,
    /// By the key of each live object that has no source any more.
    pub removals: IndexMap<Key, Removal, RandomState>,
    of_units: TiVec<UnitId, UnitChanges<'w>>,
}

#[derive(Default)]
struct UnitChanges<'w> {
    /// None if what is live is a picture of the cluster at large, or if the unit is new.
    earlier: Option<&'w Unit>,
    /// The live objects that it held and no longer does.
    pruned: Vec<Entry<'w, ()>>,
}

/// How an object comes to have no source any more.
#[derive(Clone, Copy)]
pub struct Removal {
    /// The unit whose sync does it.
    pub unit: UnitId,
    /// The live object itself, the one that made it, or the Application or ApplicationSet that held it.
    pub source: Key,
    pub fate: Fate,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Fate {
    Deleted,
    /// Its source is not pruned, because that or its Application forbids it.
    Kept,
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

impl<'w> ChangeSet<'w> {
    pub fn between(sides: Sides<'_, 'w>) -> Self {
        let facts = sides.facts;
        let mut changes = Self {
            commit: facts.environment.commit,
            removals: IndexMap::default(),
            of_units: facts.units.iter().map(|_| UnitChanges::default()).collect(),
        };
        if facts.environment.live.is_empty() {
            return changes;
        }
        let departed = Departed::of(sides);
        for (id, unit) in facts.own_units() {
            let earlier = unit
                .earlier
                .map(|position| &facts.environment.earlier_units[position]);
            let earlier =
                earlier.filter(|old| is_earlier_self(old, unit, changes.commit.is_some()));
            let held = earlier.into_iter().chain(departed.files_left_to(id));
            let pruned: Vec<_> = held.flat_map(|old| dropped(sides, old, id)).collect();
            let set_cascades = earlier
                .and_then(Unit::application_set)
                .is_some_and(adds_finalizer);
            for &old in &pruned {
                let is_deleted = is_deleted_by(unit, old.facts, (sides.version_of)(id));
                let fate = if is_deleted {
                    Fate::Deleted
                } else {
                    Fate::Kept
                };
                changes.remove(
                    old,
                    Removal {
                        unit: id,
                        source: old.key(),
                        fate,
                    },
                    set_cascades,
                    &departed,
                );
            }
            changes.remove_old_targets(sides, id);
            changes.of_units[id] = UnitChanges { earlier, pruned };
        }
        // With its last file a folder is no unit any more, so the first one answers for the Applications that it had.
        if let Some((unit, _)) = facts
            .own_units()
            .next()
            .filter(|_| changes.commit.is_some_and(|commit| !commit.has_new_skip))
        {
            for old in departed.applications_of_folders() {
                changes.remove(
                    old,
                    Removal {
                        unit,
                        source: old.key(),
                        fate: Fate::Deleted,
                    },
                    false,
                    &departed,
                );
            }
        }
        changes
    }

    /// Notes the removal of an object, and of all that goes with it. A generated Application may cascade `by_its_set`.
    fn remove(
        &mut self,
        old: Entry<'w, ()>,
        removal: Removal,
        by_its_set: bool,
        departed: &Departed<'_, 'w>,
    ) {
        let key = old.key();
        if self
            .removals
            .get(&key)
            .is_some_and(|known| known.fate == Fate::Deleted)
        {
            return;
        }
        self.removals.insert(key, removal);
        if removal.fate == Fate::Kept || old.owns_products() {
            for product in products(old) {
                self.removals.entry(product).or_insert(removal);
            }
        }
        let takes_along =
            is_set(&key) || (is_application(&key) && (by_its_set || cascades(old.resource)));
        if removal.fate == Fate::Deleted && takes_along {
            for held in departed.held_by(&key) {
                if is_set(&key)
                    || !is_spared(
                        held.resource,
                        Some(old.resource),
                        departed.sides.earlier_version,
                    )
                {
                    self.remove(
                        held,
                        removal,
                        is_set(&key) && adds_finalizer(old.resource),
                        departed,
                    );
                }
            }
        }
    }

    /// An owner that is given a new target deletes the old one.
    fn remove_old_targets(&mut self, sides: Sides, unit: UnitId) {
        for new in sides
            .facts
            .unit_entries(unit)
            .filter(|entry| entry.facts.is_applied())
        {
            let Some(source) = sides.live.get(&new.key()).filter(|old| old.owns_products()) else {
                continue;
            };
            for product in products(source).filter(|product| !sides.all.provides(product)) {
                self.removals.insert(
                    product,
                    Removal {
                        unit,
                        source: source.key(),
                        fate: Fate::Deleted,
                    },
                );
            }
        }
    }

    /// The live objects that the unit held and no longer does, whether or not they may be deleted.
    pub fn pruned(&self, unit: UnitId) -> &[Entry<'w, ()>] {
        &self.of_units[unit].pruned
    }

    pub fn fate(&self, key: &Key) -> Option<Fate> {
        self.removals.get(key).map(|removal| removal.fate)
    }

    /// The copy that the unit itself held before.
    pub fn held_before(&self, unit: UnitId, key: &Key) -> Option<&'w Resource> {
        self.of_units[unit].earlier?.find(key)
    }
}

/// The earlier units that have no counterpart now.
struct Departed<'a, 'w> {
    sides: Sides<'a, 'w>,
    /// By the kind and the name of their Application or ApplicationSet.
    by_owner: HashMap<(Name, Name), &'w Unit>,
    /// The files that were units of their own, each under a unit of the same folder that prunes what they held.
    files: HashMap<UnitId, Vec<&'w Unit>>,
    folders: Vec<&'w Unit>,
}

impl<'a, 'w> Departed<'a, 'w> {
    fn of(sides: Sides<'a, 'w>) -> Self {
        let mut departed = Self {
            sides,
            by_owner: HashMap::default(),
            files: HashMap::default(),
            folders: Vec::new(),
        };
        let mut staying = HashSet::default();
        let mut heirs = HashMap::default();
        for (id, unit) in sides.facts.own_units() {
            staying.extend(unit.earlier);
            if let Some(folder) = &unit.file_in {
                heirs.entry(folder).or_insert(id);
            }
        }
        let environment = sides.facts.environment;
        for (position, old) in environment.earlier_units.iter().enumerate() {
            if staying.contains(&position) || !old.is_in(environment.name) {
                continue;
            }
            let heir = old.file_in.as_ref().and_then(|folder| heirs.get(folder));
            match (old.kind.owner(), heir) {
                (Some(owner), _) => {
                    departed
                        .by_owner
                        .insert((owner.written.kind, owner.written.name), old);
                }
                (None, Some(&heir)) if environment.commit.is_some() => {
                    departed.files.entry(heir).or_default().push(old)
                }
                (None, _) => departed.folders.push(old),
            }
        }
        departed
    }

    fn files_left_to(&self, heir: UnitId) -> impl Iterator<Item = &'w Unit> {
        self.files.get(&heir).into_iter().flatten().copied()
    }

    fn held_by(&self, owner: &Key) -> impl Iterator<Item = Entry<'w, ()>> + use<'_, 'a, 'w> {
        let resources = self
            .by_owner
            .get(&(owner.kind, owner.name))
            .into_iter()
            .flat_map(|old| &old.resources);
        resources.filter_map(|old| self.sides.live.get(&old.key))
    }

    fn applications_of_folders(&self) -> impl Iterator<Item = Entry<'w, ()>> {
        let keys = self
            .folders
            .iter()
            .flat_map(|old| &old.resources)
            .map(|old| old.key);
        let gone = keys.filter(|key| is_application_or_set(key) && !self.sides.all.has(key));
        gone.filter_map(|key| self.sides.live.get(&key))
    }
}

/// Whether the unit prunes what `old` has and it lacks. A dump, or the render of something else, only shows what is live.
fn is_earlier_self(old: &Unit, unit: &Unit, is_base_revision: bool) -> bool {
    let is_controller = |resource: &Resource| install::controller_container(resource).is_some();
    let has_namesake = |old: &Resource| {
        let mut new_ones = unit.resources.iter().take(MAX_COMPARED);
        new_ones
            .any(|new| new.key.name == old.key.name || (is_controller(new) && is_controller(old)))
    };
    let is_same_software = (is_base_revision && old.name == unit.name)
        || unit.kind.owner().is_some()
        || old
            .resources
            .iter()
            .any(|old| unit.find(&old.key).is_some())
        || old.resources.iter().take(MAX_COMPARED).any(has_namesake);
    is_same_software && !old.resources.iter().any(|resource| resource.is_dumped())
}

/// The live objects of `old` that the unit lacks, and that no other has taken over.
fn dropped<'w>(sides: Sides<'_, 'w>, old: &Unit, id: UnitId) -> Vec<Entry<'w, ()>> {
    let units = sides.facts.units;
    let unit = &units[id];
    if unit.is_partial {
        return Vec::new();
    }
    let takes_over = |other: &Unit| {
        other.kind.owner().is_some() || (other.file_in.is_some() && other.file_in == unit.file_in)
    };
    // Argo CD does not track CRDs, so it never prunes them.
    let is_dropped = |key: &Key| {
        !key.is_crd()
            && unit.find(key).is_none()
            && !sides
                .all
                .with_key(key)
                .any(|holder| takes_over(&units[holder.id]))
    };
    let keys = old
        .resources
        .iter()
        .map(|resource| resource.key)
        .filter(is_dropped);
    let is_tracked = |old: &Entry<()>| {
        !old.facts.directives.is_hook && old.facts.directives.phase() == Some(Phase::Sync)
    };
    keys.filter_map(|key| sides.live.get(&key))
        .filter(is_tracked)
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
