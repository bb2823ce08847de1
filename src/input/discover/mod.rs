//! The stage that finds the units: every Application that resolves in a folder, and then whatever is left.

mod application;
mod ledger;
mod leftovers;
mod listing;
mod roots;
mod search;
mod sites;

use std::path::{Path, PathBuf};

use foldhash::HashSet;
use rayon::prelude::*;

use super::files::{FileContent, STANDARD_INPUT_NAME, is_standard_input, read_found};
use super::inventory::{Discovery, Extent, SkipReason, SourceResult, UnplacedUnit};
use super::links::refuse_tracked_escape;
use super::options::{Grouping, Options};
use super::repository::Repository;
use super::resolve::ResolvedSource;
use crate::argo::UnitKind;
use crate::argo::application::identity;
use crate::kube::Name;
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
    let mut seen: HashSet<_> = owners.map(identity).collect();
    for owner in std::mem::take(&mut discovery.unfollowed) {
        if seen.insert(identity(&owner)) {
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
    search.follow(held, Name::default(), None);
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
    search.follow(in_plain_files, Name::default(), None);

    roots::add(
        &mut search,
        tree,
        listing.root_kustomizations,
        listing.root_charts,
        &folder,
    );
    roots::add_components(&mut search, tree, listing.components.clone());
    ledger::add_unused_components(&mut search, tree, listing.components);
    // A base that nothing has reached by now is one of several that include each other.
    for base in listing.bases {
        if !search.claims.accounts_for(&base) {
            roots::add(&mut search, tree, vec![base], Vec::new(), &folder);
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
