//! Everything that was read, and everything that could not be.

use typed_index_collections::TiVec;

use std::path::PathBuf;

use foldhash::{HashMap, HashSet};

use super::downloads::{Demand, Wanted};
use super::setup::Learnt;
use crate::argo::cluster::Clusters;
use crate::argo::{
    ChartValues, Patch, Refusal, Remote, RemoteUse, StandIns, Storage, Unit, UnitId, UnitKind,
    with_environments,
};
use crate::kube::{Key, Name, Object, Resource};
use crate::text::counted;
use crate::yaml::{ErrorKind, InputError};

#[derive(Debug, Default)]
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
}

/// What surrounds the units of one site. Units of different sites never meet.
#[derive(Debug)]
pub struct Environment {
    pub name: Name,
    /// What the cluster holds before the sync, sorted by key.
    pub live: Vec<Resource>,
    pub stand_ins: StandIns,
    /// Those of the revision that the cluster is taken to hold.
    pub stand_ins_before: StandIns,
    pub refusals: Vec<Refusal>,
    pub clusters: Clusters,
    /// What each Application or ApplicationSet held that defines no unit any more, by its kind and name.
    pub departed: HashMap<(Name, Name), Vec<Key>>,
    /// None unless what is live is an earlier revision of the same input.
    pub commit: Option<Commit>,
}

/// What is known of the step from the base revision to the input.
#[derive(Clone, Copy, Debug)]
pub struct Commit {
    /// A source is skipped that was not before, so what seems to be gone may be in it.
    pub has_new_skip: bool,
}

impl Inventory {
    /// Tells the user of each source for which something stands that may be out of date.
    pub(super) fn note_wanted(&mut self, wanted: Vec<Wanted>) {
        for Wanted {
            remote,
            demand,
            age,
        } in &wanted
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
        self.wanted = wanted;
    }

    pub fn has_no_resources(&self) -> bool {
        self.units.iter().all(|unit| unit.resources.is_empty())
    }
}

/// A unit, or a part of one, that was not checked.
#[derive(Debug)]
pub struct Skipped {
    pub name: String,
    pub environment: Name,
    pub reason: SkipReason,
    pub detail: String,
    pub extent: Extent,
}

impl Skipped {
    /// Its name with its environment.
    pub fn label(&self) -> String {
        with_environments(&self.name, &[self.environment])
    }
}

/// What had to be made up to come by an Application. A failure to build it may then be no fault of the user's.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Guess {
    /// The values of a chart that nothing in the input installs.
    Values,
    /// The local cluster, of which no Secret is in the input.
    Cluster,
}

impl Guess {
    pub fn skip_reason(self) -> SkipReason {
        match self {
            Self::Values => SkipReason::UnknownValues,
            Self::Cluster => SkipReason::UnknownClusters,
        }
    }
}

#[derive(Debug)]
pub struct SkippedArgo {
    pub unit: String,
    pub reason: SkipReason,
    /// Whether it has a remote source that is not in the cache.
    pub needs_fetch: bool,
    /// Whether an Application syncs it to the cluster that Argo CD runs in.
    pub is_synced: bool,
}

/// How much was skipped.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Extent {
    WholeUnit,
    /// One source or file of a unit whose rest was checked.
    PartOfUnit,
    /// Something that is not counted as a unit.
    Files,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum SkipReason {
    NotRendered,
    Remote,
    OtherRepository,
    NotExpandable,
    UnknownClusters,
    UnknownValues,
    Plugin,
    Template,
    MissingPath,
    Refused,
    Broken,
    NotCheckedOut,
    OutsideRepository,
    Ignored,
    NotFollowed,
    Unlisted,
    Hidden,
}

impl SkipReason {
    pub fn of_error(error: &InputError) -> Self {
        if error.kind == ErrorKind::UnrenderedTemplate {
            Self::Template
        } else {
            Self::Broken
        }
    }

    /// For a name with a placeholder, which may be a label or an annotation that a cluster lacks.
    pub fn of_placeholder(name: &str) -> Self {
        if name.contains("{{") && name.contains("metadata.") {
            Self::UnknownClusters
        } else {
            Self::Template
        }
    }

    /// What the JSON report calls it.
    pub fn id(self) -> &'static str {
        match self {
            Self::NotRendered => "not-rendered",
            Self::Remote => "remote",
            Self::OtherRepository => "other-repository",
            Self::NotExpandable | Self::UnknownClusters => "not-expandable",
            Self::UnknownValues => "unknown-values",
            Self::Refused => "refused",
            Self::Plugin => "plugin",
            Self::Template => "template",
            Self::MissingPath => "missing-path",
            Self::Broken => "broken",
            Self::NotCheckedOut => "not-checked-out",
            Self::OutsideRepository => "outside-repository",
            Self::Ignored => "ignored",
            Self::NotFollowed => "not-followed",
            Self::Unlisted => "unlisted",
            Self::Hidden => "hidden",
        }
    }

    pub fn meaning(self) -> &'static str {
        match self {
            Self::NotRendered => "kustomize or Helm source",
            Self::Remote => "remote base or chart",
            Self::OtherRepository => "source in another repository or revision",
            Self::NotExpandable => "ApplicationSet that cannot be expanded offline",
            Self::UnknownClusters => "depends on clusters that wavelint does not know",
            Self::UnknownValues => "does not build with the Helm values that were found",
            Self::Refused => "refused by Argo CD",
            Self::Plugin => "plugin or Jsonnet source",
            Self::Template => "unrendered template",
            Self::MissingPath => "path that does not exist",
            Self::Broken => "cannot be read or built",
            Self::NotCheckedOut => "submodule or file that is not checked out",
            Self::OutsideRepository => "symlink that leads out of the repository",
            Self::Ignored => "manifests that .gitignore matches",
            Self::NotFollowed => "Application whose own manifests were not read",
            Self::Unlisted => "manifests that no kustomization, chart or Application uses",
            Self::Hidden => "manifests in a hidden folder or file",
        }
    }

    /// How to get such a unit checked.
    pub fn remedy(self) -> &'static str {
        match self {
            Self::NotRendered => "pass --render",
            Self::Remote => "run `wavelint fetch`, and pass --render",
            Self::OtherRepository => {
                "run `wavelint fetch` and pass --render, or map it under `repositories` in \
                 .wavelint.yaml"
            }
            Self::NotExpandable => "lint the Applications that it generates",
            Self::UnknownClusters => {
                "list them with their labels and annotations under `clusters` in .wavelint.yaml"
            }
            Self::UnknownValues => {
                "give the root chart its values under `charts` in .wavelint.yaml"
            }
            Self::Refused => "fix the problem that is reported for it",
            Self::Plugin => {
                "say how the plugin builds under `plugins` in .wavelint.yaml, or pipe the \
                 rendered manifests to wavelint"
            }
            Self::Template => {
                "give values under `placeholders` in .wavelint.yaml, or pipe the rendered \
                 manifests to wavelint"
            }
            Self::MissingPath => "correct the path",
            Self::Broken => "fix the error that is printed on standard error",
            Self::NotCheckedOut => {
                "run `git submodule update --init`, or `git sparse-checkout disable`"
            }
            Self::OutsideRepository => "lint the symlink's target separately",
            Self::Ignored => "lint a git checkout, in which git can tell what is tracked",
            Self::NotFollowed => "lint the folder of the repository",
            Self::Unlisted | Self::Hidden => {
                "name them on the command line; to hide this message, list them under \
                 `exclude` in .wavelint.yaml"
            }
        }
    }
}

/// Why a source, or a part of one, gave no objects.
#[derive(Clone, Debug)]
pub enum Unread {
    /// With a detail, such as the name of a chart.
    Skipped(SkipReason, String),
    Failed(InputError),
}

impl Unread {
    pub fn skipped(reason: SkipReason, detail: impl Into<String>) -> Self {
        Self::Skipped(reason, detail.into())
    }
}

impl From<InputError> for Unread {
    fn from(error: InputError) -> Self {
        Self::Failed(error)
    }
}

/// How the reading of one source ends.
#[derive(Debug)]
pub enum SourceResult {
    Read(Vec<Object>),
    /// With the reason for each part that was left out.
    PartlyRead(Vec<Object>, Vec<Unread>),
    Skipped(SkipReason, String),
    Failed(InputError),
}

impl SourceResult {
    /// Whether all or a part of it was read.
    pub fn is_read(&self) -> bool {
        matches!(self, Self::Read(_) | Self::PartlyRead(..))
    }

    pub fn objects_mut(&mut self) -> &mut [Object] {
        match self {
            Self::Read(objects) | Self::PartlyRead(objects, _) => objects,
            Self::Skipped(..) | Self::Failed(_) => &mut [],
        }
    }

    pub fn objects(&self) -> &[Object] {
        match self {
            Self::Read(objects) | Self::PartlyRead(objects, _) => objects,
            Self::Skipped(..) | Self::Failed(_) => &[],
        }
    }
}

impl From<Unread> for SourceResult {
    fn from(unread: Unread) -> Self {
        match unread {
            Unread::Skipped(reason, detail) => Self::Skipped(reason, detail),
            Unread::Failed(error) => Self::Failed(error),
        }
    }
}

/// What can be told of a unit's sources without reading them.
#[derive(Clone, Debug, Default)]
pub struct Outline {
    pub remotes: Vec<RemoteUse>,
    /// The patches that are applied to those.
    pub patches: Vec<Patch>,
    /// Its own files hold Argo CD, and were not read.
    pub hides_argo: bool,
}

impl Outline {
    pub fn add(&mut self, other: Self) {
        self.remotes.extend(other.remotes);
        self.patches.extend(other.patches);
        self.hides_argo |= other.hides_argo;
    }
}

/// A unit that has remote sources or was not read in full. If nothing of it was read, this is all that is kept.
#[derive(Debug)]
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
#[derive(Debug)]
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
    pub is_partial: bool,
    pub outline: Outline,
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
            is_partial: false,
            outline: Outline::default(),
        }
    }
}

/// What the stages before placing have found.
#[derive(Debug, Default)]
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
    /// It is of the revision that `--from-git` names.
    pub is_base_revision: bool,
}

impl Discovery {
    pub fn skip(&mut self, name: String, reason: SkipReason, detail: String, extent: Extent) {
        self.inventory.skipped.push(Skipped {
            name,
            environment: Name::default(),
            reason,
            detail,
            extent,
        });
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
            self.inventory.skipped.push(Skipped {
                name: unit.name.clone(),
                environment: unit.environment,
                reason,
                detail,
                extent,
            });
        }
        if is_read {
            self.units.push(unit);
        }
    }
}
