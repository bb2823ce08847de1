//! The user's files, as a fix sees them.

use std::fs;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use crate::fix::{ExistingFile, Workspace};
use crate::input::{self, Options};
use crate::yaml::{InputError, SourceText};

#[derive(Debug)]
pub struct Disk<'a> {
    options: &'a Options,
}

impl<'a> Disk<'a> {
    pub fn of(options: &'a Options) -> Self {
        Self { options }
    }
}

impl Workspace for Disk<'_> {
    fn name(&self, path: &Path) -> String {
        self.options.namer.name(path)
    }

    fn absolute(&self, path: &Path) -> PathBuf {
        self.options.namer.absolute(path)
    }

    fn kustomization_in(&self, folder: &Path) -> Option<PathBuf> {
        input::find_kustomization(self.options.tree(folder), folder)
    }

    fn read(&self, path: &Path) -> Result<Arc<SourceText>, InputError> {
        self.options.access.read_named(path, self.name(path))
    }

    fn may_be_filled_in(&self, text: &str) -> bool {
        self.options.access.may_have_filled(text)
    }

    fn existing(&self, path: &Path) -> ExistingFile {
        match path.symlink_metadata() {
            Err(_) => ExistingFile::Nothing,
            Ok(metadata) if metadata.is_symlink() => ExistingFile::Other,
            Ok(_) => fs::read_to_string(path).map_or(ExistingFile::Other, ExistingFile::Text),
        }
    }
}
