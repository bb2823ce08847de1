//! What the user says about how to read the input.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use globset::GlobSet;

use super::downloads::{Demand, Download, Downloads};
use super::paths::Namer;
use super::render::Memo;
use super::repository::is_templated;
use super::setup::{Declared, Setup};
use super::tree::{FileAccess, Tree};
use crate::argo::Remote;
use crate::argo::application::repository_id;

/// How plain manifests that no Application claims form units.
#[derive(
    Clone,
    Copy,
    Debug,
    Default,
    PartialEq,
    Eq,
    clap::ValueEnum,
    serde::Deserialize,
    schemars::JsonSchema,
)]
#[serde(rename_all = "kebab-case")]
pub enum Grouping {
    /// Check each folder as one sync
    #[default]
    Folder,
    /// Check each file as one sync
    File,
    /// Check all of them together as one sync
    All,
}

/// How kustomize and helm are called.
#[derive(Clone, Debug)]
pub struct Rendering {
    pub timeout: Duration,
    /// The folder of the cache. None if no cache is used.
    pub cache: Option<PathBuf>,
    /// A kustomization may load files from outside its own folder.
    pub may_load_outside_root: bool,
    pub shows_progress: bool,
    pub memo: Arc<Memo>,
}

/// Manifests that the config groups into one unit.
#[derive(Clone, Debug)]
pub struct NamedUnit {
    pub name: String,
    pub paths: GlobSet,
    pub namespace: Option<String>,
}

/// Another repository, and the local folder that holds it.
#[derive(Clone, Debug)]
pub struct MappedRepository {
    pub url: String,
    pub folder: PathBuf,
}

/// What the user says that some Applications install, for when their sources are not read.
#[derive(Clone, Debug)]
pub struct DeclaredInstall {
    /// A name, with `*` as a wildcard.
    pub application: String,
    pub groups: Vec<String>,
    pub controller: Option<String>,
}

/// Where to find what the cluster already holds.
#[derive(Debug)]
pub enum Previous {
    Path(PathBuf),
    Revision(String),
}

#[derive(Clone, Debug)]
pub struct Options {
    pub namer: Namer,
    pub access: FileAccess,
    pub downloads: Arc<Downloads>,
    /// The destination of objects that name no namespace, where no Application gives one.
    pub namespace: Option<String>,
    pub grouping: Grouping,
    /// None if kustomize and helm are not to be called.
    pub rendering: Option<Rendering>,
    /// The folder that `exclude` and `units` are relative to.
    pub config_folder: PathBuf,
    pub exclude: GlobSet,
    pub units: Vec<NamedUnit>,
    pub repositories: Vec<MappedRepository>,
    pub declared_installs: Vec<DeclaredInstall>,
    pub declared: Declared,
    /// Whether units list their charts' values, which only a fix needs.
    pub surveys_values: bool,
    /// It is made anew for each reading of the input.
    pub setup: Arc<Setup>,
}

impl Options {
    /// No flag and no config.
    #[cfg(test)]
    pub fn in_folder(folder: PathBuf) -> Self {
        Self {
            namer: Namer::new(folder.clone(), None),
            access: FileAccess::default(),
            downloads: Arc::new(Downloads::new(None, Vec::new())),
            namespace: None,
            grouping: Grouping::default(),
            rendering: None,
            config_folder: folder,
            exclude: GlobSet::empty(),
            units: Vec::new(),
            repositories: Vec::new(),
            declared_installs: Vec::new(),
            declared: Declared::default(),
            surveys_values: false,
            setup: Arc::default(),
        }
    }

    /// The way to read the files below `root`, which is a real path.
    pub fn tree<'a>(&'a self, root: &'a Path) -> Tree<'a> {
        Tree {
            root,
            namer: &self.namer,
            access: &self.access,
        }
    }

    /// The copy of something that kustomize or helm needs.
    pub(super) fn download(&self, remote: &Remote) -> Option<Arc<Download>> {
        self.download_for(remote, Demand::Render)
    }

    /// None if the cache has no copy, or if nothing is rendered.
    pub(super) fn download_for(&self, remote: &Remote, demand: Demand) -> Option<Arc<Download>> {
        if self.rendering.is_none() || remote.url().is_empty() || is_templated(remote.url()) {
            return None;
        }
        let download = self.downloads.find(remote, demand)?;
        self.access.admit(download.clone());
        Some(download)
    }

    /// The local folder that the config gives for a git repository.
    pub(super) fn mapped_folder(&self, url: &str) -> Option<&PathBuf> {
        let id = repository_id(url);
        let mapped = self
            .repositories
            .iter()
            .find(|mapped| repository_id(&mapped.url) == id)?;
        Some(&mapped.folder)
    }

    pub(super) fn is_excluded(&self, path: &Path) -> bool {
        if self.exclude.is_empty() {
            return false;
        }
        let original = self.namer.original(path);
        let in_config_folder = original.strip_prefix(&self.config_folder);
        in_config_folder.is_ok_and(|path| covers(&self.exclude, path))
    }

    /// The unit that the config puts a file into.
    pub(super) fn named_unit(&self, file: &Path) -> Option<&NamedUnit> {
        let original = self.namer.original(file);
        let path = original
            .strip_prefix(&self.config_folder)
            .unwrap_or(&original);
        self.units.iter().find(|unit| covers(&unit.paths, path))
    }
}

/// Whether a pattern matches the path or a folder above it.
fn covers(patterns: &GlobSet, path: &Path) -> bool {
    path.ancestors().any(|ancestor| patterns.is_match(ancestor))
}
