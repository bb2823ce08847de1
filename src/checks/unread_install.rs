//! What the rules share that judge upstream's install of Argo CD by its address alone.

use super::finding::{Mention, MentionRole};
use crate::argo::ArgoInstall;
use crate::graph::World;
use crate::kube::Key;

/// The same install at the revision of `--from-git`.
pub fn before<'w>(world: &World<'w>, install: &ArgoInstall) -> Option<&'w ArgoInstall> {
    let mut earlier = world.stand_ins_before.argo_installs.iter();
    earlier.find(|old| {
        old.unit == install.unit
            && old.cluster == install.cluster
            && old.has_controller == install.has_controller
    })
}

/// An object, shown at the install's version or URL.
pub fn at_version(install: &ArgoInstall, key: Key, label: String) -> Mention {
    Mention {
        key,
        role: MentionRole::Involved,
        spot: Some(install.spot.clone()),
        label: Some(label.into()),
    }
}
