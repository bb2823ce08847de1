//! What the sync does in each Application.

use std::path::Path;

use foldhash::{HashMap, HashSet};
use indexmap::IndexSet;
use rayon::prelude::*;

use super::fields::{self, Comparison};
use super::model::{Action, AppPreview, Presence, ResourceChange, VersionChange};
use super::resource;
use crate::argo::{Directives, Standing, Unit, UnitId};
use crate::changes::Fate;
use crate::discover::Inventory;
use crate::graph::{Member, MemberId, Members, Schedule};
use crate::kube::{Key, Redaction, Resource};
use crate::world::World;
use crate::yaml::Node;

/// The Applications that the change touches. Those that lose data come first, and then those with other deletions.
pub fn of_world(world: &World, inventory: &Inventory) -> Vec<AppPreview> {
    let earlier_units = || {
        world
            .environment
            .own_earlier_units()
            .filter(|unit| unit.standing != Standing::Unsynced)
    };
    let at_base: HashMap<Key, &Resource> = earlier_units()
        .flat_map(|unit| &unit.resources)
        .map(|old| (old.key, old))
        .collect();
    let staying: Vec<UnitId> = world
        .own_units()
        .filter(|&(_, unit)| is_synced(world, unit))
        .map(|(id, _)| id)
        .collect();
    let mut previews: Vec<AppPreview> = staying
        .par_iter()
        .map(|&id| of_unit(world, id, &at_base))
        .collect();
    let counterparts: HashSet<*const Unit> = world
        .own_units()
        .filter_map(|(_, unit)| world.environment.earlier_self(unit))
        .map(std::ptr::from_ref)
        .collect();
    for earlier in earlier_units().filter(|&unit| {
        !counterparts.contains(&std::ptr::from_ref(unit)) && is_removed(world, unit, inventory)
    }) {
        previews.push(AppPreview {
            presence: Presence::Removed,
            resources: departed(world, earlier),
            ..start(earlier)
        });
    }
    previews.retain(|preview| !preview.resources.is_empty() || !preview.sources.is_empty());
    for preview in &mut previews {
        preview
            .resources
            .sort_by_key(|change| (!change.loses_data(), change.action.min(Action::Restart)));
    }
    previews.sort_by_cached_key(|preview| {
        preview.resources.first().map_or((true, true), |first| {
            (!first.loses_data(), !first.action.deletes())
        })
    });
    previews
}

/// A folder that has just lost its Application is a new unit, but nothing syncs it.
fn is_synced(world: &World, unit: &Unit) -> bool {
    let was_claimed = || {
        let claimed: HashSet<&Path> = world
            .environment
            .own_earlier_units()
            .filter(|old| old.kind.owner().is_some())
            .flat_map(Unit::all_files)
            .collect();
        unit.all_files().any(|file| claimed.contains(file))
    };
    let is_left_behind = unit.kind.owner().is_none() && unit.earlier.is_none() && was_claimed();
    unit.standing != Standing::Unsynced && !is_left_behind
}

/// A unit that is only skipped now, or whose Application is not pruned, has no counterpart either.
fn is_removed(world: &World, earlier: &Unit, inventory: &Inventory) -> bool {
    let Some(owner) = earlier.kind.owner() else {
        let is_read_now = |file: &Path| {
            world
                .own_units()
                .any(|(_, unit)| unit.all_files().any(|other| other == file))
        };
        let is_skipped = inventory
            .skipped
            .iter()
            .any(|skipped| skipped.name == earlier.name);
        return world.changes.commit.is_some()
            && !is_skipped
            && inventory.errors.is_empty()
            && !earlier.all_files().any(is_read_now);
    };
    world.changes.removals.iter().any(|(key, removal)| {
        removal.fate == Fate::Deleted
            && key.kind == owner.written.kind
            && key.name == owner.written.name
    })
}

fn start(unit: &Unit) -> AppPreview {
    AppPreview {
        name: unit.name.clone(),
        environment: unit.environment,
        cluster: unit.cluster,
        presence: Presence::Stays,
        syncs_by_hand: false,
        sources: Vec::new(),
        resources: Vec::new(),
    }
}

/// What the `earlier` unit has, and no synced unit takes over.
fn departed(world: &World, earlier: &Unit) -> Vec<ResourceChange> {
    let is_taken_over = |key: &Key| {
        world
            .all
            .with_key(key)
            .any(|new| match world.changes.fate(key) {
                Some(Fate::Deleted) => {
                    is_synced(world, &world.units[new.id]) && world.changes.brings_back(new.id, key)
                }
                _ => is_synced(world, &world.units[new.id]),
            })
    };
    let gone = earlier
        .resources
        .iter()
        .filter(|old| !Directives::of(old.annotations()).is_hook && !is_taken_over(&old.key));
    gone.map(|old| resource::of_departed(world, old, earlier))
        .collect()
}

fn of_unit(world: &World, id: UnitId, at_base: &HashMap<Key, &Resource>) -> AppPreview {
    let unit = &world.units[id];
    let earlier = world.environment.earlier_self(unit);
    let members = Members::of(world, id, &[]);
    let is_dump = |earlier: &Unit| earlier.resources.iter().any(|old| old.is_dumped());
    let mut resources = earlier
        .filter(|earlier| !unit.may_hide_resources() && !is_dump(earlier))
        .map(|earlier| departed(world, earlier))
        .unwrap_or_default();
    resources.retain(|change| unit.find(&change.key).is_none());

    let objects_on_both_sides = |unit| {
        let sides = world
            .environment
            .earlier_self(unit)
            .into_iter()
            .chain([unit]);
        sides
            .flat_map(|side| &side.resources)
            .map(|resource| &resource.object)
    };
    let redaction = Redaction::among(objects_on_both_sides(unit)).with_synced(
        unit.applications_below(world.units)
            .into_iter()
            .flat_map(objects_on_both_sides),
    );
    let in_order: IndexSet<MemberId> = Schedule::of(&members)
        .tasks()
        .map(|task| task.member)
        .filter(|&id| members.is_own(id))
        .collect();
    let compared: Vec<(&Member, Option<&Resource>, Comparison)> = in_order
        .into_iter()
        .map(|member| {
            let member = &members[member];
            let old = world
                .changes
                .held_before(id, &member.key())
                .or(at_base.get(&member.key()).copied());
            (
                member,
                old,
                old.map(|old| compare(&members, old, member.resource, &redaction))
                    .unwrap_or_default(),
            )
        })
        .collect();

    let is_out_of_sync = |(member, old, comparison): &(&Member, Option<&Resource>, Comparison)| {
        let is_new = old.is_none() || world.changes.brings_back(id, &member.key());
        !member.directives.is_hook
            && (is_new || comparison.fields.iter().any(|(_, is_ignored)| !is_ignored))
    };
    let is_syncing = compared.iter().any(is_out_of_sync)
        || resources
            .iter()
            .any(|change| change.action == Action::Delete);
    // A sync that starts for another reason applies ignored fields too, unless an option says otherwise.
    let keeps_ignored = unit.application().is_some_and(|application| {
        ["RespectIgnoreDifferences=true", "ApplyOutOfSyncOnly=true"]
            .iter()
            .any(|option| application.has_option(option))
    });
    for (member, old, comparison) in compared {
        let applied = comparison
            .fields
            .into_iter()
            .filter(|(_, is_ignored)| !is_ignored || (is_syncing && !keeps_ignored));
        resources.extend(resource::of_member(
            &members,
            member,
            old,
            applied.map(|(field, _)| field).collect(),
            is_syncing,
        ));
    }
    resource::note_losses(&members, &mut resources);
    resource::note_stale_readers(&members, &mut resources);

    let versions_of = |unit: &Unit| fields::source_versions(&unit.remotes);
    AppPreview {
        presence: if earlier.is_some() {
            Presence::Stays
        } else {
            Presence::New
        },
        syncs_by_hand: unit
            .application()
            .is_some_and(|application| !application.is_automated()),
        sources: VersionChange::between(
            &earlier.map(versions_of).unwrap_or_default(),
            &versions_of(unit),
        ),
        resources,
        ..start(unit)
    }
}

fn compare(members: &Members, old: &Resource, new: &Resource, redaction: &Redaction) -> Comparison {
    let of_settings = members
        .world
        .argo
        .settings
        .as_ref()
        .filter(|_| !old.is_copy_of(new))
        .map(|settings| settings.ignore_rules(&new.key))
        .unwrap_or_default();
    let of_application = members
        .unit
        .application()
        .into_iter()
        .flat_map(|application| application.ignore_rules(&new.key));
    let rules: Vec<Node> = of_application
        .chain(of_settings.iter().map(|document| document.root()))
        .collect();
    fields::compare(old, new, &rules, redaction)
}
