//! Reads an Application's sources as Argo CD's repo-server would.

use std::path::{Path, PathBuf};

use foldhash::HashMap;
use globset::Glob;
use serde_json::Value;

use super::files::{Content, Namer, is_manifest_name, read_found, read_source};
use super::render::{Chart, Refusal, Renderer};
use super::repository::{Repository, inside, is_templated};
use super::walk::{is_excluded, walker};
use super::{Options, Reason, UnplacedUnit, kustomization};
use crate::argo::application::Application;
use crate::argo::{Layout, MissingPath, appset};
use crate::kube::Object;
use crate::yaml::{self, ErrorKind, InputError, Node, Schemas};

pub struct Reader<'r> {
    pub repository: &'r Repository<'r>,
    pub renderer: &'r Renderer<'r>,
    pub options: &'r Options,
    pub namer: &'r Namer,
    /// Files that were read while looking for Applications.
    pub known: &'r HashMap<PathBuf, Content>,
}

/// What came of one Application.
#[derive(Default)]
pub struct Outcome {
    pub draft: Option<UnplacedUnit>,
    /// The files and source folders that are its own, read or not.
    pub claims: Vec<PathBuf>,
    pub refusals: Vec<(Reason, String)>,
    pub errors: Vec<InputError>,
    pub missing_paths: Vec<MissingPath>,
}

impl Reader<'_> {
    pub fn read(&self, owner: &Object) -> Outcome {
        let (application, mut outcome) = (Application::of(owner), Outcome::default());
        let mut parts: Vec<(Layout, Vec<Object>)> = Vec::new();
        let is_only_a_reference = |source: &Node| {
            source.get("path").filled().is_none()
                && source.get("chart").filled().is_none()
                && source.get("ref").exists()
        };
        for source in application
            .sources()
            .into_iter()
            .filter(|source| !is_only_a_reference(source))
        {
            match self.source(owner, source, &mut outcome) {
                Ok(part) => parts.extend(part),
                Err(Refusal::Skipped(reason, detail)) => outcome.refusals.push((reason, detail)),
                Err(Refusal::Failed(error)) => {
                    outcome.errors.push(InputError {
                        cause: format!("{} (for {})", error.cause, owner.written),
                        ..error
                    });
                }
            }
        }
        if !parts.is_empty() {
            outcome.draft = Some(UnplacedUnit {
                name: owner.written.name.to_string(),
                owner: Some(owner.clone()),
                layout: parts
                    .iter()
                    .map(|(layout, _)| layout)
                    .find(|it| **it != Layout::Manifests)
                    .cloned()
                    .unwrap_or(Layout::Manifests),
                cluster: application.cluster(),
                namespace: application.namespace().map(Into::into),
                is_partial: !outcome.refusals.is_empty() || !outcome.errors.is_empty(),
                objects: parts.into_iter().flat_map(|(_, objects)| objects).collect(),
            });
        }
        outcome
    }

    /// None for a source that the config excludes.
    fn source(
        &self,
        owner: &Object,
        node: Node,
        outcome: &mut Outcome,
    ) -> Result<Option<(Layout, Vec<Object>)>, Refusal> {
        let skip = |reason, detail: &str| Err(Refusal::Skipped(reason, detail.into()));
        let url = node
            .get("repoURL")
            .filled()
            .unwrap_or(owner.at("spec.sourceHydrator.drySource.repoURL").str());
        let (path, mut source) = (node.get("path").filled().unwrap_or("."), node.to_json());
        if let Some(name) = node.get("chart").filled() {
            let chart = Chart::Remote {
                repository: url,
                name,
                version: node.get("targetRevision").str(),
            };
            return Ok(Some((
                Layout::Chart(name.into()),
                self.helm(owner, chart, &source["helm"], self.repository.root())?,
            )));
        }
        let Some((base, folder)) = self
            .repository
            .resolve(url, path)
            .filter(|(_, folder)| folder.is_dir())
        else {
            let is_current = matches!(
                node.get("targetRevision").str(),
                "" | "HEAD" | "main" | "master"
            );
            return match self.repository.bases_of(url).is_empty() {
                _ if is_templated(path) => skip(Reason::Template, path),
                false if is_current => {
                    let (offset, nearest) = (
                        node.get("path").offset(),
                        self.repository.nearest(url, path),
                    );
                    outcome.missing_paths.push(MissingPath {
                        application: owner.clone(),
                        offset,
                        path: path.into(),
                        nearest,
                    });
                    skip(Reason::MissingPath, path)
                }
                false => skip(
                    Reason::OtherRepository,
                    &format!("{path} at {}", node.get("targetRevision").str()),
                ),
                true => skip(
                    Reason::OtherRepository,
                    &crate::argo::application::repository_id(url),
                ),
            };
        };
        if is_excluded(&folder, self.options, self.namer) {
            return Ok(None);
        }
        for name in [
            ".argocd-source.yaml".into(),
            format!(".argocd-source-{}.yaml", owner.written.name),
        ] {
            if let Some(file) = inside(&folder, &name) {
                let documents =
                    yaml::parse(&read_source(&file, self.namer.name(&file))?, Schemas::Keep)?;
                documents
                    .iter()
                    .for_each(|document| appset::overlay(&mut source, document.root().to_json()));
            }
        }
        let is_set = |field: &str| {
            source[field].as_object().is_some_and(|block| {
                block
                    .values()
                    .any(|value| !value.is_null() && *value != false)
            })
        };
        let is_directory = source["directory"]["recurse"] == true
            || ["include", "exclude"]
                .iter()
                .any(|it| source["directory"][it].is_string());
        let is_kustomized =
            is_set("kustomize") || (!is_set("helm") && kustomization::find(&folder).is_some());
        let is_chart = is_set("helm") || folder.join("Chart.yaml").is_file();
        outcome.claims.push(folder.clone());
        if is_set("plugin") {
            outcome.claims.extend(
                folder
                    .read_dir()
                    .into_iter()
                    .flatten()
                    .flatten()
                    .map(|entry| entry.path()),
            );
            skip(Reason::Plugin, path)
        } else if is_kustomized && !is_directory {
            let objects = self
                .renderer
                .kustomize(&folder, &source["kustomize"], base)?;
            Ok(Some((Layout::Kustomization(folder), objects)))
        } else if is_chart && !is_directory {
            let objects = self.helm(owner, Chart::Local(&folder), &source["helm"], base)?;
            Ok(Some((Layout::Chart(folder), objects)))
        } else {
            Ok(Some((
                Layout::Manifests,
                self.directory(&folder, &source["directory"], base, outcome),
            )))
        }
    }

    fn helm(
        &self,
        owner: &Object,
        chart: Chart,
        settings: &Value,
        base: &Path,
    ) -> Result<Vec<Object>, Refusal> {
        let application = Application::of(owner);
        let locate = |file: &str| match (
            file.strip_prefix('$').and_then(|rest| rest.split_once('/')),
            chart,
        ) {
            (Some((name, path)), _) => {
                let source = application
                    .sources()
                    .into_iter()
                    .find(|source| source.get("ref").is(name))?;
                let url = source.get("repoURL").str();
                self.repository.resolve(url, path).map(|(_, file)| file)
            }
            (None, _) if file.starts_with('/') => inside(base, file.trim_start_matches('/')),
            (None, Chart::Local(folder)) => inside(base, folder.join(file).to_str()?),
            (None, Chart::Remote { .. }) => None,
        };
        let release = settings["releaseName"]
            .as_str()
            .filter(|name| !name.is_empty())
            .unwrap_or(&owner.written.name);
        let namespace = settings["namespace"]
            .as_str()
            .or(application.namespace())
            .or(self.options.namespace.as_deref());
        self.renderer
            .helm(chart, release, namespace, settings, base, &locate)
    }

    fn directory(
        &self,
        folder: &Path,
        settings: &Value,
        base: &Path,
        outcome: &mut Outcome,
    ) -> Vec<Object> {
        // A bad pattern matches nothing.
        let pattern = |field: &str| {
            settings[field]
                .as_str()
                .filter(|it| !it.is_empty())
                .map(|it| Glob::new(it).map(|glob| glob.compile_matcher()))
        };
        let (include, exclude) = (pattern("include"), pattern("exclude"));
        let depth = if settings["recurse"] == true {
            usize::MAX
        } else {
            1
        };
        // Argo CD reads hidden files too, but what git ignores never reaches it.
        let mut walk = walker(folder);
        walk.hidden(false)
            .max_depth(Some(depth))
            .sort_by_file_name(Ord::cmp)
            .filter_entry(|entry| entry.file_name() != ".git");
        let mut objects = Vec::new();
        for entry in walk.build() {
            let Ok(file) = entry.map(ignore::DirEntry::into_path) else {
                outcome.errors.push(InputError::new(
                    self.namer.name(folder),
                    "holds a folder that cannot be read",
                ));
                continue;
            };
            let name = file.strip_prefix(folder).unwrap_or(&file);
            let is_chosen = include
                .as_ref()
                .is_none_or(|it| it.as_ref().is_ok_and(|glob| glob.is_match(name)))
                && !exclude
                    .as_ref()
                    .is_some_and(|it| it.as_ref().is_ok_and(|glob| glob.is_match(name)))
                && !is_excluded(&file, self.options, self.namer);
            if is_chosen
                && file
                    .extension()
                    .is_some_and(|extension| extension == "jsonnet")
            {
                outcome
                    .refusals
                    .push((Reason::Plugin, self.namer.name(&file)));
            } else if is_chosen && is_manifest_name(&file) && !file.is_dir() {
                match self
                    .known
                    .get(&file)
                    .cloned()
                    .unwrap_or_else(|| read_found(&file, self.namer))
                {
                    _ if file.is_symlink()
                        && !file.canonicalize().is_ok_and(|real| real.starts_with(base)) =>
                    {
                        outcome.errors.push(InputError::new(
                            self.namer.name(&file),
                            "a symlink that is broken or leaves the repository",
                        ));
                    }
                    Content::Manifests(found) => objects.extend(found),
                    Content::Broken { error, .. } if error.kind != ErrorKind::Kustomization => {
                        outcome.errors.push(error)
                    }
                    _ => {}
                }
                outcome.claims.push(file);
            }
        }
        objects
    }
}
