//! Ties each Application and ApplicationSet among a unit's resources to the unit that it defines.

use std::hash::Hash;

use foldhash::{HashMap, HashSet};
use typed_index_collections::TiSlice;

use crate::argo::application::{identity, is_application, is_application_or_set};
use crate::argo::{Child, Standing, Unit, UnitId};
use crate::kube::Name;

/// The parent of each unit, by the environment of that parent.
type Parents = HashMap<(Name, UnitId), UnitId>;

/// Gives each unit at most one parent in an environment, and none that is below it: a root that includes itself is ordinary.
pub fn link_children(units: &mut TiSlice<UnitId, Unit>) {
    let mut by_owner = HashMap::default();
    for (id, unit) in units.iter_enumerated() {
        if let Some(owner) = unit.kind.owner() {
            by_owner.insert((unit.environment, identity(owner)), id);
        }
    }
    if by_owner.is_empty() {
        return;
    }
    // An Application is a better parent than a folder that happens to hold a copy of the child.
    let mut candidates: Vec<UnitId> = units.keys().collect();
    candidates.sort_by_key(|&id| units[id].kind.owner().is_none());

    let mut parents = Parents::default();
    for parent in candidates {
        let environment = units[parent].environment;
        let Unit {
            resources,
            children,
            ..
        } = &mut units[parent];
        for (resource, object) in resources.iter_enumerated() {
            if is_application_or_set(&object.key)
                && let Some(unit) = look_up(&by_owner, environment, identity(object))
                && look_up(&parents, environment, unit).is_none()
                && !is_at_or_above(unit, parent, environment, &parents)
            {
                parents.insert((environment, unit), parent);
                children.push(Child { resource, unit });
            }
        }
    }
}

/// What an environment has of its own, or else what all of them have.
fn look_up<K: Copy + Eq + Hash>(
    units: &HashMap<(Name, K), UnitId>,
    environment: Name,
    key: K,
) -> Option<UnitId> {
    units
        .get(&(environment, key))
        .or(units.get(&(Name::default(), key)))
        .copied()
}

fn is_at_or_above(unit: UnitId, other: UnitId, environment: Name, parents: &Parents) -> bool {
    let mut line =
        std::iter::successors(Some(other), |&below| look_up(parents, environment, below));
    line.any(|ancestor| ancestor == unit)
}

/// Of two Applications with one name in one unit, Argo CD applies only the last. Nothing syncs the other's source.
pub fn mark_shadowed(units: &mut TiSlice<UnitId, Unit>) {
    let dropped = units
        .iter()
        .filter(|unit| unit.application().is_some())
        .flat_map(|unit| &unit.shadowed);
    let mut shadowed: HashSet<_> = dropped
        .filter(|copy| is_application(&copy.key))
        .map(|copy| identity(copy))
        .collect();
    if shadowed.is_empty() {
        return;
    }
    for kept in units
        .iter()
        .flat_map(|unit| &unit.resources)
        .filter(|kept| is_application(&kept.key))
    {
        shadowed.remove(&identity(kept));
    }
    for unit in units.iter_mut().filter(|unit| {
        unit.kind
            .owner()
            .is_some_and(|owner| shadowed.contains(&identity(owner)))
    }) {
        unit.standing = Standing::Unsynced;
    }
}
