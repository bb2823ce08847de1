//! Resolves the sources of one Application.

use std::path::{Path, PathBuf};

use serde_json::Value;

use super::sources::{
    DirectorySource, HelmFile, HelmFiles, HelmSource, KustomizeSource, PluginSource,
    ResolvedSource, merged_values,
};
use crate::argo::application::{Application, ApplicationSource, repository_id};
use crate::argo::{HelmSettings, MissingPath, Remote, RemoteUse, SourceSettings, appset};
use crate::input::inventory::{SkipReason, Unread};
use crate::input::kustomization;
use crate::input::options::Options;
use crate::input::repository::{FoundPath, Lookup, Repository, is_templated};
use crate::input::tree::Tree;
use crate::kube::Object;
use crate::yaml::InputError;

#[derive(Debug)]
pub struct Resolution {
    pub source: Result<ResolvedSource, Unresolved>,
    /// What has to be downloaded for it, if it is not in a folder of the user's.
    pub remote: Option<RemoteUse>,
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

fn skipped(reason: SkipReason, detail: impl Into<String>) -> Unresolved {
    Unresolved::Unread(Unread::skipped(reason, detail))
}

#[derive(Clone, Copy, Debug)]
pub struct Resolver<'a> {
    pub application: &'a Object,
    pub repository: &'a Repository<'a>,
    pub options: &'a Options,
}

impl Resolver<'_> {
    pub fn resolve(self, source: ApplicationSource) -> Resolution {
        if let Some(chart) = source.remote_chart() {
            return self.resolve_chart(source, chart);
        }
        let url = source.repository();
        let path = source.path();
        let local = |source| Resolution {
            source,
            remote: None,
        };
        if let Some(submodule) = self.repository.absent_submodule(url, path) {
            return local(Err(Unresolved::NotCheckedOut(submodule)));
        }
        let (resolved, remote) = match self.repository.look_up(url, source.revision(), path) {
            Lookup::Local(found) if found.path.is_dir() => {
                return local(self.choose_tool(source, found));
            }
            _ if is_templated(path) => return local(Err(skipped(SkipReason::Template, path))),
            Lookup::Local(_) | Lookup::Missing(None) => return local(Err(self.missing(source))),
            Lookup::Downloaded(found, remote) => (self.choose_tool(source, found), remote),
            Lookup::Missing(Some(remote)) => (Err(self.missing(source)), remote),
            Lookup::NotFetched(remote) if self.repository.roots_of(url).is_empty() => (
                Err(skipped(SkipReason::OtherRepository, repository_id(url))),
                remote,
            ),
            Lookup::NotFetched(remote) => (
                Err(skipped(
                    SkipReason::OtherRepository,
                    format!("{path} at {}", source.revision()),
                )),
                remote,
            ),
        };
        Resolution {
            source: resolved,
            remote: Some(self.remote_use(source, remote, path)),
        }
    }

    fn remote_use(self, source: ApplicationSource, remote: Remote, path: &str) -> RemoteUse {
        RemoteUse::new(
            remote,
            path,
            self.application.site_at(source.version_offset()),
        )
    }

    fn resolve_chart(self, source: ApplicationSource, chart: Remote) -> Resolution {
        let settings = SourceSettings::read(&source.node.to_json())
            .helm
            .unwrap_or_default();
        let download = self.options.download(&chart);
        let found = download.map(|download| FoundPath::at_root(&download.root));
        let files = self.helm_files(&settings, found.as_ref());
        let remote = RemoteUse {
            values: merged_values(Value::Null, &settings, &files, self.options),
            includes_crd_folder: !settings.skip_crds,
            ..self.remote_use(source, chart, "")
        };
        let resolved = match found {
            Some(found) => Ok(self.helm_source(found, settings, files)),
            None => Err(skipped(SkipReason::Remote, remote.remote.to_string())),
        };
        Resolution {
            source: resolved,
            remote: Some(remote),
        }
    }

    /// What the source sets wins over what the folder holds.
    fn choose_tool(
        self,
        source: ApplicationSource,
        found: FoundPath,
    ) -> Result<ResolvedSource, Unresolved> {
        if self.options.is_excluded(&found.path) {
            return Err(Unresolved::Excluded);
        }
        let tree = found.tree(self.options);
        let SourceSettings {
            directory,
            helm,
            kustomize,
            has_plugin,
        } = self.settings(source, tree, &found.path)?;
        let is_kustomization = kustomize.is_some()
            || (helm.is_none() && kustomization::find(tree, &found.path).is_some());
        let is_chart = helm.is_some() || found.path.join("Chart.yaml").is_file();
        let root = found.boundary.clone();
        let folder = found.path.clone();
        Ok(if has_plugin {
            ResolvedSource::Plugin(PluginSource {
                root,
                folder,
                path: source.path().into(),
            })
        } else if directory.is_some() || !(is_kustomization || is_chart) {
            ResolvedSource::Directory(DirectorySource {
                root,
                folder,
                settings: directory.unwrap_or_default(),
            })
        } else if is_kustomization {
            ResolvedSource::Kustomization(KustomizeSource {
                root,
                folder,
                settings: kustomize.unwrap_or_default(),
            })
        } else {
            let settings = helm.unwrap_or_default();
            let files = self.helm_files(&settings, Some(&found));
            self.helm_source(found, settings, files)
        })
    }

    fn missing(self, source: ApplicationSource) -> Unresolved {
        Unresolved::MissingPath(Box::new(MissingPath {
            application: self.application.clone(),
            offset: source.path_offset(),
            path: source.path().into(),
            nearest: self.repository.nearest(source.repository(), source.path()),
        }))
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
        chart: FoundPath,
        settings: HelmSettings,
        files: HelmFiles,
    ) -> ResolvedSource {
        let destination = Application::of(self.application)
            .namespace()
            .map(String::from);
        ResolvedSource::Chart(Box::new(HelmSource {
            root: chart.boundary,
            folder: chart.path,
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
            files,
        }))
    }

    /// `chart` is None for one that has not been fetched.
    fn helm_files(self, settings: &HelmSettings, chart: Option<&FoundPath>) -> HelmFiles {
        let of_parameters = settings
            .file_parameters
            .iter()
            .map(|parameter| &parameter.value);
        let names = settings.value_files.iter().chain(of_parameters);
        names
            .map(|name| (name.clone(), self.helm_file(name, chart)))
            .collect()
    }

    /// A name starts at another source if it is `$ref/path`, at the root if it is `/path`, and otherwise at the chart.
    fn helm_file(self, name: &str, chart: Option<&FoundPath>) -> HelmFile {
        let out_of_reach =
            |reason, detail: String| HelmFile::OutOfReach(Unread::Skipped(reason, detail));
        if name.starts_with("http://") || name.starts_with("https://") {
            let remote = Remote::File { url: name.into() };
            return match self.options.download(&remote) {
                Some(download) => HelmFile::Found(FoundPath {
                    path: download.only_file(),
                    ..FoundPath::at_root(&download.root)
                }),
                None => out_of_reach(SkipReason::Remote, format!("the values file {remote}")),
            };
        }
        if name.contains("://") {
            return out_of_reach(
                SkipReason::Plugin,
                "a values file that a Helm plugin loads".into(),
            );
        }
        if let Some((reference, path)) =
            name.strip_prefix('$').and_then(|rest| rest.split_once('/'))
        {
            let mut sources = Application::of(self.application).sources().into_iter();
            let Some(lender) = sources.find(|source| source.reference_name() == Some(reference))
            else {
                return HelmFile::Missing;
            };
            return match self
                .repository
                .look_up(lender.repository(), lender.revision(), path)
            {
                Lookup::Local(found) | Lookup::Downloaded(found, _) => HelmFile::Found(found),
                Lookup::Missing(_) => HelmFile::Missing,
                Lookup::NotFetched(_) => out_of_reach(
                    SkipReason::OtherRepository,
                    format!("the values file {name}"),
                ),
            };
        }
        let Some(chart) = chart else {
            return out_of_reach(SkipReason::Remote, format!("the values file {name}"));
        };
        let path = name
            .strip_prefix('/')
            .map_or(chart.path.join(name), PathBuf::from);
        self.repository
            .find_under(&chart.root, path)
            .map_or(HelmFile::Missing, HelmFile::Found)
    }
}
