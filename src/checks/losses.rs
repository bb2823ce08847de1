//! The data that a sync deletes through the way in which it applies a resource that stays in Git.

use super::updates::forced_change;
use crate::changes::{Data, data_in};
use crate::graph::{Member, Members};
use crate::kube::{Key, KindKey, Resource};
use crate::world::World;

/// So many claims of one StatefulSet are named.
const MAX_CLAIMS: usize = 100;

pub struct Loss<'a> {
    pub cause: LossCause<'a>,
    /// What holds the data. Never empty.
    pub holders: Vec<(Key, Data)>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum LossCause<'a> {
    /// `Force=true,Replace=true`, in every sync that applies it.
    ForcedReplace,
    /// `Force=true`, and a change to this immutable field.
    ForcedChange(&'a str),
    /// It is now a hook, which each sync deletes.
    NewHook,
    /// A StatefulSet with `whenScaled: Delete` gets fewer replicas.
    ScaleDown,
}

pub fn loss_through<'a>(members: &'a Members, member: &'a Member<'a>) -> Option<Loss<'a>> {
    let new = member.resource;
    let old = members.world.changes.held_before(member.unit, &new.key);
    let options = members.options(member.id);
    let cause = if becomes_hook(members.world, member) {
        LossCause::NewHook
    } else if options.replace && options.recreates() && !member.directives.is_hook {
        LossCause::ForcedReplace
    } else if let Some(change) = forced_change(members, member) {
        LossCause::ForcedChange(change.path)
    } else if old.is_some_and(|old| scales_claims_away(members, old, new)) {
        LossCause::ScaleDown
    } else {
        return None;
    };
    let holders = holders(members.world, cause, old.unwrap_or(new), new);
    (!holders.is_empty()).then_some(Loss { cause, holders })
}

fn becomes_hook(world: &World, member: &Member) -> bool {
    if !member.directives.delete.deletes_in_each_sync() {
        return false;
    }
    match world.live.get(&member.key()) {
        Some(live) => !live.facts.directives.is_hook,
        // `CreateNamespace=true` may have made it.
        None => member.key().is_namespace(),
    }
}

fn scales_claims_away(members: &Members, old: &Resource, new: &Resource) -> bool {
    new.at("spec.persistentVolumeClaimRetentionPolicy.whenScaled")
        .is("Delete")
        && new.replicas() < old.replicas()
        && !members.unit.keeps_live_value(&new.key, "spec.replicas")
}

/// What is deleted and holds data that is not retained.
fn holders(world: &World, cause: LossCause, old: &Resource, new: &Resource) -> Vec<(Key, Data)> {
    let lost = |resource: &Resource, with_claims| {
        let data = data_in(resource, with_claims, &world.live, world.knowledge)?;
        (!data.is_retained).then_some((resource.key, data))
    };
    let live = world.live.entries().map(|entry| entry.resource);
    match cause {
        LossCause::NewHook if old.key.is_namespace() => live
            .filter(|held| held.key.home() == old.key)
            .filter_map(|held| lost(held, true))
            .collect(),
        LossCause::NewHook if old.key.is_crd() => live
            .filter(|held| {
                world
                    .live
                    .definitions(held.key.kind_key())
                    .any(|crd| crd.key() == old.key)
            })
            .filter_map(|held| lost(held, false))
            .collect(),
        LossCause::ScaleDown => match lost(old, true) {
            Some((_, data)) => dropped_claims(old, new)
                .map(|claim| (claim, data.clone()))
                .collect(),
            None => Vec::new(),
        },
        _ => Vec::from_iter(lost(old, false)),
    }
}

/// The claims of the pods that a StatefulSet no longer has.
fn dropped_claims(old: &Resource, new: &Resource) -> impl Iterator<Item = Key> {
    let kind = KindKey::new(old.key.cluster, "", "PersistentVolumeClaim");
    let ordinals = (new.replicas()..old.replicas()).take(MAX_CLAIMS);
    ordinals.flat_map(move |ordinal| {
        old.at("spec.volumeClaimTemplates")
            .items()
            .map(move |template| {
                let name = format!(
                    "{}-{}-{ordinal}",
                    template.at("metadata.name").str(),
                    old.key.name
                );
                kind.object(old.key.namespace, name.as_str().into())
            })
    })
}
