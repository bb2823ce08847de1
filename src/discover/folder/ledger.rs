//! The last step in a folder: lists all that holds a Kubernetes object, or may, and that no unit has taken.
//!
//! Whatever the steps before it miss ends up here, so no file passes in silence.

use std::path::{Path, PathBuf};

use foldhash::HashSet;
use rayon::prelude::*;

use super::listing::is_hidden;
use super::search::Search;
use crate::discover::inventory::{Extent, Skipped};
use crate::files::{FileContent, Gap, Tree, may_hold_applications, read_found};
use crate::kube::Object;
use crate::paths::{is_manifest_name, may_be_yaml};
use crate::render::{Aim, Closure, Kustomization, SkipReason};
use crate::yaml::{ErrorKind, InputError};

/// Lists each Component that nothing includes once, in place of its patches and manifests.
pub fn add_unused_components(search: &mut Search, tree: Tree, mut folders: Vec<PathBuf>) {
    folders.retain(|folder| !search.claims.accounts_for(folder));
    for folder in folders {
        if search.claims.owns(&folder) {
            continue;
        }
        if let Ok(component) = Kustomization::read(tree, &folder) {
            Closure::of(component, tree.root, search.context, Aim::Survey)
                .claim(search.context, &mut search.claims);
        }
        skip(
            search,
            &folder,
            SkipReason::Unlisted,
            "no kustomization includes it",
        );
    }
}

pub fn add_rest(
    search: &mut Search,
    tree: Tree,
    linted_folder: &Path,
    files: Vec<PathBuf>,
    gaps: Vec<(PathBuf, Gap)>,
) {
    let reason_for = |file: &Path| {
        if is_hidden(file, linted_folder) {
            SkipReason::Hidden
        } else {
            SkipReason::Unlisted
        }
    };
    let mut candidates: Vec<(SkipReason, PathBuf)> = files
        .into_iter()
        .map(|file| (reason_for(&file), file))
        .collect();
    for (path, gap) in gaps {
        if gap == Gap::MaybeIgnored {
            candidates.push((SkipReason::Ignored, path));
        } else if !search.claims.owns(&path) {
            add_gap(search, tree, &path, gap, is_hidden(&path, linted_folder));
        }
    }
    candidates.retain(|(_, file)| may_be_yaml(file) && !search.claims.accounts_for(file));
    // A submodule in a hidden folder is a tool, such as wavelint itself, and its files are not the user's.
    candidates
        .retain(|(reason, file)| *reason != SkipReason::Hidden || !tree.is_in_submodule(file));
    let contents: Vec<FileContent> = candidates
        .par_iter()
        .map(|(_, file)| read_found(tree, file))
        .collect();

    let mut rendered = None;
    for ((reason, file), content) in candidates.iter().zip(contents) {
        let detail = match content {
            FileContent::Manifests(objects) => {
                let rendered = rendered.get_or_insert_with(|| rendered_from_charts(search));
                if objects
                    .iter()
                    .all(|object| rendered.contains(&content_hash(object)))
                {
                    continue;
                }
                objects[0].written.to_string()
            }
            FileContent::BrokenManifests(error)
                if is_manifest_name(file) && error.kind != ErrorKind::Kustomization =>
            {
                error.to_string()
            }
            _ => continue,
        };
        search.discovery.inventory.skipped.push(Skipped {
            hides_applications: *reason == SkipReason::Hidden && may_hold_applications(tree, file),
            ..Skipped::new(
                search.context.files.namer.unit_name(file),
                *reason,
                detail,
                Extent::Files,
            )
        });
    }
}

/// A template can bring in any file of its chart with `.Files`.
fn rendered_from_charts(search: &Search) -> HashSet<blake3::Hash> {
    let objects = search.discovery.units.iter().flat_map(|unit| &unit.objects);
    objects
        .filter(|object| object.helm_template().is_some())
        .map(content_hash)
        .collect()
}

fn content_hash(object: &Object) -> blake3::Hash {
    blake3::hash(object.root().to_json().to_string().as_bytes())
}

fn add_gap(search: &mut Search, tree: Tree, path: &Path, gap: Gap, is_hidden: bool) {
    let could_hold_manifests = is_manifest_name(path)
        || tree.is_folder(path)
        || gap == Gap::LeavesRepository { is_folder: true };
    let name = search.context.files.namer.name(path);
    let inventory = &mut search.discovery.inventory;
    match gap {
        Gap::LeavesRepository { .. } if could_hold_manifests => {
            skip(search, path, SkipReason::OutsideRepository, "")
        }
        Gap::NotCheckedOut if could_hold_manifests || path.extension().is_none() => {
            skip(search, path, SkipReason::NotCheckedOut, "")
        }
        Gap::SymlinkLoop => inventory
            .notices
            .push(format!("{name}: symlink loop, not followed")),
        Gap::Unreadable(cause) => {
            let error = InputError::new(name, cause);
            match (could_hold_manifests, is_hidden) {
                (true, false) => inventory.errors.push(error),
                (true, true) => skip(search, path, SkipReason::Hidden, &error.to_string()),
                (false, false) => inventory.notices.push(error.to_string()),
                (false, true) => {}
            }
        }
        Gap::LeavesRepository { .. } | Gap::NotCheckedOut | Gap::MaybeIgnored => {}
    }
}

fn skip(search: &mut Search, path: &Path, reason: SkipReason, detail: &str) {
    let name = search.context.files.namer.unit_name(path);
    search
        .discovery
        .skip(name, reason, detail.into(), Extent::Files);
}
