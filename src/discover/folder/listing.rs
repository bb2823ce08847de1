//! Sorts the files of a folder into plain manifests, kustomizations, charts and the rest.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use foldhash::HashSet;
use rayon::prelude::*;

use crate::files::{Gap, Reach, Tree, may_hold_applications};
use crate::paths::is_manifest_name;
use crate::render::{Aim, Closure, Context, Kustomization, kustomization};

/// Each list is sorted, and holds nothing that the config excludes.
#[derive(Default)]
pub struct Listing {
    /// The files that are checked even if no Application claims them.
    pub plain_files: Vec<PathBuf>,
    /// The folders of the kustomizations that no other one builds on.
    pub root_kustomizations: Vec<PathBuf>,
    /// The folders of the charts that nothing else holds.
    pub root_charts: Vec<PathBuf>,
    /// The folders of the other kustomizations that can be built by themselves.
    pub bases: Vec<PathBuf>,
    /// The folders of the kustomizations that are only meant to be included.
    pub components: Vec<PathBuf>,
    /// The files that are only checked as part of a source.
    pub other_files: Vec<PathBuf>,
    pub gaps: Vec<(PathBuf, Gap)>,
}

/// The charts and kustomizations below a folder.
struct Owners<'a> {
    linted_folder: &'a Path,
    charts: BTreeSet<PathBuf>,
    /// By folder. None for one that cannot be read, which counts as a root so that its build says what is wrong.
    kustomizations: BTreeMap<PathBuf, Option<Kustomization>>,
    /// The files and folders that kustomizations load.
    used: HashSet<PathBuf>,
}

pub fn list(tree: Tree, folder: &Path, context: &Context) -> Listing {
    let mut found = tree.list(folder, Reach::LinkedFolders);
    found
        .gaps
        .retain(|(path, _)| !context.options.is_excluded(path));
    let files = found
        .files
        .into_iter()
        .filter(|file| !context.options.is_excluded(file));
    let (hidden, visible): (Vec<_>, Vec<_>) = files
        .partition(|file| is_hidden(file, folder) && context.options.named_unit(file).is_none());
    let owners = Owners::among(&visible, folder, tree, context);

    let mut listing = Listing {
        other_files: hidden,
        gaps: found.gaps,
        ..Listing::default()
    };
    for file in visible {
        if is_manifest_name(&file)
            && (!owners.hold(&file) || owners.is_applied_by_hand(tree, &file))
        {
            listing.plain_files.push(file);
        } else {
            listing.other_files.push(file);
        }
    }
    listing.other_files.sort();
    for (folder, kustomization) in &owners.kustomizations {
        let stands_alone = kustomization
            .as_ref()
            .is_none_or(Kustomization::stands_alone)
            || folder == owners.linted_folder;
        let list = match (stands_alone, owners.used.contains(folder)) {
            _ if owners.chart_above(folder).is_some() => continue,
            (true, false) => &mut listing.root_kustomizations,
            (true, true) => &mut listing.bases,
            (false, _) => &mut listing.components,
        };
        list.push(folder.clone());
    }
    for chart in &owners.charts {
        if is_library(tree, chart) {
            // Its templates only define what other charts use.
            listing
                .other_files
                .retain(|file| !file.starts_with(chart.join("templates")));
        } else if owners.is_root_chart(chart) {
            listing.root_charts.push(chart.clone());
        }
    }
    listing
}

/// Hidden folders mostly hold what is switched off, or is for other tools.
pub fn is_hidden(path: &Path, linted_folder: &Path) -> bool {
    let below = path.strip_prefix(linted_folder).unwrap_or(Path::new(""));
    below
        .iter()
        .any(|part| part.as_encoded_bytes().starts_with(b"."))
}

impl<'a> Owners<'a> {
    fn among(files: &[PathBuf], linted_folder: &'a Path, tree: Tree, context: &Context) -> Self {
        let folders = folders_with(files, &kustomization::FILE_NAMES);
        let read = |folder: PathBuf| {
            let kustomization = Kustomization::read(tree, &folder).ok();
            (folder, kustomization)
        };
        let kustomizations: BTreeMap<_, _> = folders.into_par_iter().map(read).collect();
        let mut used = HashSet::default();
        for kustomization in kustomizations.values().flatten() {
            used.extend(kustomization.named_paths());
            // The configuration of a plugin names further files and charts.
            if kustomization.configures_plugins() {
                let closure = Closure::of(kustomization.clone(), tree.root, context, Aim::Survey);
                used.extend(closure.files().chain(&closure.charts).cloned());
                used.extend(
                    closure
                        .folders
                        .into_iter()
                        .filter(|folder| *folder != kustomization.folder),
                );
            }
        }
        Self {
            linted_folder,
            charts: folders_with(files, &["Chart.yaml"]),
            used,
            kustomizations,
        }
    }

    fn hold(&self, file: &Path) -> bool {
        self.chart_above(file).is_some()
            || self.kustomizations_above(file).next().is_some()
            || self.used.contains(file)
    }

    fn chart_above<'p>(&self, path: &'p Path) -> Option<&'p Path> {
        path.ancestors()
            .skip(1)
            .filter(|above| self.charts.contains(*above))
            .last()
    }

    fn kustomizations_above<'p>(
        &self,
        file: &'p Path,
    ) -> impl Iterator<Item = (&'p Path, &Option<Kustomization>)> {
        // A kustomization at the top does not make the whole repository its own.
        let owns_it =
            move |above: &&Path| *above != self.linted_folder || file.parent() == Some(above);
        let folders = file.ancestors().skip(1).filter(owns_it);
        folders.filter_map(|above| Some((above, self.kustomizations.get(above)?)))
    }

    /// Whether it is a file of Applications that lies with a chart or a kustomization without being part of it, as
    /// the root of an app of apps often does.
    fn is_applied_by_hand(&self, tree: Tree, file: &Path) -> bool {
        let is_deep_in_chart = self
            .chart_above(file)
            .is_some_and(|chart| file.parent() != Some(chart));
        // What a kustomization names in a comment has been switched off.
        let is_left_out = |(folder, kustomization): (&Path, &Option<Kustomization>)| {
            kustomization.as_ref().is_none_or(|kustomization| {
                kustomization.mentions(file.strip_prefix(folder).unwrap_or(file))
            })
        };
        !self.used.contains(file)
            && !is_deep_in_chart
            && !kustomization::FILE_NAMES
                .iter()
                .any(|name| file.ends_with(name))
            && !self.kustomizations_above(file).any(is_left_out)
            && may_hold_applications(tree, file)
    }

    fn is_root_chart(&self, folder: &Path) -> bool {
        let is_loaded_whole =
            |above: &Path| self.used.contains(above) && !self.kustomizations.contains_key(above);
        self.chart_above(folder).is_none()
            && !self.kustomizations.contains_key(folder)
            && !folder.ancestors().any(is_loaded_whole)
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
fn is_library(tree: Tree, chart: &Path) -> bool {
    let bytes = tree.read(&chart.join("Chart.yaml")).unwrap_or_default();
    String::from_utf8_lossy(&bytes)
        .lines()
        .any(|line| line.trim_end() == "type: library")
}
