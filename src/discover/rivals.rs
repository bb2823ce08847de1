//! Tells apart the Argo CDs that one repository serves, so that each sees only its own cluster Secrets.

use foldhash::{HashMap, HashSet};

use super::discovery::UnplacedUnit;
use crate::argo::Cluster;
use crate::argo::application::{identity, is_application_or_set, is_set};
use crate::kube::Key;

type Identity = blake3::Hash;

/// All that a unit without a parent leads to.
#[derive(Default)]
struct RootTree {
    owners: HashMap<Key, Identity>,
    clusters: HashSet<String>,
}

impl RootTree {
    /// One Argo CD cannot have two different Applications or sets with one name.
    fn is_rival_of(&self, other: &Self) -> bool {
        self.owners
            .iter()
            .any(|(key, own)| other.owners.get(key).is_some_and(|others| others != own))
    }
}

/// Each ApplicationSet, with the name of each cluster that is registered only in other Argo CDs than its own.
pub fn hidden_clusters(units: &[UnplacedUnit]) -> HashSet<(Identity, String)> {
    let mut hidden = HashSet::default();
    if units
        .iter()
        .flat_map(|unit| &unit.objects)
        .all(|object| Cluster::of_secret(object).is_none())
    {
        return hidden;
    }
    let trees = trees(units);
    let sets = trees
        .iter()
        .flat_map(|tree| &tree.owners)
        .filter(|(key, _)| is_set(key));
    for (key, set) in sets {
        let homes: Vec<&RootTree> = trees
            .iter()
            .filter(|tree| tree.owners.get(key) == Some(set))
            .collect();
        let (rivals, allies): (Vec<_>, Vec<_>) = trees
            .iter()
            .partition(|tree| homes.iter().all(|home| home.is_rival_of(tree)));
        for cluster in rivals.iter().flat_map(|tree| &tree.clusters) {
            if allies.iter().all(|tree| !tree.clusters.contains(cluster)) {
                hidden.insert((*set, cluster.clone()));
            }
        }
    }
    hidden
}

fn trees(units: &[UnplacedUnit]) -> Vec<RootTree> {
    let own_identity = |unit: &UnplacedUnit| unit.kind.owner().map(identity);
    let held_by = |unit: &UnplacedUnit| -> Vec<(Key, Identity)> {
        let owners = unit
            .objects
            .iter()
            .filter(|object| is_application_or_set(&object.written));
        owners
            .map(|owner| (owner.written, identity(owner)))
            .collect()
    };
    let by_owner: HashMap<Identity, &UnplacedUnit> = units
        .iter()
        .filter_map(|unit| Some((own_identity(unit)?, unit)))
        .collect();
    let mut has_parent = HashSet::default();
    for unit in units {
        let own = own_identity(unit);
        has_parent.extend(
            held_by(unit)
                .into_iter()
                .map(|(_, child)| child)
                .filter(|&child| Some(child) != own),
        );
    }

    let mut trees = Vec::new();
    for root in units
        .iter()
        .filter(|unit| own_identity(unit).is_none_or(|own| !has_parent.contains(&own)))
    {
        let mut tree = RootTree::default();
        let mut seen = HashSet::default();
        let mut pending = vec![root];
        while let Some(unit) = pending.pop() {
            tree.clusters.extend(
                unit.objects
                    .iter()
                    .filter_map(Cluster::of_secret)
                    .map(|cluster| cluster.name),
            );
            for (key, child) in held_by(unit)
                .into_iter()
                .filter(|(_, child)| seen.insert(*child))
            {
                tree.owners.insert(key, child);
                pending.extend(by_owner.get(&child));
            }
        }
        if !tree.owners.is_empty() || !tree.clusters.is_empty() {
            trees.push(tree);
        }
    }
    trees
}
