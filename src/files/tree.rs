//! The files of one repository in a snapshot. No read leaves it.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::content::{Content, FolderEntries};
use super::snapshot::{Documents, FileRead, Parsing, Question, Reach, Snapshot, Target};
use crate::downloads::Download;
use crate::memo::locked;
use crate::paths::normalized;
use crate::programs::git::{self, TrackedFiles};
use crate::yaml::{self, InputError, Schemas, SourceText};

pub const LEAVES_REPOSITORY: &str = "leads out of the repository, so it is not read";

/// A folder outside which nothing is read: a repository, a download, or a folder that the user mapped to one.
#[derive(Clone, Copy)]
pub struct Tree<'a> {
    /// A real path.
    pub root: &'a Path,
    pub files: &'a Snapshot,
}

/// A path that exists.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct FoundPath {
    /// The repository or mapped folder, outside which nothing is read.
    pub boundary: PathBuf,
    /// Where the paths of Applications start. It is the boundary or a folder in it.
    pub root: PathBuf,
    pub path: PathBuf,
}

impl FoundPath {
    pub fn at_root(root: &Path) -> Self {
        Self {
            boundary: root.into(),
            root: root.into(),
            path: root.into(),
        }
    }

    pub fn tree<'a>(&'a self, files: &'a Snapshot) -> Tree<'a> {
        files.tree(&self.boundary)
    }
}

impl Snapshot {
    pub fn tree<'a>(&'a self, root: &'a Path) -> Tree<'a> {
        Tree { root, files: self }
    }
}

impl Tree<'_> {
    pub(super) fn note(self, question: Question, path: &Path) {
        if let Some(log) = &self.files.log {
            locked(log).insert(FileRead {
                question,
                root: self.root.into(),
                path: path.into(),
            });
        }
    }

    fn download(self) -> Option<Arc<Download>> {
        self.files.downloads.at(self.root)
    }

    pub fn is_download(self) -> bool {
        self.download().is_some()
    }

    /// What messages call a path.
    pub fn name(self, path: &Path) -> String {
        self.download().map_or_else(
            || self.files.namer.name(path),
            |download| download.name_of(path),
        )
    }

    /// Whether git ignores a file and does not track it, so that Argo CD never sees it.
    pub fn is_never_committed(self, file: &Path) -> bool {
        let is_untracked = self.is_file(file)
            && self.files.revision_at(file).is_none()
            && self
                .tracked(file)
                .is_some_and(|tracked| !tracked.holds(file));
        is_untracked
            && file.parent().is_some_and(|folder| {
                let reach = if folder == self.root {
                    Reach::OwnFiles
                } else {
                    Reach::LinkedFolders
                };
                // A listing looks for ignored folders only below the one that it starts at.
                !self.list(self.root, reach).files.contains(file)
            })
    }

    /// What a commit holds, if that can be known. `folder` may be a git repository where the root is none.
    pub(super) fn tracked(self, folder: &Path) -> Option<Arc<TrackedFiles>> {
        if let Some(download) = self.download() {
            return Some(download.tracked_files());
        }
        if let Some(revision) = self.files.revision_at(self.root) {
            return Some(revision.tracked.clone());
        }
        self.files
            .disk
            .tracked(&git::root_of(self.root).or_else(|| git::root_of(folder))?)
    }

    pub(super) fn target(self, path: &Path) -> Target {
        self.note(Question::Target, path);
        self.files.target(self.root, path)
    }

    pub fn exists(self, path: &Path) -> bool {
        matches!(self.target(path), Target::File(_) | Target::Folder(_))
    }

    pub fn is_file(self, path: &Path) -> bool {
        matches!(self.target(path), Target::File(_))
    }

    pub fn is_folder(self, path: &Path) -> bool {
        matches!(self.target(path), Target::Folder(_))
    }

    /// Whether there is something at the path, or a symlink that leads outside. Reading that is then an error.
    pub fn may_exist(self, path: &Path) -> bool {
        self.target(path) != Target::Missing
    }

    /// Where a relative path leads, if it stays inside wherever the repository is checked out, as it must in a copy.
    pub fn relative_to(self, folder: &Path, written: impl AsRef<Path>) -> Option<PathBuf> {
        let from_root = normalized(&folder.strip_prefix(self.root).ok()?.join(written));
        let path = normalized(&self.root.join(&from_root));
        let is_inside = from_root.is_relative() && !from_root.starts_with("..");
        (is_inside && self.target(&path) != Target::Outside).then_some(path)
    }

    /// The path `relative` to a folder, if that is inside and exists.
    pub fn find(self, folder: &Path, relative: impl AsRef<Path>) -> Option<PathBuf> {
        let path = normalized(&folder.join(relative));
        self.exists(&path).then_some(path)
    }

    /// The name and the kind of all that is directly in a folder. Empty for anything else.
    pub fn entries(self, folder: &Path) -> Arc<FolderEntries> {
        self.note(Question::Entries, folder);
        match self.files.target(self.root, folder) {
            Target::Folder(real) => self.files.entries(&real).unwrap_or_default(),
            _ => Arc::default(),
        }
    }

    /// The submodule that `path` is or lies in, if that is not checked out.
    pub fn absent_submodule(self, path: &Path) -> Option<PathBuf> {
        self.note(Question::AbsentSubmodule, path);
        if !self.exists(&self.root.join(".gitmodules")) && self.exists(path) {
            return None;
        }
        let tracked = self.tracked(self.root)?;
        path.ancestors()
            .find(|above| tracked.absent.contains_key(*above))
            .map(PathBuf::from)
    }

    /// Whether it lies in another repository that is checked out inside this one.
    pub fn is_in_submodule(self, path: &Path) -> bool {
        path.ancestors()
            .take_while(|folder| folder.starts_with(self.root) && *folder != self.root)
            .any(|folder| folder.join(".git").exists())
    }

    /// The commit of each submodule at, above or below a path that is not checked out.
    pub fn absent_commits(self, path: &Path) -> Vec<String> {
        let tracked = self.tracked(self.root).unwrap_or_default();
        let near = tracked.absent.iter().filter(|(absent, _)| {
            (absent.starts_with(path) || path.starts_with(absent)) && self.is_folder(absent)
        });
        near.map(|(_, commit)| commit.clone()).collect()
    }

    pub fn read(self, path: &Path) -> Result<Arc<Content>, InputError> {
        self.note(Question::Content, path);
        let error = |cause: &str| InputError::new(self.name(path), cause);
        let real_path = match self.files.target(self.root, path) {
            Target::File(real) => real,
            Target::Folder(_) => return Err(error("cannot be read: Is a directory")),
            Target::Missing => return Err(error("cannot be read: No such file or directory")),
            Target::Outside => return Err(error(LEAVES_REPOSITORY)),
        };
        let content = self
            .files
            .content(&real_path)
            .map_err(|cause| error(&cause))?;
        match self.download() {
            Some(download) if download.vouches_for(&real_path, content.hash()) => Ok(content),
            Some(_) => Err(error("is damaged in the cache; run `wavelint fetch`")),
            None => Ok(self.files.placeholders.fill(content)),
        }
    }

    /// So that no fix is written to it, the text has no path if it is part of a download or had placeholders.
    pub fn read_source(self, path: &Path) -> Result<Arc<SourceText>, InputError> {
        let content = self.read(path)?;
        let is_as_written = !self.is_download() && !content.is_filled_in;
        SourceText::decode(
            self.name(path),
            is_as_written.then(|| path.into()),
            &content,
        )
        .map(Arc::new)
    }

    /// The documents of a file that holds settings and not manifests.
    pub fn read_documents(self, path: &Path) -> Documents {
        self.parse(path, Parsing::Whole)
    }

    pub fn parse(self, path: &Path, parsing: Parsing) -> Documents {
        let key = (path.into(), self.read(path)?.hash(), parsing);
        self.files.documents.get_or(&key, || {
            let source = self.read_source(path)?;
            match parsing {
                Parsing::Whole => yaml::parse(&source, Schemas::Keep),
                Parsing::WithoutSchemas => yaml::parse(&source, Schemas::Skip),
                Parsing::AsArgoCd => yaml::parse_manifests(&source),
            }
        })
    }
}
