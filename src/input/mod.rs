//! Finds, reads and renders the input, and groups it into units. All reading of manifests and all calls of git,
//! kustomize and helm happen here.
//!
//! | Stage | From | To |
//! | --- | --- | --- |
//! | [`discover`] | the paths that the user gave | Applications, and the sources that none of them claims |
//! | [`resolve`] | one source of an Application | a folder or chart, and the tool for it |
//! | [`obtain`] | that | all files that the tool needs, with those of [`downloads`] |
//! | [`render`] | those | objects |
//! | [`place`] | the objects of all units | resources with a cluster and a namespace |
//!
//! [`source`] takes one source through the three stages in the middle. All but the last run again if they uncover
//! something of Argo CD's [`setup`] that changes what a source gives.

mod chart_values;
mod checkout;
mod claims;
mod discover;
mod downloads;
mod files;
pub mod git;
mod git_generator;
mod git_tree;
mod helm_process;
mod helm_values;
mod inventory;
mod kustomization;
mod layout;
mod links;
mod obtain;
mod options;
mod paths;
mod place;
mod placeholders;
mod render;
mod repository;
mod resolve;
mod revision;
mod sealed;
mod setup;
mod source;
mod tool;
mod tree;

use std::path::PathBuf;
use std::sync::Arc;

pub use downloads::{Demand, Downloads, FetchFailure, FetchLimits, Fetcher, Mirror, Wanted};
pub use files::is_standard_input;
pub use inventory::{Commit, Environment, Extent, Inventory, SkipReason, Skipped, SkippedArgo};
pub use kustomization::{GENERATED_MARK, find as find_kustomization};
pub use links::{escaping_link, refuse_tracked_escape};
pub use options::{
    DeclaredInstall, Grouping, MappedRepository, NamedUnit, Options, Previous, Rendering,
};
pub use paths::{Namer, relative_text, working_folder};
pub use render::act_as_helm;
pub use setup::{Declared, DeclaredChart, KubeVersion};
pub use tree::{FileAccess, real_location};

use crate::knowledge::Knowledge;
use crate::yaml::InputError;
use inventory::Discovery;
use revision::{Depth, RevisionCopy};
use setup::{Learnt, Setup};

/// A plugin can uncover clusters, whose Applications uncover CRDs, which uncover further Applications.
const MAX_READINGS: usize = 5;

pub fn load(
    paths: &[PathBuf],
    previous: Option<&Previous>,
    options: &Options,
    knowledge: &Knowledge,
) -> Result<Inventory, InputError> {
    let mut discovery = discover(paths, options, knowledge);
    discovery
        .inventory
        .note_wanted(options.downloads.take_wanted());
    let before = match previous {
        None => Discovery::default(),
        Some(Previous::Path(path)) => discover_at_path(path, options, knowledge)?,
        Some(Previous::Revision(revision)) => {
            let notices = &mut discovery.inventory.notices;
            discover_at_revision(paths, revision, options, knowledge, notices)
                .map_err(|cause| InputError::new("--from-git", cause))?
        }
    };
    let wanted = &mut discovery.inventory.wanted;
    for old in options.downloads.take_wanted() {
        if !wanted.iter().any(|new| new.remote == old.remote) {
            wanted.push(Wanted {
                demand: Demand::Previous,
                ..old
            });
        }
    }
    Ok(place::place(discovery, before, options, knowledge))
}

/// Reads the input until that teaches nothing more that bears on it.
fn discover(paths: &[PathBuf], options: &Options, knowledge: &Knowledge) -> Discovery {
    let mut learnt = Learnt::default();
    let mut readings = 0;
    loop {
        let setup = Arc::new(Setup::new(&options.declared, knowledge, learnt));
        let mut discovery = discover::discover(
            paths,
            &Options {
                setup: setup.clone(),
                ..options.clone()
            },
        );
        let stand_ins = place::stand_ins(discovery.outlined.iter(), options, knowledge);
        learnt = Learnt::from(&discovery.units, &stand_ins, setup.learnt());
        readings += 1;
        let is_outdated = setup.is_outdated_by(&learnt);
        if is_outdated && readings < MAX_READINGS {
            options.downloads.take_wanted();
            continue;
        }
        if is_outdated {
            let notice = format!(
                "the clusters, plugins or CRDs that were found still change after \
                 {MAX_READINGS} passes over the repository, so some Applications may be \
                 missing"
            );
            discovery.inventory.notices.push(notice);
        }
        return Discovery {
            learnt,
            ..discovery
        };
    }
}

fn discover_at_path(
    path: &PathBuf,
    options: &Options,
    knowledge: &Knowledge,
) -> Result<Discovery, InputError> {
    let discovery = discover(std::slice::from_ref(path), options, knowledge);
    match discovery.inventory.errors.first() {
        Some(error) => Err(error.clone()),
        None => Ok(discovery),
    }
}

/// What could not be read at the revision is only a notice, so that the commit which repairs it can pass.
fn discover_at_revision(
    paths: &[PathBuf],
    revision: &str,
    options: &Options,
    knowledge: &Knowledge,
    notices: &mut Vec<String>,
) -> Result<Discovery, String> {
    let on_disk = paths.iter().filter(|path| !is_standard_input(path));
    let real_paths: Vec<PathBuf> = on_disk
        .filter_map(|path| path.canonicalize().ok())
        .collect();
    let Some(first) = real_paths.first() else {
        return Err("needs a file or folder; for standard input use --from".into());
    };
    let Some(root) = git::root_of(first) else {
        return Err(format!(
            "{} is not in a git repository",
            options.namer.name(first)
        ));
    };
    let Some(tree) = git::tree_of(&root, revision)? else {
        notices.push(
            "the repository has no commit yet, so nothing is assumed to be in the cluster already"
                .into(),
        );
        return Ok(Discovery::default());
    };
    let cannot_copy = |cause: String| format!("cannot copy `{revision}`: {cause}");
    let copy =
        Arc::new(RevisionCopy::of(&root, &tree).map_err(|error| cannot_copy(error.to_string()))?);
    let mut copied_paths = Vec::new();
    for path in real_paths
        .iter()
        .filter_map(|path| path.strip_prefix(&root).ok())
    {
        let copied = copy.folder.join(path);
        copy.provide(&copied, Depth::Glance);
        if copied.exists() {
            copied_paths.push(copied);
        }
    }
    let options = Options {
        namer: options.namer.for_copy(copy.folder.clone(), root, revision),
        access: options.access.with_revision(copy.clone()),
        ..options.clone()
    };
    let discovery = discover(&copied_paths, &options, knowledge);
    if let Some(cause) = copy.failure() {
        return Err(cannot_copy(cause));
    }
    for error in &discovery.inventory.errors {
        notices.push(format!(
            "left out of the earlier revision that stands for the live cluster: {error}"
        ));
    }
    Ok(Discovery {
        is_base_revision: true,
        ..discovery
    })
}
