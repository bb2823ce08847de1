//! The stage that finds the units: every Application that resolves in a folder, and then whatever is left.

mod application;
mod ledger;
mod leftovers;
mod listing;
mod missing_values;
mod roots;
mod search;
mod sites;

use std::path::{Path, PathBuf};

use foldhash::HashSet;
use rayon::prelude::*;

use super::discovery::{Discovery, Guess, UnplacedUnit};
use super::inventory::Extent;
use super::repository::Repository;
use crate::argo::UnitKind;
use crate::argo::application::identity;
use crate::files::{
    FileContent, STANDARD_INPUT_NAME, Target, Tree, may_hold_applications, parse_objects,
    read_found,
};
use crate::kube::{Name, Object};
use crate::opaque;
use crate::options::Grouping;
use crate::paths::is_standard_input;
use crate::render::{Context, MadeUp, ResolvedSource, SkipReason, SourceReader, SourceResult};
use crate::yaml::{ErrorKind, SourceText};
use search::Search;

pub fn discover(paths: &[PathBuf], context: &Context, reader: &SourceReader) -> Discovery {
    let mut discovery = Discovery::default();
    let mut files_of_one_unit = Vec::new();
    for path in paths {
        if let Err(error) = context.files.refuse_tracked_escape(path) {
            discovery.inventory.errors.push(error);
        } else if let Target::Folder(folder) = context.files.named(path) {
            discover_folder(&folder, context, reader, &mut discovery);
        } else if context.options.grouping == Grouping::All {
            files_of_one_unit.push(path.clone());
        } else {
            discover_files(std::slice::from_ref(path), context, reader, &mut discovery);
        }
    }
    discover_files(&files_of_one_unit, context, reader, &mut discovery);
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
fn discover_files(
    paths: &[PathBuf],
    context: &Context,
    reader: &SourceReader,
    discovery: &mut Discovery,
) {
    let mut search = Search::new(None, context, reader, discovery);
    let read = |path: &PathBuf| search.read(&ResolvedSource::Named(path.clone())).result;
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
        context
            .files
            .namer
            .unit_name(&context.files.namer.absolute(namesake))
    };
    let held = search::applications_and_sets(sources.iter().flat_map(SourceResult::objects));
    search
        .discovery
        .add(UnplacedUnit::new(name, UnitKind::Unclaimed), sources);
    search.follow(held, Name::default(), None);
}

fn discover_folder(
    folder: &Path,
    context: &Context,
    reader: &SourceReader,
    discovery: &mut Discovery,
) {
    let repository = Repository::new(folder, context);
    let top = repository.top().to_path_buf();
    let tree = context.tree(&top);
    let listing = listing::list(tree, folder, context);
    let mut search = Search::new(Some(repository), context, reader, discovery);

    let mut contents: Vec<FileContent> = listing
        .plain_files
        .par_iter()
        .map(|file| read_found(tree, file))
        .collect();
    let in_plain_files =
        search::applications_and_sets(contents.iter().flat_map(FileContent::objects));
    search.follow(in_plain_files, Name::default(), None);
    for (file, content) in listing.plain_files.iter().zip(&mut contents) {
        if let FileContent::BrokenManifests(error) = content
            && !search.claims.owns(file)
            && let Some(applications) = in_template(tree, file)
        {
            error.kind = ErrorKind::UnrenderedTemplate;
            search.follow(
                applications,
                Name::default(),
                Some(Guess::MadeUp(MadeUp::Placeholders)),
            );
        }
    }

    roots::add(
        &mut search,
        tree,
        listing.root_kustomizations,
        listing.root_charts,
        folder,
    );
    roots::add_components(&mut search, tree, listing.components.clone());
    ledger::add_unused_components(&mut search, tree, listing.components);
    // A base that nothing has reached by now is one of several that include each other.
    for base in listing.bases {
        if !search.claims.accounts_for(&base) {
            roots::add(&mut search, tree, vec![base], Vec::new(), folder);
        }
    }
    let missing_tools = search.reader.renderer.missing_tools();
    search.discovery.inventory.errors.extend(missing_tools);
    leftovers::add(
        &mut search,
        tree,
        folder,
        listing.plain_files.into_iter().zip(contents),
    );
    ledger::add_rest(&mut search, tree, folder, listing.other_files, listing.gaps);
}

/// The Applications in a template that Ansible or Terraform fills in. None for a file that is simply broken.
fn in_template(tree: Tree, file: &Path) -> Option<Vec<Object>> {
    let source = tree
        .read_source(file)
        .ok()
        .filter(|_| may_hold_applications(tree, file))?;
    let objects = parse_objects(SourceText::from_text(
        &source.name,
        opaque::without_placeholders(source.text())?,
    ))
    .ok()?;
    Some(search::applications_and_sets(objects.iter()))
}
