//! The paths that the user named, and the symlinks on them by which a repository could send a read or a write elsewhere.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::disk::real_location;
use super::snapshot::{Snapshot, Target};
use super::tree::LEAVES_REPOSITORY;
use crate::paths::{is_standard_input, is_within};
use crate::programs::git;
use crate::yaml::{InputError, SourceText};

/// The first symlink on the way to `path` that lies in a repository and leads out of it.
///
/// A repository is a git working tree, or else the first of `other_roots` that holds the link.
pub fn escaping_link(path: &Path, other_roots: &[PathBuf]) -> Option<PathBuf> {
    let absolute = std::path::absolute(path).ok()?;
    let mut links: Vec<&Path> = absolute
        .ancestors()
        .filter(|above| above.is_symlink())
        .collect();
    links.reverse();
    links.into_iter().find_map(|link| {
        let folder = real_location(link.parent()?);
        let other_root = || {
            other_roots
                .iter()
                .find(|root| folder.starts_with(root))
                .cloned()
        };
        let root = git::root_of(&folder).or_else(other_root)?;
        // A broken link could still be written through.
        let stays_inside = link
            .canonicalize()
            .is_ok_and(|target| is_within(&target, &root));
        (!stays_inside).then_some(folder.join(link.file_name()?))
    })
}

impl Snapshot {
    /// It is an error if git tracks an [`escaping_link`] on the way to `path`. An untracked one is the user's own doing.
    pub fn refuse_tracked_escape(&self, path: &Path) -> Result<(), InputError> {
        if let Some(link) = escaping_link(path, &[]).filter(|link| link.exists())
            && let Some(root) = link.parent().and_then(git::root_of)
            && self
                .disk
                .tracked(&root)
                .is_none_or(|tracked| tracked.present.contains(&link))
        {
            return Err(InputError::new(self.namer.name(&link), LEAVES_REPOSITORY));
        }
        Ok(())
    }

    /// Where a path that the user named leads, wherever that is. A pipe is missing.
    pub fn named(&self, path: &Path) -> Target {
        let real = real_location(path);
        match self.revision_at(&real) {
            Some(revision) => self.target(&revision.root, &real),
            None if real.is_dir() => Target::Folder(real),
            None if real.is_file() => Target::File(real),
            None => Target::Missing,
        }
    }

    /// Reads a file, a pipe or `-`. Only the text of a file has a path, to which a fix can be written.
    pub fn read_named(&self, path: &Path, name: String) -> Result<Arc<SourceText>, InputError> {
        let (content, file) = match self.named(path) {
            Target::File(real) if !is_standard_input(path) => {
                (self.content(&real), Some(path.into()))
            }
            _ => (self.disk.pipe(path), None),
        };
        let content = content.map_err(|cause| InputError::new(&name, cause))?;
        SourceText::decode(name, file, &content).map(Arc::new)
    }
}
