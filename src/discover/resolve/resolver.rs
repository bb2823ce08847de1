//! Resolves the sources of one Application.

use std::path::PathBuf;

use serde_json::Value;

use super::helm_files::HelmFileFinder;
use super::plugins;
use crate::argo::application::{Application, ApplicationSource, repository_id};
use crate::argo::plugin::Build;
use crate::argo::{
    BuildEnvironment, Fault, HelmSettings, KustomizeSettings, Remote, RemoteUse, SourceFault,
    SourceSettings, Tool, appset,
};
use crate::discover::repository::{Lookup, Repository};
use crate::files::FoundPath;
use crate::kube::Object;
use crate::opaque;
use crate::render::{
    Context, DirectorySource, HelmFile, HelmFiles, HelmSource, KustomizeSource, MadeUp,
    ResolvedSource, SkipReason, UnbuiltSource, Unread, kustomization, merged_values,
};
use crate::text::is_templated;
use crate::yaml::InputError;

pub struct Resolution {
    pub source: Result<ResolvedSource, Unresolved>,
    /// What has to be downloaded for it, if it is not in a folder of the user's.
    pub remote: Option<RemoteUse>,
    pub remarks: Remarks,
}

/// What is noticed on the way.
#[derive(Default)]
pub struct Remarks {
    /// Why Argo CD would not build it.
    pub faults: Vec<Fault>,
    /// What had to be made up.
    pub made_up: Option<MadeUp>,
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
        let mut remarks = Remarks::default();
        let (source, remote) = match source.remote_chart() {
            Some(chart) => self.resolve_chart(source, chart, &mut remarks),
            None => self.resolve_path(self.checked_out(source), &mut remarks),
        };
        Resolution {
            source,
            remote,
            remarks,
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
        remarks: &mut Remarks,
    ) -> (Result<ResolvedSource, Unresolved>, Option<RemoteUse>) {
        let url = source.repository();
        let path = source.path();
        if let Some(submodule) = self.repository.absent_submodule(url, path) {
            return (Err(Unresolved::NotCheckedOut(submodule)), None);
        }
        let (resolved, remote) = match self.repository.look_up(url, &source.git_revision(), path) {
            Lookup::Local(found) if found.tree(&self.context.files).is_folder(&found.path) => {
                let resolved = self.resolve_folder(source, found, remarks);
                let remote = Remote::git(url, &source.git_revision());
                // The working tree only stands for a tag or a commit, which may have what it lacks.
                if remarks.faults.iter().any(Fault::is_about_missing_file)
                    && self.repository.is_pinned(&remote)
                    && self.context.options.mapped_folder(url).is_none()
                {
                    remarks.faults.clear();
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
                (self.resolve_folder(source, found, remarks), Some(remote))
            }
            Lookup::Local(_) => (Err(self.missing(source, remarks)), None),
            Lookup::Missing(remote) => (Err(self.missing(source, remarks)), remote),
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

    fn missing(self, source: ApplicationSource, remarks: &mut Remarks) -> Unresolved {
        let nearest = self.repository.nearest(source.repository(), source.path());
        remarks.faults.push(Fault::MissingPath {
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
        remarks: &mut Remarks,
    ) -> (Result<ResolvedSource, Unresolved>, Option<RemoteUse>) {
        let found = self
            .context
            .download(&chart)
            .map(|download| FoundPath::at_root(&download.root));
        let mut remote = self.remote_use(source, chart, "");
        if let Some(name) = source.ignored_chart() {
            remarks
                .faults
                .push(Fault::Source(SourceFault::ChartAfterOci(name.into())));
        }
        // An artifact of a registry is read like a repository, and need not be a chart.
        if let Some(root) = found.as_ref().filter(|_| source.is_artifact())
            && (source.path() != "."
                || !root
                    .tree(&self.context.files)
                    .is_file(&root.path.join("Chart.yaml")))
        {
            let resolved = match self.repository.find_under(&root.root, source.path()) {
                Some(folder) => self.resolve_folder(source, folder, remarks),
                None => Err(self.missing(source, remarks)),
            };
            return (resolved, Some(remote));
        }
        let environment = self.environment(source);
        let (mut settings, placeholders) = match self.chosen_build(
            &source.node.to_json(),
            &environment,
            found.as_ref(),
            remarks,
        ) {
            Ok(Some(Build {
                tool: Tool::Helm(settings),
                placeholders,
                ..
            })) => (settings, placeholders),
            Ok(_) => Default::default(),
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
        let files = self.helm_files(&mut settings, &environment, found.as_ref());
        remote.values = merged_values(Value::Null, &settings, &files, self.context);
        remote.includes_crd_folder = !settings.skip_crds;
        let resolved = match (missing_file(&settings, &files, remarks), found) {
            (Some(why), _) => Err(Unresolved::Unread(why)),
            (None, Some(found)) => Ok(filled_in(
                ResolvedSource::Chart(self.helm_source(found, settings, files)),
                placeholders,
            )),
            (None, None) => Err(skipped(SkipReason::Remote, remote.remote.to_string())),
        };
        (resolved, Some(remote))
    }

    fn environment(self, source: ApplicationSource) -> BuildEnvironment {
        BuildEnvironment::of(
            &self.context.setup.instance_name(&self.application.written),
            self.application,
            source,
        )
    }

    fn helm_files(
        self,
        settings: &mut HelmSettings,
        environment: &BuildEnvironment,
        chart: Option<&FoundPath>,
    ) -> HelmFiles {
        // No file is named after a made-up cluster, and its Application is a guess anyway.
        settings
            .value_files
            .retain(|name| !name.contains(opaque::MADE_UP));
        HelmFileFinder {
            application: self.application,
            repository: self.repository,
            context: self.context,
            environment,
            chart,
        }
        .find_all(settings)
    }

    /// What the source sets wins over what the folder holds.
    fn resolve_folder(
        self,
        source: ApplicationSource,
        found: FoundPath,
        remarks: &mut Remarks,
    ) -> Result<ResolvedSource, Unresolved> {
        if self.context.options.is_excluded(&found.path) {
            return Err(Unresolved::Excluded);
        }
        let root = found.boundary.clone();
        let folder = found.path.clone();
        let environment = self.environment(source);
        let has_chart = self
            .context
            .tree(&root)
            .may_exist(&folder.join("Chart.yaml"));
        let Build {
            tool,
            chart_first,
            placeholders,
        } = match self.chosen_build(
            &self.with_overrides(source, &found)?,
            &environment,
            Some(&found),
            remarks,
        ) {
            Ok(Some(build)) => build,
            Ok(None) if kustomization::find(found.tree(&self.context.files), &folder).is_some() => {
                Tool::Kustomize(Default::default()).into()
            }
            Ok(None) if has_chart => Tool::Helm(Default::default()).into(),
            Ok(None) => Tool::Directory(Default::default()).into(),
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
                remarks
                    .faults
                    .push(Fault::Source(SourceFault::NothingToBuild(file)));
                why = Unread::skipped(SkipReason::Refused, format!("a folder without {file}"));
            }
            return Ok(ResolvedSource::Unbuilt(UnbuiltSource { root, folder, why }));
        }
        let mut chart = |mut settings: HelmSettings| {
            let files = self.helm_files(&mut settings, &environment, Some(&found));
            match missing_file(&settings, &files, remarks) {
                Some(why) => Err(why),
                None => Ok(self.helm_source(found.clone(), settings, files)),
            }
        };
        let resolved = match tool {
            Tool::Directory(settings) => Ok(ResolvedSource::Directory(DirectorySource {
                root: root.clone(),
                folder: folder.clone(),
                settings,
            })),
            Tool::Helm(settings) => chart(settings).map(ResolvedSource::Chart),
            Tool::Kustomize(mut settings) => {
                self.drop_missing_components(&mut settings, &found);
                let chart_first = chart_first
                    .map(|(settings, file)| Ok((chart(settings)?, file)))
                    .transpose();
                chart_first.map(|chart_first| {
                    ResolvedSource::Kustomization(KustomizeSource {
                        root: root.clone(),
                        folder: folder.clone(),
                        settings,
                        chart_first,
                    })
                })
            }
        };
        Ok(resolved.map_or_else(
            |why| ResolvedSource::Unbuilt(UnbuiltSource { root, folder, why }),
            |source| filled_in(source, placeholders),
        ))
    }

    /// None if the source leaves the choice to its folder.
    fn chosen_build(
        self,
        source: &Value,
        environment: &BuildEnvironment,
        folder: Option<&FoundPath>,
        remarks: &mut Remarks,
    ) -> Result<Option<Build>, Unread> {
        let mut settings = SourceSettings::read(source, environment);
        if matches!(settings, SourceSettings::Implicit)
            && folder.is_some_and(|folder| plugins::is_discovered(folder, self.context))
        {
            settings = SourceSettings::Plugin(Default::default());
        }
        match settings {
            SourceSettings::Implicit => Ok(None),
            SourceSettings::Tool(tool) => Ok(Some(tool.into())),
            SourceSettings::Plugin(plugin) => {
                match plugins::build_of(&plugin, environment, folder, self.context) {
                    Some((build, is_guess)) => {
                        remarks.made_up = is_guess.then_some(MadeUp::Plugin);
                        Ok(Some(build))
                    }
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
                remarks
                    .faults
                    .push(Fault::Source(SourceFault::SeveralTools(blocks)));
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
        let for_this_application = format!(
            ".argocd-source-{}.yaml",
            self.context.setup.instance_name(&self.application.written)
        );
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
    ) -> Box<HelmSource> {
        let destination = Application::of(self.application)
            .namespace()
            .map(String::from);
        Box::new(HelmSource {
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
        })
    }
}

/// Why a chart cannot be built, if a file that it must have is not there.
fn missing_file(
    settings: &HelmSettings,
    files: &HelmFiles,
    remarks: &mut Remarks,
) -> Option<Unread> {
    let is_required = |name: &String| {
        !settings.ignore_missing_value_files || !settings.value_files.contains(name)
    };
    let (name, _) = files
        .iter()
        .find(|(name, file)| matches!(file, HelmFile::Missing) && is_required(name))?;
    let detail = format!("the values file {name}");
    if name.contains("{{") || opaque::is_opaque(name) {
        return Some(Unread::skipped(SkipReason::of_placeholder(name), detail));
    }
    remarks
        .faults
        .push(Fault::Source(SourceFault::MissingHelmFile(name.clone())));
    Some(Unread::skipped(SkipReason::Refused, detail))
}

fn filled_in(source: ResolvedSource, placeholders: Vec<String>) -> ResolvedSource {
    if placeholders.is_empty() {
        source
    } else {
        ResolvedSource::FilledIn(Box::new(source), placeholders)
    }
}
