//! Matches the units of the input with those of what the cluster already holds.

use foldhash::{HashMap, HashSet};

use crate::argo::{Unit, install};
use crate::discover::discovery::{OutlinedUnit, UnplacedUnit};
use crate::discover::inventory::Environment;
use crate::kube::{Key, Name, Resource};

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
    let by_name: HashMap<(&str, Name), usize> = before
        .iter()
        .enumerate()
        .map(|(position, unit)| ((&*unit.name, unit.environment), position))
        .collect();
    let earlier_self = |unit: &UnplacedUnit| {
        [unit.environment, Name::default()]
            .into_iter()
            .find_map(|environment| by_name.get(&(&*unit.name, environment)).copied())
    };
    units.iter().map(earlier_self).collect()
}

/// The keys that more than one of the units holds.
pub fn repeated_keys(units: &[Unit]) -> HashSet<Key> {
    let mut seen = HashSet::default();
    let keys = units
        .iter()
        .flat_map(|unit| &unit.resources)
        .map(|resource| resource.key);
    keys.filter(|&key| !seen.insert(key)).collect()
}

/// Tells each environment of its earlier units that have no counterpart now.
pub fn note_departed(
    old_units: &[Unit],
    counterparts: &[Option<usize>],
    environments: &mut [Environment],
) {
    let staying: HashSet<usize> = counterparts.iter().flatten().copied().collect();
    for (position, unit) in old_units.iter().enumerate() {
        let Some(owner) = unit.kind.owner().filter(|_| !staying.contains(&position)) else {
            continue;
        };
        for environment in environments
            .iter_mut()
            .filter(|environment| unit.is_in(environment.name))
        {
            let keys = unit.resources.iter().map(|resource| resource.key).collect();
            environment
                .departed
                .insert((owner.written.kind, owner.written.name), keys);
        }
    }
}

/// Gives each environment the resources of its earlier units. With just one, no resource has to be copied.
pub fn make_live(old_units: Vec<Unit>, environments: &mut [Environment]) {
    for unit in old_units {
        let mut homes: Vec<&mut Environment> = environments
            .iter_mut()
            .filter(|environment| unit.is_in(environment.name))
            .collect();
        let Some(last) = homes.pop() else { continue };
        for home in homes {
            home.live.extend(unit.resources.iter().cloned());
        }
        last.live.extend(unit.resources);
    }
    for environment in environments {
        environment.live.sort_by_key(|resource| resource.key);
        environment.live.dedup_by_key(|resource| resource.key);
    }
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
        let is_same = |unit: &UnplacedUnit| {
            unit.name == old.name
                && unit.cluster == old.cluster
                && unit.environment == old.environment
        };
        let Some(unit) = units.iter().find(|unit| is_same(unit)) else {
            continue;
        };
        let mut downloaded: Vec<_> = unit
            .objects
            .iter()
            .filter(|object| object.spot().anchor().is_some())
            .cloned()
            .collect();
        if downloaded.is_empty() {
            continue;
        }
        notices.push(format!(
            "{} is checked as if its remote sources had not changed, because {} was not \
             read; `wavelint fetch --from-git` downloads it",
            unit.name, unread.remote
        ));
        match before.iter_mut().find(|other| is_same(other)) {
            // Of two copies of an object the later one counts, and that is to be the one that was really there.
            Some(other) => {
                downloaded.append(&mut other.objects);
                other.objects = downloaded;
            }
            None => before.push(UnplacedUnit {
                environment: old.environment,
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
    install::controller_container(resource).is_some()
}
