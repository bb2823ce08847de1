//! The user's files, as a fix sees them.

use std::fs;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use crate::files::Snapshot;
use crate::fix::{ExistingFile, Workspace};
use crate::render::kustomization;
use crate::yaml::{InputError, SourceText};

impl Workspace for Snapshot {
    fn name(&self, path: &Path) -> String {
        self.namer.name(path)
    }

    fn absolute(&self, path: &Path) -> PathBuf {
        self.namer.absolute(path)
    }

    fn kustomization_in(&self, folder: &Path) -> Option<PathBuf> {
        kustomization::find(self.tree(folder), folder)
    }

    fn read(&self, path: &Path) -> Result<Arc<SourceText>, InputError> {
        self.read_named(path, self.name(path))
    }

    fn may_be_filled_in(&self, text: &str) -> bool {
        self.may_have_filled(text)
    }

    fn existing(&self, path: &Path) -> ExistingFile {
        match path.symlink_metadata() {
            Err(_) => ExistingFile::Nothing,
            Ok(metadata) if metadata.is_symlink() => ExistingFile::Other,
            Ok(_) => fs::read_to_string(path).map_or(ExistingFile::Other, ExistingFile::Text),
        }
    }
}
