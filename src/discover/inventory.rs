//! Everything that was read, and everything that could not be.

use std::collections::BTreeSet;
use std::path::PathBuf;
use std::sync::Arc;

use foldhash::{HashMap, HashSet};
use typed_index_collections::TiVec;

use crate::argo::cluster::Clusters;
use crate::argo::{Refusal, Remote, StandIns, Unit, UnitId, with_environments};
use crate::kube::{Key, Name, Resource};
use crate::render::{Demand, SkipReason, Wanted};
use crate::text::counted;
use crate::yaml::InputError;

#[derive(Default)]
pub struct Inventory {
    pub units: TiVec<UnitId, Unit>,
    /// There is one without a name, unless charts are rendered for several sites.
    pub environments: Vec<Environment>,
    pub skipped: Vec<Skipped>,
    /// Input that is broken. The other units are still there.
    pub errors: Vec<InputError>,
    pub notices: Vec<String>,
    /// The downloads that were looked for in the cache.
    pub wanted: Vec<Wanted>,
    /// The remote sources of manifests that the units name, whether or not they were looked for.
    pub remotes: Vec<Remote>,
    /// The units that hold Argo CD's own install and were skipped.
    pub skipped_argo: Vec<SkippedArgo>,
    /// The files of the sources that were not read. What an edit to one of them does cannot be simulated.
    pub unread_files: HashSet<PathBuf>,
    /// The name of the revision against which the change is judged.
    pub base: Option<String>,
    /// The hosts of the remote sources that the base names.
    pub hosts_at_base: BTreeSet<String>,
}

/// What surrounds the units of one site. Units of different sites never meet.
pub struct Environment {
    pub name: Name,
    /// What the cluster holds before the sync, sorted by key.
    pub live: Vec<Resource>,
    pub stand_ins: StandIns,
    /// Those of the revision that the cluster is taken to hold.
    pub stand_ins_before: StandIns,
    pub refusals: Vec<Refusal>,
    pub clusters: Clusters,
    /// For each cluster that a unit goes to, the name or the server that the units use for it.
    pub spellings: HashMap<Name, Name>,
    /// The units that those resources were in, also those of other environments.
    pub earlier_units: Arc<[Unit]>,
    /// The live objects whose manifest is still in the repository as it was. Only those that may hold data are listed.
    pub still_written: HashSet<Key>,
    /// None unless what is live is an earlier revision of the same input.
    pub commit: Option<Commit>,
}

impl Environment {
    /// The cluster that a name or a server means, as the keys of resources spell it.
    pub fn cluster_named(&self, destination: Name) -> Name {
        let cluster = self.clusters.identify(destination);
        self.spellings.get(&cluster).copied().unwrap_or(cluster)
    }

    pub fn own_earlier_units(&self) -> impl Iterator<Item = &Unit> {
        self.earlier_units
            .iter()
            .filter(|unit| unit.is_in(self.name))
    }

    /// What the unit was at the base.
    pub fn earlier_self(&self, unit: &Unit) -> Option<&Unit> {
        Some(&self.earlier_units[unit.earlier?])
    }
}

/// What is known of the step from the base revision to the input.
#[derive(Clone, Copy)]
pub struct Commit {
    /// A source is skipped that was not before, so what seems to be gone may be in it.
    pub has_new_skip: bool,
}

impl Inventory {
    /// Tells the user of each source for which something stands that may be out of date.
    pub(super) fn note_copies(&mut self) {
        for Wanted {
            remote,
            demand,
            age,
        } in &self.wanted
        {
            match age.map(|age| age.as_secs() / (24 * 3600)) {
                Some(days) if !remote.is_pinned() => {
                    let age = if days == 0 {
                        "less than a day".into()
                    } else {
                        counted(days as usize, "day")
                    };
                    self.notices.push(format!(
                        "the cached copy of {remote} is {age} old; `wavelint fetch` updates it"
                    ));
                }
                None if *demand == Demand::Refinement => self.notices.push(format!(
                    "your working tree is used in place of {remote} until you run `wavelint \
                     fetch`"
                )),
                _ => {}
            }
        }
    }

    /// An Application that a set generates here, and none does in the `other`.
    pub fn generated_beyond(&self, other: &Self) -> Option<Key> {
        let known: HashSet<Key> = other.generated().collect();
        self.generated().find(|key| !known.contains(key))
    }

    pub fn generated(&self) -> impl Iterator<Item = Key> {
        let sets = self
            .units
            .iter()
            .filter(|unit| unit.application_set().is_some());
        sets.flat_map(|set| &set.resources)
            .map(|application| application.key)
    }

    pub fn has_no_resources(&self) -> bool {
        self.units.iter().all(|unit| unit.resources.is_empty())
    }
}

/// A unit, or a part of one, that was not checked.
pub struct Skipped {
    pub name: String,
    pub environment: Name,
    pub reason: SkipReason,
    pub detail: String,
    pub extent: Extent,
    /// It is a file that no unit has, with Applications that someone may apply by hand.
    pub hides_applications: bool,
    /// None for what no sync would apply, and for a source that a finding is about.
    pub inputs: Option<UnreadInputs>,
    /// Those differ from the base, so the change itself was not checked.
    pub is_changed: bool,
}

/// All that decides what the unread part of a unit would give.
#[derive(Default)]
pub struct UnreadInputs {
    /// Addresses, versions, values and patches. They may be secret.
    pub settings: Vec<String>,
    /// Files and folders.
    pub paths: BTreeSet<PathBuf>,
}

impl Skipped {
    pub fn new(name: String, reason: SkipReason, detail: String, extent: Extent) -> Self {
        Self {
            name,
            environment: Name::default(),
            reason,
            detail,
            extent,
            hides_applications: false,
            inputs: None,
            is_changed: false,
        }
    }
    /// Its name with its environment.
    pub fn label(&self) -> String {
        with_environments(&self.name, &[self.environment])
    }
}

pub struct SkippedArgo {
    pub unit: String,
    pub reason: SkipReason,
    /// Whether an Application syncs it to the cluster that Argo CD runs in.
    pub is_synced: bool,
}

/// How much was skipped.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Extent {
    WholeUnit,
    /// One source or file of a unit whose rest was checked.
    PartOfUnit,
    /// Something that is not counted as a unit.
    Files,
}
