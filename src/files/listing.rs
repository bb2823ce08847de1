//! Lists the files of a folder that a commit would hold: those that git tracks, and those that it does not ignore.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::content::FileKind;
use super::disk::IgnoreRules;
use super::snapshot::{Question, Reach, Target};
use super::tree::{LEAVES_REPOSITORY, Tree};
use crate::programs::git::TrackedFiles;
use crate::yaml::InputError;

#[derive(Default, PartialEq, Eq)]
pub struct FileList {
    pub files: BTreeSet<PathBuf>,
    /// Sorted by path.
    pub gaps: Vec<(PathBuf, Gap)>,
}

/// Why a path is not among the files.
#[derive(PartialEq, Eq)]
pub enum Gap {
    /// A symlink that leads out of the repository.
    LeavesRepository {
        is_folder: bool,
    },
    SymlinkLoop,
    /// A submodule or a file that git tracks, and has left out of the working tree.
    NotCheckedOut,
    /// `.gitignore` matches it, and there is no git to say whether it is tracked all the same.
    MaybeIgnored,
    /// With the cause.
    Unreadable(String),
}

impl Tree<'_> {
    pub fn list(self, folder: &Path, reach: Reach) -> FileList {
        self.note(Question::Listing(reach), folder);
        let holds_only_tracked = self.is_download() || self.files.revision_at(folder).is_some();
        let mut walk = Walk {
            tree: self,
            reach,
            tracked: self.tracked(folder),
            honours_ignore_rules: reach != Reach::Everything && !holds_only_tracked,
            way: Vec::new(),
            files: Vec::new(),
            gaps: Vec::new(),
        };
        walk.add(folder.into(), self.files.target(self.root, folder), false);
        let Walk {
            files,
            gaps,
            tracked,
            ..
        } = walk;
        let mut list = FileList {
            files: files.into_iter().collect(),
            gaps,
        };
        for path in tracked.iter().flat_map(|tracked| tracked.absent.keys()) {
            if path.starts_with(folder)
                && (reach != Reach::OwnFiles || path.parent() == Some(folder))
            {
                list.gaps.push((path.clone(), Gap::NotCheckedOut));
            }
        }
        list.gaps.sort_by(|a, b| a.0.cmp(&b.0));
        list
    }

    /// The file at `path`, or all files below it, whatever git ignores. It is an error if a symlink that may be
    /// committed leads outside.
    pub fn files_under(self, path: &Path) -> Result<BTreeSet<PathBuf>, InputError> {
        let list = self.list(path, Reach::Everything);
        let mut gaps = list.gaps.iter();
        match gaps.find(|(_, gap)| matches!(gap, Gap::LeavesRepository { .. })) {
            Some((link, _)) => Err(InputError::new(self.name(link), LEAVES_REPOSITORY)),
            None => Ok(list.files),
        }
    }
}

struct Walk<'a> {
    tree: Tree<'a>,
    reach: Reach,
    tracked: Option<Arc<TrackedFiles>>,
    honours_ignore_rules: bool,
    /// The real paths of the folders that lead to the present one.
    way: Vec<PathBuf>,
    files: Vec<PathBuf>,
    gaps: Vec<(PathBuf, Gap)>,
}

impl Walk<'_> {
    fn add(&mut self, path: PathBuf, target: Target, is_ignored: bool) {
        let is_in_doubt = is_ignored && self.tracked.is_none();
        let gap = match target {
            Target::File(_) if is_in_doubt => Gap::MaybeIgnored,
            Target::File(_) => {
                self.files.push(path);
                return;
            }
            Target::Folder(real) if self.way.contains(&real) => Gap::SymlinkLoop,
            Target::Folder(real) => return self.add_folder(path, real, is_ignored),
            _ if is_in_doubt => return,
            Target::Outside if path.exists() => Gap::LeavesRepository {
                is_folder: path.is_dir(),
            },
            Target::Outside | Target::Missing => {
                Gap::Unreadable("cannot be read: a symlink that is broken or loops".into())
            }
        };
        self.gaps.push((path, gap));
    }

    fn add_folder(&mut self, folder: PathBuf, real_folder: PathBuf, is_ignored: bool) {
        let files = self.tree.files;
        let entries = match files.entries(&real_folder) {
            Ok(entries) => entries,
            Err(cause) => return self.gaps.push((folder, Gap::Unreadable(cause))),
        };
        let rules = if self.honours_ignore_rules {
            files.disk.ignore_rules(&real_folder)
        } else {
            Vec::new()
        };
        self.way.push(real_folder.clone());
        for (name, kind) in entries.iter() {
            let real = real_folder.join(name);
            let target = match kind {
                FileKind::File => Target::File(real.clone()),
                FileKind::Folder => Target::Folder(real.clone()),
                FileKind::Symlink(_) => files.target(self.tree.root, &real),
            };
            let is_ignored = is_ignored || ignores(&rules, &real, *kind == FileKind::Folder);
            // Git commits a tracked file whatever `.gitignore` says, so Argo CD sees it.
            let is_untracked = || {
                self.tracked
                    .as_ref()
                    .is_some_and(|tracked| !tracked.holds(&real))
            };
            let is_users_own_link = self.reach == Reach::Everything && target == Target::Outside;
            if self.reaches(kind, &target) && !((is_ignored || is_users_own_link) && is_untracked())
            {
                self.add(folder.join(name), target, is_ignored);
            }
        }
        self.way.pop();
    }

    fn reaches(&self, kind: &FileKind, target: &Target) -> bool {
        match (self.reach, target) {
            (Reach::OwnFiles, Target::Folder(_)) => false,
            (Reach::Subfolders, Target::Folder(_)) => *kind == FileKind::Folder,
            _ => true,
        }
    }
}

/// The innermost file with a matching pattern decides.
fn ignores(rules: &IgnoreRules, path: &Path, is_folder: bool) -> bool {
    let mut matches = rules
        .iter()
        .rev()
        .map(|patterns| patterns.matched(path, is_folder));
    matches
        .find(|found| !found.is_none())
        .is_some_and(|found| found.is_ignore())
}
