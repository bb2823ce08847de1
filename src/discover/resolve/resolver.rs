//! Resolves the sources of one Application.

use std::path::PathBuf;

use serde_json::Value;

use super::helm_files::HelmFileFinder;
use super::plugins;
use crate::argo::application::{Application, ApplicationSource, repository_id};
use crate::argo::{
    BuildEnvironment, Fault, HelmSettings, KustomizeSettings, Remote, RemoteUse, SourceFault,
    SourceSettings, Tool, appset,
};
use crate::discover::repository::{Lookup, Repository};
use crate::files::FoundPath;
use crate::kube::Object;
use crate::render::{
    Context, DirectorySource, HelmFile, HelmFiles, HelmSource, KustomizeSource, ResolvedSource,
    SkipReason, UnbuiltSource, Unread, kustomization, merged_values,
};
use crate::text::is_templated;
use crate::yaml::InputError;

pub struct Resolution {
    pub source: Result<ResolvedSource, Unresolved>,
    /// What has to be downloaded for it, if it is not in a folder of the user's.
    pub remote: Option<RemoteUse>,
    /// Why Argo CD would not build it.
    pub faults: Vec<Fault>,
}

/// Why a source resolves to nothing.
pub enum Unresolved {
    /// The config excludes its folder.
    Excluded,
    /// It lies in this submodule.
    NotCheckedOut(PathBuf),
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

#[derive(Clone, Copy)]
pub struct Resolver<'a> {
    pub application: &'a Object,
    pub repository: &'a Repository<'a>,
    pub context: &'a Context,
}

impl Resolver<'_> {
    pub fn resolve(self, source: ApplicationSource) -> Resolution {
        let mut faults = Vec::new();
        let (source, remote) = match source.remote_chart() {
            Some(chart) => self.resolve_chart(source, chart, &mut faults),
            None => self.resolve_path(self.checked_out(source), &mut faults),
        };
        Resolution {
            source,
            remote,
            faults,
        }
    }

    /// The working tree holds a hydrator's dry source, unless it is the branch that the hydrator writes.
    fn checked_out<'s>(self, source: ApplicationSource<'s>) -> ApplicationSource<'s> {
        let is_here = |source: &ApplicationSource| {
            self.repository
                .find(source.repository(), source.path())
                .is_some()
        };
        source
            .hydrated()
            .filter(|hydrated| is_here(hydrated) && !is_here(&source))
            .unwrap_or(source)
    }

    fn resolve_path(
        self,
        source: ApplicationSource,
        faults: &mut Vec<Fault>,
    ) -> (Result<ResolvedSource, Unresolved>, Option<RemoteUse>) {
        let url = source.repository();
        let path = source.path();
        if let Some(submodule) = self.repository.absent_submodule(url, path) {
            return (Err(Unresolved::NotCheckedOut(submodule)), None);
        }
        let (resolved, remote) = match self.repository.look_up(url, source.revision(), path) {
            Lookup::Local(found) if found.tree(&self.context.files).is_folder(&found.path) => {
                let resolved = self.resolve_folder(source, found, faults);
                let remote = Remote::git(url, source.revision());
                // The working tree only stands for a tag or a commit, which may have what it lacks.
                if faults.iter().any(Fault::is_about_missing_file)
                    && remote.is_pinned()
                    && self.context.options.mapped_folder(url).is_none()
                {
                    faults.clear();
                    let detail = format!("{path} at {}", source.revision());
                    (
                        Err(skipped(SkipReason::OtherRepository, detail)),
                        Some(remote),
                    )
                } else {
                    (resolved, None)
                }
            }
            _ if is_templated(path) => (Err(skipped(SkipReason::of_placeholder(path), path)), None),
            Lookup::NotFetched(_) if is_templated(url) => (
                Err(skipped(
                    SkipReason::of_placeholder(url),
                    "the address of its repository",
                )),
                None,
            ),
            Lookup::Downloaded(found, remote) => {
                (self.resolve_folder(source, found, faults), Some(remote))
            }
            Lookup::Local(_) => (Err(self.missing(source, faults)), None),
            Lookup::Missing(remote) => (Err(self.missing(source, faults)), remote),
            Lookup::NotFetched(remote) => {
                let is_other = self.repository.roots_of(url).is_empty();
                let detail = if is_other {
                    repository_id(url)
                } else {
                    format!("{path} at {}", source.revision())
                };
                (
                    Err(skipped(SkipReason::OtherRepository, detail)),
                    Some(remote),
                )
            }
        };
        (
            resolved,
            remote.map(|remote| self.remote_use(source, remote, path)),
        )
    }

    fn missing(self, source: ApplicationSource, faults: &mut Vec<Fault>) -> Unresolved {
        let nearest = self.repository.nearest(source.repository(), source.path());
        faults.push(Fault::MissingPath {
            path: source.path().into(),
            nearest,
        });
        skipped(SkipReason::MissingPath, source.path())
    }

    fn remote_use(self, source: ApplicationSource, remote: Remote, path: &str) -> RemoteUse {
        RemoteUse::new(
            remote,
            path,
            self.application.spot_at(source.version_offset()),
        )
    }

    fn resolve_chart(
        self,
        source: ApplicationSource,
        chart: Remote,
        faults: &mut Vec<Fault>,
    ) -> (Result<ResolvedSource, Unresolved>, Option<RemoteUse>) {
        let found = self
            .context
            .download(&chart)
            .map(|download| FoundPath::at_root(&download.root));
        let mut remote = self.remote_use(source, chart, "");
        let environment = BuildEnvironment::of(self.application, source);
        let chosen = self.chosen_tool(&source.node.to_json(), &environment, found.as_ref(), faults);
        let mut settings = match chosen {
            Ok(Some(Tool::Helm(settings))) => settings,
            Ok(_) => HelmSettings::default(),
            Err(why) => {
                return (
                    Err(Unresolved::Unread(why)),
                    Some(RemoteUse {
                        values: None,
                        ..remote
                    }),
                );
            }
        };
        let files = HelmFileFinder {
            application: self.application,
            repository: self.repository,
            context: self.context,
            environment: &environment,
            chart: found.as_ref(),
        }
        .find_all(&mut settings);
        remote.values = merged_values(Value::Null, &settings, &files, self.context);
        remote.includes_crd_folder = !settings.skip_crds;
        let resolved = match (missing_file(&settings, &files, faults), found) {
            (Some(why), _) => Err(Unresolved::Unread(why)),
            (None, Some(found)) => Ok(self.helm_source(found, settings, files)),
            (None, None) => Err(skipped(SkipReason::Remote, remote.remote.to_string())),
        };
        (resolved, Some(remote))
    }

    /// What the source sets wins over what the folder holds.
    fn resolve_folder(
        self,
        source: ApplicationSource,
        found: FoundPath,
        faults: &mut Vec<Fault>,
    ) -> Result<ResolvedSource, Unresolved> {
        if self.context.options.is_excluded(&found.path) {
            return Err(Unresolved::Excluded);
        }
        let root = found.boundary.clone();
        let folder = found.path.clone();
        let environment = BuildEnvironment::of(self.application, source);
        let has_chart = self
            .context
            .tree(&root)
            .may_exist(&folder.join("Chart.yaml"));
        let tool = match self.chosen_tool(
            &self.with_overrides(source, &found)?,
            &environment,
            Some(&found),
            faults,
        ) {
            Ok(Some(tool)) => tool,
            Ok(None) if kustomization::find(found.tree(&self.context.files), &folder).is_some() => {
                Tool::Kustomize(Default::default())
            }
            Ok(None) if has_chart => Tool::Helm(Default::default()),
            Ok(None) => Tool::Directory(Default::default()),
            Err(why) => return Ok(ResolvedSource::Unbuilt(UnbuiltSource { root, folder, why })),
        };
        let lacking = match tool {
            Tool::Helm(_) if !has_chart => Some("Chart.yaml"),
            Tool::Kustomize(_)
                if kustomization::find(found.tree(&self.context.files), &folder).is_none() =>
            {
                Some("kustomization.yaml")
            }
            _ => None,
        };
        if let Some(file) = lacking {
            let mut why = Unread::skipped(
                SkipReason::Plugin,
                format!("a plugin for a folder without {file}"),
            );
            if source.node.get("helm").exists() || source.node.get("kustomize").exists() {
                faults.push(Fault::Source(SourceFault::NothingToBuild(file)));
                why = Unread::skipped(SkipReason::Refused, format!("a folder without {file}"));
            }
            return Ok(ResolvedSource::Unbuilt(UnbuiltSource { root, folder, why }));
        }
        Ok(match tool {
            Tool::Directory(settings) => ResolvedSource::Directory(DirectorySource {
                root,
                folder,
                settings,
            }),
            Tool::Kustomize(mut settings) => {
                self.drop_missing_components(&mut settings, &found);
                ResolvedSource::Kustomization(KustomizeSource {
                    root,
                    folder,
                    settings,
                })
            }
            Tool::Helm(mut settings) => {
                let files = HelmFileFinder {
                    application: self.application,
                    repository: self.repository,
                    context: self.context,
                    environment: &environment,
                    chart: Some(&found),
                }
                .find_all(&mut settings);
                match missing_file(&settings, &files, faults) {
                    Some(why) => ResolvedSource::Unbuilt(UnbuiltSource { root, folder, why }),
                    None => self.helm_source(found, settings, files),
                }
            }
        })
    }

    /// None if the source leaves the choice to its folder.
    fn chosen_tool(
        self,
        source: &Value,
        environment: &BuildEnvironment,
        folder: Option<&FoundPath>,
        faults: &mut Vec<Fault>,
    ) -> Result<Option<Tool>, Unread> {
        let mut settings = SourceSettings::read(source, environment);
        if matches!(settings, SourceSettings::Implicit)
            && folder.is_some_and(|folder| plugins::is_discovered(folder, self.context))
        {
            settings = SourceSettings::Plugin(Default::default());
        }
        match settings {
            SourceSettings::Implicit => Ok(None),
            SourceSettings::Tool(tool) => Ok(Some(tool)),
            SourceSettings::Plugin(plugin) => {
                match plugins::tool_of(&plugin, environment, folder, self.context) {
                    Some(tool) => Ok(Some(tool)),
                    None if plugin.name.is_empty() => Err(Unread::skipped(
                        SkipReason::Plugin,
                        "a plugin that Argo CD selects by discovery",
                    )),
                    None => Err(Unread::skipped(
                        SkipReason::Plugin,
                        format!("the plugin {}", plugin.name),
                    )),
                }
            }
            SourceSettings::Several(blocks) => {
                let why = Unread::skipped(
                    SkipReason::Refused,
                    format!("the blocks {}", blocks.join(" and ")),
                );
                faults.push(Fault::Source(SourceFault::SeveralTools(blocks)));
                Err(why)
            }
        }
    }

    /// The source, with the folder's override files laid over it.
    fn with_overrides(
        self,
        source: ApplicationSource,
        folder: &FoundPath,
    ) -> Result<Value, InputError> {
        let tree = folder.tree(&self.context.files);
        let mut merged = source.node.to_json();
        let for_this_application = format!(".argocd-source-{}.yaml", self.application.written.name);
        for name in [".argocd-source.yaml", &for_this_application] {
            if let Some(file) = tree.find(&folder.path, name) {
                for document in tree
                    .read_documents(&file)?
                    .iter()
                    .filter(|document| document.root().is_map())
                {
                    appset::merge_patch(&mut merged, document.root().to_json());
                }
            }
        }
        Ok(merged)
    }

    fn drop_missing_components(self, settings: &mut KustomizeSettings, folder: &FoundPath) {
        if settings.ignore_missing_components
            && self
                .context
                .setup
                .argo_version()
                .ignores_missing_components()
        {
            settings.components.retain(|path| {
                folder
                    .tree(&self.context.files)
                    .find(&folder.path, path)
                    .is_some()
            });
        }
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
            namespace: settings.namespace.clone().or(destination).or(self
                .context
                .options
                .namespace
                .clone()),
            settings,
            files,
        }))
    }
}

/// Why a chart cannot be built, if a file that it must have is not there.
fn missing_file(
    settings: &HelmSettings,
    files: &HelmFiles,
    faults: &mut Vec<Fault>,
) -> Option<Unread> {
    let is_required = |name: &String| {
        !settings.ignore_missing_value_files || !settings.value_files.contains(name)
    };
    let (name, _) = files
        .iter()
        .find(|(name, file)| matches!(file, HelmFile::Missing) && is_required(name))?;
    let detail = format!("the values file {name}");
    if name.contains("{{") {
        return Some(Unread::skipped(SkipReason::of_placeholder(name), detail));
    }
    faults.push(Fault::Source(SourceFault::MissingHelmFile(name.clone())));
    Some(Unread::skipped(SkipReason::Refused, detail))
}
