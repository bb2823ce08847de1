//! Walks a folder as git sees it.

use std::path::Path;

use super::git;

/// Honours `.gitignore`. The user's global ignore file is left out, so that a hook and CI see the same files.
pub fn walker(folder: &Path) -> ignore::WalkBuilder {
    let mut walker = ignore::WalkBuilder::new(folder);
    walker
        .git_global(false)
        .ignore(false)
        .require_git(git::root_of(folder).is_some());
    walker
}
