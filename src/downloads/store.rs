//! How downloads lie in the cache.
//!
//! The files of a download are in a folder that is named after their content and never changes. A record, which is
//! replaced in one step, names that folder and has the checksum of each file. So two processes can share the cache
//! without a lock, and a reader sees one whole download or the other.

use std::collections::BTreeMap;
use std::fs;
use std::io;
use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};
use std::time::{Duration, SystemTime};

use serde::{Deserialize, Serialize};
use walkdir::WalkDir;

use super::cache_file;
use crate::argo::Remote;
use crate::argo::url::Url;
use crate::paths::{has_extension, relative_text};
use crate::programs::git::TrackedFiles;
use crate::programs::scratch::Scratch;

const FOLDER: &str = "downloads";
const STAGING_PREFIX: &str = "staging-";

/// The name, in its folder, of a download that is one file.
pub const ONLY_FILE: &str = "content";

/// A folder that is not in use is left this long, in case another process is still at work on it.
const GRACE: Duration = Duration::from_secs(24 * 3600);

/// It holds no address, and so no credential.
#[derive(Serialize, Deserialize)]
struct Record {
    fetched_at: SystemTime,
    folder: String,
    /// The size and the checksum of each file. A symlink has those of its target's name.
    files: BTreeMap<String, (u64, String)>,
    /// The submodules of a git repository, which are not downloaded.
    submodules: Vec<String>,
}

/// The copy of one remote source.
pub struct Download {
    /// A real path.
    pub root: PathBuf,
    remote: Remote,
    record: Record,
    tracked: OnceLock<Arc<TrackedFiles>>,
}

impl Download {
    pub fn age(&self) -> Duration {
        self.record.fetched_at.elapsed().unwrap_or_default()
    }

    /// The file that a [`Remote::File`] has become.
    pub fn only_file(&self) -> PathBuf {
        self.root.join(ONLY_FILE)
    }

    /// What messages call one of its paths.
    pub fn name_of(&self, path: &Path) -> String {
        match relative_text(path, &self.root) {
            inside if inside.is_empty() || matches!(self.remote, Remote::File { .. }) => {
                self.remote.to_string()
            }
            inside => format!("{inside} of {}", self.remote),
        }
    }

    /// Whether this is the hash of what was downloaded for a real path.
    pub fn vouches_for(&self, path: &Path, hash: blake3::Hash) -> bool {
        let recorded = self.record.files.get(&relative_text(path, &self.root));
        recorded.is_some_and(|(_, checksum)| *checksum == hash.to_hex()[..32])
    }

    pub fn tracked_files(&self) -> Arc<TrackedFiles> {
        let tracked = self.tracked.get_or_init(|| {
            Arc::new(TrackedFiles {
                present: self
                    .record
                    .files
                    .keys()
                    .map(|name| self.root.join(name))
                    .collect(),
                absent: self
                    .record
                    .submodules
                    .iter()
                    .map(|name| (self.root.join(name), String::new()))
                    .collect(),
            })
        });
        tracked.clone()
    }

    pub(super) fn is_sound(&self) -> bool {
        summaries(&self.root).is_ok_and(|files| files == self.record.files)
    }

    /// The checksum of a file is only compared when it is read, but a missing file would never be.
    fn has_all_files(&self) -> bool {
        let mut files = self.record.files.iter();
        files.all(|(name, (size, _))| {
            self.root
                .join(name)
                .symlink_metadata()
                .is_ok_and(|file| file.is_symlink() || file.len() == *size)
        })
    }
}

pub struct Store {
    pub cache: Option<PathBuf>,
    /// It stands in where there is no cache.
    temporary: OnceLock<Option<Scratch>>,
}

impl Store {
    pub fn new(cache: Option<PathBuf>) -> Self {
        Self {
            cache,
            temporary: OnceLock::new(),
        }
    }

    fn folder(&self) -> Option<PathBuf> {
        let temporary = || Some(self.temporary.get()?.as_ref()?.path());
        Some(self.cache.as_deref().or_else(temporary)?.join(FOLDER))
    }

    /// `asked` is `remote` at the address that is really used. None if there is no whole copy.
    pub fn open(&self, asked: &Remote, remote: &Remote) -> Option<Download> {
        let folder = self.folder()?;
        let record: Record =
            serde_json::from_slice(&cache_file::read(&record_path(&folder, asked))?).ok()?;
        let download = Download {
            root: folder.join(&record.folder).canonicalize().ok()?,
            remote: remote.clone(),
            record,
            tracked: OnceLock::new(),
        };
        download.has_all_files().then_some(download)
    }

    /// An empty folder to download into, which only its owner can read.
    pub fn staging(&self) -> io::Result<Scratch> {
        if self.cache.is_none() {
            self.temporary.get_or_init(|| Scratch::new().ok());
        }
        let folder = self.folder().ok_or(io::ErrorKind::NotFound)?;
        fs::create_dir_all(&folder)?;
        Scratch::within(&folder, STAGING_PREFIX)
    }

    /// Makes the files in `staging` the copy of `asked`.
    pub fn keep(
        &self,
        asked: &Remote,
        staging: &Scratch,
        submodules: Vec<String>,
    ) -> io::Result<()> {
        let folder = self.folder().ok_or(io::ErrorKind::NotFound)?;
        let files = summaries(staging.path())?;
        let content = blake3::hash(&serde_json::to_vec(&files)?).to_hex();
        let name = format!("{}-{}", key(asked), &content[..16]);
        let target = folder.join(&name);
        let is_in_place = || summaries(&target).is_ok_and(|found| found == files);
        if !is_in_place() {
            if target.exists() {
                fs::rename(&target, self.staging()?.path().join("damaged")).ok();
            }
            // Another process may have got there first, with the same content.
            fs::rename(staging.path(), &target)
                .or_else(|error| if is_in_place() { Ok(()) } else { Err(error) })?;
        }
        let replaced = self.open(asked, asked).map(|old| old.record.folder);
        let record = Record {
            fetched_at: SystemTime::now(),
            folder: name,
            files,
            submodules,
        };
        cache_file::write(
            &record_path(&folder, asked),
            &[&serde_json::to_vec(&record)?],
        )?;
        remove_leftovers(
            &folder,
            asked,
            &[record.folder, replaced.unwrap_or_default()],
        );
        Ok(())
    }

    /// Removes each download that is at least this old and not `in_use`, and returns how many those were.
    pub fn prune(&self, in_use: &[Remote], age: Duration) -> io::Result<usize> {
        let Some(folder) = self.folder().filter(|folder| folder.is_dir()) else {
            return Ok(0);
        };
        let kept: Vec<PathBuf> = in_use
            .iter()
            .map(|asked| record_path(&folder, asked))
            .collect();
        let mut count = 0;
        let paths: Vec<PathBuf> = folder
            .read_dir()?
            .map(|entry| Ok(entry?.path()))
            .collect::<io::Result<_>>()?;
        for path in paths
            .iter()
            .filter(|path| has_extension(path, "record") && !kept.contains(path))
        {
            if path.metadata()?.modified()?.elapsed().unwrap_or_default() < age {
                continue;
            }
            fs::remove_file(path)?;
            let own_prefix = format!("{}-", path.file_stem().unwrap_or_default().display());
            let is_own = |copy: &&PathBuf| {
                copy.file_name()
                    .is_some_and(|name| name.to_string_lossy().starts_with(&own_prefix))
            };
            paths
                .iter()
                .filter(is_own)
                .try_for_each(fs::remove_dir_all)?;
            count += 1;
        }
        Ok(count)
    }
}

/// The same whatever credential the address has.
fn key(asked: &Remote) -> String {
    let url = Url::parse(asked.url());
    let identity = match asked {
        Remote::Chart { name, version, .. } => ("chart", url.path, name.as_str(), version.as_str()),
        Remote::Git { revision, .. } => (
            "git",
            url.path.trim_end_matches(".git"),
            "",
            revision.as_str(),
        ),
        Remote::File { .. } => ("file", url.path, "", ""),
    };
    let text = format!("{identity:?} {:?}", (url.scheme, url.authority, url.query));
    blake3::hash(text.as_bytes()).to_hex()[..32].into()
}

fn record_path(folder: &Path, asked: &Remote) -> PathBuf {
    folder.join(format!("{}.record", key(asked)))
}

fn summary(bytes: &[u8]) -> (u64, String) {
    (
        bytes.len() as u64,
        blake3::hash(bytes).to_hex()[..32].into(),
    )
}

fn summaries(root: &Path) -> io::Result<BTreeMap<String, (u64, String)>> {
    let mut files = BTreeMap::new();
    for entry in WalkDir::new(root) {
        let entry = entry?;
        let bytes = match entry.file_type() {
            kind if kind.is_dir() => continue,
            kind if kind.is_symlink() => fs::read_link(entry.path())?
                .into_os_string()
                .into_encoded_bytes(),
            _ => fs::read(entry.path())?,
        };
        files.insert(relative_text(entry.path(), root), summary(&bytes));
    }
    Ok(files)
}

/// Removes the older copies of one source, and what killed processes have left.
fn remove_leftovers(folder: &Path, asked: &Remote, in_use: &[String]) {
    let own_prefix = format!("{}-", key(asked));
    for entry in folder.read_dir().into_iter().flatten().flatten() {
        let name = entry.file_name().to_string_lossy().into_owned();
        let is_leftover = (name.starts_with(&own_prefix) || name.starts_with(STAGING_PREFIX))
            && !in_use.contains(&name);
        let modified = || entry.metadata().and_then(|metadata| metadata.modified());
        if is_leftover && modified().is_ok_and(|time| time.elapsed().is_ok_and(|age| age > GRACE)) {
            fs::remove_dir_all(entry.path()).ok();
        }
    }
}
