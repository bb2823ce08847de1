//! One state of all files: the disk, maybe with a revision in place of one work tree, and with edits on top.

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::path::{Component, Path, PathBuf};
use std::sync::{Arc, Mutex};

use foldhash::{HashMap, HashSet};

use super::content::{Content, FileKind, FolderEntries, Readable, add_entry};
use super::disk::{Disk, real_location};
use super::namer::Namer;
use super::placeholders::Placeholders;
use super::revision::{Blobs, Revision};
use crate::downloads::Downloads;
use crate::memo::{Memo, locked};
use crate::paths::is_within;
use crate::yaml::{Document, InputError};

/// As many as Linux follows.
const MAX_SYMLINKS: usize = 40;

/// A clone shares all that has been read.
#[derive(Clone)]
pub struct Snapshot {
    pub namer: Arc<Namer>,
    pub downloads: Arc<Downloads>,
    pub(super) placeholders: Arc<Placeholders>,
    pub(super) disk: Arc<Disk>,
    revision: Option<Arc<Revision>>,
    edits: Arc<Edits>,
    /// Where each folder leads, by the root and the path.
    targets: Arc<Memo<(OsString, OsString), Target>>,
    /// By git's id, so that the index and a revision read what they share only once.
    blobs: Arc<Blobs>,
    /// By path and content, so that other snapshots can share them.
    pub(super) documents: Arc<Memo<(PathBuf, blake3::Hash, Parsing), Documents>>,
    /// Where each read is noted, if anywhere.
    pub(super) log: Option<Arc<Mutex<HashSet<FileRead>>>>,
}

pub type Documents = Result<Vec<Arc<Document>>, InputError>;

/// How a file is parsed.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Parsing {
    Whole,
    WithoutSchemas,
    /// Also without schemas, and refusing what Argo CD's own parser does.
    AsArgoCd,
}

#[derive(Default)]
struct Edits {
    /// By real path.
    files: HashMap<PathBuf, Arc<Content>>,
    /// What those add to each folder.
    folders: HashMap<PathBuf, Arc<FolderEntries>>,
}

/// Where a path leads once its symlinks are followed.
#[derive(Clone, PartialEq, Eq)]
pub enum Target {
    File(PathBuf),
    Folder(PathBuf),
    Missing,
    /// Out of the repository, or into git's own folder.
    Outside,
}

/// One thing that was asked of a snapshot.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct FileRead {
    pub(super) question: Question,
    pub(super) root: PathBuf,
    pub(super) path: PathBuf,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Question {
    Target,
    Content,
    Entries,
    Listing(Reach),
    AbsentSubmodule,
}

/// How far a listing goes.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Reach {
    OwnFiles,
    Subfolders,
    /// Also the folders that symlinks lead to.
    LinkedFolders,
    /// Also those, and whatever git ignores.
    Everything,
}

impl Snapshot {
    pub fn of_disk(namer: Namer) -> Self {
        Self {
            namer: Arc::new(namer),
            downloads: Arc::new(Downloads::new(None, Vec::new())),
            placeholders: Arc::default(),
            disk: Arc::default(),
            revision: None,
            edits: Arc::default(),
            targets: Arc::default(),
            blobs: Arc::default(),
            documents: Arc::default(),
            log: None,
        }
    }

    pub fn with_downloads(self, downloads: Downloads) -> Self {
        Self {
            downloads: Arc::new(downloads),
            ..self
        }
    }

    pub fn with_placeholders(self, values: &BTreeMap<String, String>) -> Self {
        Self {
            placeholders: Arc::new(Placeholders::new(values)),
            ..self
        }
    }

    /// The same snapshot of the disk as it is now, for when downloads have changed it.
    pub fn afresh(&self) -> Self {
        Self {
            disk: Arc::new(self.disk.afresh()),
            targets: Arc::default(),
            ..self.clone()
        }
    }

    /// This snapshot with the revision of the other one, and with its names for files.
    pub fn at_revision_of(&self, other: &Self) -> Self {
        let mut earlier = Self {
            revision: other.revision.clone(),
            namer: other.namer.clone(),
            edits: Arc::default(),
            targets: Arc::default(),
            ..self.clone()
        };
        // What is parsed from now on carries the revision's name, and so is of no use to this snapshot.
        Arc::make_mut(&mut earlier.documents);
        earlier
    }

    /// The files of a git tree, in place of the work tree at `root`. Messages put `name` before their paths.
    pub fn of_revision(&self, root: &Path, tree: &str, name: &str) -> std::io::Result<Self> {
        let mut earlier = self.with_revision(Revision::of_tree(root, tree)?);
        Arc::make_mut(&mut earlier.namer).revision = Some(name.into());
        Ok(earlier)
    }

    /// The files of the revision, in place of its work tree and under their usual names.
    pub fn with_revision(&self, revision: Revision) -> Self {
        Self {
            revision: Some(Arc::new(revision)),
            edits: Arc::default(),
            targets: Arc::default(),
            ..self.clone()
        }
    }

    /// The snapshot in which these files have this content. Nothing is written.
    pub fn with_edits(&self, files: impl Iterator<Item = (PathBuf, Vec<u8>)>) -> Self {
        let mut edits = Edits::default();
        for (path, bytes) in files {
            let path = real_location(&path);
            add_entry(&mut edits.folders, &path, FileKind::File);
            edits.files.insert(path, Content::new(bytes));
        }
        Self {
            edits: Arc::new(edits),
            targets: Arc::default(),
            ..self.clone()
        }
    }

    /// Whether one is a clone of the other.
    pub fn is_same(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.targets, &other.targets)
    }

    /// Whether a text may hold the value of a placeholder.
    pub fn may_have_filled(&self, text: &str) -> bool {
        self.placeholders.may_have_given(text)
    }

    /// The files and submodules of its revision that this clone lacks, as far as they were asked for.
    pub fn lacking(&self) -> Vec<PathBuf> {
        let of_revision = |revision: &Arc<Revision>| {
            locked(&revision.lacking)
                .iter()
                .chain(revision.tracked.absent.keys())
                .cloned()
                .collect()
        };
        self.revision.as_ref().map(of_revision).unwrap_or_default()
    }

    /// The revision that stands in for the disk at a path.
    pub(super) fn revision_at(&self, path: &Path) -> Option<&Revision> {
        self.revision
            .as_deref()
            .filter(|revision| path.starts_with(&revision.root))
    }

    /// What the folder at a real path holds.
    pub(super) fn entries(&self, folder: &Path) -> Readable<FolderEntries> {
        let stored = match self.revision_at(folder) {
            Some(revision) => Ok(revision.entries(folder)),
            None => self.disk.entries(folder),
        };
        let Some(added) = self.edits.folders.get(folder) else {
            return stored;
        };
        let mut entries = stored.unwrap_or_default();
        for (name, kind) in added.iter() {
            if !entries.contains_key(name) {
                Arc::make_mut(&mut entries).insert(name.clone(), kind.clone());
            }
        }
        Ok(entries)
    }

    /// A hint that these files are read next. Git gives many at once much faster than one by one.
    pub fn read_ahead<'p>(&self, paths: impl Iterator<Item = &'p Path>) {
        if let Some(revision) = &self.revision {
            revision.read_ahead(paths, &self.blobs);
        }
    }

    /// What the file at a real path holds.
    pub(super) fn content(&self, path: &Path) -> Readable<Content> {
        match (self.edits.files.get(path), self.revision_at(path)) {
            (Some(edited), _) => Ok(edited.clone()),
            (None, Some(revision)) => revision.file(path, &self.blobs),
            (None, None) => self.disk.file(path),
        }
    }

    /// Nothing outside `root`, which is a real path, is looked at on the way.
    pub(super) fn target(&self, root: &Path, path: &Path) -> Target {
        let Some((folder, name)) = path
            .parent()
            .filter(|folder| folder.starts_with(root))
            .zip(path.file_name())
        else {
            return self.follow(root, PathBuf::new(), path.into());
        };
        let real = match self
            .targets
            .get_or(&(root.into(), folder.into()), || self.target(root, folder))
        {
            _ if name.eq_ignore_ascii_case(".git") => return Target::Outside,
            Target::Folder(real) => real,
            Target::File(_) | Target::Missing => return Target::Missing,
            Target::Outside => return self.follow(root, PathBuf::new(), path.into()),
        };
        match self
            .entries(&real)
            .ok()
            .and_then(|entries| entries.get(name).cloned())
        {
            Some(FileKind::File) => Target::File(real.join(name)),
            Some(FileKind::Folder) => Target::Folder(real.join(name)),
            Some(FileKind::Symlink(_)) => self.follow(root, real, name.into()),
            None => Target::Missing,
        }
    }

    /// Follows the `rest` of a path from the `real` folder that its start has led to.
    fn follow(&self, root: &Path, mut real: PathBuf, mut rest: PathBuf) -> Target {
        let mut kind = Some(FileKind::Folder);
        'links: for _ in 0..MAX_SYMLINKS {
            let mut parts = rest.components();
            while let Some(part) = parts.next() {
                let is_in_folder = kind == Some(FileKind::Folder);
                match part {
                    Component::CurDir => continue,
                    Component::ParentDir => {
                        real.pop();
                    }
                    _ => real.push(part),
                }
                if root.starts_with(&real) {
                    continue;
                }
                if !is_within(&real, root) {
                    return Target::Outside;
                }
                let folder = real.parent().filter(|_| is_in_folder);
                let entries = folder.and_then(|folder| self.entries(folder).ok());
                kind = entries.and_then(|entries| entries.get(real.file_name()?).cloned());
                if let Some(FileKind::Symlink(target)) = &kind {
                    rest = target.join(parts.as_path());
                    real.pop();
                    kind = Some(FileKind::Folder);
                    continue 'links;
                }
            }
            return match kind {
                _ if !real.starts_with(root) => Target::Outside,
                Some(FileKind::File) => Target::File(real),
                Some(_) => Target::Folder(real),
                None => Target::Missing,
            };
        }
        Target::Missing
    }
}
