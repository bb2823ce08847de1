//! The kinds of source, once it is known where each is on disk.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use serde_json::Value;

use super::context::Context;
use super::helm_values;
use super::unread::Unread;
use crate::argo::{DirectorySettings, HelmSettings, KustomizeSettings};
use crate::files::FoundPath;

/// Something that gives objects. Its `root` is the repository or download that it is in.
#[derive(Clone, PartialEq, Eq, Hash)]
pub enum ResolvedSource {
    /// A file that the user named, or standard input.
    Named(PathBuf),
    Directory(DirectorySource),
    Kustomization(KustomizeSource),
    Chart(Box<HelmSource>),
    Unbuilt(UnbuiltSource),
    /// A file or a folder of manifests that were rendered beforehand.
    Rendered(FoundPath),
    /// A plugin fills in what these patterns match in the objects of the source.
    FilledIn(Box<ResolvedSource>, Vec<String>),
}

/// A folder that needs a plugin, or that Argo CD refuses to build.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct UnbuiltSource {
    pub root: PathBuf,
    pub folder: PathBuf,
    pub why: Unread,
}

#[derive(Clone, PartialEq, Eq, Hash)]
pub struct DirectorySource {
    pub root: PathBuf,
    pub folder: PathBuf,
    pub settings: DirectorySettings,
}

#[derive(Clone, PartialEq, Eq, Hash)]
pub struct KustomizeSource {
    pub root: PathBuf,
    pub folder: PathBuf,
    pub settings: KustomizeSettings,
    /// A chart that a plugin first renders into this file of the folder.
    pub chart_first: Option<(Box<HelmSource>, String)>,
}

#[derive(Clone, PartialEq, Eq, Hash)]
pub struct HelmSource {
    pub root: PathBuf,
    pub folder: PathBuf,
    pub release: String,
    pub namespace: Option<String>,
    pub settings: HelmSettings,
    pub files: HelmFiles,
}

/// Each file that Helm settings name, by the name that they give it.
pub type HelmFiles = BTreeMap<String, HelmFile>;

#[derive(Clone, PartialEq, Eq, Hash)]
pub enum HelmFile {
    Found(FoundPath),
    Missing,
    /// It is in a remote source that is not at hand, so whether it exists is not known.
    OutOfReach(Unread),
}

impl ResolvedSource {
    /// A kustomization that no Application syncs.
    pub fn plain_kustomization(root: &Path, folder: PathBuf) -> Self {
        Self::Kustomization(KustomizeSource {
            root: root.into(),
            folder,
            settings: KustomizeSettings::default(),
            chart_first: None,
        })
    }

    /// Its root and its folder.
    pub fn place(&self) -> Option<(&Path, &Path)> {
        match self {
            Self::Named(_) | Self::Rendered(_) => None,
            Self::FilledIn(source, _) => source.place(),
            Self::Directory(DirectorySource { root, folder, .. })
            | Self::Kustomization(KustomizeSource { root, folder, .. })
            | Self::Unbuilt(UnbuiltSource { root, folder, .. }) => Some((root, folder)),
            Self::Chart(source) => Some((&source.root, &source.folder)),
        }
    }
}

impl HelmSource {
    pub fn found_files(&self) -> impl Iterator<Item = &FoundPath> {
        self.files.values().filter_map(|file| match file {
            HelmFile::Found(found) => Some(found),
            _ => None,
        })
    }

    /// The chart's own values with those of its settings over them. None if some cannot be read.
    pub fn values(&self, context: &Context) -> Option<Value> {
        let path = self.folder.join("values.yaml");
        let mut defaults = Value::Null;
        if context.tree(&self.root).may_exist(&path) {
            defaults = helm_values::of_file(
                &FoundPath {
                    boundary: self.root.clone(),
                    root: self.root.clone(),
                    path,
                },
                context,
            )?;
        }
        merged_values(defaults, &self.settings, &self.files, context)
    }
}

pub fn merged_values(
    mut values: Value,
    settings: &HelmSettings,
    files: &HelmFiles,
    context: &Context,
) -> Option<Value> {
    for name in &settings.value_files {
        match &files[name] {
            HelmFile::Found(found) => {
                helm_values::merge(&mut values, helm_values::of_file(found, context)?)
            }
            HelmFile::Missing if settings.ignore_missing_value_files => {}
            HelmFile::Missing | HelmFile::OutOfReach(_) => return None,
        }
    }
    helm_values::with_inline(values, settings)
}
