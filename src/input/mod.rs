//! Finds, reads and renders the input, and groups it into sync units. All reading of files and all calls of git,
//! kustomize and helm happen here.

mod assemble;
mod discover;
mod files;
pub mod git;
mod kustomization;
mod render;
mod repository;
mod sources;
mod walk;

use std::path::{Path, PathBuf};
use std::time::Duration;

use globset::GlobSet;

pub use files::{Namer, is_manifest_name, normalized, read_source, relative_text, working_folder};
pub use kustomization::find as find_kustomization;

use crate::argo::{Layout, MissingPath, Unit};
use crate::knowledge::Knowledge;
use crate::kube::{Name, Object, Resource};
use crate::yaml::InputError;

/// The first line of every file that wavelint generates.
pub const GENERATED_MARK: &str = "# Written by wavelint";

/// How plain manifests that no Application claims form units.
#[derive(
    Clone, Copy, Default, PartialEq, Eq, clap::ValueEnum, serde::Deserialize, schemars::JsonSchema,
)]
#[serde(rename_all = "kebab-case")]
pub enum Grouping {
    /// One unit for each folder
    #[default]
    Folder,
    /// One unit for each file
    File,
    /// One unit for all of them
    All,
}

#[derive(Clone)]
pub struct Rendering {
    pub may_use_network: bool,
    pub timeout: Duration,
    pub cache: Option<PathBuf>,
    pub may_load_outside_root: bool,
    pub shows_progress: bool,
}

/// Manifests that the config groups into one unit.
pub struct NamedUnit {
    pub name: String,
    pub paths: GlobSet,
    pub namespace: Option<String>,
}

#[derive(Default)]
pub struct Options {
    pub namespace: Option<String>,
    pub grouping: Grouping,
    pub rendering: Option<Rendering>,
    /// The folder that `exclude` and `units` are relative to.
    pub base: PathBuf,
    pub exclude: GlobSet,
    pub units: Vec<NamedUnit>,
    /// Other repositories' addresses, and the folders that hold them.
    pub repositories: Vec<(String, PathBuf)>,
}

/// What the cluster already holds.
pub enum Previous {
    Path(PathBuf),
    Revision(String),
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Reason {
    NotRendered,
    Remote,
    OtherRepository,
    NotExpandable,
    Plugin,
    Template,
    MissingPath,
    Broken,
}

impl Reason {
    /// An id for JSON, what it means, and how to include such a unit.
    pub fn texts(self) -> [&'static str; 3] {
        match self {
            Self::NotRendered => ["not-rendered", "kustomize or Helm source", "pass --render"],
            Self::Remote => [
                "remote",
                "remote base or chart",
                "pass --render --allow-network, or pipe its render in",
            ],
            Self::OtherRepository => [
                "other-repository",
                "source in another repository or revision",
                "map it under `repositories` in .wavelint.yaml",
            ],
            Self::NotExpandable => [
                "not-expandable",
                "ApplicationSet that cannot be expanded offline",
                "lint the Applications that it generates",
            ],
            Self::Plugin => ["plugin", "plugin or Jsonnet source", "pipe its render in"],
            Self::Template => ["template", "unrendered template", "pipe its render in"],
            Self::MissingPath => [
                "missing-path",
                "path that does not exist",
                "correct the path",
            ],
            Self::Broken => [
                "broken",
                "cannot be read or built",
                "mend it; the cause is on standard error",
            ],
        }
    }
}

pub struct Skipped {
    pub name: String,
    pub reason: Reason,
    pub detail: String,
    /// False where only one source or file of a unit was left out.
    pub is_whole_unit: bool,
}

/// Everything that was read, and everything that could not be.
#[derive(Default)]
pub struct Inventory {
    pub units: Vec<Unit>,
    /// Sorted by key.
    pub live: Vec<Resource>,
    pub skipped: Vec<Skipped>,
    /// Broken input inside a unit. The other units are still there.
    pub errors: Vec<InputError>,
    pub missing_paths: Vec<MissingPath>,
    pub notices: Vec<String>,
}

/// A unit whose objects have no namespace and cluster yet.
struct UnplacedUnit {
    name: String,
    owner: Option<Object>,
    layout: Layout,
    cluster: Name,
    namespace: Option<Name>,
    objects: Vec<Object>,
    is_partial: bool,
}

impl UnplacedUnit {
    fn plain(name: String, objects: Vec<Object>) -> Self {
        Self {
            name,
            owner: None,
            layout: Layout::Manifests,
            cluster: Name::default(),
            namespace: None,
            objects,
            is_partial: false,
        }
    }
}

#[derive(Default)]
struct Found {
    drafts: Vec<UnplacedUnit>,
    inventory: Inventory,
}

pub fn load(
    paths: &[PathBuf],
    previous: Option<&Previous>,
    options: &Options,
    knowledge: &Knowledge,
) -> Result<Inventory, InputError> {
    let namer = Namer::here()?;
    let found = find(paths, options, &namer);
    let mut notices = Vec::new();
    let before = match previous {
        None => Found::default(),
        Some(Previous::Path(path)) => {
            let mut before = find(std::slice::from_ref(path), options, &namer);
            if !before.inventory.errors.is_empty() {
                return Err(before.inventory.errors.swap_remove(0));
            }
            before
        }
        Some(Previous::Revision(revision)) => {
            at_revision(paths, revision, options, &namer, &mut notices)?
        }
    };
    let mut inventory = assemble::inventory(found, before.drafts, options, knowledge);
    inventory.notices.extend(notices);
    Ok(inventory)
}

fn find(paths: &[PathBuf], options: &Options, namer: &Namer) -> Found {
    let mut found = Found::default();
    let mut merged: Option<UnplacedUnit> = None;
    for path in paths {
        if path.is_dir() {
            discover::folder(path, options, namer, &mut found);
            continue;
        }
        match (files::read_named(path, namer), merged.as_mut()) {
            (Err(error), _) => found.inventory.errors.push(error),
            (Ok((_, objects)), Some(draft)) => draft.objects.extend(objects),
            (Ok((name, objects)), None) if options.grouping == Grouping::All => {
                merged = Some(UnplacedUnit::plain(name, objects))
            }
            (Ok((name, objects)), None) => {
                discover::single(UnplacedUnit::plain(name, objects), &mut found)
            }
        }
    }
    merged
        .into_iter()
        .for_each(|draft| discover::single(draft, &mut found));
    found
}

fn at_revision(
    paths: &[PathBuf],
    revision: &str,
    options: &Options,
    namer: &Namer,
    notices: &mut Vec<String>,
) -> Result<Found, InputError> {
    let fail = |cause: String| InputError::new("--from-git", cause);
    let real: Vec<PathBuf> = paths
        .iter()
        .filter(|path| *path != Path::new("-"))
        .filter_map(|path| path.canonicalize().ok())
        .collect();
    let first = real
        .first()
        .ok_or_else(|| fail("needs a file or folder; for standard input use --from".into()))?;
    let root = git::root_of(first)
        .ok_or_else(|| fail(format!("{} is in no git repository", namer.name(first))))?;
    let Some(export) = git::export(&root, revision, options.rendering.is_some()).map_err(fail)?
    else {
        notices.push("the repository has no commit yet, so nothing is taken to be live".into());
        return Ok(Found::default());
    };
    let copy = export
        .path()
        .canonicalize()
        .map_err(|error| fail(error.to_string()))?;
    let moved = real
        .iter()
        .filter_map(|path| Some(copy.join(path.strip_prefix(&root).ok()?)))
        .filter(|path| path.exists());
    let found = find(
        &moved.collect::<Vec<_>>(),
        options,
        &namer.for_copy(copy.clone(), root, revision),
    );
    notices.extend(
        found
            .inventory
            .errors
            .iter()
            .map(|error| format!("not taken as live: {error}")),
    );
    Ok(found)
}
