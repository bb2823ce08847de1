//! Which live objects hold data, and whether that outlives them.

use crate::facts::Catalog;
use crate::knowledge::Knowledge;
use crate::knowledge::template::ObjectScope;
use crate::kube::{KindKey, Labels, Resource, Selector, quantity};

#[derive(Clone)]
pub struct Data {
    /// As in `10Gi`.
    pub size: Option<String>,
    /// Its volume stays when the object goes.
    pub is_retained: bool,
}

/// None if no data goes with the object. `with_claims` says that the claims which it would leave are deleted too.
pub fn data_in(
    object: &Resource,
    with_claims: bool,
    live: &Catalog<()>,
    knowledge: &Knowledge,
) -> Option<Data> {
    let kind = knowledge.kind(&object.key);
    let held = kind
        .data(object.root())
        .filter(|held| with_claims || !held.leaves_claims)?;
    let scope = ObjectScope::of(object.root());
    let class = held.storage_class.as_ref().map(|class| {
        let name = class.first(&scope);
        match name {
            Some(name) => live
                .get(&object.key.global("storage.k8s.io", "StorageClass", &name))
                .map(|class| class.resource),
            None => live.default_storage_class(object.key.cluster),
        }
    });
    let by_class = class
        .flatten()
        .is_some_and(|class| class.at("reclaimPolicy").is("Retain"));
    let by_volume = object
        .key
        .is_claim()
        .then(|| has_retained_volume(object, live))
        .flatten();
    Some(Data {
        size: held.size.as_ref().and_then(|size| size.first(&scope)),
        is_retained: by_volume.unwrap_or(by_class),
    })
}

/// None unless the claim is for a volume that was made by hand. Such a volume is retained by default.
fn has_retained_volume(claim: &Resource, live: &Catalog<()>) -> Option<bool> {
    let volumes = live.of_kind(KindKey::new(claim.key.cluster, "", "PersistentVolume"));
    let retained: Vec<bool> = volumes
        .filter(|volume| may_bind(claim, volume.resource, live))
        .map(|volume| {
            let policy = volume.resource.at("spec.persistentVolumeReclaimPolicy");
            !["Delete", "Recycle"].contains(&policy.str())
        })
        .collect();
    if retained.is_empty() {
        return claim.at("spec.storageClassName").is("").then_some(true);
    }
    Some(!retained.contains(&false))
}

fn may_bind(claim: &Resource, volume: &Resource, live: &Catalog<()>) -> bool {
    if let Some(name) = claim.at("spec.volumeName").filled() {
        return volume.key.name == name;
    }
    let reservation = volume.at("spec.claimRef");
    if let Some(name) = reservation.get("name").filled() {
        let namespace = &claim.key.namespace;
        return claim.key.name == name
            && (namespace.is_empty() || reservation.get("namespace").is(namespace));
    }
    let class = claim.at("spec.storageClassName").filled();
    let is_large_enough = quantity(volume.at("spec.capacity.storage").str())
        >= quantity(claim.at("spec.resources.requests.storage").str());
    let has_modes = claim.at("spec.accessModes").texts().all(|mode| {
        volume
            .at("spec.accessModes")
            .texts()
            .any(|offered| offered == mode)
    });
    let is_taken = || {
        let mut claims = live.of_kind(claim.key.kind_key());
        claims.any(|other| other.resource.at("spec.volumeName").is(&volume.key.name))
    };
    class.is_some_and(|class| volume.at("spec.storageClassName").is(class))
        && is_large_enough
        && has_modes
        && Selector::of(claim.at("spec.selector"))
            .matches(&Labels::of(volume.at("metadata.labels")))
        && !is_taken()
}
