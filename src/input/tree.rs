//! The one way to read a repository's files. It lets no read leave the repository, and it notes every read.

use std::collections::BTreeMap;
use std::fs::File;
use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use foldhash::{HashMap, HashSet};
use walkdir::WalkDir;

use super::downloads::Download;
use super::git::{self, TrackedFiles};
use super::paths::{Namer, normalized};
use super::placeholders::Placeholders;
use super::revision::{Depth, RevisionCopy};
use crate::text::shell_word;
use crate::yaml::{self, Document, InputError, MAX_INPUT_BYTES, Schemas, SourceText};

pub const LEAVES_REPOSITORY: &str = "leads out of the repository, so it is not read";

/// What all reads of one run share.
#[derive(Clone, Default)]
pub struct FileAccess {
    /// Content that is read in place of what is on disk, by real path. A fix is tried this way before it is written.
    unwritten: Arc<BTreeMap<PathBuf, Vec<u8>>>,
    shared: Arc<SharedAccess>,
    remembers_pipes: bool,
    placeholders: Arc<Placeholders>,
    revision: Option<Arc<RevisionCopy>>,
}

#[derive(Default)]
struct SharedAccess {
    /// The real path of every file that has been read.
    read_files: Mutex<HashSet<PathBuf>>,
    /// The paths of the files in which placeholders have been filled.
    filled_files: Mutex<HashSet<PathBuf>>,
    /// A pipe can be read only once, but a run may load its input again.
    pipes: Mutex<HashMap<PathBuf, Vec<u8>>>,
    /// By the root of the working tree.
    tracked: Mutex<HashMap<PathBuf, Result<Arc<TrackedFiles>, String>>>,
    /// By their roots.
    downloads: Mutex<HashMap<PathBuf, Arc<Download>>>,
}

impl std::fmt::Debug for FileAccess {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("FileAccess").finish_non_exhaustive()
    }
}

impl FileAccess {
    /// The same access, in which these files have this content.
    pub fn with_unwritten(&self, files: impl Iterator<Item = (PathBuf, Vec<u8>)>) -> Self {
        let by_real_path = files.map(|(path, bytes)| (real_location(&path), bytes));
        Self {
            unwritten: Arc::new(by_real_path.collect()),
            ..self.clone()
        }
    }

    /// The same access, which fills the copy as it is read.
    pub(super) fn with_revision(&self, copy: Arc<RevisionCopy>) -> Self {
        Self {
            revision: Some(copy),
            ..self.clone()
        }
    }

    pub(super) fn revision(&self) -> Option<&RevisionCopy> {
        self.revision.as_deref()
    }

    fn provide(&self, path: &Path, depth: Depth) {
        if let Some(copy) = &self.revision {
            copy.provide(path, depth);
        }
    }

    pub fn with_placeholders(self, values: &BTreeMap<String, String>) -> Self {
        Self {
            placeholders: Arc::new(Placeholders::new(values)),
            ..self
        }
    }

    /// Whether a text may hold the value of a placeholder.
    pub fn may_have_filled(&self, text: &str) -> bool {
        self.placeholders.may_have_given(text)
    }

    fn filled_files(&self) -> MutexGuard<'_, HashSet<PathBuf>> {
        self.shared
            .filled_files
            .lock()
            .unwrap_or_else(PoisonError::into_inner)
    }

    /// The text of manifests with its placeholders filled. It then has no path, so that no fix writes the values back.
    pub(super) fn filled(&self, source: Arc<SourceText>) -> Result<Arc<SourceText>, InputError> {
        match self.placeholders.fill(source.text().as_bytes()) {
            Some(bytes) => Ok(Arc::new(SourceText::decode(
                source.name.clone(),
                None,
                bytes,
            )?)),
            None => Ok(source),
        }
    }

    /// Makes a tree at the download's root read it as one.
    pub(super) fn admit(&self, download: Arc<Download>) {
        let mut downloads = self
            .shared
            .downloads
            .lock()
            .unwrap_or_else(PoisonError::into_inner);
        downloads.insert(download.root.clone(), download);
    }

    pub fn was_read(&self, path: &Path) -> bool {
        let read_files = self
            .shared
            .read_files
            .lock()
            .unwrap_or_else(PoisonError::into_inner);
        read_files.contains(&real_location(path))
    }

    /// Reads a file that the user named, wherever it is.
    pub fn read_named(&self, path: &Path, name: String) -> Result<Arc<SourceText>, InputError> {
        let is_file = path.is_file();
        let bytes = if is_file {
            self.read_real(real_location(path))
        } else {
            self.read_pipe(path, || read_limited(File::open(path)?, 0))
        };
        let bytes = bytes.map_err(|error| unreadable(&name, &error))?;
        // A pipe has a path too, but no fix can be written to it.
        Ok(Arc::new(SourceText::decode(
            name,
            is_file.then(|| path.into()),
            bytes,
        )?))
    }

    pub(super) fn read_standard_input(&self, name: &str) -> Result<Arc<SourceText>, InputError> {
        let bytes = self.read_pipe(Path::new("-"), || read_limited(io::stdin().lock(), 0));
        let bytes = bytes.map_err(|error| unreadable(name, &error))?;
        Ok(Arc::new(SourceText::decode(name.into(), None, bytes)?))
    }

    /// Makes later reads of standard input and other pipes give what the first one did.
    pub fn remember_pipes(&mut self) {
        self.remembers_pipes = true;
    }

    fn read_pipe(
        &self,
        path: &Path,
        read: impl FnOnce() -> io::Result<Vec<u8>>,
    ) -> io::Result<Vec<u8>> {
        let mut pipes = self
            .shared
            .pipes
            .lock()
            .unwrap_or_else(PoisonError::into_inner);
        if let Some(bytes) = pipes.get(path) {
            return Ok(bytes.clone());
        }
        let bytes = read()?;
        if self.remembers_pipes {
            pipes.insert(path.into(), bytes.clone());
        }
        Ok(bytes)
    }

    fn read_real(&self, real_path: PathBuf) -> io::Result<Vec<u8>> {
        let bytes = match self.unwritten.get(&real_path) {
            Some(bytes) => bytes.clone(),
            None => {
                let file = File::open(&real_path)?;
                let size = file.metadata()?.len();
                read_limited(file, size)?
            }
        };
        let mut read_files = self
            .shared
            .read_files
            .lock()
            .unwrap_or_else(PoisonError::into_inner);
        read_files.insert(real_path);
        Ok(bytes)
    }

    /// What git tracks in the working tree at `root`, or why git cannot say.
    pub(super) fn tracked(&self, root: &Path) -> Result<Arc<TrackedFiles>, String> {
        let mut known = self
            .shared
            .tracked
            .lock()
            .unwrap_or_else(PoisonError::into_inner);
        let tracked = known
            .entry(root.into())
            .or_insert_with(|| git::tracked_files(root).map(Arc::new));
        tracked.clone()
    }
}

fn read_limited(from: impl Read, expected_size: u64) -> io::Result<Vec<u8>> {
    if expected_size > MAX_INPUT_BYTES as u64 {
        return Err(io::ErrorKind::FileTooLarge.into());
    }
    let mut bytes = Vec::with_capacity(expected_size as usize + 1);
    from.take(MAX_INPUT_BYTES as u64 + 1)
        .read_to_end(&mut bytes)?;
    Ok(bytes)
}

fn unreadable(name: &str, error: &io::Error) -> InputError {
    if error.kind() == io::ErrorKind::FileTooLarge {
        return SourceText::too_large(name.into());
    }
    let message = error.to_string();
    let without_code = message.split(" (os error").next().unwrap_or(&message);
    InputError::new(name, format!("cannot be read: {without_code}"))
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

/// Whether a real path is in the repository at `root`. Git's own folder is not, since it can hold credentials.
pub fn is_within(real_path: &Path, root: &Path) -> bool {
    let below_root = real_path.strip_prefix(root);
    below_root.is_ok_and(|below| below.iter().all(|part| !part.eq_ignore_ascii_case(".git")))
}

/// A folder outside which nothing is read: a repository, or a folder that the user mapped to one.
#[derive(Clone, Copy, Debug)]
pub struct Tree<'a> {
    /// A real path.
    pub root: &'a Path,
    pub namer: &'a Namer,
    pub access: &'a FileAccess,
}

impl Tree<'_> {
    fn download(self) -> Option<Arc<Download>> {
        let downloads = self
            .access
            .shared
            .downloads
            .lock()
            .unwrap_or_else(PoisonError::into_inner);
        downloads.get(self.root).cloned()
    }

    pub fn is_download(self) -> bool {
        self.download().is_some()
    }

    /// What messages call a path.
    pub fn name(self, path: &Path) -> String {
        self.download()
            .map_or_else(|| self.namer.name(path), |download| download.name_of(path))
    }

    /// A path as the user can give it to a command.
    pub fn shell_word(self, path: &Path) -> String {
        shell_word(&self.namer.unit_name(path))
    }

    /// What a commit holds, if that can be known. `folder` may be a git repository where the root is none.
    pub fn tracked(self, folder: &Path) -> Option<Arc<TrackedFiles>> {
        if let Some(download) = self.download() {
            return Some(Arc::new(download.tracked_files()));
        }
        let root = git::root_of(self.root).or_else(|| git::root_of(folder))?;
        self.access.tracked(&root).ok()
    }

    /// Whether the path stays inside, both as it is written and with its symlinks followed. It need not exist.
    pub fn contains(self, path: &Path) -> bool {
        self.access.provide(path, Depth::Glance);
        normalized(path).starts_with(self.root) && is_within(&real_location(path), self.root)
    }

    /// Where a relative path leads, if it stays inside wherever the repository is checked out, as it must in a copy.
    pub fn relative_to(self, folder: &Path, written: impl AsRef<Path>) -> Option<PathBuf> {
        let from_root = normalized(&folder.strip_prefix(self.root).ok()?.join(written));
        let path = self.root.join(&from_root);
        (from_root.is_relative() && !from_root.starts_with("..") && self.contains(&path))
            .then(|| normalized(&path))
    }

    /// The path `relative` to a folder, if that is inside and exists.
    pub fn find(self, folder: &Path, relative: impl AsRef<Path>) -> Option<PathBuf> {
        let path = normalized(&folder.join(relative));
        (self.exists(&path) && self.contains(&path)).then_some(path)
    }

    pub fn exists(self, path: &Path) -> bool {
        self.access.provide(path, Depth::Glance);
        path.exists()
            || self
                .unwritten_files()
                .any(|file| file.starts_with(real_location(path)))
    }

    pub fn is_file(self, path: &Path) -> bool {
        self.access.provide(path, Depth::Glance);
        path.is_file()
            || self
                .unwritten_files()
                .any(|file| *file == real_location(path))
    }

    fn unwritten_files(&self) -> impl Iterator<Item = &PathBuf> {
        self.access.unwritten.keys()
    }

    pub fn read(self, path: &Path) -> Result<Vec<u8>, InputError> {
        self.access.provide(path, Depth::Glance);
        let real_path = real_location(path);
        if !is_within(&real_path, self.root) {
            return Err(InputError::new(self.name(path), LEAVES_REPOSITORY));
        }
        let bytes = self
            .access
            .read_real(real_path.clone())
            .map_err(|error| unreadable(&self.name(path), &error))?;
        match self.download() {
            Some(download) if download.vouches_for(&real_path, &bytes) => Ok(bytes),
            Some(_) => Err(InputError::new(
                self.name(path),
                "is damaged in the cache; run `wavelint fetch`",
            )),
            None => {
                let filled = self.access.placeholders.fill(&bytes);
                if filled.is_some() {
                    self.access.filled_files().insert(path.into());
                }
                Ok(filled.unwrap_or(bytes))
            }
        }
    }

    /// The text of a file that has been read. So that no fix is written to it, it has no path if it is part of a
    /// download or had placeholders.
    pub fn decode(self, path: &Path, bytes: Vec<u8>) -> Result<SourceText, InputError> {
        let is_as_written = self.download().is_none() && !self.access.filled_files().contains(path);
        SourceText::decode(self.name(path), is_as_written.then(|| path.into()), bytes)
    }

    pub fn read_source(self, path: &Path) -> Result<Arc<SourceText>, InputError> {
        Ok(Arc::new(self.decode(path, self.read(path)?)?))
    }

    /// The documents of a file that holds settings and not manifests.
    pub fn read_documents(self, path: &Path) -> Result<Vec<Arc<Document>>, InputError> {
        yaml::parse(&self.read_source(path)?, Schemas::Keep)
    }

    /// The file at `path`, or all files below it, whatever git ignores. It is an error if a symlink that may
    /// be committed leads outside.
    pub fn files_under(self, path: &Path) -> Result<Vec<PathBuf>, InputError> {
        self.access.provide(path, Depth::Everything);
        let mut files = Vec::new();
        let mut walk = WalkDir::new(path)
            .follow_links(true)
            .sort_by_file_name()
            .into_iter();
        while let Some(entry) = walk.next() {
            // A broken link or a loop holds nothing, and the tool will say so if it needs it.
            let Ok(entry) = entry else { continue };
            if entry.file_name() == ".git" {
                if entry.file_type().is_dir() {
                    walk.skip_current_dir();
                }
            } else if (entry.depth() == 0 || entry.path_is_symlink())
                && !self.contains(entry.path())
            {
                let is_untracked = entry.depth() > 0
                    && self.tracked(path).is_some_and(|tracked| {
                        !tracked.present.contains(
                            &real_location(entry.path().parent().unwrap_or(path))
                                .join(entry.file_name()),
                        )
                    });
                if !is_untracked {
                    return Err(InputError::new(self.name(entry.path()), LEAVES_REPOSITORY));
                }
                if entry.file_type().is_dir() {
                    walk.skip_current_dir();
                }
            } else if entry.file_type().is_file() {
                files.push(entry.into_path());
            }
        }
        let is_new = |file: &&PathBuf| file.starts_with(path) && !file.exists();
        files.extend(self.unwritten_files().filter(is_new).cloned());
        Ok(files)
    }
}
