//! The stage that finds where an Application's source is, and which tool Argo CD's repo-server would use on it.

use std::path::{Path, PathBuf};

use super::inventory::{SkipReason, Unread};
use super::kustomization;
use super::options::Options;
use super::repository::{FoundPath, Repository, is_templated};
use super::tree::Tree;
use crate::argo::application::{Application, ApplicationSource, repository_id};
use crate::argo::{
    DirectorySettings, HelmSettings, KustomizeSettings, MissingPath, SourceSettings, appset,
};
use crate::kube::Object;
use crate::yaml::InputError;

/// The release name of a chart that no Application installs.
const DEFAULT_RELEASE: &str = "release";

/// Something that gives objects. Where it has a `root`, nothing outside that folder is read for it.
#[derive(Debug)]
pub enum ResolvedSource {
    /// A file that the user named, or standard input.
    Named(PathBuf),
    Directory(DirectorySource),
    Kustomization(KustomizeSource),
    Chart(Box<HelmSource>),
    Plugin(PluginSource),
}

/// A folder that a config management plugin renders.
#[derive(Debug)]
pub struct PluginSource {
    pub root: PathBuf,
    pub folder: PathBuf,
    /// As the Application gives it.
    pub path: String,
}

#[derive(Debug)]
pub struct DirectorySource {
    pub root: PathBuf,
    pub folder: PathBuf,
    pub settings: DirectorySettings,
}

#[derive(Debug)]
pub struct KustomizeSource {
    pub root: PathBuf,
    pub folder: PathBuf,
    pub settings: KustomizeSettings,
}

#[derive(Debug)]
pub struct HelmSource {
    pub root: PathBuf,
    pub chart: ChartLocation,
    pub release: String,
    pub namespace: Option<String>,
    pub settings: HelmSettings,
    /// The files that the settings name and that exist, each by the name that the settings give it.
    pub found_files: Vec<(String, FoundPath)>,
}

#[derive(Debug)]
pub enum ChartLocation {
    Folder(PathBuf),
    Remote {
        repository: String,
        name: String,
        version: String,
    },
}

impl ResolvedSource {
    /// A kustomization that no Application syncs.
    pub fn plain_kustomization(root: &Path, folder: PathBuf) -> Self {
        Self::Kustomization(KustomizeSource {
            root: root.into(),
            folder,
            settings: KustomizeSettings::default(),
        })
    }

    /// A chart that no Application installs, with its default values.
    pub fn plain_chart(root: &Path, folder: PathBuf, options: &Options) -> Self {
        Self::Chart(Box::new(HelmSource {
            root: root.into(),
            chart: ChartLocation::Folder(folder),
            release: DEFAULT_RELEASE.into(),
            namespace: options.namespace.clone(),
            settings: HelmSettings::default(),
            found_files: Vec::new(),
        }))
    }

    /// Its folder, if it has one on disk.
    pub fn folder(&self) -> Option<&Path> {
        match self {
            Self::Named(_) => None,
            Self::Directory(DirectorySource { folder, .. })
            | Self::Kustomization(KustomizeSource { folder, .. })
            | Self::Plugin(PluginSource { folder, .. }) => Some(folder),
            Self::Chart(source) => source.chart.folder(),
        }
    }
}

impl ChartLocation {
    pub fn folder(&self) -> Option<&Path> {
        match self {
            Self::Folder(folder) => Some(folder),
            Self::Remote { .. } => None,
        }
    }
}

/// Why a source resolves to nothing.
#[derive(Debug)]
pub enum Unresolved {
    /// The config excludes its folder.
    Excluded,
    /// It lies in this submodule.
    NotCheckedOut(PathBuf),
    MissingPath(Box<MissingPath>),
    Unread(Unread),
}

impl From<InputError> for Unresolved {
    fn from(error: InputError) -> Self {
        Self::Unread(error.into())
    }
}

/// Resolves the sources of one Application.
#[derive(Clone, Copy, Debug)]
pub struct Resolver<'a> {
    pub application: &'a Object,
    pub repository: &'a Repository<'a>,
    pub options: &'a Options,
}

impl Resolver<'_> {
    pub fn resolve(self, source: ApplicationSource) -> Result<ResolvedSource, Unresolved> {
        if let Some(name) = source.chart() {
            let chart = ChartLocation::Remote {
                repository: source.repository().into(),
                name: name.into(),
                version: source.revision().into(),
            };
            let settings = SourceSettings::read(&source.node.to_json());
            return Ok(self.helm_source(
                self.repository.top().into(),
                self.repository.top(),
                chart,
                settings.helm.unwrap_or_default(),
            ));
        }
        if let Some(submodule) = self
            .repository
            .absent_submodule(source.repository(), source.path())
        {
            return Err(Unresolved::NotCheckedOut(submodule));
        }
        let found = self.repository.find(source.repository(), source.path());
        let Some(FoundPath {
            boundary: root,
            root: paths_start,
            path: folder,
        }) = found.filter(|found| found.path.is_dir())
        else {
            return Err(self.why_not_found(source));
        };
        if self.options.is_excluded(&folder) {
            return Err(Unresolved::Excluded);
        }

        // What the source sets wins over what the folder holds.
        let SourceSettings {
            directory,
            helm,
            kustomize,
            has_plugin,
        } = self.settings(source, self.options.tree(&root), &folder)?;
        Ok(if has_plugin {
            ResolvedSource::Plugin(PluginSource {
                root,
                folder,
                path: source.path().into(),
            })
        } else if let Some(settings) = directory {
            ResolvedSource::Directory(DirectorySource {
                root,
                folder,
                settings,
            })
        } else if kustomize.is_some()
            || (helm.is_none() && kustomization::find(self.options.tree(&root), &folder).is_some())
        {
            let settings = kustomize.unwrap_or_default();
            ResolvedSource::Kustomization(KustomizeSource {
                root,
                folder,
                settings,
            })
        } else if helm.is_some() || folder.join("Chart.yaml").is_file() {
            self.helm_source(
                root,
                &paths_start,
                ChartLocation::Folder(folder),
                helm.unwrap_or_default(),
            )
        } else {
            let settings = DirectorySettings::default();
            ResolvedSource::Directory(DirectorySource {
                root,
                folder,
                settings,
            })
        })
    }

    fn why_not_found(self, source: ApplicationSource) -> Unresolved {
        let skipped = |reason, detail: String| Unresolved::Unread(Unread::Skipped(reason, detail));
        let url = source.repository();
        let path = source.path();
        if is_templated(path) {
            skipped(SkipReason::Template, path.into())
        } else if self.repository.roots_of(url).is_empty() {
            skipped(SkipReason::OtherRepository, repository_id(url))
        } else if !matches!(source.revision(), "" | "HEAD" | "main" | "master") {
            skipped(
                SkipReason::OtherRepository,
                format!("{path} at {}", source.revision()),
            )
        } else {
            Unresolved::MissingPath(Box::new(MissingPath {
                application: self.application.clone(),
                offset: source.path_offset(),
                path: path.into(),
                nearest: self.repository.nearest(url, path),
            }))
        }
    }

    /// The source's settings, with the folder's override files laid over them.
    fn settings(
        self,
        source: ApplicationSource,
        tree: Tree,
        folder: &Path,
    ) -> Result<SourceSettings, InputError> {
        let mut merged = source.node.to_json();
        let for_this_application = format!(".argocd-source-{}.yaml", self.application.written.name);
        for name in [".argocd-source.yaml", &for_this_application] {
            if let Some(file) = tree.find(folder, name) {
                for document in tree.read_documents(&file)? {
                    appset::overlay(&mut merged, document.root().to_json());
                }
            }
        }
        Ok(SourceSettings::read(&merged))
    }

    fn helm_source(
        self,
        root: PathBuf,
        paths_start: &Path,
        chart: ChartLocation,
        settings: HelmSettings,
    ) -> ResolvedSource {
        let mut found_files = Vec::new();
        let of_parameters = settings
            .file_parameters
            .iter()
            .map(|parameter| &parameter.value);
        for name in settings.value_files.iter().chain(of_parameters) {
            if let Some(path) = self.find_helm_file(name, paths_start, &chart) {
                found_files.push((name.clone(), path));
            }
        }
        let destination = Application::of(self.application)
            .namespace()
            .map(String::from);
        ResolvedSource::Chart(Box::new(HelmSource {
            root,
            chart,
            release: settings
                .release_name
                .clone()
                .unwrap_or(self.application.written.name.as_str().into()),
            namespace: settings
                .namespace
                .clone()
                .or(destination)
                .or(self.options.namespace.clone()),
            settings,
            found_files,
        }))
    }

    /// A name starts at another source if it is `$ref/path`, at the root if it is `/path`, and otherwise at the chart.
    fn find_helm_file(self, name: &str, root: &Path, chart: &ChartLocation) -> Option<FoundPath> {
        if let Some((reference, path)) =
            name.strip_prefix('$').and_then(|rest| rest.split_once('/'))
        {
            let mut sources = Application::of(self.application).sources().into_iter();
            let lender = sources.find(|source| source.reference_name() == Some(reference))?;
            self.repository.find(lender.repository(), path)
        } else if name.starts_with('/') {
            self.repository
                .find_under(root, name.trim_start_matches('/'))
        } else {
            self.repository.find_under(root, chart.folder()?.join(name))
        }
    }
}
