//! What the fix of each unit may change.

use std::path::Path;

use foldhash::{HashMap, HashSet};
use typed_index_collections::TiSlice;

use crate::argo::{Unit, UnitId};
use crate::checks::{ApplicationOption, Finding};
use crate::kube::{Key, Name, Origin, Resource};

#[derive(Clone, Default)]
pub struct FixLimits {
    /// Whether a hook may move into another phase, and an object be created anew in each sync.
    pub allows_unsafe: bool,
    /// An overlay can change only the unit's own objects.
    pub is_for_overlay: bool,
    /// For some units, the objects that must stay as they are.
    pub pinned: PinnedObjects,
}

impl FixLimits {
    /// The sync option that fixes a finding, if its Application can be given one.
    pub fn application_option(
        &self,
        finding: &Finding,
        units: &TiSlice<UnitId, Unit>,
    ) -> Option<ApplicationOption> {
        let wanted = finding.application_option?;
        let owner = units[wanted.unit].kind.owner()?;
        let may_change = !self.is_for_overlay && !self.is_pinned(wanted.unit, owner.written);
        (finding.is_alarm() && may_change && owner.field().is_some()).then_some(wanted)
    }

    pub(super) fn is_pinned(&self, unit: UnitId, key: Key) -> bool {
        let pinned = self.pinned.get(&unit);
        pinned.is_some_and(|keys| keys.contains(&key))
    }
}

pub type PinnedObjects = HashMap<UnitId, HashSet<Key>>;

/// The objects of `units` that two of `all_units` have from the same file, or whose file `is_used_unseen`.
pub fn shared_objects(
    units: &TiSlice<UnitId, Unit>,
    all_units: &TiSlice<UnitId, Unit>,
    is_used_unseen: impl Fn(&Path) -> bool,
) -> PinnedObjects {
    let mut first_holders = HashMap::default();
    let mut repeated = HashSet::default();
    for (id, unit) in all_units.iter_enumerated() {
        for written in unit.resources.iter().map(written_as) {
            if *first_holders.entry(written).or_insert(id) != id {
                repeated.insert(written);
            }
        }
    }
    let mut shared = PinnedObjects::default();
    for (id, unit) in units.iter_enumerated() {
        for resource in &unit.resources {
            let path = resource.document.source.path.as_deref();
            if repeated.contains(&written_as(resource)) || path.is_some_and(&is_used_unseen) {
                shared.entry(id).or_default().insert(resource.key);
            }
        }
    }
    shared
}

/// The file, the kind and the name. The name is left out where only a render knows it.
fn written_as(resource: &Resource) -> (&str, Name, Name) {
    let kind = resource.key.kind;
    match resource.origin.as_deref() {
        Some(Origin::Manifest(written)) => {
            (&written.document.source.name, kind, written.written.name)
        }
        Some(Origin::File(file) | Origin::Remote { name: file, .. }) => {
            (file, kind, Name::default())
        }
        Some(Origin::Generator(_)) | None => {
            (&resource.document.source.name, kind, resource.written.name)
        }
    }
}
