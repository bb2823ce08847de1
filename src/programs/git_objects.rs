//! Reads the files of a git tree or of the index, without a checkout.

use std::fs;
use std::io::{self, BufRead, BufReader, Read, Write};
use std::path::{Path, PathBuf};
use std::process::{Child, ChildStdin, ChildStdout, Stdio};

use super::git;

const SYMLINK_MODE: &str = "120000";

/// So many fit into the smallest pipe, so that writing them cannot wait for git while git waits for its reader.
const IDS_IN_A_PIPE: usize = 60;
pub const LACKING: &str = "this partial clone lacks its content";

/// A file, a symlink or a submodule.
pub struct GitEntry {
    /// From the root of the tree.
    pub path: PathBuf,
    /// That of the blob, or of a submodule's commit.
    pub id: String,
    mode: String,
}

impl GitEntry {
    pub fn is_symlink(&self) -> bool {
        self.mode == SYMLINK_MODE
    }

    pub fn is_submodule(&self) -> bool {
        self.mode == git::SUBMODULE_MODE
    }
}

pub fn of_tree(root: &Path, tree: &str) -> io::Result<Vec<GitEntry>> {
    let listing = git::output(root, &["ls-tree", "-r", "-z", "--full-tree", tree]);
    Ok(entries(&listing.map_err(io::Error::other)?, 2))
}

/// What is staged. Git names another index to its hooks if a commit takes only some files, or all.
pub fn of_index(root: &Path) -> io::Result<Vec<GitEntry>> {
    let listing = git::output(root, &["ls-files", "-z", "--stage"]);
    Ok(entries(&listing.map_err(io::Error::other)?, 1))
}

/// A path that could leave the folder is left out.
fn entries(listing: &str, id_column: usize) -> Vec<GitEntry> {
    let is_plain =
        |part: &str| !matches!(part, "" | "." | "..") && !part.eq_ignore_ascii_case(".git");
    let mut entries = Vec::new();
    for (head, path) in listing.split('\0').filter_map(|line| line.split_once('\t')) {
        let columns: Vec<&str> = head.split(' ').collect();
        if path.split('/').all(is_plain) && (cfg!(unix) || !path.contains(['\\', ':'])) {
            entries.push(GitEntry {
                path: path.into(),
                id: columns[id_column].into(),
                mode: columns[0].into(),
            });
        }
    }
    entries
}

/// A running `git cat-file --batch`.
pub struct BlobReader {
    git: Child,
    requests: ChildStdin,
    answers: BufReader<ChildStdout>,
}

impl BlobReader {
    pub fn start(root: &Path) -> io::Result<Self> {
        let mut git = git::command(root)
            .args(["cat-file", "--batch"])
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::null())
            .spawn()?;
        Ok(Self {
            requests: git.stdin.take().expect("it is piped"),
            answers: BufReader::new(git.stdout.take().expect("it is piped")),
            git,
        })
    }

    /// It is an error of the kind `FileTooLarge` if the blob has more than `max_bytes`.
    pub fn read(&mut self, id: &str, max_bytes: u64) -> io::Result<Vec<u8>> {
        self.ask(&[id])?;
        self.answer(max_bytes)
    }

    /// Asking for many at once saves a turn of both processes for each.
    pub fn read_all(
        &mut self,
        ids: &[&str],
        max_bytes: u64,
    ) -> io::Result<Vec<io::Result<Vec<u8>>>> {
        let mut contents = Vec::new();
        for some in ids.chunks(IDS_IN_A_PIPE) {
            self.ask(some)?;
            contents.extend(some.iter().map(|_| self.answer(max_bytes)));
        }
        Ok(contents)
    }

    fn ask(&mut self, ids: &[&str]) -> io::Result<()> {
        self.requests.write_all((ids.join("\n") + "\n").as_bytes())
    }

    fn answer(&mut self, max_bytes: u64) -> io::Result<Vec<u8>> {
        let mut header = String::new();
        self.answers.read_line(&mut header)?;
        let size = header
            .split_whitespace()
            .nth(2)
            .and_then(|size| size.parse::<u64>().ok());
        let size = size.ok_or_else(|| io::Error::other(LACKING))?;
        if size > max_bytes {
            io::copy(&mut self.answers.by_ref().take(size + 1), &mut io::sink())?;
            return Err(io::ErrorKind::FileTooLarge.into());
        }
        // A line feed follows the content.
        let mut content = vec![0; size as usize + 1];
        self.answers.read_exact(&mut content)?;
        content.pop();
        Ok(content)
    }
}

impl Drop for BlobReader {
    fn drop(&mut self) {
        self.git.kill().ok();
        self.git.wait().ok();
    }
}

/// Copies all files of a tree into a folder, and returns the paths of its submodules.
pub fn export(root: &Path, tree: &str, folder: &Path, max_bytes: u64) -> io::Result<Vec<String>> {
    let (submodules, mut blobs): (Vec<_>, Vec<_>) = of_tree(root, tree)?
        .into_iter()
        .partition(GitEntry::is_submodule);
    blobs.sort_by_key(GitEntry::is_symlink);
    let mut reader = BlobReader::start(root)?;
    let mut room = max_bytes;
    for blob in blobs {
        let content = reader.read(&blob.id, room)?;
        room -= content.len() as u64;
        write_blob(folder, &blob, &content)?;
    }
    Ok(submodules
        .iter()
        .map(|entry| entry.path.to_string_lossy().into())
        .collect())
}

/// Nothing is written through a symlink. What is there already stays, as it may be one whose name differs only in case.
fn write_blob(folder: &Path, blob: &GitEntry, content: &[u8]) -> io::Result<()> {
    let target = folder.join(&blob.path);
    let mut above = target
        .ancestors()
        .skip(1)
        .take_while(|above| *above != folder);
    if above.any(Path::is_symlink) {
        return Ok(());
    }
    fs::create_dir_all(target.parent().unwrap_or(folder))?;
    let written = if blob.is_symlink() {
        link(content, &target)
    } else {
        fs::File::create_new(&target).and_then(|mut file| file.write_all(content))
    };
    match written {
        Err(error) if error.kind() == io::ErrorKind::AlreadyExists => Ok(()),
        other => other,
    }
}

#[cfg(unix)]
fn link(content: &[u8], target: &Path) -> io::Result<()> {
    std::os::unix::fs::symlink(&*String::from_utf8_lossy(content), target)
}

#[cfg(not(unix))]
fn link(_: &[u8], _: &Path) -> io::Result<()> {
    Ok(())
}
