//! Which live objects hold data, and whether that outlives them.

use crate::facts::Catalog;
use crate::knowledge::Knowledge;
use crate::knowledge::template::ObjectScope;
use crate::kube::{KindKey, Resource};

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
    let (name, class) = (
        claim.at("spec.volumeName"),
        claim.at("spec.storageClassName"),
    );
    let is_bound =
        |volume: &&Resource| match (name.filled(), volume.at("spec.claimRef.name").filled()) {
            (Some(name), _) => volume.key.name == name,
            (None, Some(reserved_for)) => claim.key.name == reserved_for,
            (None, None) => {
                class.filled().is_some() && volume.at("spec.storageClassName").is(class.str())
            }
        };
    let mut volumes = live
        .of_kind(KindKey::new(claim.key.cluster, "", "PersistentVolume"))
        .map(|volume| volume.resource);
    let written = volumes.find(is_bound).map(|volume| {
        !["Delete", "Recycle"].contains(&volume.at("spec.persistentVolumeReclaimPolicy").str())
    });
    written.or(class.is("").then_some(true))
}
