//! Writes files of a git tree into a folder.

use std::fs;
use std::io::{self, BufRead, BufReader, Write};
use std::path::Path;
use std::process::{Child, ChildStdin, ChildStdout, Stdio};

use super::git;

const SYMLINK_MODE: &str = "120000";

/// This many requests fit into any pipe, so git never waits for its answers to be read while they are being sent.
const REQUESTS_AT_ONCE: usize = 60;

/// What `git ls-tree` says of all files of a tree.
#[derive(Debug)]
pub struct Listing(String);

#[derive(Clone, Debug)]
pub struct Blob {
    id: Box<str>,
    /// From the root of the tree, with slashes.
    pub path: Box<str>,
    pub is_symlink: bool,
}

impl Listing {
    pub fn of(root: &Path, tree: &str) -> io::Result<Self> {
        git::output(root, &["ls-tree", "-r", "-z", "--full-tree", tree])
            .map(Self)
            .map_err(io::Error::other)
    }

    /// A path that could leave the folder is left out.
    pub fn blobs(&self) -> Vec<Blob> {
        let blob = |line: &str| {
            let (head, path) = line.split_once('\t')?;
            let (mode, id) = head.split_once(" blob ")?;
            let is_plain =
                |part: &str| !matches!(part, "" | "." | "..") && !part.eq_ignore_ascii_case(".git");
            let stays_inside =
                path.split('/').all(is_plain) && (cfg!(unix) || !path.contains(['\\', ':']));
            stays_inside.then(|| Blob {
                id: id.into(),
                path: path.into(),
                is_symlink: mode == SYMLINK_MODE,
            })
        };
        self.0.split('\0').filter_map(blob).collect()
    }

    pub fn submodules(&self) -> Vec<String> {
        let lines = self
            .0
            .split('\0')
            .filter(|line| line.starts_with(git::SUBMODULE_MODE));
        lines
            .filter_map(|line| Some(line.split_once('\t')?.1.into()))
            .collect()
    }
}

/// Copies all files of a tree into a folder, and returns the paths of its submodules.
pub fn export(root: &Path, tree: &str, folder: &Path, max_bytes: u64) -> io::Result<Vec<String>> {
    let listing = Listing::of(root, tree)?;
    let mut blobs = listing.blobs();
    blobs.sort_by_key(|blob| blob.is_symlink);
    BlobWriter::start(root, max_bytes)?.write(&Vec::from_iter(&blobs), folder)?;
    Ok(listing.submodules())
}

/// A running `git cat-file --batch`.
#[derive(Debug)]
pub struct BlobWriter {
    git: Child,
    requests: ChildStdin,
    answers: BufReader<ChildStdout>,
    /// How many more bytes may be written.
    room: u64,
}

impl BlobWriter {
    pub fn start(root: &Path, max_bytes: u64) -> io::Result<Self> {
        let mut git = git::command(root)
            .args(["cat-file", "--batch"])
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .spawn()?;
        Ok(Self {
            requests: git.stdin.take().expect("it is piped"),
            answers: BufReader::new(git.stdout.take().expect("it is piped")),
            git,
            room: max_bytes,
        })
    }

    pub fn write(&mut self, blobs: &[&Blob], folder: &Path) -> io::Result<()> {
        let mut ready_folder = None;
        let mut batches = blobs.chunks(REQUESTS_AT_ONCE).peekable();
        self.request(batches.peek().copied())?;
        while let Some(batch) = batches.next() {
            let contents: io::Result<Vec<_>> = batch.iter().map(|_| self.next_content()).collect();
            let contents = contents?;
            // Git looks up the next ones while these are written.
            self.request(batches.peek().copied())?;
            for (blob, content) in batch.iter().zip(contents) {
                let parent = Path::new(&*blob.path).parent();
                if ready_folder != parent && !prepare(folder, &folder.join(&*blob.path))? {
                    continue;
                }
                ready_folder = parent;
                if let Some(content) = content {
                    write_blob(folder, blob, &content)?;
                }
            }
        }
        Ok(())
    }

    fn request(&mut self, blobs: Option<&[&Blob]>) -> io::Result<()> {
        let lines: String = blobs
            .into_iter()
            .flatten()
            .flat_map(|blob| [&blob.id, "\n"])
            .collect();
        self.requests.write_all(lines.as_bytes())
    }

    /// None for a blob that a partial clone lacks.
    fn next_content(&mut self) -> io::Result<Option<Vec<u8>>> {
        let mut header = String::new();
        self.answers.read_line(&mut header)?;
        let Some(size) = header
            .split_whitespace()
            .nth(2)
            .and_then(|size| size.parse::<usize>().ok())
        else {
            return Ok(None);
        };
        self.room = self
            .room
            .checked_sub(size as u64)
            .ok_or(io::ErrorKind::FileTooLarge)?;
        let mut content = vec![0; size + "\n".len()];
        io::Read::read_exact(&mut self.answers, &mut content)?;
        content.truncate(size);
        Ok(Some(content))
    }
}

impl Drop for BlobWriter {
    fn drop(&mut self) {
        self.git.kill().ok();
        self.git.wait().ok();
    }
}

/// Creates the folders above a target. False if a symlink is among them, since nothing is written through one.
pub fn prepare(folder: &Path, target: &Path) -> io::Result<bool> {
    let mut above = target
        .ancestors()
        .skip(1)
        .take_while(|above| *above != folder);
    if above.any(Path::is_symlink) {
        return Ok(false);
    }
    fs::create_dir_all(target.parent().unwrap_or(folder))?;
    Ok(true)
}

/// What is there already stays, as it may be a symlink whose name differs only in case.
fn write_blob(folder: &Path, blob: &Blob, content: &[u8]) -> io::Result<()> {
    let target = folder.join(&*blob.path);
    let written = if blob.is_symlink {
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
