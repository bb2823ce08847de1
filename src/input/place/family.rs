//! Ties each Application and ApplicationSet among a unit's resources to the unit that it defines.

use foldhash::HashMap;
use typed_index_collections::TiSlice;

use crate::argo::application::{identity, is_application_or_set};
use crate::argo::{Child, Unit, UnitId};

/// Gives each unit at most one parent, and none that is below it: a root that includes itself is ordinary.
pub fn link_children(units: &mut TiSlice<UnitId, Unit>) {
    let mut by_owner = HashMap::default();
    for (id, unit) in units.iter_enumerated() {
        if let Some(owner) = unit.kind.owner() {
            by_owner.insert(identity(owner), id);
        }
    }
    if by_owner.is_empty() {
        return;
    }
    // An Application is a better parent than a folder that happens to hold a copy of the child.
    let mut candidates: Vec<UnitId> = units.keys().collect();
    candidates.sort_by_key(|&id| units[id].kind.owner().is_none());

    let mut parents: HashMap<UnitId, UnitId> = HashMap::default();
    for parent in candidates {
        let Unit {
            resources,
            children,
            ..
        } = &mut units[parent];
        for (resource, object) in resources.iter_enumerated() {
            if is_application_or_set(&object.key)
                && let Some(&unit) = by_owner.get(&identity(object))
                && !parents.contains_key(&unit)
                && !is_at_or_above(unit, parent, &parents)
            {
                parents.insert(unit, parent);
                children.push(Child { resource, unit });
            }
        }
    }
}

fn is_at_or_above(unit: UnitId, other: UnitId, parents: &HashMap<UnitId, UnitId>) -> bool {
    let mut line = std::iter::successors(Some(other), |below| parents.get(below).copied());
    line.any(|ancestor| ancestor == unit)
}
