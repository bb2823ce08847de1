//! The stage that finds the units: every Application that resolves in a folder, and then whatever is left.

mod ledger;
mod leftovers;
mod listing;
mod search;

use std::path::{Path, PathBuf};

use foldhash::HashSet;
use rayon::prelude::*;

use super::files::{
    FileContent, STANDARD_INPUT_NAME, is_standard_input, may_hold_applications, read_found,
};
use super::inventory::{Discovery, Extent, SkipReason, SourceResult, UnplacedUnit};
use super::links::refuse_tracked_escape;
use super::options::{Grouping, Options};
use super::repository::Repository;
use super::resolve::ResolvedSource;
use super::source::Reading;
use super::tree::Tree;
use crate::argo::{UnitKind, application};
use crate::yaml::InputError;
use search::Search;

pub fn discover(paths: &[PathBuf], options: &Options) -> Discovery {
    let mut discovery = Discovery::default();
    let mut files_of_one_unit = Vec::new();
    for path in paths {
        if let Err(error) = refuse_tracked_escape(path, &options.namer, &options.access) {
            discovery.inventory.errors.push(error);
        } else if path.is_dir() {
            discover_folder(path, options, &mut discovery);
        } else if options.grouping == Grouping::All {
            files_of_one_unit.push(path.clone());
        } else {
            discover_files(std::slice::from_ref(path), options, &mut discovery);
        }
    }
    discover_files(&files_of_one_unit, options, &mut discovery);
    list_unfollowed(&mut discovery);
    discovery
}

/// Lists the Applications of named files, unless a folder has led to them too.
fn list_unfollowed(discovery: &mut Discovery) {
    if discovery.unfollowed.is_empty() {
        return;
    }
    let owners = discovery.units.iter().filter_map(|unit| unit.kind.owner());
    let mut seen: HashSet<_> = owners.map(application::identity).collect();
    for owner in std::mem::take(&mut discovery.unfollowed) {
        if seen.insert(application::identity(&owner)) {
            discovery.skip(
                owner.written.to_string(),
                SkipReason::NotFollowed,
                String::new(),
                Extent::Files,
            );
        }
    }
}

/// Makes one unit of files that the user named. They are in no repository, so no source can be resolved from them.
fn discover_files(paths: &[PathBuf], options: &Options, discovery: &mut Discovery) {
    let mut search = Search::new(None, options, discovery);
    let read = |path: &PathBuf| {
        search
            .reader
            .read(&ResolvedSource::Named(path.clone()))
            .result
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
    let repository = Repository::new(&folder, options);
    let top = repository.top().to_path_buf();
    let tree = options.tree(&top);
    let listing = listing::list(tree, &folder, options);
    let mut search = Search::new(Some(repository), options, discovery);

    let contents: Vec<FileContent> = listing
        .plain_files
        .par_iter()
        .map(|file| read_found(tree, file))
        .collect();
    let in_plain_files =
        search::applications_and_sets(contents.iter().flat_map(FileContent::objects));
    search.reader.known_files = listing.plain_files.iter().cloned().zip(contents).collect();
    search.follow(in_plain_files);

    let kustomization = |folder| ResolvedSource::plain_kustomization(&top, folder);
    let chart = |folder| ResolvedSource::plain_chart(&top, folder, options);
    let mut roots: Vec<_> = listing
        .root_kustomizations
        .into_iter()
        .map(kustomization)
        .collect();
    roots.extend(listing.root_charts.into_iter().map(chart));
    add_unclaimed_roots(&mut search, tree, roots, &folder);
    ledger::add_unused_components(&mut search, tree, listing.components);
    // A base that nothing has reached by now is one of several that include each other.
    for base in listing.bases {
        if !search.claims.accounts_for(&base) {
            add_unclaimed_roots(&mut search, tree, vec![kustomization(base)], &folder);
        }
    }
    let missing_tools = search.reader.renderer.missing_tools();
    search.discovery.inventory.errors.extend(missing_tools);
    leftovers::add(&mut search, tree, &folder, listing.plain_files);
    ledger::add_rest(
        &mut search,
        tree,
        &folder,
        listing.other_files,
        listing.gaps,
    );
}

/// Makes a unit of each kustomization and chart that no Application claims.
fn add_unclaimed_roots(
    search: &mut Search,
    tree: Tree,
    mut roots: Vec<ResolvedSource>,
    linted_folder: &Path,
) {
    let is_claimed = |search: &Search, root: &ResolvedSource| {
        root.folder()
            .is_some_and(|folder| search.claims.owns(folder))
    };
    roots.retain(|root| !is_claimed(search, root));
    let readings: Vec<Reading> = roots
        .par_iter()
        .map(|root| search.reader.read(root))
        .collect();
    // One root may render the Applications that claim the others.
    search.follow(search::applications_and_sets(
        readings.iter().flat_map(|reading| reading.result.objects()),
    ));

    let unclaimed: Vec<_> = roots
        .iter()
        .zip(readings)
        .filter(|(root, _)| !is_claimed(search, root))
        .collect();
    for (root, mut reading) in unclaimed {
        let folder = root.folder().unwrap_or(linted_folder);
        // The Applications say what is synced. None of them syncs this, so it need not build, unless it holds more.
        if let SourceResult::Failed(error) = &reading.result
            && folder != linted_folder
            && search.has_applications()
            && !reading
                .traits
                .claims
                .owned()
                .any(|file| may_hold_applications(tree, file))
        {
            search
                .discovery
                .inventory
                .notices
                .push(format!("skipped {error}"));
            reading.result = SourceResult::Skipped(SkipReason::Broken, error.to_string());
        }
        let mut unit =
            UnplacedUnit::new(search.options.namer.unit_name(folder), UnitKind::Unclaimed);
        unit.storage = reading.traits.storage;
        unit.outline = reading.traits.outline;
        if !reading.result.is_read() {
            search
                .discovery
                .inventory
                .unread_files
                .extend(reading.traits.claims.owned().cloned());
        }
        search.discovery.add(unit, vec![reading.result]);
        search.claims.add(reading.traits.claims);
    }
}
