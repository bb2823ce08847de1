//! The files on disk, and standard input. Each is read once, so all parts of a run see the same.

use std::fs::File;
use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use ignore::gitignore::{Gitignore, GitignoreBuilder};

use super::content::{Content, FileKind, FolderEntries, Readable, cause_of};
use crate::memo::Memo;
use crate::paths::is_standard_input;
use crate::programs::git::{self, TrackedFiles};
use crate::yaml::MAX_INPUT_BYTES;

/// The patterns that apply in one folder, outermost first.
pub type IgnoreRules = Vec<Arc<Gitignore>>;

#[derive(Default)]
pub struct Disk {
    folders: Memo<PathBuf, Readable<FolderEntries>>,
    files: Memo<PathBuf, Readable<Content>>,
    /// By the root of the work tree. None where git cannot say.
    tracked: Memo<PathBuf, Option<Arc<TrackedFiles>>>,
    ignore_rules: Memo<PathBuf, IgnoreRules>,
    /// A pipe can be read only once, so these are kept for the whole run.
    pipes: Arc<Memo<PathBuf, Readable<Content>>>,
}

impl Disk {
    /// The disk as it is now.
    pub fn afresh(&self) -> Self {
        Self {
            pipes: self.pipes.clone(),
            ..Self::default()
        }
    }

    pub fn entries(&self, folder: &Path) -> Readable<FolderEntries> {
        self.folders
            .get_or(folder, || list(folder).map(Arc::new).map_err(cause_of))
    }

    pub fn file(&self, path: &Path) -> Readable<Content> {
        self.files.get_or(path, || read(path).map_err(cause_of))
    }

    /// `-` is standard input.
    pub fn pipe(&self, path: &Path) -> Readable<Content> {
        self.pipes.get_or(path, || {
            let content = if is_standard_input(path) {
                read_all(io::stdin().lock())
            } else {
                read(path)
            };
            content.map_err(cause_of)
        })
    }

    pub fn tracked(&self, root: &Path) -> Option<Arc<TrackedFiles>> {
        self.tracked
            .get_or(root, || git::tracked_files(root).ok().map(Arc::new))
    }

    /// The user's global ignore file is left out, so that a hook and CI see the same files.
    pub fn ignore_rules(&self, folder: &Path) -> IgnoreRules {
        self.ignore_rules.get_or(folder, || {
            let mut rules = match folder.parent() {
                Some(parent) if !folder.join(".git").exists() => self.ignore_rules(parent),
                _ => Vec::new(),
            };
            for file in [".git/info/exclude", ".gitignore"].map(|name| folder.join(name)) {
                if file.is_file() {
                    let mut builder = GitignoreBuilder::new(folder);
                    // As git does, this passes over an invalid pattern.
                    builder.add(file);
                    rules.extend(builder.build().map(Arc::new));
                }
            }
            rules
        })
    }
}

/// Git's own folder is left out, since it can hold credentials.
fn list(folder: &Path) -> io::Result<FolderEntries> {
    let mut entries = FolderEntries::new();
    for entry in folder.read_dir()? {
        let entry = entry?;
        let kind = match entry.file_type()? {
            _ if entry.file_name() == ".git" => continue,
            kind if kind.is_symlink() => FileKind::Symlink(entry.path().read_link()?),
            kind if kind.is_dir() => FileKind::Folder,
            kind if kind.is_file() => FileKind::File,
            _ => continue,
        };
        entries.insert(entry.file_name(), kind);
    }
    Ok(entries)
}

fn read(path: &Path) -> io::Result<Arc<Content>> {
    let file = File::open(path)?;
    if file.metadata()?.len() > MAX_INPUT_BYTES as u64 {
        return Err(io::ErrorKind::FileTooLarge.into());
    }
    read_all(file)
}

fn read_all(from: impl Read) -> io::Result<Arc<Content>> {
    let mut bytes = Vec::new();
    from.take(MAX_INPUT_BYTES as u64 + 1)
        .read_to_end(&mut bytes)?;
    bytes.shrink_to_fit();
    Ok(Content::new(bytes))
}

/// Where a file is, or would be created, once the symlinks on the way to it are followed.
pub fn real_location(path: &Path) -> PathBuf {
    if let Ok(real) = path.canonicalize() {
        return real;
    }
    match (path.parent(), path.file_name()) {
        (Some(parent), Some(name)) if parent.as_os_str().is_empty() => {
            real_location(Path::new(".")).join(name)
        }
        (Some(parent), Some(name)) => real_location(parent).join(name),
        _ => path.into(),
    }
}
