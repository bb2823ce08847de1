//! Lists the files of a folder that a commit would hold: those that git tracks, and those that it does not ignore.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::mpsc;

use ignore::WalkBuilder;

use super::git::{self, TrackedFiles};
use super::revision::Depth;
use super::tree::{Tree, is_within, real_location};

/// How far a listing goes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Reach {
    OwnFiles,
    Subfolders,
    /// Also the folders that symlinks lead to.
    LinkedFolders,
}

#[derive(Debug, Default)]
pub struct FileList {
    pub files: BTreeSet<PathBuf>,
    pub gaps: Vec<(PathBuf, Gap)>,
}

/// Why a path is not among the files.
#[derive(Debug, PartialEq, Eq)]
pub enum Gap {
    /// A symlink that leads out of the repository.
    LeavesRepository,
    SymlinkLoop,
    /// A submodule or a file that git tracks, and has left out of the working tree.
    NotCheckedOut,
    /// `.gitignore` matches it, and there is no git to say whether it is tracked all the same.
    MaybeIgnored,
    /// With the cause.
    Unreadable(String),
}

pub fn list(tree: Tree, folder: &Path, reach: Reach) -> FileList {
    // The copy of a revision holds only what is tracked.
    if let Some(copy) = tree
        .access
        .revision()
        .filter(|copy| folder.starts_with(&copy.folder))
    {
        copy.provide(
            folder,
            if reach == Reach::OwnFiles {
                Depth::Glance
            } else {
                Depth::Manifests
            },
        );
        let mut list = walk(tree, folder, reach, IgnoreFiles::Disregard);
        let is_in_reach =
            |file: &PathBuf| reach != Reach::OwnFiles || file.parent() == Some(folder);
        list.files
            .extend(copy.files_below(folder).filter(is_in_reach));
        return list;
    }
    let mut list = walk(tree, folder, reach, IgnoreFiles::Honour);
    match tree.tracked(folder) {
        Some(tracked) => add_tracked(&mut list, &tracked, tree, folder, reach),
        None => {
            for file in walk(tree, folder, reach, IgnoreFiles::Disregard).files {
                if !list.files.contains(&file) {
                    list.gaps.push((file, Gap::MaybeIgnored));
                }
            }
        }
    }
    list.gaps.sort_by(|a, b| a.0.cmp(&b.0));
    list.gaps.dedup_by(|a, b| a.0 == b.0);
    list
}

/// The submodule that `path` is or lies in, if that is not checked out.
pub fn absent_submodule(tree: Tree, path: &Path) -> Option<PathBuf> {
    if !tree.root.join(".gitmodules").exists() && path.exists() {
        return None;
    }
    let tracked = tree.tracked(tree.root)?;
    let submodule = tracked
        .absent
        .iter()
        .find(|absent| path.starts_with(absent))?;
    Some(submodule.clone())
}

/// Git commits a tracked file whatever `.gitignore` says, so Argo CD sees it.
fn add_tracked(
    list: &mut FileList,
    tracked: &TrackedFiles,
    tree: Tree,
    folder: &Path,
    reach: Reach,
) {
    let is_in_reach = |path: &&PathBuf| reach != Reach::OwnFiles || path.parent() == Some(folder);
    let below = |paths: &BTreeSet<PathBuf>| -> Vec<PathBuf> {
        let from_folder = paths.range(folder.to_path_buf()..);
        from_folder
            .take_while(|path| path.starts_with(folder))
            .filter(is_in_reach)
            .cloned()
            .collect()
    };
    for path in below(&tracked.present) {
        if list.files.contains(&path) {
            continue;
        }
        if path.is_symlink() && !tree.contains(&path) {
            list.gaps.push((path, Gap::LeavesRepository));
        } else if path.is_file() {
            list.files.insert(path);
        }
    }
    for path in below(&tracked.absent) {
        list.gaps.push((path, Gap::NotCheckedOut));
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum IgnoreFiles {
    Honour,
    Disregard,
}

fn walk(tree: Tree, folder: &Path, reach: Reach, ignore_files: IgnoreFiles) -> FileList {
    let mut walker = WalkBuilder::new(folder);
    walker
        .standard_filters(false)
        .follow_links(reach == Reach::LinkedFolders);
    if ignore_files == IgnoreFiles::Honour {
        // The user's global ignore file is left out, so that a hook and CI see the same files.
        walker
            .parents(true)
            .git_ignore(true)
            .git_exclude(true)
            .require_git(git::root_of(folder).is_some());
    }
    if reach == Reach::OwnFiles {
        walker.max_depth(Some(1));
    }
    let (note_escape, escapes) = mpsc::channel();
    let root = tree.root.to_path_buf();
    walker.filter_entry(move |entry| {
        if entry.path_is_symlink() && !is_within(&real_location(entry.path()), &root) {
            note_escape.send(entry.path().to_path_buf()).ok();
            return false;
        }
        entry.file_name() != ".git"
    });

    let mut list = FileList::default();
    for entry in walker.build() {
        match entry {
            Ok(entry) if entry.path_is_symlink() && !entry.path().exists() => {
                list.gaps.push(broken_link(entry.path()))
            }
            Ok(entry) if is_file(&entry) => {
                list.files.insert(entry.into_path());
            }
            Ok(_) => {}
            Err(error) => list.gaps.push(gap_of(&error, folder)),
        }
    }
    list.gaps
        .extend(escapes.try_iter().map(|link| (link, Gap::LeavesRepository)));
    list
}

fn is_file(entry: &ignore::DirEntry) -> bool {
    entry.file_type().is_some_and(|kind| kind.is_file())
        || (entry.path_is_symlink() && entry.path().is_file())
}

fn broken_link(path: &Path) -> (PathBuf, Gap) {
    (
        path.into(),
        Gap::Unreadable("a symlink that is broken or loops".into()),
    )
}

fn gap_of(error: &ignore::Error, path: &Path) -> (PathBuf, Gap) {
    match error {
        ignore::Error::WithPath { path, err } => gap_of(err, path),
        ignore::Error::WithDepth { err, .. } => gap_of(err, path),
        ignore::Error::Loop { child, .. } => (child.clone(), Gap::SymlinkLoop),
        _ if path.is_symlink() => broken_link(path),
        // Any other error would quote a line of an ignore file.
        _ => {
            let cause = error
                .io_error()
                .map_or("an invalid pattern".into(), |error| {
                    error.kind().to_string()
                });
            (path.into(), Gap::Unreadable(cause))
        }
    }
}
