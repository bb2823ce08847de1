//! The stage that finds the units: every Application that resolves in a folder, and then whatever is left.

mod leftovers;
mod listing;
mod search;

use std::path::{Path, PathBuf};

use rayon::prelude::*;

use super::files::{FileContent, STANDARD_INPUT_NAME, is_standard_input, read_found};
use super::inventory::{Discovery, SkipReason, SourceResult, UnplacedUnit};
use super::options::{Grouping, Options};
use super::repository::Repository;
use super::resolve::ResolvedSource;
use crate::argo::UnitKind;
use crate::yaml::InputError;
use listing::Listing;
use search::Search;

pub fn discover(paths: &[PathBuf], options: &Options) -> Discovery {
    let mut discovery = Discovery::default();
    let mut files_of_one_unit = Vec::new();
    for path in paths {
        if path.is_dir() {
            discover_folder(path, options, &mut discovery);
        } else if options.grouping == Grouping::All {
            files_of_one_unit.push(path.clone());
        } else {
            discover_files(std::slice::from_ref(path), options, &mut discovery);
        }
    }
    discover_files(&files_of_one_unit, options, &mut discovery);
    discovery
}

/// Makes one unit of files that the user named. They are in no repository, so no source can be resolved from them.
fn discover_files(paths: &[PathBuf], options: &Options, discovery: &mut Discovery) {
    let mut search = Search::new(None, options, discovery);
    let read = |path: &PathBuf| {
        search
            .reader
            .read(&ResolvedSource::Named(path.clone()), &mut Vec::new())
    };
    let sources: Vec<SourceResult> = paths.iter().map(read).collect();
    let first_read = sources
        .iter()
        .position(|source| matches!(source, SourceResult::Read(_)));
    let Some(namesake) = paths.get(first_read.unwrap_or(0)) else {
        return;
    };
    let name = if is_standard_input(namesake) {
        STANDARD_INPUT_NAME.into()
    } else {
        options.namer.unit_name(&options.namer.absolute(namesake))
    };
    let held = search::applications_and_sets(sources.iter().flat_map(SourceResult::objects));
    search
        .discovery
        .add(UnplacedUnit::new(name, UnitKind::Unclaimed), sources);
    search.follow(held);
}

fn discover_folder(path: &Path, options: &Options, discovery: &mut Discovery) {
    let folder = match path.canonicalize() {
        Ok(folder) => folder,
        Err(error) => {
            discovery
                .inventory
                .errors
                .push(InputError::new(path.display().to_string(), error));
            return;
        }
    };
    let Listing {
        plain_files,
        kustomizations,
        charts,
    } = listing::list(&folder, options, &mut discovery.inventory);
    let repository = Repository::new(&folder, options);
    let top = repository.top().to_path_buf();
    let mut search = Search::new(Some(repository), options, discovery);

    let contents: Vec<FileContent> = plain_files
        .par_iter()
        .map(|file| read_found(file, &options.namer))
        .collect();
    let in_plain_files =
        search::applications_and_sets(contents.iter().flat_map(FileContent::objects));
    search.reader.known_files = plain_files.iter().cloned().zip(contents).collect();
    search.follow(in_plain_files);

    let kustomizations = kustomizations
        .into_iter()
        .map(|root| ResolvedSource::plain_kustomization(&top, root));
    let charts = charts
        .into_iter()
        .map(|root| ResolvedSource::plain_chart(&top, root, options));
    add_unclaimed_roots(&mut search, kustomizations.chain(charts).collect(), &folder);
    search
        .discovery
        .inventory
        .errors
        .extend(search.reader.renderer.missing_tools());
    leftovers::add(&mut search, &folder, plain_files);
}

/// Makes a unit of each kustomization and chart that no Application claims.
fn add_unclaimed_roots(search: &mut Search, mut roots: Vec<ResolvedSource>, linted_folder: &Path) {
    let is_claimed = |search: &Search, root: &ResolvedSource| {
        root.folder()
            .is_some_and(|folder| search.is_claimed(folder))
    };
    roots.retain(|root| !is_claimed(search, root));
    let reader = &search.reader;
    let results: Vec<SourceResult> = roots
        .par_iter()
        .map(|root| reader.read(root, &mut Vec::new()))
        .collect();
    // One root may render the Applications that claim the others.
    search.follow(search::applications_and_sets(
        results.iter().flat_map(SourceResult::objects),
    ));

    for (root, mut result) in roots.iter().zip(results) {
        let Some(folder) = root.folder().filter(|_| !is_claimed(search, root)) else {
            continue;
        };
        // The Applications say what is synced. None of them syncs this, so it need not build.
        if let SourceResult::Failed(error) = &result
            && folder != linted_folder
            && search.has_applications()
        {
            search
                .discovery
                .inventory
                .notices
                .push(format!("skipped {error}"));
            result = SourceResult::Skipped(SkipReason::Broken, error.to_string());
        }
        let mut unit =
            UnplacedUnit::new(search.options.namer.unit_name(folder), UnitKind::Unclaimed);
        unit.storage = root.storage();
        search.discovery.add(unit, vec![result]);
    }
}
