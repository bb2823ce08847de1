//! The stage that gathers every file that kustomize or helm needs for a source, or finds that one is out of reach.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use walkdir::WalkDir;

use super::files::read_documents;
use super::inventory::{SkipReason, Unread};
use super::kustomization::{self, Kustomization};
use super::options::{Options, Rendering};
use super::paths::{Namer, is_really_in, normalized};
use super::resolve::{ChartLocation, HelmSource, KustomizeSource};
use crate::yaml::InputError;

/// The files that decide what a tool prints.
#[derive(Debug)]
pub struct Materials<'a> {
    pub rendering: &'a Rendering,
    pub files: BTreeSet<PathBuf>,
    /// The tool will download more.
    pub needs_network: bool,
}

#[derive(Debug)]
pub struct KustomizeMaterials<'a> {
    pub materials: Materials<'a>,
    /// The source's own kustomization file.
    pub file: PathBuf,
    /// What that file must say for the build.
    pub text: String,
    pub uses_helm: bool,
}

#[derive(Debug)]
pub struct HelmMaterials<'a> {
    pub materials: Materials<'a>,
    /// What messages call the chart.
    pub name: String,
    /// Helm must bring dependencies into the chart's `charts` folder first.
    pub needs_dependencies: bool,
    pub value_files: Vec<PathBuf>,
    /// The name of each `--set-file` parameter, and its file.
    pub file_parameters: Vec<(String, PathBuf)>,
}

pub fn kustomization<'a>(
    source: &KustomizeSource,
    options: &'a Options,
) -> Result<KustomizeMaterials<'a>, Unread> {
    permission(options, None)?;
    let namer = &options.namer;
    let own = Kustomization::read_edited(&source.folder, &source.settings, namer)?;
    let file = own.file.clone();
    let text = own.text_with_origins();

    let mut files = BTreeSet::new();
    let mut remote = None;
    let mut uses_helm = false;
    let mut seen = BTreeSet::new();
    let mut pending = vec![own];
    while let Some(next) = pending.pop() {
        if next.charts().any(|chart| chart.has_value_like_a_flag()) {
            let cause = "a value in helmCharts starts with `-`, and helm would take it for a flag";
            return Err(InputError::new(namer.name(&next.file), cause).into());
        }
        uses_helm |= next.charts().next().is_some();
        remote = remote.or(next.references.remote);
        files.insert(next.file);
        for path in next.references.local {
            if !path.starts_with(&source.root) || !seen.insert(path.clone()) {
                continue;
            }
            if kustomization::find(&path).is_some() {
                pending.push(Kustomization::read(&path, namer)?);
            } else {
                files.extend(files_under(&path, &source.root));
            }
        }
    }
    let materials = Materials {
        rendering: permission(options, remote.as_deref())?,
        files,
        needs_network: remote.is_some(),
    };
    Ok(KustomizeMaterials {
        materials,
        file,
        text,
        uses_helm,
    })
}

pub fn chart<'a>(source: &HelmSource, options: &'a Options) -> Result<HelmMaterials<'a>, Unread> {
    let (name, missing) = match &source.chart {
        ChartLocation::Folder(folder) => {
            permission(options, None)?;
            (
                options.namer.name(folder),
                missing_dependencies(folder, &options.namer)?,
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
    let rendering = permission(options, missing.remote.as_deref())?;
    // Helm reads the release name as a template, in which a function could look a host up.
    if source.release.contains("{{") {
        return Err(Unread::skipped(SkipReason::Template, "its release name"));
    }

    let mut value_files = Vec::new();
    for written in &source.settings.value_files {
        value_files.extend(named_file(source, written, &name)?);
    }
    let mut file_parameters = Vec::new();
    for parameter in &source.settings.file_parameters {
        if let Some(file) = named_file(source, &parameter.value, &name)? {
            file_parameters.push((parameter.name.clone(), file));
        }
    }
    let mut files: BTreeSet<PathBuf> = source
        .found_files
        .iter()
        .map(|(_, path)| path.clone())
        .collect();
    for folder in source
        .chart
        .folder()
        .into_iter()
        .chain(missing.local.iter().map(PathBuf::as_path))
    {
        files.extend(files_under(folder, &source.root));
    }
    let needs_network = missing.remote.is_some();
    Ok(HelmMaterials {
        materials: Materials {
            rendering,
            files,
            needs_network,
        },
        name,
        needs_dependencies: source.chart.folder().is_some()
            && (needs_network || !missing.local.is_empty()),
        value_files,
        file_parameters,
    })
}

/// The settings to render with, if a source that downloads `remote` may be rendered.
fn permission<'a>(options: &'a Options, remote: Option<&str>) -> Result<&'a Rendering, Unread> {
    let rendering = options.rendering.as_ref();
    if let Some(remote) = remote
        && !rendering.is_some_and(|rendering| rendering.may_use_network)
    {
        return Err(Unread::skipped(SkipReason::Remote, remote));
    }
    rendering.ok_or(Unread::skipped(SkipReason::NotRendered, ""))
}

/// A file that the Helm settings name. None if it is missing and may be.
fn named_file(
    source: &HelmSource,
    written: &str,
    chart_name: &str,
) -> Result<Option<PathBuf>, Unread> {
    let found = source.found_files.iter().find(|(name, _)| name == written);
    if written.contains("://") {
        Err(Unread::skipped(
            SkipReason::Remote,
            "a values file at a URL",
        ))
    } else if let Some((_, path)) = found {
        Ok(Some(path.clone()))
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
fn missing_dependencies(folder: &Path, namer: &Namer) -> Result<MissingCharts, InputError> {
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
            documents.extend(read_documents(&file, namer)?);
        }
    }

    let mut all = MissingCharts::default();
    let mut is_any_missing = false;
    for dependency in documents
        .iter()
        .flat_map(|document| document.root().get("dependencies").items())
    {
        let name = dependency.get("name").str();
        let repository = dependency.get("repository").str();
        is_any_missing |= !vendored.iter().any(|entry| entry.starts_with(name));
        if let Some(path) = repository.strip_prefix("file://") {
            all.local.push(normalized(&folder.join(path)));
        } else if !repository.is_empty() {
            all.remote.get_or_insert(format!("the dependency {name}"));
        }
    }
    Ok(if is_any_missing {
        all
    } else {
        MissingCharts::default()
    })
}

/// The files at or below `path` that are really inside `root`.
fn files_under(path: &Path, root: &Path) -> impl Iterator<Item = PathBuf> {
    let walk = WalkDir::new(path).follow_links(true).into_iter();
    let entries = walk
        .filter_entry(|entry| entry.file_name() != ".git")
        .flatten();
    let files = entries
        .filter(|entry| entry.file_type().is_file())
        .map(walkdir::DirEntry::into_path);
    files.filter(move |file| file.starts_with(root) && is_really_in(file, root))
}
