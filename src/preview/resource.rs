//! What the sync does to one resource.

use foldhash::HashSet;

use super::fields;
use super::model::{Action, FieldChange, ResourceChange, VersionChange};
use crate::argo::Unit;
use crate::argo::application::is_application_or_set;
use crate::changes::{Fate, Removal, Trigger, data_in};
use crate::checks::{LossCause, forced_change, loss_through};
use crate::graph::{Member, Members};
use crate::knowledge::template::ObjectScope;
use crate::kube::{Key, Resource};
use crate::text::listed;
use crate::world::World;

/// A resource that leaves Git.
pub fn of_departed(world: &World, old: &Resource, earlier: &Unit) -> ResourceChange {
    let removal = world
        .changes
        .removals
        .get(&old.key)
        .filter(|removal| removal.fate != Fate::Kept);
    let mut change = with_data(
        world,
        old,
        if removal.is_some() {
            Action::Delete
        } else {
            Action::Orphan
        },
    );
    change.remark = change.remark.or(match removal {
        Some(removal) => remark_on(removal),
        None if old.key.is_crd() => Some("Argo CD never deletes a CRD".into()),
        None if is_application_or_set(&old.key) && earlier.kind.owner().is_some() => {
            Some("it is not pruned, and keeps syncing".into())
        }
        None => None,
    });
    change
}

fn remark_on(removal: &Removal) -> Option<String> {
    match (removal.fate, removal.trigger) {
        (Fate::Contested, _) => Some("only if its old Application syncs first".into()),
        (_, Trigger::Confirmation) => Some("once someone confirms".into()),
        (_, Trigger::Unknown) => Some("if the sync prunes".into()),
        _ => removal
            .parent
            .filter(Key::is_namespace)
            .map(|namespace| format!("with {namespace}")),
    }
}

fn with_data(world: &World, resource: &Resource, action: Action) -> ResourceChange {
    let mut change = ResourceChange::new(resource.key, action);
    let with_namespace = world.changes.may_delete_namespace_of(&resource.key);
    if let Some(data) = data_in(resource, with_namespace, &world.live, world.knowledge) {
        change.holds_data = !(data.is_retained && action.deletes());
        change.size = data.size;
        change.remark = (!change.holds_data).then(|| "its volume is retained".into());
    }
    change
}

/// A member with its copy at the base, and the fields that the sync changes. None if nothing happens to it.
pub fn of_member(
    members: &Members,
    member: &Member,
    old: Option<&Resource>,
    fields: Vec<FieldChange>,
    is_syncing: bool,
) -> Option<ResourceChange> {
    let world = members.world;
    let options = members.options(member.id);
    let removal = world
        .changes
        .removals
        .get(&member.key())
        .filter(|_| world.changes.brings_back(member.unit, &member.key()));
    let mut remark = removal.and_then(remark_on);
    let action = match old {
        _ if member.directives.is_hook && is_syncing => Action::Run,
        _ if member.directives.is_hook && fields.is_empty() && old.is_some() => return None,
        _ if member.directives.is_hook => {
            remark =
                Some("a change to a hook starts no sync, so it runs only with the next one".into());
            if old.is_some() {
                Action::Update
            } else {
                Action::Create
            }
        }
        _ if removal.is_some() => Action::Recreate,
        None => Action::Create,
        Some(_) if is_syncing && options.replace && options.recreates() => Action::Recreate,
        Some(_) if fields.is_empty() => return None,
        Some(_) if forced_change(members, member).is_some() => Action::Recreate,
        Some(old) if replaces_pods(member, old, &fields) => Action::Restart,
        Some(_) => Action::Update,
    };
    let versions_of = |resource| fields::versions(resource, world.knowledge);
    let versions = VersionChange::between(
        &old.map(versions_of).unwrap_or_default(),
        &versions_of(member.resource),
    );
    let change = with_data(
        world,
        old.filter(|_| action.deletes()).unwrap_or(member.resource),
        action,
    );
    Some(ResourceChange {
        versions,
        is_routine: (action == Action::Update
            || (action == Action::Run && member.facts.kind.pod_path.is_none()))
            && fields.iter().all(|field| field.is_routine),
        fields,
        remark: remark.or(change.remark),
        ..change
    })
}

fn replaces_pods(member: &Member, old: &Resource, fields: &[FieldChange]) -> bool {
    let new = member.resource;
    let is_held_back =
        new.at("spec.updateStrategy.type").is("OnDelete") || new.at("spec.paused").is_true();
    let rolls_out = member.facts.keeps_pods_running()
        && old.replicas() > 0
        && !["Pod", "ReplicaSet", "ReplicationController"].contains(&&*new.key.kind);
    rolls_out
        && !is_held_back
        && member
            .facts
            .kind
            .pod_path
            .is_some_and(|path| fields.iter().any(|field| field.path.starts_with(path)))
}

/// Shows what is deleted because a resource becomes a hook, or is scaled down.
pub fn note_losses(members: &Members, changes: &mut Vec<ResourceChange>) {
    for member in members.own() {
        let Some(loss) = loss_through(members, member) else {
            continue;
        };
        let remark = match loss.cause {
            LossCause::NewHook => format!("in each sync, because {} is a hook", member.key()),
            LossCause::ScaleDown => format!("{} is scaled down", member.key()),
            LossCause::ForcedReplace | LossCause::ForcedChange(_) => continue,
        };
        for (key, data) in loss.holders {
            let action = members
                .unit
                .find(&key)
                .map_or(Action::Delete, |_| Action::Recreate);
            changes.retain(|change| change.key != key);
            changes.push(ResourceChange {
                holds_data: true,
                size: data.size,
                remark: Some(remark.clone()),
                ..ResourceChange::new(key, action)
            });
        }
    }
}

/// Says of each changed ConfigMap or Secret which of its readers keep running with what they have read.
pub fn note_stale_readers(members: &Members, changes: &mut [ResourceChange]) {
    let restarted: HashSet<Key> = changes
        .iter()
        .filter(|change| change.action != Action::Update)
        .map(|change| change.key)
        .collect();
    let is_reloaded = |workload: &Resource| {
        let mut conditions = members
            .world
            .knowledge
            .files()
            .flat_map(|file| &file.reloaded);
        conditions.any(|condition| condition.holds(&ObjectScope::of(workload.root())))
    };
    let is_new_data = |change: &&mut ResourceChange| {
        change.action == Action::Update
            && change.key.holds_keys()
            && change
                .fields
                .iter()
                .any(|field| !field.path.starts_with("metadata"))
    };
    for change in changes.iter_mut().filter(is_new_data) {
        let readers = members.own().filter(|member| {
            member.facts.keeps_pods_running()
                && member
                    .facts
                    .needs()
                    .any(|need| need.fact.present_object() == Some(change.key))
        });
        let stale: Vec<Key> = readers
            .filter(|member| !restarted.contains(&member.key()) && !is_reloaded(member.resource))
            .map(Member::key)
            .collect();
        if !stale.is_empty() {
            change.remark = Some(format!(
                "restarts nothing, so {} may keep the old values",
                listed(stale, 2)
            ));
        }
    }
}
