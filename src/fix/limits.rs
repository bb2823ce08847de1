//! What the fix of each unit may change.

use foldhash::{HashMap, HashSet};
use typed_index_collections::TiSlice;

use crate::argo::{Unit, UnitId};
use crate::kube::{Key, Name, Origin, Resource};

#[derive(Clone, Debug, Default)]
pub struct FixLimits {
    /// Whether a hook may move into another phase.
    pub allows_unsafe: bool,
    /// For some units, the objects that must stay as they are.
    pub pinned: PinnedObjects,
}

pub type PinnedObjects = HashMap<UnitId, HashSet<Key>>;

/// The objects of each unit that another unit has from the same file, so that an edit could change both.
pub fn shared_objects(units: &TiSlice<UnitId, Unit>) -> PinnedObjects {
    let mut holders: HashMap<_, Vec<(UnitId, Key)>> = HashMap::default();
    for (id, unit) in units.iter_enumerated() {
        for resource in &unit.resources {
            holders
                .entry(written_as(resource))
                .or_default()
                .push((id, resource.key));
        }
    }
    let mut shared = PinnedObjects::default();
    for copies in holders.into_values() {
        if copies.iter().any(|(unit, _)| *unit != copies[0].0) {
            for (unit, key) in copies {
                shared.entry(unit).or_default().insert(key);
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
        Some(Origin::File(file)) => (file, kind, Name::default()),
        Some(Origin::Generator(_)) | None => {
            (&resource.document.source.name, kind, resource.written.name)
        }
    }
}
