//! The files of a git revision or of the index, at the paths that they have in the work tree.

use std::collections::BTreeSet;
use std::io;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};

use foldhash::HashMap;

use super::content::{Content, FileKind, FolderEntries, Readable, add_entry, cause_of};
use crate::memo::{Memo, locked};
use crate::programs::git::TrackedFiles;
use crate::programs::git_objects::{self, BlobReader, GitEntry};
use crate::yaml::MAX_INPUT_BYTES;

/// The content of blobs, by their ids.
pub type Blobs = Memo<String, Readable<Content>>;

#[derive(Default)]
pub struct Revision {
    /// That of the work tree.
    pub root: PathBuf,
    pub tracked: Arc<TrackedFiles>,
    folders: HashMap<PathBuf, Arc<FolderEntries>>,
    blobs: HashMap<PathBuf, Blob>,
    /// The files that were asked for, and whose content this clone lacks.
    pub lacking: Mutex<BTreeSet<PathBuf>>,
}

struct Blob {
    id: String,
    /// That of the repository or the submodule which has it.
    reader: Arc<Mutex<BlobReader>>,
}

impl Revision {
    /// The files that are staged.
    pub fn of_index(root: &Path) -> io::Result<Self> {
        Self::new(root, git_objects::of_index(root)?)
    }

    pub fn of_tree(root: &Path, tree: &str) -> io::Result<Self> {
        Self::new(root, git_objects::of_tree(root, tree)?)
    }

    fn new(root: &Path, entries: Vec<GitEntry>) -> io::Result<Self> {
        let mut revision = Self {
            root: root.into(),
            ..Self::default()
        };
        let mut tracked = TrackedFiles::default();
        revision.add(root, entries, &mut tracked)?;
        revision.tracked = Arc::new(tracked);
        Ok(revision)
    }

    fn add(
        &mut self,
        root: &Path,
        entries: Vec<GitEntry>,
        tracked: &mut TrackedFiles,
    ) -> io::Result<()> {
        let reader = Arc::new(Mutex::new(BlobReader::start(root)?));
        // Paths are slow to compare, and a set is built from a sorted list with few comparisons.
        let mut present = Vec::new();
        for entry in entries {
            let path = root.join(&entry.path);
            if entry.is_submodule() {
                add_entry(&mut self.folders, &path, FileKind::Folder);
                let inner = path
                    .join(".git")
                    .exists()
                    .then(|| git_objects::of_tree(&path, &entry.id));
                if let Some(Ok(inner)) = inner {
                    self.add(&path, inner, tracked)?;
                } else {
                    tracked.absent.insert(path, entry.id);
                }
                continue;
            }
            let mut kind = FileKind::File;
            if entry.is_symlink() {
                let target = locked(&reader).read(&entry.id, MAX_INPUT_BYTES as u64)?;
                kind = FileKind::Symlink(String::from_utf8_lossy(&target).as_ref().into());
            }
            add_entry(&mut self.folders, &path, kind);
            present.push(path.clone());
            self.blobs.insert(
                path,
                Blob {
                    id: entry.id,
                    reader: reader.clone(),
                },
            );
        }
        tracked.present.append(&mut present.into_iter().collect());
        Ok(())
    }

    pub fn entries(&self, folder: &Path) -> Arc<FolderEntries> {
        self.folders.get(folder).cloned().unwrap_or_default()
    }

    /// Reads files that will be asked for next. Any error is left for then.
    pub fn read_ahead<'p>(&self, paths: impl Iterator<Item = &'p Path>, known: &Blobs) {
        let blobs: Vec<&Blob> = paths
            .filter_map(|path| self.blobs.get(path))
            .filter(|blob| !known.has(&blob.id))
            .collect();
        for blobs in blobs.chunk_by(|one, next| Arc::ptr_eq(&one.reader, &next.reader)) {
            let ids: Vec<&str> = blobs.iter().map(|blob| blob.id.as_str()).collect();
            let contents = locked(&blobs[0].reader).read_all(&ids, MAX_INPUT_BYTES as u64);
            for (id, bytes) in ids.into_iter().zip(contents.unwrap_or_default()) {
                known
                    .get_or(id, || bytes.map(Content::new).map_err(cause_of))
                    .ok();
            }
        }
    }

    pub fn file(&self, path: &Path, known: &Blobs) -> Readable<Content> {
        let blob = self
            .blobs
            .get(path)
            .ok_or_else(|| cause_of(io::ErrorKind::NotFound.into()))?;
        let content = known.get_or(&blob.id, || {
            let bytes = locked(&blob.reader).read(&blob.id, MAX_INPUT_BYTES as u64);
            bytes.map(Content::new).map_err(cause_of)
        });
        if content
            .as_ref()
            .is_err_and(|cause| cause.ends_with(git_objects::LACKING))
        {
            locked(&self.lacking).insert(path.into());
        }
        content
    }
}
