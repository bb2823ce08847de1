//! Takes one resolved source through the stages that obtain and render it.

use std::path::{Path, PathBuf};

use foldhash::HashMap;
use memchr::memmem;

use super::chart_values;
use super::claims::Claims;
use super::files::{FileContent, read_named};
use super::inventory::{Outline, SkipReason, SourceResult, Unread};
use super::kustomization::{Aim, Closure, Kustomization};
use super::obtain::{self, ChartPlan, Materials};
use super::options::Options;
use super::render::{self, KustomizeBuild, Renderer};
use super::resolve::{HelmSource, KustomizeSource, ResolvedSource, UnbuiltSource};
use crate::argo::{BuildOption, ChartValues, Evidence, Remote, SourceFault, Storage};
use crate::kube::{Name, Object};
use crate::text::listed;
use crate::yaml::ErrorKind;

/// The folders of a chart whose manifests helm gives without being asked.
const RENDERED_CHART_FOLDERS: [&str; 3] = ["templates", "crds", "charts"];

/// What the manifest of Argo CD's application controller has, and a mere patch of it does not.
const CONTROLLER_WORDS: [&str; 3] = ["argocd-application-controller", "image:", "selector:"];

#[derive(Debug)]
pub struct SourceReader<'a> {
    options: &'a Options,
    pub renderer: Renderer,
    /// The files that were read while looking for Applications, so that none is read twice.
    pub known_files: HashMap<PathBuf, FileContent>,
}

/// What came of one source.
#[derive(Debug)]
pub struct Reading {
    pub result: SourceResult,
    pub traits: SourceTraits,
}

/// What is learnt of a source on the way, whether or not it can be read.
#[derive(Debug, Default)]
pub struct SourceTraits {
    pub storage: Storage,
    pub claims: Claims,
    pub outline: Outline,
    /// Why Argo CD would not build it. A build option is listed if it is needed, before it is known to be lacking.
    pub faults: Vec<SourceFault>,
    /// The namespace that a chart is rendered for.
    pub namespace: Option<Name>,
    pub charts: Vec<ChartValues>,
}

impl<'a> SourceReader<'a> {
    pub fn new(options: &'a Options) -> Self {
        Self {
            options,
            renderer: Renderer::new(options),
            known_files: HashMap::default(),
        }
    }

    pub fn read(&self, source: &ResolvedSource) -> Reading {
        let mut traits = SourceTraits::default();
        if let Some(folder) = source.folder() {
            traits.claims.own(folder);
        }
        let result = match source {
            ResolvedSource::Directory(source) => Ok(render::directory(
                source,
                self.options,
                &self.known_files,
                &mut traits.claims,
                &mut traits.faults,
            )),
            ResolvedSource::Named(path) => read_named(path, self.options)
                .map(SourceResult::Read)
                .map_err(Unread::Failed),
            ResolvedSource::Kustomization(source) => self.kustomization(source, &mut traits),
            ResolvedSource::Chart(source) => self.chart(source, &mut traits),
            ResolvedSource::Unbuilt(source) => Err(self.unbuilt(source, &mut traits)),
        };
        let result = result.unwrap_or_else(SourceResult::from);
        for used in &mut traits.outline.remotes {
            used.is_read &= result.is_read();
        }
        Reading { result, traits }
    }

    fn kustomization(
        &self,
        source: &KustomizeSource,
        traits: &mut SourceTraits,
    ) -> Result<SourceResult, Unread> {
        let options = self.options;
        let tree = options.tree(&source.root);
        let mut root = match Kustomization::read(tree, &source.folder) {
            Ok(root) => root,
            Err(error) => {
                traits.claims.cover(&source.folder);
                own_files_in(&source.folder, &mut traits.claims);
                traits.storage = Storage::Kustomization {
                    folder: source.folder.clone(),
                    affixes: Default::default(),
                };
                obtain::permission(options)?;
                return Err(error.into());
            }
        };
        root.prepare_as_root(&source.settings);
        traits.storage = Storage::Kustomization {
            folder: source.folder.clone(),
            affixes: root.affixes(),
        };
        let file = root.file.clone();
        let is_component = !root.stands_alone();
        let mut closure = Closure::of(root, &source.root, options, Aim::Build);
        self.survey(&closure, options.rendering.is_none(), traits);
        let mut need = |option| {
            if !source.settings.is_by_plugin {
                traits
                    .faults
                    .push(SourceFault::LacksBuildOption(option, Evidence::OutOfView));
            }
        };
        if closure.names_charts {
            need(BuildOption::EnableHelm);
        }
        let rendering = obtain::permission(options)?;
        if let Some(obstacle) = closure.obstacle.take() {
            return Err(obstacle);
        }

        let left_out = std::mem::take(&mut closure.left_out);
        if !left_out.is_empty() && !closure.has_content(options) && closure.missing.is_none() {
            return Err(not_fetched(&left_out));
        }
        // A Component may patch or copy from objects that only a kustomization which includes it has.
        if !left_out.is_empty() || is_component {
            closure.loosen(options);
        }
        let mut build = KustomizeBuild {
            folder: &source.folder,
            file: &file,
            uses_helm: closure.uses_helm,
            capabilities: &source.settings.capabilities,
            missing: closure.missing.take(),
            materials: Materials::read(closure.into_layout(), tree, options)?,
            may_load_outside_root: rendering.may_load_outside_root,
        };
        if options.surveys_values && build.uses_helm {
            traits.charts = chart_values::of_kustomization(&file, &build.materials);
        }
        let mut built = self.renderer.kustomize(&build);
        if matches!(&built, Err(Unread::Failed(error)) if error.kind == ErrorKind::OutsideRoot) {
            need(BuildOption::LoadOutsideRoot);
            build.may_load_outside_root = true;
            built = self.renderer.kustomize(&build);
        }
        with_left_out(built, &left_out)
    }

    /// Notes what belongs to a kustomization. If it `stays_unbuilt`, its files are searched for Argo CD.
    fn survey(&self, closure: &Closure, stays_unbuilt: bool, traits: &mut SourceTraits) {
        closure.claim(&mut traits.claims);
        let outline = &mut traits.outline;
        outline.remotes.clone_from(&closure.remotes);
        if !closure.remotes.is_empty() {
            outline.patches = closure.patches(self.options);
        }
        let mut suspects = closure
            .layout
            .parts
            .values()
            .filter(|part| stays_unbuilt && mentions_argo(&part.path, &part.home.root));
        outline.hides_argo = suspects.any(|part| {
            part.bytes(self.options)
                .is_ok_and(|bytes| holds_controller(&bytes))
        });
    }

    fn chart(
        &self,
        source: &HelmSource,
        traits: &mut SourceTraits,
    ) -> Result<SourceResult, Unread> {
        traits.storage = Storage::Chart;
        traits.namespace = source.namespace.as_deref().map(Name::new);
        for found in source.found_files() {
            traits.claims.own(&found.path);
        }
        traits.claims.cover_chart(&source.folder);
        let result = self.render_chart(source, traits);
        // Only a render shows which other files its templates bring in.
        if result.is_err() {
            traits.claims.cover(&source.folder);
            traits.outline.hides_argo = source
                .folder
                .join("templates/argocd-application-controller")
                .is_dir();
        }
        result
    }

    fn render_chart(
        &self,
        source: &HelmSource,
        traits: &mut SourceTraits,
    ) -> Result<SourceResult, Unread> {
        let plan = match ChartPlan::of(source, self.options) {
            Ok(plan) => plan,
            Err(error) => return obtain::permission(self.options).and(Err(error.into())),
        };
        for folder in plan.dependencies.folders() {
            traits.claims.cover_chart(folder);
        }
        let remotes = &plan.dependencies.remotes;
        traits.outline.remotes.clone_from(remotes);
        let left_out: Vec<Remote> = remotes
            .iter()
            .filter(|used| !used.is_read)
            .map(|used| used.remote.clone())
            .collect();

        let obtained = plan.materials()?;
        if self.options.surveys_values {
            traits.charts.push(chart_values::of_chart(
                source,
                &obtained.materials,
                &obtained.chart,
            ));
        }
        let is_manifest = |place: &PathBuf| {
            RENDERED_CHART_FOLDERS
                .iter()
                .any(|folder| place.starts_with(obtained.chart.join(folder)))
        };
        if !left_out.is_empty() && !obtained.materials.files.keys().any(is_manifest) {
            return Err(not_fetched(&left_out));
        }
        with_left_out(self.renderer.helm(source, &obtained), &left_out)
    }

    /// A plugin may read anything in its folder, and often runs kustomize there.
    fn unbuilt(&self, source: &UnbuiltSource, traits: &mut SourceTraits) -> Unread {
        traits.claims.cover(&source.folder);
        for entry in source.folder.read_dir().into_iter().flatten().flatten() {
            traits.claims.own(entry.path());
        }
        if let Ok(kustomization) =
            Kustomization::read(self.options.tree(&source.root), &source.folder)
        {
            self.survey(
                &Closure::of(kustomization, &source.root, self.options, Aim::Survey),
                true,
                traits,
            );
        }
        source.why.clone()
    }
}

fn own_files_in(folder: &Path, claims: &mut Claims) {
    for entry in folder
        .read_dir()
        .into_iter()
        .flatten()
        .flatten()
        .filter(|entry| entry.path().is_file())
    {
        claims.own(entry.path());
    }
}

fn not_fetched(left_out: &[Remote]) -> Unread {
    Unread::skipped(SkipReason::Remote, listed(left_out, 3))
}

/// The result of a render that lacked some downloads. If the tool failed, that may be the reason, so it is no error.
fn with_left_out(
    rendered: Result<Vec<Object>, Unread>,
    left_out: &[Remote],
) -> Result<SourceResult, Unread> {
    match rendered {
        Ok(objects) if left_out.is_empty() => Ok(SourceResult::Read(objects)),
        Ok(objects) if objects.is_empty() => Err(not_fetched(left_out)),
        Ok(objects) => Ok(SourceResult::PartlyRead(
            objects,
            vec![not_fetched(left_out)],
        )),
        Err(Unread::Failed(error)) if !left_out.is_empty() && error.kind == ErrorKind::Render => {
            Err(not_fetched(left_out))
        }
        Err(unread) => Err(unread),
    }
}

fn mentions_argo(file: &Path, root: &Path) -> bool {
    file.strip_prefix(root).is_ok_and(|name| {
        name.to_string_lossy().to_lowercase().contains("argo") || name.ends_with("install.yaml")
    })
}

fn holds_controller(bytes: &[u8]) -> bool {
    CONTROLLER_WORDS
        .iter()
        .all(|word| memmem::find(bytes, word.as_bytes()).is_some())
}
