//! Matches the units of the input with those of what the cluster already holds.

use std::cmp::max_by_key;
use std::mem::discriminant;
use std::sync::Arc;

use foldhash::HashMap;

use crate::argo::Unit;
use crate::argo::application::identity;
use crate::discover::discovery::{OutlinedUnit, UnplacedUnit};
use crate::discover::inventory::Environment;
use crate::kube::Name;

/// For each unit, the position in `before` of its earlier self.
pub fn counterparts(units: &[UnplacedUnit], before: &[UnplacedUnit]) -> Vec<Option<usize>> {
    // One file and its previous render seldom have the same name.
    if let Some((new, old)) = only_synced(units).zip(only_synced(before)) {
        let mut counterparts = vec![None; units.len()];
        counterparts[new] = Some(old);
        return counterparts;
    }
    // A folder and an Application may have one name, and so may the Applications of several clusters.
    let label = |unit: &UnplacedUnit| (discriminant(&unit.kind), unit.name.clone());
    let mut namesakes: HashMap<_, Vec<usize>> = HashMap::default();
    for (position, old) in before.iter().enumerate() {
        namesakes.entry(label(old)).or_default().push(position);
    }
    let earlier_self = |unit: &UnplacedUnit| {
        let candidates = namesakes.get(&label(unit))?.iter().copied();
        let visible = candidates
            .filter(|&old| [unit.environment, Name::default()].contains(&before[old].environment));
        visible.reduce(|best, other| max_by_key(best, other, |&old| likeness(unit, &before[old])))
    };
    units.iter().map(earlier_self).collect()
}

/// How alike two units of one name are. Each answer counts more than all after it.
fn likeness(unit: &UnplacedUnit, old: &UnplacedUnit) -> [bool; 5] {
    let owners = unit.kind.owner().zip(old.kind.owner());
    [
        unit.environment == old.environment,
        owners.is_some_and(|(new, old)| identity(new) == identity(old)),
        unit.cluster == old.cluster,
        unit.namespace == old.namespace,
        unit.files == old.files,
    ]
}

/// Gives each environment the resources of its earlier units.
pub fn make_live(old_units: Vec<Unit>, environments: &mut [Environment]) {
    let old_units: Arc<[Unit]> = old_units.into();
    for environment in environments {
        let own = old_units.iter().filter(|unit| unit.is_in(environment.name));
        environment.live = own.flat_map(|unit| &unit.resources).cloned().collect();
        environment.live.sort_by_key(|resource| resource.key);
        environment.live.dedup_by_key(|resource| resource.key);
        environment.earlier_units = old_units.clone();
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
                remotes: old
                    .outline
                    .remotes
                    .iter()
                    .map(|used| used.remote.clone())
                    .collect(),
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
