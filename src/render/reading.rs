//! Reads one source: gathers what its tool needs, runs that, and notes which files belong to it.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use memchr::memmem;
use regex_lite::Regex;

use super::chart::ChartPlan;
use super::claims::Claims;
use super::context::Context;
use super::kustomization::{Aim, Closure, Kustomization};
use super::materials::{Materials, permission};
use super::sources::{HelmSource, KustomizeSource, ResolvedSource, UnbuiltSource};
use super::tools::{KustomizeBuild, Renderer};
use super::unread::{MadeUp, Outline, SkipReason, SourceResult, Unread};
use super::{annotation_values, directory};
use crate::argo::plugin::Plugin;
use crate::argo::remote::Remote;
use crate::argo::{BuildOption, ChartValues, SourceFault, Storage, install};
use crate::confidence::Confidence;
use crate::files::{Parsing, objects_in, read_named};
use crate::kube::{Name, Object};
use crate::paths::is_manifest_name;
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

/// What a chart has given for a kustomization to take up, and the downloads that it lacks.
struct MadeFile {
    file: (PathBuf, String),
    left_out: Vec<Remote>,
}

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
    /// What had to be made up to build it.
    pub made_up: Option<MadeUp>,
}

impl Builder<'_> {
    pub fn read(&self, source: &ResolvedSource) -> Reading {
        let mut traits = SourceTraits::default();
        if let Some((_, folder)) = source.place() {
            traits.claims.own(folder);
        }
        let result = self
            .build(source, &mut traits)
            .unwrap_or_else(SourceResult::from);
        for used in &mut traits.outline.remotes {
            used.is_read &= result.is_read();
        }
        Reading { result, traits }
    }

    fn build(
        &self,
        source: &ResolvedSource,
        traits: &mut SourceTraits,
    ) -> Result<SourceResult, Unread> {
        match source {
            ResolvedSource::Directory(source) => Ok(directory::read(
                source,
                self.context,
                self.renderer,
                &mut traits.claims,
                &mut traits.faults,
            )),
            ResolvedSource::Named(path) => read_named(path, &self.context.files)
                .map(SourceResult::Read)
                .map_err(Unread::Failed),
            ResolvedSource::Kustomization(source) => match &source.chart_first {
                Some((chart, file)) => self.kustomized_chart(source, chart, file, traits),
                None => self.kustomization(source, None, traits),
            },
            ResolvedSource::Chart(source) => self.chart(source, traits),
            ResolvedSource::Rendered(found) => {
                let tree = found.tree(&self.context.files);
                let mut objects = Vec::new();
                for file in tree
                    .files_under(&found.path)?
                    .iter()
                    .filter(|file| is_manifest_name(file))
                {
                    objects.extend(objects_in(&tree.parse(file, Parsing::AsArgoCd)?)?);
                }
                Ok(SourceResult::Read(objects))
            }
            ResolvedSource::Unbuilt(source) => Err(self.unbuilt(source, traits)),
            ResolvedSource::FilledIn(source, patterns) => {
                let mut result = self.build(source, traits)?;
                for placeholder in patterns.iter().flat_map(|pattern| Regex::new(pattern)) {
                    result
                        .objects_mut()
                        .iter_mut()
                        .for_each(|object| *object = object.with_opaque(&placeholder));
                }
                Ok(result)
            }
        }
    }

    fn kustomized_chart(
        &self,
        source: &KustomizeSource,
        chart: &HelmSource,
        file: &str,
        traits: &mut SourceTraits,
    ) -> Result<SourceResult, Unread> {
        self.cover(&source.root, &source.folder, traits);
        let rendered = self.chart(chart, traits)?;
        let text: String = rendered
            .objects()
            .iter()
            .map(|object| format!("---\n{}\n", object.in_full().root().to_json()))
            .collect();
        let made = MadeFile {
            file: (source.folder.join(file), text),
            left_out: traits.outline.unread_remotes(),
        };
        let mut result = self.kustomization(source, Some(made), traits)?;
        // The file is not in the repository, so the template is the place to look.
        for object in result.objects_mut() {
            if let Some(first) = rendered.objects().iter().find(|first| {
                (first.written.kind, first.written.name)
                    == (object.written.kind, object.written.name)
            }) {
                object.origin.clone_from(&first.origin);
            }
        }
        Ok(result)
    }

    /// A plugin may read anything in its folder.
    fn cover(&self, root: &Path, folder: &Path, traits: &mut SourceTraits) {
        traits.claims.cover(folder);
        traits.claims.own_all(
            self.context
                .tree(root)
                .entries(folder)
                .keys()
                .map(|name| folder.join(name)),
        );
    }

    fn kustomization(
        &self,
        source: &KustomizeSource,
        made: Option<MadeFile>,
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
        let mut closure = Closure::with_file(
            root,
            &source.root,
            context,
            Aim::Build,
            made.as_ref().map(|made| &made.file),
        );
        closure
            .left_out
            .extend(made.into_iter().flat_map(|made| made.left_out));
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
        let of_plugins = (!closure.plugins.is_empty()).then(|| {
            Unread::skipped(
                SkipReason::Plugin,
                format!("the kustomize plugin {}", listed(&closure.plugins, 3)),
            )
        });
        let gaps: Vec<Unread> = of_plugins
            .into_iter()
            .chain(not_fetched(&left_out))
            .collect();
        if let Some(gap) = gaps
            .first()
            .filter(|_| !closure.has_content(context) && closure.missing.is_none())
        {
            return Err(gap.clone());
        }
        if closure.kustomizations.iter().any(|followed| {
            !closure.plugins.is_empty() && followed.content["transformers"].is_array()
        }) {
            traits.made_up = Some(MadeUp::PluginOutput);
        }
        // A Component may patch or copy from objects that only a kustomization which includes it has.
        let mut may_lack_names = !closure.plugins.is_empty();
        if !gaps.is_empty() || is_component {
            may_lack_names |= closure.loosen(context);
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
        if let Err(Unread::Failed(error)) = &mut built
            && error.kind == ErrorKind::Duplicate
            && may_lack_names
        {
            error.kind = ErrorKind::Render;
        }
        with_gaps(built, gaps)
    }

    /// Notes what belongs to a kustomization. If it `stays_unbuilt`, its files are searched for Argo CD.
    fn survey(&self, closure: &Closure, stays_unbuilt: bool, traits: &mut SourceTraits) {
        closure.claim(self.context, &mut traits.claims);
        let outline = &mut traits.outline;
        outline.remotes.extend_from_slice(&closure.remotes);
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
        traits
            .outline
            .remotes
            .clone_from(&plan.dependencies.remotes);
        let left_out = traits.outline.unread_remotes();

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
        let gap = not_fetched(&left_out);
        if let Some(gap) = gap
            .clone()
            .filter(|_| !obtained.materials.files.keys().any(is_manifest))
        {
            return Err(gap);
        }
        traits.made_up = obtained.is_guessed.then_some(MadeUp::EncryptedSwitch);
        match self.renderer.helm(source, &obtained) {
            // A template may check or decode a value.
            Err(Unread::Failed(error))
                if obtained.has_opaque_values
                    && error.kind == ErrorKind::Render
                    && gap.is_none() =>
            {
                Err(Unread::skipped(
                    SkipReason::UnknownValues,
                    error.to_string(),
                ))
            }
            rendered => with_gaps(rendered, Vec::from_iter(gap)),
        }
    }

    /// A plugin often runs kustomize, and may be defined in the very files that it builds.
    fn unbuilt(&self, source: &UnbuiltSource, traits: &mut SourceTraits) -> Unread {
        let tree = self.context.tree(&source.root);
        self.cover(&source.root, &source.folder, traits);
        if let Ok(kustomization) = Kustomization::read(tree, &source.folder) {
            self.survey(
                &Closure::of(kustomization, &source.root, self.context, Aim::Survey),
                true,
                traits,
            );
        }
        if matches!(source.why, Unread::Skipped(SkipReason::Plugin, _)) {
            let may_define_one = |file: &&PathBuf| {
                is_manifest_name(file)
                    && tree
                        .read(file)
                        .is_ok_and(|bytes| memmem::find(&bytes, b"generate:").is_some())
            };
            let documents = traits
                .claims
                .owned()
                .filter(may_define_one)
                .flat_map(|file| {
                    tree.parse(file, Parsing::WithoutSchemas)
                        .unwrap_or_default()
                });
            traits.outline.plugins = documents
                .flat_map(|document| Plugin::all_below(&document.root().to_json()))
                .collect();
        }
        source.why.clone()
    }
}

fn not_fetched(left_out: &[Remote]) -> Option<Unread> {
    (!left_out.is_empty()).then(|| Unread::skipped(SkipReason::Remote, listed(left_out, 3)))
}

/// The result of a render that lacked some downloads or plugins. If the tool failed, that may be the reason, so it is no error.
fn with_gaps(
    rendered: Result<Vec<Object>, Unread>,
    gaps: Vec<Unread>,
) -> Result<SourceResult, Unread> {
    match (rendered, gaps.first().cloned()) {
        (Ok(objects), None) => Ok(SourceResult::Read(objects)),
        (Ok(objects), Some(gap)) if objects.is_empty() => Err(gap),
        (Ok(objects), Some(_)) => Ok(SourceResult::PartlyRead(objects, gaps)),
        (Err(Unread::Failed(error)), Some(gap)) if error.kind == ErrorKind::Render => Err(gap),
        (Err(unread), _) => Err(unread),
    }
}
