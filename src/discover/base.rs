//! Tells what the change does to the parts of the input that were not read, on either side.

use std::path::{Path, PathBuf};

use foldhash::HashSet;

use super::inventory::{Extent, Inventory, Skipped};
use crate::files::{Reach, Snapshot, Tree};
use crate::knowledge::Knowledge;
use crate::kube::Resource;
use crate::programs::git;
use crate::render::{Demand, SkipReason, Wanted};
use crate::yaml::{ErrorKind, InputError};

/// The revision that a change is judged against.
#[derive(Clone)]
pub struct Base {
    /// As the user wrote it.
    pub name: String,
    /// That of the repository.
    pub root: PathBuf,
    pub files: Snapshot,
}

impl Base {
    /// None for the HEAD of a repository that has no commit yet.
    pub fn open(name: &str, root: &Path, files: &Snapshot) -> Result<Option<Self>, String> {
        let Some(tree) = git::tree_of(root, name)? else {
            return Ok(None);
        };
        let files = files
            .of_revision(root, &tree, name)
            .map_err(|error| format!("cannot read `{name}`: {error}"))?;
        Ok(Some(Self {
            name: name.into(),
            root: root.into(),
            files,
        }))
    }
}

/// Where to find what the cluster already holds.
pub enum Previous {
    Path(PathBuf),
    Revision(Base),
}

/// The two sides of a change.
#[derive(Clone, Copy)]
pub struct Comparison<'a> {
    pub base: &'a Base,
    /// The files of the base, with the same downloads and placeholders as the head.
    pub before: &'a Snapshot,
    pub head: &'a Snapshot,
}

impl<'a> Comparison<'a> {
    pub fn trees(self) -> [Tree<'a>; 2] {
        [self.before, self.head].map(|files| files.tree(&self.base.root))
    }

    /// Whether a file, or any file in a folder, is another one than at the base.
    pub fn differs(self, path: &Path) -> bool {
        let path = self.head.namer.absolute(path);
        if !path.starts_with(&self.base.root) {
            return false;
        }
        let [before, now] = self.trees().map(|tree| {
            let files = tree.list(&path, Reach::LinkedFolders).files.into_iter();
            let contents: Vec<_> = files
                .map(|file| (tree.read(&file).map(|content| content.hash()).ok(), file))
                .collect();
            (contents, tree.absent_commits(&path))
        });
        before != now
    }

    /// Marks the skips that the change touches, and leaves only the errors and notices that are its own.
    pub fn settle(self, now: &mut Inventory, before: &Inventory) {
        let plain = |text: String| text.replace(&format!("{}:", self.base.name), "");
        for skipped in &mut now.skipped {
            skipped.is_changed = self.changes(skipped, before);
        }
        now.skipped.extend(new_revisions(now, before));
        let told_before: HashSet<String> = before.notices.iter().cloned().map(plain).collect();
        now.notices.retain(|notice| !told_before.contains(notice));

        let failed_before: HashSet<String> = before
            .errors
            .iter()
            .map(|error| plain(error.to_string()))
            .collect();
        for error in std::mem::take(&mut now.errors) {
            let text = error.to_string();
            let skip = now.skipped.iter().find(|skipped| skipped.detail == text);
            let is_changed = || {
                skip.map_or_else(
                    || self.differs(Path::new(&error.file)),
                    |skipped| skipped.is_changed,
                )
            };
            if error.kind == ErrorKind::MissingTool
                || !failed_before.contains(&text)
                || is_changed()
            {
                now.errors.push(error);
                continue;
            }
            now.notices.push(format!(
                "already broken at {}, so it is skipped: {text}",
                self.base.name
            ));
            if skip.is_none() {
                now.skipped.push(Skipped::new(
                    error.file,
                    SkipReason::Broken,
                    text,
                    Extent::Files,
                ));
            }
        }
        now.errors.extend(self.lacking(now));
        mark_untouched_gaps(now);
    }

    /// A manifest that drops out of a kustomization is in no unit, so only the files tell that it is still there.
    pub fn note_still_written(self, inventory: &mut Inventory, knowledge: &Knowledge) {
        let is_still_written = |old: &&Resource| {
            old.spot()
                .document
                .source
                .path
                .as_ref()
                .is_some_and(|file| !self.differs(file))
        };
        for environment in &mut inventory.environments {
            let holders = environment
                .live
                .iter()
                .filter(|old| knowledge.kind(&old.key).data(old.root()).is_some());
            environment.still_written = holders
                .filter(is_still_written)
                .map(|old| old.key)
                .collect();
        }
    }

    fn changes(self, skipped: &Skipped, before: &Inventory) -> bool {
        let Some(inputs) = &skipped.inputs else {
            return false;
        };
        let mut namesakes = before
            .skipped
            .iter()
            .filter(|old| old.name == skipped.name)
            .filter_map(|old| old.inputs.as_ref());
        namesakes
            .find(|old| old.settings == inputs.settings)
            .is_none_or(|old| {
                old.paths
                    .union(&inputs.paths)
                    .any(|path| self.differs(path))
            })
    }

    /// Without the old content of a file that is gone or is now part of a unit, a deletion would go unnoticed.
    fn lacking(self, now: &Inventory) -> Option<InputError> {
        let [before, head] = self.trees();
        let matters = |path: &&PathBuf| {
            let is_gone = !head.exists(path) && !before.is_folder(path);
            is_gone
                || now
                    .units
                    .iter()
                    .flat_map(|unit| unit.all_files())
                    .any(|file| file.starts_with(path))
        };
        let lacking = self.base.files.lacking();
        let path = lacking.iter().find(matters)?;
        let remedy = if before.is_folder(path) {
            "fetch the history of that submodule".into()
        } else {
            format!("`git diff --stat {}` downloads it", self.base.name)
        };
        Some(InputError::new(
            before.name(path),
            format!("is not in this clone, so the change cannot be judged; {remedy}"),
        ))
    }
}

/// A new error may be a further gap in any unit.
fn mark_untouched_gaps(now: &mut Inventory) {
    let (untouched, others): (Vec<&Skipped>, _) = now
        .skipped
        .iter()
        .partition(|skipped| skipped.inputs.is_some() && !skipped.is_changed);
    let [untouched, others] = [untouched, others].map(|skips| {
        let labels = skips.iter().map(|skipped| skipped.label());
        labels.collect::<HashSet<String>>()
    });
    for unit in now.units.iter_mut().filter(|unit| unit.is_partial) {
        let label = unit.label();
        unit.has_untouched_gaps =
            now.errors.is_empty() && untouched.contains(&label) && !others.contains(&label);
    }
}

/// The work tree stands in for a tag or a commit of this repository, but says nothing of one that the change brings in.
fn new_revisions(now: &Inventory, before: &Inventory) -> Vec<Skipped> {
    let is_new = |wanted: &&Wanted| before.wanted.iter().all(|old| old.remote != wanted.remote);
    let unread = now
        .wanted
        .iter()
        .filter(|wanted| wanted.demand == Demand::Refinement && wanted.age.is_none());
    let skip = |wanted: &Wanted| Skipped {
        is_changed: true,
        ..Skipped::new(
            wanted.remote.to_string(),
            SkipReason::OtherRepository,
            String::new(),
            Extent::Files,
        )
    };
    unread.filter(is_new).map(skip).collect()
}
