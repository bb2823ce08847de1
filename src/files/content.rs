//! What a path holds, wherever that is stored.

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::io;
use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

use foldhash::HashMap;

use crate::yaml::SourceText;

#[derive(Clone, PartialEq, Eq)]
pub enum FileKind {
    File,
    Folder,
    /// With what it leads to, as that is written.
    Symlink(PathBuf),
}

/// What a folder holds, by name.
pub type FolderEntries = BTreeMap<OsString, FileKind>;

/// Adds a path, and each folder above it, to the entries of its own folder.
pub fn add_entry(
    folders: &mut HashMap<PathBuf, Arc<FolderEntries>>,
    mut path: &Path,
    mut kind: FileKind,
) {
    while let Some((folder, name)) = path.parent().zip(path.file_name()) {
        let entries = Arc::make_mut(folders.entry(folder.into()).or_default());
        if entries.insert(name.into(), kind).is_some() {
            return;
        }
        path = folder;
        kind = FileKind::Folder;
    }
}

/// The bytes of a file.
#[derive(Default)]
pub struct Content {
    bytes: Vec<u8>,
    hash: OnceLock<blake3::Hash>,
    /// Placeholders were filled in, so it is not what the file holds.
    pub(super) is_filled_in: bool,
}

impl Content {
    pub fn new(bytes: impl Into<Vec<u8>>) -> Arc<Self> {
        Arc::new(Self {
            bytes: bytes.into(),
            ..Self::default()
        })
    }

    pub(super) fn filled_in(bytes: Vec<u8>) -> Arc<Self> {
        Arc::new(Self {
            bytes,
            is_filled_in: true,
            ..Self::default()
        })
    }

    pub fn hash(&self) -> blake3::Hash {
        *self.hash.get_or_init(|| blake3::hash(&self.bytes))
    }
}

impl std::ops::Deref for Content {
    type Target = [u8];

    fn deref(&self) -> &[u8] {
        &self.bytes
    }
}

/// A result with the reason for its failure, as the end of a sentence about the path.
pub type Readable<T> = Result<Arc<T>, String>;

pub fn cause_of(error: io::Error) -> String {
    if error.kind() == io::ErrorKind::FileTooLarge {
        return SourceText::too_large(String::new()).cause;
    }
    let message = error.to_string();
    let without_code = message.split(" (os error").next().unwrap_or(&message);
    format!("cannot be read: {without_code}")
}
