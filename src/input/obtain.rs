//! The stage that gathers every file that kustomize or helm needs for a source, or finds that one is out of reach.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use super::inventory::{SkipReason, Unread};
use super::kustomization::Closure;
use super::options::{Options, Rendering};
use super::paths::relative;
use super::resolve::{ChartLocation, HelmSource};
use super::tree::{LEAVES_REPOSITORY, Tree};

use crate::yaml::InputError;

/// The folder, among the materials, that is laid out like the repository.
const REPOSITORY_FOLDER: &str = "repository";

/// One file that a tool is given.
pub struct Material {
    pub bytes: Vec<u8>,
    /// The file that it is a copy of.
    pub original: Option<PathBuf>,
}

/// Everything that a tool is given. It runs in a temporary folder that holds these files and no others.
pub struct Materials<'a> {
    pub rendering: &'a Rendering,
    pub tree: Tree<'a>,
    /// By their paths in that folder.
    pub files: BTreeMap<PathBuf, Material>,
    /// The tool will download more.
    pub needs_network: bool,
}

impl std::fmt::Debug for Materials<'_> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_list().entries(self.files.keys()).finish()
    }
}

impl<'a> Materials<'a> {
    /// It is an error if the source, which downloads `remote`, may not be rendered.
    fn new(tree: Tree<'a>, options: &'a Options, remote: Option<&str>) -> Result<Self, Unread> {
        Ok(Self {
            rendering: permission(options, remote)?,
            tree,
            files: BTreeMap::new(),
            needs_network: remote.is_some(),
        })
    }

    /// Where a path of the repository is among the materials.
    pub fn place_of(&self, path: &Path) -> PathBuf {
        Path::new(REPOSITORY_FOLDER).join(relative(path, self.tree.root))
    }

    /// What messages call the file or folder at a place. None for one that wavelint made up.
    pub fn name_of(&self, place: &Path) -> Option<String> {
        let in_repository = || {
            Some(
                self.tree
                    .root
                    .join(place.strip_prefix(REPOSITORY_FOLDER).ok()?),
            )
        };
        let original = self
            .files
            .get(place)
            .map_or_else(in_repository, |material| material.original.clone())?;
        Some(self.tree.namer.name(&original))
    }

    fn add_copy(&mut self, file: &Path) -> Result<(), InputError> {
        self.add_in_place_of(file, self.tree.read(file)?);
        Ok(())
    }

    fn add_in_place_of(&mut self, file: &Path, bytes: Vec<u8>) {
        let original = Some(file.into());
        self.files
            .insert(self.place_of(file), Material { bytes, original });
    }

    /// Adds a file under a name of wavelint's own, which no flag of helm's can read as anything else.
    fn add_values(&mut self, bytes: Vec<u8>, original: Option<PathBuf>) -> String {
        let place = format!("values/{}.yaml", self.files.len());
        self.files
            .insert(PathBuf::from(&place), Material { bytes, original });
        place
    }
}

#[derive(Debug)]
pub struct KustomizeMaterials<'a> {
    pub materials: Materials<'a>,
    pub uses_helm: bool,
    /// A path that does not exist, which is the better explanation if the build fails for lack of a file.
    pub missing: Option<InputError>,
}

#[derive(Debug)]
pub struct HelmMaterials<'a> {
    pub materials: Materials<'a>,
    /// What messages call the chart.
    pub name: String,
    /// Helm must bring dependencies into the chart's `charts` folder first.
    pub needs_dependencies: bool,
    /// Their places among the materials. The Application's inline values come last.
    pub value_files: Vec<String>,
    /// The name of each `--set-file` parameter, and the place of its file.
    pub file_parameters: Vec<(String, String)>,
}

pub fn kustomization<'a>(
    closure: Closure,
    tree: Tree<'a>,
    options: &'a Options,
) -> Result<KustomizeMaterials<'a>, Unread> {
    permission(options, None)?;
    if let Some(obstacle) = closure.obstacle {
        return Err(obstacle);
    }
    let mut materials = Materials::new(tree, options, closure.remote.as_deref())?;
    for file in &closure.files {
        materials.add_copy(file)?;
    }
    for (file, text) in closure.kustomizations {
        materials.add_in_place_of(&file, text.into_bytes());
    }
    Ok(KustomizeMaterials {
        materials,
        uses_helm: closure.uses_helm,
        missing: closure.missing,
    })
}

pub fn chart<'a>(
    source: &'a HelmSource,
    options: &'a Options,
) -> Result<HelmMaterials<'a>, Unread> {
    let tree = options.tree(&source.root);
    let (name, missing) = match &source.chart {
        ChartLocation::Folder(folder) => {
            permission(options, None)?;
            (
                options.namer.name(folder),
                missing_dependencies(tree, folder)?,
            )
        }
        ChartLocation::Remote { name, .. } => {
            let remote = Some(format!("the chart {name}"));
            (
                format!("chart {name}"),
                MissingCharts {
                    remote,
                    local: Vec::new(),
                },
            )
        }
    };
    let mut materials = Materials::new(tree, options, missing.remote.as_deref())?;
    // Helm reads the release name as a template, in which a function could look a host up.
    if source.release.contains("{{") {
        return Err(Unread::skipped(SkipReason::Template, "its release name"));
    }

    let mut value_files = Vec::new();
    for written in &source.settings.value_files {
        value_files.extend(add_named_file(&mut materials, source, written, &name)?);
    }
    value_files
        .push(materials.add_values(source.settings.inline_values.clone().into_bytes(), None));
    let mut file_parameters = Vec::new();
    for parameter in &source.settings.file_parameters {
        if let Some(place) = add_named_file(&mut materials, source, &parameter.value, &name)? {
            file_parameters.push((parameter.name.clone(), place));
        }
    }
    for folder in source
        .chart
        .folder()
        .into_iter()
        .chain(missing.local.iter().map(PathBuf::as_path))
    {
        for file in tree.files_under(folder)? {
            materials.add_copy(&file)?;
        }
    }
    Ok(HelmMaterials {
        name,
        needs_dependencies: source.chart.folder().is_some()
            && (materials.needs_network || !missing.local.is_empty()),
        materials,
        value_files,
        file_parameters,
    })
}

/// The settings to render with, if a source that downloads `remote` may be rendered.
pub fn permission<'a>(options: &'a Options, remote: Option<&str>) -> Result<&'a Rendering, Unread> {
    let rendering = options.rendering.as_ref();
    if let Some(remote) = remote
        && !rendering.is_some_and(|rendering| rendering.may_use_network)
    {
        return Err(Unread::skipped(SkipReason::Remote, remote));
    }
    rendering.ok_or(Unread::skipped(SkipReason::NotRendered, ""))
}

/// Adds a file that the Helm settings name, and returns its place. None if it is missing and may be.
fn add_named_file(
    materials: &mut Materials,
    source: &HelmSource,
    written: &str,
    chart_name: &str,
) -> Result<Option<String>, Unread> {
    let found = source.found_files.iter().find(|(name, _)| name == written);
    if written.contains("://") {
        Err(Unread::skipped(
            SkipReason::Remote,
            "a values file at a URL",
        ))
    } else if let Some((_, found)) = found {
        let tree = Tree {
            root: &found.boundary,
            ..materials.tree
        };
        Ok(Some(materials.add_values(
            tree.read(&found.path)?,
            Some(found.path.clone()),
        )))
    } else if source.settings.ignore_missing_value_files {
        Ok(None)
    } else if written.starts_with('$') || written.contains('*') {
        Err(Unread::skipped(
            SkipReason::OtherRepository,
            format!("the values file {written}"),
        ))
    } else {
        let cause = format!("the values file `{written}` is not in this repository");
        Err(InputError::new(chart_name, cause).into())
    }
}

/// The charts that helm must get before it can render.
#[derive(Default)]
struct MissingCharts {
    local: Vec<PathBuf>,
    /// What messages call the first one that must be downloaded.
    remote: Option<String>,
}

/// If one dependency is not in the `charts` folder, helm gets all of them anew.
fn missing_dependencies(tree: Tree, folder: &Path) -> Result<MissingCharts, InputError> {
    let entries = folder
        .join("charts")
        .read_dir()
        .into_iter()
        .flatten()
        .flatten();
    let vendored: Vec<String> = entries
        .map(|entry| entry.file_name().to_string_lossy().into())
        .collect();
    let mut documents = Vec::new();
    for file in [folder.join("Chart.yaml"), folder.join("requirements.yaml")] {
        if file.is_file() {
            documents.extend(tree.read_documents(&file)?);
        }
    }

    let mut all = MissingCharts::default();
    let mut is_any_missing = false;
    for document in &documents {
        for dependency in document.root().get("dependencies").items() {
            let name = dependency.get("name").str();
            let repository = dependency.get("repository");
            let refuse = || {
                document.source.error_at(
                    repository.offset(),
                    format!("the dependency `{name}` {LEAVES_REPOSITORY}"),
                )
            };
            is_any_missing |= !vendored.iter().any(|entry| entry.starts_with(name));
            if let Some(path) = repository.str().strip_prefix("file://") {
                let path = tree.relative_to(folder, path).ok_or_else(refuse)?;
                all.local.push(path);
            } else if !repository.str().is_empty() {
                all.remote.get_or_insert(format!("the dependency {name}"));
            }
            if name.contains(['/', '\\']) {
                return Err(refuse());
            }
        }
    }
    Ok(if is_any_missing {
        all
    } else {
        MissingCharts::default()
    })
}
