//! A copy of the revision that `--from-git` names. A file is written into it only once something asks for it, so the
//! rest of a large repository costs nothing.

use std::io;
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};

use tempfile::TempDir;

use super::git_tree::{self, Blob, BlobWriter, Listing};
use super::paths::{is_manifest_name, normalized, relative_text};

/// How much of a folder is wanted. A file is written in any case.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Depth {
    /// The manifests directly in it.
    Glance,
    /// All manifests below it.
    Manifests,
    Everything,
}

#[derive(Debug)]
pub struct RevisionCopy {
    /// A real path.
    pub folder: PathBuf,
    /// Sorted by path.
    blobs: Vec<Blob>,
    progress: Mutex<Progress>,
    _removed_on_drop: TempDir,
}

#[derive(Debug)]
struct Progress {
    writer: BlobWriter,
    /// For each blob.
    is_written: Vec<bool>,
    failure: Option<String>,
}

impl RevisionCopy {
    pub fn of(root: &Path, tree: &str) -> io::Result<Self> {
        let scratch = tempfile::tempdir()?;
        let mut blobs = Listing::of(root, tree)?.blobs();
        blobs.sort_by(|a, b| a.path.cmp(&b.path));
        let progress = Progress {
            writer: BlobWriter::start(root, u64::MAX)?,
            is_written: vec![false; blobs.len()],
            failure: None,
        };
        let copy = Self {
            folder: scratch.path().canonicalize()?,
            blobs,
            progress: Mutex::new(progress),
            _removed_on_drop: scratch,
        };

        // The listing does not know a path that leads through a symlink, so what those lead to is there from the start.
        let links: Vec<usize> = (0..copy.blobs.len())
            .filter(|&position| copy.blobs[position].is_symlink)
            .collect();
        copy.write(links.clone());
        for position in links {
            let link = copy.folder.join(&*copy.blobs[position].path);
            if let Ok(target) = link.read_link() {
                copy.provide(&link.with_file_name("").join(target), Depth::Everything);
            }
        }
        Ok(copy)
    }

    /// Why a file could not be written.
    pub fn failure(&self) -> Option<String> {
        self.progress
            .lock()
            .unwrap_or_else(PoisonError::into_inner)
            .failure
            .clone()
    }

    /// Makes the path exist if the revision has it. A path outside the copy is left alone.
    pub fn provide(&self, path: &Path, depth: Depth) {
        let path = normalized(path);
        if !path.starts_with(&self.folder) {
            return;
        }
        let name = if path == self.folder {
            String::new()
        } else {
            relative_text(&path, &self.folder)
        };
        let prefix = if name.is_empty() {
            String::new()
        } else {
            format!("{name}/")
        };
        let mut wanted = Vec::from_iter(
            self.blobs
                .binary_search_by(|blob| (*blob.path).cmp(&name))
                .ok(),
        );
        let below = self.starting_with(&prefix);
        if !below.is_empty()
            && !path.exists()
            && git_tree::prepare(&self.folder, &path).unwrap_or(false)
        {
            std::fs::create_dir(&path).ok();
        }
        for position in below {
            let inner = &self.blobs[position].path[prefix.len()..];
            let is_wanted = match depth {
                Depth::Glance => !inner.contains('/') && may_be_manifest(inner),
                Depth::Manifests => may_be_manifest(inner),
                Depth::Everything => true,
            };
            if is_wanted {
                wanted.push(position);
            }
        }
        // What a chart holds is looked at in many ways.
        for position in wanted.clone() {
            if let Some(chart) = self.blobs[position].path.strip_suffix("Chart.yaml") {
                wanted.extend(self.starting_with(chart));
            }
        }
        self.write(wanted);
    }

    /// All files below a folder, whether or not they have been written.
    pub fn files_below(&self, folder: &Path) -> impl Iterator<Item = PathBuf> {
        let prefix = if folder == self.folder {
            String::new()
        } else {
            format!("{}/", relative_text(folder, &self.folder))
        };
        let blobs = self.blobs[self.starting_with(&prefix)].iter();
        blobs
            .filter(|blob| !blob.is_symlink)
            .map(|blob| self.folder.join(&*blob.path))
    }

    fn starting_with(&self, prefix: &str) -> Range<usize> {
        let start = self.blobs.partition_point(|blob| *blob.path < *prefix);
        start..start + self.blobs[start..].partition_point(|blob| blob.path.starts_with(prefix))
    }

    fn write(&self, mut positions: Vec<usize>) {
        let mut progress = self.progress.lock().unwrap_or_else(PoisonError::into_inner);
        positions.retain(|&position| !std::mem::replace(&mut progress.is_written[position], true));
        let blobs: Vec<&Blob> = positions
            .iter()
            .map(|&position| &self.blobs[position])
            .collect();
        if progress.failure.is_none()
            && let Err(error) = progress.writer.write(&blobs, &self.folder)
        {
            progress.failure = Some(error.to_string());
        }
    }
}

fn may_be_manifest(name: &str) -> bool {
    is_manifest_name(Path::new(name)) || name.ends_with("Kustomization")
}
