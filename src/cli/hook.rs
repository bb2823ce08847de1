//! Decides whether a commit can have changed the verdict. Order belongs to a whole Application, so the changed files
//! only decide whether the repository is judged, never what is.

use std::path::{Path, PathBuf};

use crate::files::Snapshot;
use crate::lint::Pipeline;
use crate::programs::git;
use crate::yaml::InputError;

/// Makes the pipeline read what is staged, if anything is. That is what the commit will hold.
pub fn use_index(pipeline: &mut Pipeline) -> Result<(), InputError> {
    let files = pipeline.files();
    if let Some(root) = git::root_of(&files.namer.absolute(Path::new(".")))
        && git::has_staged_changes(&root)
    {
        let index = files
            .of_index(&root)
            .map_err(|error| InputError::new("the git index", error))?;
        pipeline.loader = pipeline.loader.with_files(index);
    }
    Ok(())
}

/// True only if the commit does nothing but edit files that loading the input has not read.
///
/// Files that come or go can matter by their names alone, as they do to a git generator.
pub fn is_beside_the_point(changed: &[PathBuf], files: &Snapshot) -> bool {
    // Before a push, pre-commit names the files of a range of commits, and leaves out those that were deleted.
    if changed.is_empty() || std::env::var_os("PRE_COMMIT_FROM_REF").is_some() {
        return false;
    }
    let staged = match git::root_of(&files.namer.absolute(Path::new("."))) {
        Some(root) => git::staged_edits(&root),
        None => Some(Vec::new()),
    };
    let is_unread = |file: &PathBuf| {
        let is_read_by_git = file
            .file_name()
            .is_some_and(|name| name.as_encoded_bytes().starts_with(b".git"));
        file.is_file() && !file.is_symlink() && !is_read_by_git && !files.was_read(file)
    };
    staged.is_some_and(|staged| changed.iter().chain(&staged).all(is_unread))
}
