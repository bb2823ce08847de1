//! Reads one source: gathers what its tool needs, runs that, and notes which files belong to it.

use std::path::PathBuf;
use std::sync::Arc;

use super::chart::ChartPlan;
use super::claims::Claims;
use super::context::Context;
use super::kustomization::{Aim, Closure, Kustomization};
use super::materials::{Materials, permission};
use super::sources::{HelmSource, KustomizeSource, ResolvedSource, UnbuiltSource};
use super::tools::{KustomizeBuild, Renderer};
use super::unread::{Outline, SkipReason, SourceResult, Unread};
use super::{annotation_values, directory};
use crate::argo::remote::Remote;
use crate::argo::{BuildOption, ChartValues, SourceFault, Storage, install};
use crate::confidence::Confidence;
use crate::files::read_named;
use crate::kube::{Name, Object};
use crate::text::listed;
use crate::yaml::ErrorKind;

/// The folders of a chart whose manifests helm gives without being asked.
const RENDERED_CHART_FOLDERS: [&str; 3] = ["templates", "crds", "charts"];

/// The fields of a kustomization, besides its patches, that can change what an object needs.
const TRANSFORMERS: [&str; 8] = [
    "namespace",
    "namePrefix",
    "nameSuffix",
    "labels",
    "commonLabels",
    "commonAnnotations",
    "replacements",
    "transformers",
];

pub struct Builder<'a> {
    pub context: &'a Context,
    pub renderer: &'a Renderer,
}

/// What came of one source.
#[derive(Clone)]
pub struct Reading {
    pub result: SourceResult,
    pub traits: SourceTraits,
}

/// What is learnt of a source on the way, whether or not it can be read.
#[derive(Clone, Default)]
pub struct SourceTraits {
    pub storage: Storage,
    pub claims: Claims,
    pub outline: Outline,
    /// The settings with which its kustomizations change the objects of remote sources, as text.
    pub transformers: Vec<String>,
    /// Why Argo CD would not build it. A build option is listed if it is needed, before it is known to be lacking.
    pub faults: Vec<SourceFault>,
    /// The namespace that a chart is rendered for.
    pub namespace: Option<Name>,
    pub charts: Vec<ChartValues>,
    /// The files that were read for it.
    pub files: Arc<[PathBuf]>,
}

impl Builder<'_> {
    pub fn read(&self, source: &ResolvedSource) -> Reading {
        let mut traits = SourceTraits::default();
        if let Some((_, folder)) = source.place() {
            traits.claims.own(folder);
        }
        let result = match source {
            ResolvedSource::Directory(source) => Ok(directory::read(
                source,
                self.context,
                &mut traits.claims,
                &mut traits.faults,
            )),
            ResolvedSource::Named(path) => read_named(path, &self.context.files)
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
        let context = self.context;
        let tree = context.tree(&source.root);
        let mut root = match Kustomization::read(tree, &source.folder) {
            Ok(root) => root,
            Err(error) => {
                traits.claims.cover(&source.folder);
                for name in tree.entries(&source.folder).keys() {
                    traits
                        .claims
                        .own_all(Some(source.folder.join(name)).filter(|path| tree.is_file(path)));
                }
                traits.storage = Storage::Kustomization {
                    folder: source.folder.clone(),
                    affixes: Default::default(),
                };
                permission(context)?;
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
        let mut closure = Closure::of(root, &source.root, context, Aim::Build);
        self.survey(&closure, context.options.rendering.is_none(), traits);
        let mut need = |option| {
            if !source.settings.is_by_plugin {
                traits
                    .faults
                    .push(SourceFault::LacksBuildOption(option, Confidence::Possible));
            }
        };
        if closure.names_charts {
            need(BuildOption::EnableHelm);
        }
        let rendering = permission(context)?;
        if let Some(obstacle) = closure.obstacle.take() {
            return Err(obstacle);
        }

        let left_out = std::mem::take(&mut closure.left_out);
        if !left_out.is_empty() && !closure.has_content(context) && closure.missing.is_none() {
            return Err(not_fetched(&left_out));
        }
        // A Component may patch or copy from objects that only a kustomization which includes it has.
        if !left_out.is_empty() || is_component {
            closure.loosen(context);
        }
        let mut build = KustomizeBuild {
            folder: &source.folder,
            file: &file,
            uses_helm: closure.uses_helm,
            capabilities: &source.settings.capabilities,
            missing: closure.missing.take(),
            materials: Materials::read(closure.into_layout(), tree, context)?,
            may_load_outside_root: rendering.may_load_outside_root,
        };
        if context.surveys_values && build.uses_helm {
            traits.charts = annotation_values::of_kustomization(&file, &build.materials);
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
        closure.claim(self.context, &mut traits.claims);
        let outline = &mut traits.outline;
        outline.remotes.clone_from(&closure.remotes);
        if !closure.remotes.is_empty() {
            outline.patches = closure.patches(self.context);
            let settings = closure
                .kustomizations
                .iter()
                .flat_map(|followed| TRANSFORMERS.map(|field| &followed.content[field]));
            traits.transformers = settings
                .filter(|setting| !setting.is_null())
                .map(ToString::to_string)
                .collect();
        }
        let mut parts = closure.layout.parts.values();
        outline.hides_argo = stays_unbuilt
            && parts.any(|part| {
                part.bytes(self.context)
                    .is_ok_and(|bytes| install::may_hold_controller(&bytes))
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
        let tree = self.context.tree(&source.root);
        traits.claims.cover_chart(tree, &source.folder);
        let result = self.render_chart(source, traits);
        // Only a render shows which other files its templates bring in.
        if result.is_err() {
            traits.claims.cover(&source.folder);
            traits.outline.hides_argo =
                tree.is_folder(&source.folder.join("templates").join(install::CONTROLLER));
        }
        result
    }

    fn render_chart(
        &self,
        source: &HelmSource,
        traits: &mut SourceTraits,
    ) -> Result<SourceResult, Unread> {
        let plan = match ChartPlan::of(source, self.context) {
            Ok(plan) => plan,
            Err(error) => return permission(self.context).and(Err(error.into())),
        };
        for folder in plan.dependencies.folders() {
            traits
                .claims
                .cover_chart(self.context.tree(&source.root), folder);
        }
        let remotes = &plan.dependencies.remotes;
        traits.outline.remotes.clone_from(remotes);
        let left_out: Vec<Remote> = remotes
            .iter()
            .filter(|used| !used.is_read)
            .map(|used| used.remote.clone())
            .collect();

        let obtained = plan.materials()?;
        if self.context.surveys_values {
            traits.charts.push(annotation_values::of_chart(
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
        let entries = self.context.tree(&source.root).entries(&source.folder);
        traits
            .claims
            .own_all(entries.keys().map(|name| source.folder.join(name)));
        if let Ok(kustomization) =
            Kustomization::read(self.context.tree(&source.root), &source.folder)
        {
            self.survey(
                &Closure::of(kustomization, &source.root, self.context, Aim::Survey),
                true,
                traits,
            );
        }
        source.why.clone()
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
