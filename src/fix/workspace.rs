//! What turning a fix into files must know about the disk. The caller looks it up, so this layer does no I/O.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::signature::is_signed;
use crate::yaml::{InputError, SourceText};

/// What is at a path.
pub enum ExistingFile {
    Nothing,
    Text(String),
    /// A folder, a symlink, or a file that is not text.
    Other,
}

pub trait Workspace {
    /// The name that reports give a path.
    fn name(&self, path: &Path) -> String;

    fn absolute(&self, path: &Path) -> PathBuf;

    fn kustomization_in(&self, folder: &Path) -> Option<PathBuf>;

    fn read(&self, path: &Path) -> Result<Arc<SourceText>, InputError>;

    fn existing(&self, path: &Path) -> ExistingFile;

    /// Whether a text may hold the value of a placeholder, which is another one in the cluster.
    fn may_be_filled_in(&self, text: &str) -> bool;

    /// The text that wavelint once wrote at `path`. Anything else there is the user's, and an error.
    fn earlier_output(&self, path: &Path) -> Result<Option<String>, InputError> {
        match self.existing(path) {
            ExistingFile::Nothing => Ok(None),
            ExistingFile::Text(text) if is_signed(&text) => Ok(Some(text)),
            _ => Err(InputError::new(
                path.display().to_string(),
                "was not written by wavelint, or has been edited, so nothing was written",
            )),
        }
    }
}
