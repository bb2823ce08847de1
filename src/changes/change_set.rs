//! Compares each unit with its earlier self.

use foldhash::HashSet;
use typed_index_collections::TiVec;

use super::deletion::{self, Trigger};
use super::departed::{self, Departed};
use super::removal::{Cascade, Fate, Removal, Removals, Sides, products};
use super::set_policy::ControllerPolicy;
use crate::argo::application::Application;
use crate::argo::{Directives, Phase, Remote, Unit, UnitId, UnitKind, install};
use crate::discover::Commit;
use crate::facts::Entry;
use crate::kube::{Key, Resource};

/// How many resources of two units are compared by name, where they share no key.
const MAX_COMPARED: usize = 50;

pub struct ChangeSet<'w> {
    /// None unless what is live is the base revision of the input.
    pub commit: Option<Commit>,
    pub removals: Removals<'w>,
    /// The deleted Applications and ApplicationSets that take along resources which were not read.
    pub unread_cascades: HashSet<Key>,
    of_units: TiVec<UnitId, UnitChanges<'w>>,
}

#[derive(Default)]
struct UnitChanges<'w> {
    /// None if what is live is a picture of the cluster at large, or if the unit is new.
    earlier: Option<&'w Unit>,
    /// The live objects that it held and no longer does.
    pruned: Vec<Entry<'w, ()>>,
    /// The sources that it no longer has, and whose resources it prunes although they were not read.
    dropped_unread: Vec<&'w Remote>,
    /// It has lost all of its resources, and so does not sync.
    is_emptied: bool,
}

impl<'w> ChangeSet<'w> {
    pub fn between(sides: Sides<'_, 'w>) -> Self {
        let (facts, environment) = (sides.facts, sides.facts.environment);
        let mut changes = Self {
            commit: environment.commit,
            removals: Removals::default(),
            unread_cascades: HashSet::default(),
            of_units: facts.units.iter().map(|_| UnitChanges::default()).collect(),
        };
        if environment.live.is_empty() {
            return changes;
        }
        for (id, unit) in facts.own_units() {
            changes.of_units[id].earlier = environment
                .earlier_self(unit)
                .filter(|old| is_earlier_self(old, unit, environment.commit.is_some()));
            changes.of_units[id].dropped_unread = dropped_unread(sides, unit);
        }
        let policies = [
            ControllerPolicy::of(sides.live, &environment.stand_ins_before),
            ControllerPolicy::of(sides.all, &environment.stand_ins),
        ];
        let mut cascade = Cascade {
            sides,
            removals: Removals::default(),
            unread_cascades: HashSet::default(),
            policy_before: &policies[0],
        };
        let departed = Departed::of(sides);
        for (id, _) in facts.own_units() {
            for earlier in changes.of_units[id]
                .earlier
                .into_iter()
                .chain(departed.files_left_to(id))
            {
                changes.add_prunes(id, earlier, &policies, &mut cascade);
            }
            remove_old_targets(id, &mut cascade);
        }
        if let Some(commit) = changes.commit {
            departed::remove_own_applications(&mut cascade);
            if !commit.has_new_skip {
                departed.remove_applications_of_folders(&mut cascade);
            }
        }
        Self {
            removals: cascade.removals,
            unread_cascades: cascade.unread_cascades,
            ..changes
        }
    }

    /// Notes what becomes of each object that the `earlier` unit has and this one lacks.
    fn add_prunes(
        &mut self,
        id: UnitId,
        earlier: &'w Unit,
        policies: &[ControllerPolicy; 2],
        cascade: &mut Cascade<'_, 'w>,
    ) {
        let sides = cascade.sides;
        let unit = &sides.facts.units[id];
        if unit.may_hide_resources() || unit.is_shadowed() {
            return;
        }
        // Argo CD does not track CRDs, so it never prunes them.
        for old in earlier
            .resources
            .iter()
            .filter(|old| !old.key.is_crd() && unit.find(&old.key).is_none())
        {
            let is_tracked = |live: &Entry<()>| {
                !live.facts.directives.is_hook && live.facts.directives.phase() == Some(Phase::Sync)
            };
            let (Some(live), Some(worst)) = (
                sides.live.get(&old.key).filter(is_tracked),
                self.worst_fate(sides, id, &old.key),
            ) else {
                continue;
            };
            // Protection counts only if both sides have it, since the sync may start before the Application is updated.
            let of_side = |side: &Unit, policy: &ControllerPolicy| match side.application_set() {
                Some(set) => policy.lets_delete(set).then_some(Trigger::Automatic),
                None => deletion::prunes(side, old, (sides.version_of)(id)),
            };
            let trigger = [of_side(earlier, &policies[0]), of_side(unit, &policies[1])]
                .into_iter()
                .flatten()
                .min();
            let is_emptied = trigger.is_some() && deletion::refuses_to_empty(unit);
            // An Application that is pointed at another cluster no longer sees the old one.
            let is_out_of_reach = unit.application().is_some() && old.key.cluster != unit.cluster;
            let fate = if trigger.is_none() || is_emptied || is_out_of_reach {
                Fate::Kept
            } else {
                worst
            };
            if worst == Fate::Deleted && !is_out_of_reach {
                self.of_units[id].pruned.push(live);
                self.of_units[id].is_emptied |= is_emptied;
            }
            if worst == Fate::Deleted || fate == Fate::Contested {
                cascade.remove(
                    old,
                    Removal {
                        unit: id,
                        source: old.key,
                        parent: None,
                        holder: Some(earlier),
                        fate,
                        trigger: trigger.unwrap_or(Trigger::SyncByHand),
                    },
                );
            }
        }
    }

    /// What can become of an object that has left a unit. None if another unit is sure to keep it.
    fn worst_fate(&self, sides: Sides, id: UnitId, key: &Key) -> Option<Fate> {
        let units = sides.facts.units;
        let unit = &units[id];
        let takes_over = |other: &UnitId| {
            let is_synced = units[*other].kind.owner().is_some() && !units[*other].is_shadowed();
            is_synced || (unit.file_in.is_some() && units[*other].file_in == unit.file_in)
        };
        let heirs: Vec<UnitId> = sides
            .all
            .with_key(key)
            .map(|holder| holder.id)
            .filter(takes_over)
            .collect();
        let had_it_too = |heir: &UnitId| {
            self.held_before(*heir, key).is_some() && units[*heir].earlier != unit.earlier
        };
        match unit.kind {
            _ if heirs.is_empty() => Some(Fate::Deleted),
            _ if heirs.iter().any(had_it_too) => None,
            _ if heirs
                .iter()
                .all(|&heir| is_created_after_prune(sides, unit, heir, key)) =>
            {
                Some(Fate::Deleted)
            }
            // Nothing can take over an Application that another ApplicationSet owns.
            UnitKind::ApplicationSet(_) => Some(Fate::Deleted),
            UnitKind::Application(_) => Some(Fate::Contested),
            UnitKind::Unclaimed => None,
        }
    }

    /// The live objects that the unit held and no longer does, whether or not they may be deleted.
    pub fn pruned(&self, unit: UnitId) -> &[Entry<'w, ()>] {
        &self.of_units[unit].pruned
    }

    pub fn dropped_unread(&self, unit: UnitId) -> &[&'w Remote] {
        &self.of_units[unit].dropped_unread
    }

    pub fn is_emptied(&self, unit: UnitId) -> bool {
        self.of_units[unit].is_emptied
    }

    pub fn fate(&self, key: &Key) -> Option<Fate> {
        self.removals.get(key).map(|removal| removal.fate)
    }

    /// The copy that the unit itself held before.
    pub fn held_before(&self, unit: UnitId, key: &Key) -> Option<&'w Resource> {
        self.of_units[unit].earlier?.find(key)
    }

    pub fn may_delete_namespace_of(&self, key: &Key) -> bool {
        matches!(
            self.fate(&key.home()),
            Some(Fate::Contested | Fate::Deleted)
        )
    }

    /// Whether the unit creates an object again that the change deletes. A copy that it had all along may be in another cluster.
    pub fn brings_back(&self, unit: UnitId, key: &Key) -> bool {
        let is_own = |removal: &Removal| {
            removal
                .holder
                .zip(self.of_units[unit].earlier)
                .is_some_and(|(holder, own)| std::ptr::eq(holder, own))
        };
        self.removals.get(key).is_some_and(|removal| {
            removal.fate != Fate::Kept && (is_own(removal) || self.held_before(unit, key).is_none())
        })
    }

    /// The object, what takes it along, and so on up to the one that leaves Git.
    pub fn chain(&self, key: Key) -> Vec<Key> {
        let line = std::iter::successors(Some(key), |key| self.removals.get(key)?.parent);
        line.take(self.removals.len()).collect()
    }
}

/// Whether the sync that prunes an object also creates its heir, which can then only come too late.
fn is_created_after_prune(sides: Sides, unit: &Unit, heir: UnitId, pruned: &Key) -> bool {
    let Some(child) = unit.children.iter().find(|child| child.unit == heir) else {
        return false;
    };
    let new = &unit.resources[child.resource];
    let is_pruned_first = |old: Entry<()>| {
        let own = old.facts.directives;
        !own.options.prune_last
            && !unit.options().prune_last
            && own.wave <= Directives::of(new.annotations()).wave
    };
    unit.application().is_some()
        && !sides.live.has(&new.key)
        && sides.live.get(pruned).is_some_and(is_pruned_first)
}

/// The remote sources that the unit had at the base, that were not read there, and that it no longer has.
fn dropped_unread<'w>(sides: Sides<'_, 'w>, unit: &Unit) -> Vec<&'w Remote> {
    if !unit.application().is_some_and(Application::may_prune) || unit.is_shadowed() {
        return Vec::new();
    }
    let unread = &sides.facts.environment.stand_ins_before.unread;
    let mut namesakes = unread
        .iter()
        .filter(|old| old.name == unit.name && old.cluster == unit.cluster);
    // Of several with one name, it is not known which this one was.
    let Some(old) = namesakes.next().filter(|_| namesakes.next().is_none()) else {
        return Vec::new();
    };
    // If this one was read in full, the unread sources are a namesake's.
    let earlier = sides.facts.environment.earlier_self(unit);
    if earlier.is_some_and(|earlier| !earlier.is_partial) {
        return Vec::new();
    }
    old.remotes
        .iter()
        .filter(|old| !unit.remotes.iter().any(|new| new.is_like(old)))
        .collect()
}

/// An owner that is given a new target deletes the old one.
fn remove_old_targets(unit: UnitId, cascade: &mut Cascade) {
    let sides = cascade.sides;
    for new in sides
        .facts
        .unit_entries(unit)
        .filter(|entry| entry.facts.is_applied())
    {
        let Some(source) = sides
            .live
            .get(&new.key())
            .filter(|old| !old.resource.is_copy_of(new.resource) && old.owns_products())
        else {
            continue;
        };
        for product in products(source).filter(|product| !sides.all.provides(product)) {
            cascade.removals.insert(
                product,
                Removal {
                    unit,
                    source: source.key(),
                    parent: None,
                    holder: None,
                    fate: Fate::Deleted,
                    trigger: Trigger::Automatic,
                },
            );
        }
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
