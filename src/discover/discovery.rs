//! The units as they are found, before their objects have a cluster and a namespace.

use std::path::PathBuf;
use std::sync::Arc;

use super::inventory::{Commit, Extent, Inventory, Skipped, UnreadInputs};
use crate::argo::remote::{Remote, RemoteUse};
use crate::argo::{ChartValues, Refusal, Standing, Storage, UnitKind};
use crate::kube::{Name, Object};
use crate::paths::has_extension;
use crate::render::{Learnt, MadeUp, Outline, SkipReason, SourceResult, SourceTraits, Unread};

/// What had to be made up to come by an Application. A failure to build it may then be no fault of the user's.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Guess {
    /// The values of a chart that nothing in the input installs.
    Values,
    /// The local cluster, of which no Secret is in the input.
    Cluster,
    MadeUp(MadeUp),
}

impl Guess {
    pub fn made_up(self) -> Option<MadeUp> {
        match self {
            Self::MadeUp(what) => Some(what),
            _ => None,
        }
    }
    pub fn skip_reason(self) -> SkipReason {
        match self {
            Self::Values => SkipReason::UnknownValues,
            Self::Cluster | Self::MadeUp(MadeUp::Cluster) => SkipReason::UnknownClusters,
            Self::MadeUp(MadeUp::Placeholders) => SkipReason::Template,
            Self::MadeUp(_) => SkipReason::UnknownValues,
        }
    }
}

/// A unit that has remote sources or was not read in full. If nothing of it was read, this is all that is kept.
pub struct OutlinedUnit {
    pub name: String,
    pub environment: Name,
    pub owner: Option<Object>,
    pub cluster: Name,
    pub namespace: Option<Name>,
    pub outline: Outline,
    /// Why some of it was not read.
    pub skip: Option<SkipReason>,
}

/// A unit whose objects have no cluster and namespace yet.
pub struct UnplacedUnit {
    pub name: String,
    pub kind: UnitKind,
    pub storage: Storage,
    pub charts: Vec<ChartValues>,
    pub environment: Name,
    pub cluster: Name,
    /// The destination namespace, once it is known.
    pub namespace: Option<Name>,
    pub objects: Vec<Object>,
    /// For each source, the files that were read for it.
    pub files: Vec<Arc<[PathBuf]>>,
    pub remotes: Vec<Remote>,
    pub is_partial: bool,
    pub file_in: Option<PathBuf>,
    pub outline: Outline,
    pub unread: UnreadInputs,
    pub standing: Standing,
    /// What had to be made up to build it.
    pub made_up: Option<MadeUp>,
    pub has_assumed_values: bool,
}

impl UnplacedUnit {
    /// A unit of plain manifests with no object yet.
    pub fn new(name: String, kind: UnitKind) -> Self {
        Self {
            name,
            kind,
            storage: Storage::Manifests,
            charts: Vec::new(),
            environment: Name::default(),
            cluster: Name::default(),
            namespace: None,
            objects: Vec::new(),
            files: Vec::new(),
            remotes: Vec::new(),
            is_partial: false,
            file_in: None,
            outline: Outline::default(),
            unread: UnreadInputs::default(),
            standing: Standing::Synced,
            made_up: None,
            has_assumed_values: false,
        }
    }
}

/// What the stages before placing have found.
#[derive(Default)]
pub struct Discovery {
    pub units: Vec<UnplacedUnit>,
    /// It has no unit and no live object yet.
    pub inventory: Inventory,
    /// The Applications and ApplicationSets in files that the user named.
    pub unfollowed: Vec<Object>,
    pub outlined: Vec<OutlinedUnit>,
    /// Each with its environment.
    pub refusals: Vec<(Name, Refusal)>,
    pub learnt: Learnt,
    /// None unless it is of the base revision.
    pub commit: Option<Commit>,
}

impl UnreadInputs {
    /// Adds what a source that was not read in full depends on. Of one that only lacks downloads, the rest was checked.
    pub fn add(&mut self, result: &SourceResult, traits: &SourceTraits) {
        match result {
            SourceResult::Read(_) => return,
            SourceResult::PartlyRead(_, gaps) => {
                let files = gaps.iter().filter_map(|gap| match gap {
                    Unread::Skipped(SkipReason::Remote, _) | Unread::Failed(_) => None,
                    Unread::Skipped(_, file) => Some(PathBuf::from(file)),
                });
                self.paths.extend(files);
            }
            SourceResult::Skipped(SkipReason::NotCheckedOut, submodule) => self
                .paths
                .extend(traits.files.iter().cloned().chain([submodule.into()])),
            // Helm is given all files of a chart, but renders nothing from its manuals.
            SourceResult::Skipped(SkipReason::Remote, _) | SourceResult::Failed(_) => {
                self.paths.extend(
                    traits
                        .files
                        .iter()
                        .filter(|file| !has_extension(file, "md"))
                        .cloned(),
                )
            }
            SourceResult::Skipped(..) => self
                .paths
                .extend(traits.claims.owned().chain(traits.files.iter()).cloned()),
        }
        for used in traits.outline.remotes.iter().filter(|used| !used.is_read) {
            self.add_remote(used);
            // Values that cannot be read may be in any of the files.
            if used.values.is_none() && matches!(used.remote, Remote::Chart { .. }) {
                self.paths.extend(traits.files.iter().cloned());
            }
        }
        self.settings.extend_from_slice(&traits.transformers);
        self.settings.extend(
            traits
                .outline
                .patches
                .iter()
                .map(|patch| patch.body.to_string()),
        );
    }

    pub fn add_remote(&mut self, used: &RemoteUse) {
        let values = used.values.clone().unwrap_or_default();
        self.settings.push(format!(
            "{} {} {} {values}",
            used.remote.url(),
            used.remote,
            used.path
        ));
    }
}

impl Discovery {
    pub fn skip(&mut self, name: String, reason: SkipReason, detail: String, extent: Extent) {
        self.inventory
            .skipped
            .push(Skipped::new(name, reason, detail, extent));
    }

    /// Adds a unit with the objects of its sources, and notes what kept any of them from being read.
    ///
    /// Of several reasons to skip, only the first is listed. With no source that was read, there is no unit.
    pub fn add(&mut self, mut unit: UnplacedUnit, sources: Vec<SourceResult>) {
        let mut is_read = false;
        let mut gaps = Vec::new();
        for source in sources {
            match source {
                SourceResult::Read(objects) => {
                    unit.objects.extend(objects);
                    is_read = true;
                }
                SourceResult::PartlyRead(objects, unread) => {
                    unit.objects.extend(objects);
                    gaps.extend(unread);
                    is_read = true;
                }
                SourceResult::Skipped(reason, detail) => gaps.push(Unread::Skipped(reason, detail)),
                SourceResult::Failed(error) => gaps.push(Unread::Failed(error)),
            }
        }
        let has_gaps = !gaps.is_empty();
        unit.is_partial |= has_gaps;

        let mut first_skip = None;
        let mut first_failure = None;
        for gap in gaps {
            match gap {
                Unread::Skipped(reason, detail) => {
                    first_skip.get_or_insert((reason, detail));
                }
                Unread::Failed(error) => {
                    // An error names a file, so a unit that is called something else is listed by its own name too.
                    if !is_read
                        && (unit.kind.owner().is_some()
                            || unit.storage != Storage::Manifests
                                && !error.file.starts_with(&unit.name))
                    {
                        first_failure.get_or_insert((SkipReason::Broken, error.to_string()));
                    }
                    self.inventory.errors.push(error);
                }
            }
        }
        unit.remotes = unit
            .outline
            .remotes
            .iter()
            .map(|used| used.remote.clone())
            .collect();
        if has_gaps || !unit.outline.remotes.is_empty() {
            let reason = first_skip
                .as_ref()
                .map_or(SkipReason::Broken, |(reason, _)| *reason);
            self.outlined.push(OutlinedUnit {
                name: unit.name.clone(),
                environment: unit.environment,
                owner: unit.kind.owner().cloned(),
                cluster: unit.cluster,
                namespace: unit.namespace,
                outline: std::mem::take(&mut unit.outline),
                skip: has_gaps.then_some(reason),
            });
        }
        if let Some((reason, detail)) = first_skip.or(first_failure) {
            let extent = if is_read {
                Extent::PartOfUnit
            } else {
                Extent::WholeUnit
            };
            let has_finding = matches!(reason, SkipReason::MissingPath | SkipReason::Refused);
            self.inventory.skipped.push(Skipped {
                environment: unit.environment,
                inputs: (!has_finding && unit.standing != Standing::Unsynced)
                    .then(|| std::mem::take(&mut unit.unread)),
                ..Skipped::new(unit.name.clone(), reason, detail, extent)
            });
        } else if let Some(what) = unit.made_up.filter(|_| is_read) {
            self.inventory.skipped.push(Skipped {
                environment: unit.environment,
                ..Skipped::new(
                    unit.name.clone(),
                    SkipReason::Guessed,
                    what.in_words().into(),
                    Extent::PartOfUnit,
                )
            });
        }
        if is_read {
            self.units.push(unit);
        }
    }
}
