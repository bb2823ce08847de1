//! Symlinks on a path that the user named, by which a repository could send a read or a write elsewhere.

use std::path::{Path, PathBuf};

use super::git;
use super::paths::Namer;
use super::tree::{FileAccess, LEAVES_REPOSITORY, is_within, real_location};
use crate::yaml::InputError;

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

/// It is an error if git tracks an [`escaping_link`] on the way to `path`. An untracked one is the user's own doing.
pub fn refuse_tracked_escape(
    path: &Path,
    namer: &Namer,
    access: &FileAccess,
) -> Result<(), InputError> {
    if let Some(link) = escaping_link(path, &[]).filter(|link| link.exists())
        && let Some(root) = link.parent().and_then(git::root_of)
        && access
            .tracked(&root)
            .map_or(true, |tracked| tracked.present.contains(&link))
    {
        return Err(InputError::new(namer.name(&link), LEAVES_REPOSITORY));
    }
    Ok(())
}
