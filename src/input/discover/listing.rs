//! Sorts the files of a folder into plain manifests, kustomizations and charts.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};

use foldhash::HashSet;
use rayon::prelude::*;

use crate::input::inventory::Inventory;
use crate::input::kustomization::{self, Kustomization};
use crate::input::options::Options;
use crate::input::paths::{Namer, is_manifest_name};
use crate::input::walk::walker;
use crate::yaml::InputError;

/// Each list is sorted.
#[derive(Debug)]
pub struct Listing {
    /// The files that may be manifests, and belong to no chart or kustomization.
    pub plain_files: Vec<PathBuf>,
    /// The folders of the kustomizations that no other one builds on.
    pub kustomizations: Vec<PathBuf>,
    /// The folders of the charts that nothing else holds.
    pub charts: Vec<PathBuf>,
}

/// The charts and kustomizations below a folder.
struct Owners<'a> {
    linted_folder: &'a Path,
    charts: BTreeSet<PathBuf>,
    kustomizations: BTreeSet<PathBuf>,
    /// The files and folders that kustomizations load.
    used: HashSet<PathBuf>,
    /// The kustomizations that are only meant to be included.
    parts: HashSet<PathBuf>,
}

pub fn list(folder: &Path, options: &Options, inventory: &mut Inventory) -> Listing {
    let mut files = files_in(folder, options, inventory);
    let owners = Owners::among(&files, folder, &options.namer);
    files.retain(|file| is_manifest_name(file) && !owners.hold(file));
    Listing {
        plain_files: files,
        kustomizations: owners
            .kustomizations
            .iter()
            .filter(|folder| owners.is_root_kustomization(folder))
            .cloned()
            .collect(),
        charts: owners
            .charts
            .iter()
            .filter(|folder| owners.is_root_chart(folder))
            .cloned()
            .collect(),
    }
}

fn files_in(folder: &Path, options: &Options, inventory: &mut Inventory) -> Vec<PathBuf> {
    let mut files = Vec::new();
    for entry in walker(folder).follow_links(true).build() {
        match entry {
            Ok(entry) if entry.file_type().is_some_and(|kind| kind.is_file()) => {
                files.push(entry.into_path())
            }
            Ok(_) => {}
            Err(error) => report(&error, folder, &options.namer, inventory),
        }
    }
    files.retain(|file| !options.is_excluded(file));
    files.sort();
    files
}

impl<'a> Owners<'a> {
    fn among(files: &[PathBuf], linted_folder: &'a Path, namer: &Namer) -> Self {
        let mut owners = Self {
            linted_folder,
            charts: folders_with(files, &["Chart.yaml"]),
            kustomizations: folders_with(files, &kustomization::FILE_NAMES),
            used: HashSet::default(),
            parts: HashSet::default(),
        };
        // One that cannot be read counts as a root, whose build then says what is wrong.
        let read =
            |folder: &PathBuf| Some((folder.clone(), Kustomization::read(folder, namer).ok()?));
        let readable: Vec<_> = owners.kustomizations.par_iter().filter_map(read).collect();
        for (folder, kustomization) in readable {
            if !kustomization.stands_alone() {
                owners.parts.insert(folder);
            }
            owners.used.extend(kustomization.references.local);
        }
        owners
    }

    fn hold(&self, file: &Path) -> bool {
        self.is_in_chart(file) || self.is_in_kustomization(file) || self.used.contains(file)
    }

    fn is_in_chart(&self, path: &Path) -> bool {
        path.ancestors()
            .skip(1)
            .any(|above| self.charts.contains(above))
    }

    fn is_in_kustomization(&self, file: &Path) -> bool {
        // A kustomization at the top does not make the whole repository its own.
        let owns_it = |above: &Path| above != self.linted_folder || file.parent() == Some(above);
        file.ancestors()
            .skip(1)
            .any(|above| self.kustomizations.contains(above) && owns_it(above))
    }

    fn is_root_kustomization(&self, folder: &Path) -> bool {
        let is_part = self.parts.contains(folder) && folder != self.linted_folder;
        !is_part && !self.used.contains(folder) && !self.is_in_chart(folder)
    }

    fn is_root_chart(&self, folder: &Path) -> bool {
        let is_loaded_whole =
            |above: &Path| self.used.contains(above) && !self.kustomizations.contains(above);
        !self.is_in_chart(folder)
            && !self.kustomizations.contains(folder)
            && !folder.ancestors().any(is_loaded_whole)
            && !is_library(folder)
    }
}

/// The folders that hold a file with one of these names.
fn folders_with(files: &[PathBuf], names: &[&str]) -> BTreeSet<PathBuf> {
    let marks = files
        .iter()
        .filter(|file| names.iter().any(|name| file.ends_with(name)));
    marks
        .filter_map(|file| file.parent())
        .map(PathBuf::from)
        .collect()
}

/// A library chart renders nothing by itself.
fn is_library(chart: &Path) -> bool {
    let text = fs::read_to_string(chart.join("Chart.yaml")).unwrap_or_default();
    text.lines().any(|line| line.trim_end() == "type: library")
}

/// What cannot be walked is an error if it could hold manifests, and otherwise a notice.
fn report(error: &ignore::Error, path: &Path, namer: &Namer, inventory: &mut Inventory) {
    let cause = match error {
        ignore::Error::WithPath { path, err } => return report(err, path, namer, inventory),
        ignore::Error::WithDepth { err, .. } => return report(err, path, namer, inventory),
        ignore::Error::Loop { child, .. } => {
            inventory
                .notices
                .push(format!("{}: symlink loop, not followed", namer.name(child)));
            return;
        }
        _ if path.is_symlink() => "a symlink that is broken or loops".into(),
        _ => error
            .io_error()
            .map_or_else(|| error.to_string(), |error| error.kind().to_string()),
    };
    let error = InputError::new(namer.name(path), format!("cannot be read: {cause}"));
    if is_manifest_name(path) || path.is_dir() {
        inventory.errors.push(error);
    } else {
        inventory.notices.push(error.to_string());
    }
}
