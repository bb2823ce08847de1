//! Sorts the files of a folder into plain manifests, kustomizations and charts.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use rayon::prelude::*;

use super::files::{Namer, is_manifest_name};
use super::kustomization::{self, Kustomization};
use super::{Inventory, Options};
use crate::yaml::InputError;

#[derive(Default)]
pub struct Listing {
    /// Files that may be manifests: those that belong to no chart or kustomization.
    pub plain: Vec<PathBuf>,
    /// Kustomizations that no other one builds on.
    pub kustomize_roots: Vec<PathBuf>,
    pub charts: Vec<PathBuf>,
}

pub fn is_excluded(path: &Path, options: &Options, namer: &Namer) -> bool {
    !options.exclude.is_empty()
        && namer
            .original(path)
            .strip_prefix(&options.base)
            .is_ok_and(|path| path.ancestors().any(|it| options.exclude.is_match(it)))
}

/// Honours `.gitignore`. The user's global ignore file is left out, so that a hook and CI see the same files.
pub fn walker(folder: &Path) -> ignore::WalkBuilder {
    let mut walker = ignore::WalkBuilder::new(folder);
    walker
        .git_global(false)
        .ignore(false)
        .require_git(super::git::root_of(folder).is_some());
    walker
}

pub fn list(folder: &Path, options: &Options, namer: &Namer, inventory: &mut Inventory) -> Listing {
    let mut files = Vec::new();
    for entry in walker(folder).follow_links(true).build() {
        match entry {
            Ok(entry) if entry.file_type().is_some_and(|kind| kind.is_file()) => {
                files.push(entry.into_path())
            }
            Ok(_) => {}
            Err(error) => report(&error, folder, namer, inventory),
        }
    }
    files.retain(|file| !is_excluded(file, options, namer));
    files.sort();

    let folders_with = |names: &[&str]| -> BTreeSet<PathBuf> {
        let marked = files.iter().filter(|file| {
            file.file_name()
                .is_some_and(|name| names.iter().any(|known| name == *known))
        });
        marked
            .filter_map(|file| file.parent())
            .map(Path::to_path_buf)
            .collect()
    };
    let (charts, kustomized) = (
        folders_with(&["Chart.yaml"]),
        folders_with(&kustomization::FILE_NAMES),
    );
    let kustomizations: Vec<_> = kustomized
        .par_iter()
        .map(|folder| (folder, Kustomization::read(folder, namer)))
        .collect();
    let used: foldhash::HashSet<&Path> = kustomizations
        .iter()
        .flat_map(|(_, it)| it)
        .flat_map(|it| &it.local)
        .map(PathBuf::as_path)
        .collect();
    let in_chart = |path: &Path| path.ancestors().skip(1).any(|above| charts.contains(above));
    // A kustomization at the top does not make the whole repository its own.
    let in_kustomization = |path: &Path| {
        path.ancestors()
            .skip(1)
            .enumerate()
            .any(|(depth, above)| kustomized.contains(above) && (depth == 0 || above != folder))
    };
    let top = folder;
    let is_root = |(folder, read): &&(&PathBuf, Result<Kustomization, InputError>)| {
        !used.contains(folder.as_path())
            && !in_chart(folder)
            && (*folder == top || read.as_ref().map_or(true, Kustomization::stands_alone))
    };
    let is_own_chart = |chart: &&PathBuf| {
        !in_chart(chart)
            && !std::fs::read_to_string(chart.join("Chart.yaml"))
                .is_ok_and(|text| text.lines().any(|line| line.trim_end() == "type: library"))
            && !kustomized.contains(*chart)
            && !chart
                .ancestors()
                .any(|it| used.contains(it) && !kustomized.contains(it))
    };
    Listing {
        kustomize_roots: kustomizations
            .iter()
            .filter(is_root)
            .map(|(folder, _)| (*folder).clone())
            .collect(),
        charts: charts.iter().filter(is_own_chart).cloned().collect(),
        plain: files
            .iter()
            .filter(|file| {
                is_manifest_name(file)
                    && !in_chart(file)
                    && !in_kustomization(file)
                    && !used.contains(file.as_path())
            })
            .cloned()
            .collect(),
    }
}

fn report(error: &ignore::Error, path: &Path, namer: &Namer, inventory: &mut Inventory) {
    match error {
        ignore::Error::WithPath { path, err } => report(err, path, namer, inventory),
        ignore::Error::WithDepth { err, .. } => report(err, path, namer, inventory),
        ignore::Error::Loop { child, .. } => inventory
            .notices
            .push(format!("{}: symlink loop, not followed", namer.name(child))),
        _ => {
            let cause = match path.is_symlink() {
                true => "a symlink that is broken or loops".into(),
                false => error
                    .io_error()
                    .map_or_else(|| error.to_string(), |error| error.kind().to_string()),
            };
            let error = InputError::new(namer.name(path), format!("cannot be read: {cause}"));
            if is_manifest_name(path) || path.is_dir() {
                inventory.errors.push(error)
            } else {
                inventory.notices.push(error.to_string())
            }
        }
    }
}
