//! What the user says about how to read the input.

mod declared;

pub use declared::{Declared, DeclaredChart, KubeVersion};

use std::path::{Path, PathBuf};
use std::time::Duration;

use globset::GlobSet;

use crate::argo::application::repository_id;

/// How plain manifests that no Application claims form units.
#[derive(
    Clone, Copy, Default, PartialEq, Eq, clap::ValueEnum, serde::Deserialize, schemars::JsonSchema,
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
#[derive(Clone)]
pub struct Rendering {
    pub timeout: Duration,
    /// The folder of the cache. None if no cache is used.
    pub cache: Option<PathBuf>,
    /// A kustomization may load files from outside its own folder.
    pub may_load_outside_root: bool,
    /// A tool's error is passed on as it is, although it may quote a secret.
    pub shows_full_errors: bool,
    pub shows_progress: bool,
}

/// Manifests that the config groups into one unit.
#[derive(Clone)]
pub struct NamedUnit {
    pub name: String,
    pub paths: GlobSet,
    pub namespace: Option<String>,
}

/// Another repository, and the local folder that holds it.
#[derive(Clone)]
pub struct MappedRepository {
    pub url: String,
    pub folder: PathBuf,
}

/// What the user says that some Applications install, for when their sources are not read.
#[derive(Clone)]
pub struct DeclaredInstall {
    /// A name, with `*` as a wildcard.
    pub application: String,
    pub groups: Vec<String>,
    pub controller: Option<String>,
}

#[derive(Default)]
pub struct Options {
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
    /// The folder with a file or a folder of manifests for each Application that cannot be built.
    pub rendered: Option<PathBuf>,
    pub declared_installs: Vec<DeclaredInstall>,
    pub declared: Declared,
}

impl Options {
    /// The local folder that the config gives for a git repository.
    pub fn mapped_folder(&self, url: &str) -> Option<&PathBuf> {
        let id = repository_id(url);
        let mapped = self
            .repositories
            .iter()
            .find(|mapped| repository_id(&mapped.url) == id)?;
        Some(&mapped.folder)
    }

    pub fn is_excluded(&self, path: &Path) -> bool {
        if self.exclude.is_empty() {
            return false;
        }
        let in_config_folder = path.strip_prefix(&self.config_folder);
        in_config_folder.is_ok_and(|path| covers(&self.exclude, path))
    }

    /// The unit that the config puts a file into.
    pub fn named_unit(&self, file: &Path) -> Option<&NamedUnit> {
        let path = file.strip_prefix(&self.config_folder).unwrap_or(file);
        self.units.iter().find(|unit| covers(&unit.paths, path))
    }
}

/// Whether a pattern matches the path or a folder above it.
fn covers(patterns: &GlobSet, path: &Path) -> bool {
    path.ancestors().any(|ancestor| patterns.is_match(ancestor))
}
