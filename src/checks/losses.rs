//! The data that a sync deletes through the way in which it applies a resource that stays in Git.

use super::updates::forced_change;

use crate::changes::{Data, data_in};
use crate::graph::{Member, Members};
use crate::kube::{Key, KindKey, Resource};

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
    let (world, new) = (members.world, member.resource);
    let old = world.changes.held_before(member.unit, &member.key());
    let options = members.options(member.id);
    // A Namespace is also there if `CreateNamespace=true` has made it.
    let was_plain = world
        .live
        .get(&new.key)
        .map_or(new.key.is_namespace(), |live| {
            !live.facts.directives.is_hook
        });
    let is_deleted_hook =
        member.directives.delete.before_creation || member.directives.delete.on_success;
    let keeps_replicas = || {
        members
            .unit
            .application()
            .is_some_and(|own| own.keeps_live_value(&new.key, "spec.replicas"))
    };
    let is_scaled_down = |old: &Resource| {
        new.at("spec.persistentVolumeClaimRetentionPolicy.whenScaled")
            .is("Delete")
            && new.replicas() < old.replicas()
            && !keeps_replicas()
    };
    let cause = if is_deleted_hook && was_plain {
        LossCause::NewHook
    } else if options.replace && options.recreates() && !member.directives.is_hook {
        LossCause::ForcedReplace
    } else if let Some(change) = forced_change(members, member) {
        LossCause::ForcedChange(change.path)
    } else if old.is_some_and(is_scaled_down) {
        LossCause::ScaleDown
    } else {
        return None;
    };

    let old = old.unwrap_or(new);
    let lost = |resource: &Resource, with_claims| {
        data_in(resource, with_claims, &world.live, world.knowledge)
            .filter(|data| !data.is_retained)
    };
    let holders: Vec<(Key, Data)> = match cause {
        LossCause::NewHook if old.key.is_namespace() => {
            let held = world
                .live
                .entries()
                .filter(|entry| entry.key().home() == old.key);
            held.filter_map(|entry| Some((entry.key(), lost(entry.resource, true)?)))
                .collect()
        }
        LossCause::NewHook if old.key.is_crd() => {
            let is_defined = |key: Key| {
                world
                    .live
                    .definitions(key.kind_key())
                    .any(|crd| crd.key() == old.key)
            };
            let held = world.live.entries().filter(|entry| is_defined(entry.key()));
            held.filter_map(|entry| Some((entry.key(), lost(entry.resource, false)?)))
                .collect()
        }
        LossCause::ScaleDown => {
            let data = lost(old, true)?;
            dropped_claims(old, new)
                .map(|claim| (claim, data.clone()))
                .collect()
        }
        _ => vec![(old.key, lost(old, false)?)],
    };
    (!holders.is_empty()).then_some(Loss { cause, holders })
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
