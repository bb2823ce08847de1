//! Claims that are bound only once a pod uses them.

use super::builder::never;
use super::providers::Linker;
use crate::confidence::Confidence;
use crate::facts::{Entry, Fact, Need, Via};
use crate::graph::member_set::{MemberId, MemberSet};
use crate::kube::{KindKey, Resource};

pub fn link_first_consumer(linker: &mut Linker, claim: Entry<MemberId>) {
    let members = linker.members;
    let Some(confidence) = waits_for_consumer(members, claim.resource) else {
        return;
    };
    let offset = claim.resource.at("spec.storageClassName").offset();
    let need = Need::new(Fact::Consumed(claim.key()), Via::Field, offset).at_most(confidence);
    let bound = linker.graph.ready(claim.id);
    if let Some(consumer) = linker.resolve(need.fact) {
        linker.graph.add_derived_need(bound, consumer, need);
    } else if confidence == Confidence::Certain
        && !members.has_unread_siblings(claim.id)
        && !may_have_unseen_consumer(members, claim.resource)
    {
        linker
            .graph
            .add_derived_need(bound, never(), need.at_most(Confidence::Likely));
    }
}

fn waits_for_consumer(members: &MemberSet, claim: &Resource) -> Option<Confidence> {
    let class = members
        .catalog
        .storage_class_of(claim)
        .or_else(|| members.world.all.storage_class_of(claim))
        .or_else(|| members.world.live.storage_class_of(claim));
    let binds_late = match class {
        Some(class) => class.at("volumeBindingMode").is("WaitForFirstConsumer"),
        None => members
            .world
            .knowledge
            .usually_binds_late(claim.at("spec.storageClassName").str()),
    };
    (binds_late && !has_reserved_volume(members, claim))
        .then_some(Confidence::certain_if(class.is_some()))
}

fn has_reserved_volume(members: &MemberSet, claim: &Resource) -> bool {
    let mut volumes =
        members
            .catalog
            .of_kind(KindKey::new(claim.key.cluster, "", "PersistentVolume"));
    claim.at("spec.volumeName").filled().is_some()
        || volumes.any(|volume| volume.resource.at("spec.claimRef.name").is(&claim.key.name))
}

/// Another unit may use the claim, or an operator's resource may name it for a pod that no manifest shows.
fn may_have_unseen_consumer(members: &MemberSet, claim: &Resource) -> bool {
    let names_it = |other: Entry<MemberId>| {
        let is_custom = !members.world.given.has_kind(other.key().kind_key());
        is_custom && other.resource.document.text().contains(&*claim.key.name)
    };
    members.world.all.produces(&claim.key) || members.catalog.entries().any(names_it)
}
