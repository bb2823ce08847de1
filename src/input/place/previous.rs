//! Matches the units of the input with those of what the cluster already holds.

use foldhash::HashMap;

use crate::argo::Unit;
use crate::input::inventory::{OutlinedUnit, UnplacedUnit};
use crate::kube::{Key, Resource};

/// How many resources of two units are compared by name, where they share no key.
const MAX_COMPARED: usize = 50;

/// For each unit, the position in `before` of its earlier self.
pub fn counterparts(units: &[UnplacedUnit], before: &[UnplacedUnit]) -> Vec<Option<usize>> {
    // One file and its previous render seldom have the same name.
    if let Some((new, old)) = only_synced(units).zip(only_synced(before)) {
        let mut counterparts = vec![None; units.len()];
        counterparts[new] = Some(old);
        return counterparts;
    }
    let by_name: HashMap<&str, usize> = before
        .iter()
        .enumerate()
        .map(|(position, unit)| (&*unit.name, position))
        .collect();
    units
        .iter()
        .map(|unit| by_name.get(&*unit.name).copied())
        .collect()
}

/// Where a unit's remote source is read now and was not before, takes its objects to have been there before too.
/// Otherwise an upgrade would be judged as a first install. Returns a notice for each such unit.
pub fn assume_unchanged(
    units: &[UnplacedUnit],
    before: &mut Vec<UnplacedUnit>,
    outlined_before: &[OutlinedUnit],
) -> Vec<String> {
    let mut notices = Vec::new();
    for old in outlined_before {
        let Some(unread) = old.outline.remotes.iter().find(|used| !used.is_read) else {
            continue;
        };
        let Some(unit) = units
            .iter()
            .find(|unit| unit.name == old.name && unit.cluster == old.cluster)
        else {
            continue;
        };
        let mut downloaded: Vec<_> = unit
            .objects
            .iter()
            .filter(|object| object.site().anchor().is_some())
            .cloned()
            .collect();
        if downloaded.is_empty() {
            continue;
        }
        notices.push(format!("{} is judged as if its remote sources had not changed, because {} was not read; `wavelint fetch --from-git` gets it", unit.name, unread.remote));
        match before
            .iter_mut()
            .find(|other| other.name == old.name && other.cluster == old.cluster)
        {
            // Of two copies of an object the later one counts, and that is to be the one that was really there.
            Some(other) => {
                downloaded.append(&mut other.objects);
                other.objects = downloaded;
            }
            None => before.push(UnplacedUnit {
                cluster: old.cluster,
                namespace: old.namespace,
                objects: downloaded,
                ..UnplacedUnit::new(old.name.clone(), unit.kind.clone())
            }),
        }
    }
    notices
}

/// The position of the only unit that is synced, if there is just one.
pub fn only_synced(units: &[UnplacedUnit]) -> Option<usize> {
    let mut synced = (0..units.len()).filter(|&position| units[position].kind.is_synced());
    let first = synced.next()?;
    synced.next().is_none().then_some(first)
}

/// The keys that the unit held before, and prunes if it drops them.
///
/// There are none if `old` is not its earlier self but a picture of the cluster at large.
pub fn owned_keys(unit: &Unit, old: &Unit) -> Vec<Key> {
    let is_dump = old.resources.iter().any(|resource| resource.is_dumped());
    if is_dump || !is_same_software(unit, old) {
        return Vec::new();
    }
    old.resources.iter().map(|resource| resource.key).collect()
}

fn is_same_software(unit: &Unit, old: &Unit) -> bool {
    let has_namesake = |old: &Resource| {
        let mut new_ones = unit.resources.iter().take(MAX_COMPARED);
        new_ones.any(|new| {
            new.key.name == old.key.name || (is_argo_controller(new) && is_argo_controller(old))
        })
    };
    unit.kind.owner().is_some()
        || old
            .resources
            .iter()
            .any(|old| unit.find(&old.key).is_some())
        || old.resources.iter().take(MAX_COMPARED).any(has_namesake)
}

/// The chart and the plain manifests give the controller different prefixes.
fn is_argo_controller(resource: &Resource) -> bool {
    resource.key.name.ends_with("application-controller")
}
