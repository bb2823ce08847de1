//! The few things that are asked of git. None of them touches the working tree or the index.

use std::collections::BTreeSet;
use std::fs;
use std::io::{self, BufRead, BufReader, Read, Seek, Write};
use std::path::{Component, Path, PathBuf};
use std::process::{Command, Stdio};

use super::paths::is_manifest_name;

const SYMLINK_MODE: &str = "120000";
const SUBMODULE_MODE: &str = "160000";

/// The root of the working tree that `path` is in.
pub fn root_of(path: &Path) -> Option<PathBuf> {
    let root = path
        .ancestors()
        .find(|folder| folder.join(".git").exists())?;
    Some(root.into())
}

pub(super) fn command(root: &Path) -> Command {
    let mut command = Command::new("git");
    command
        .arg("-C")
        .arg(root)
        .args(["-c", "core.fsmonitor=false"])
        .stdin(Stdio::null());
    // It must neither write the index nor fetch what a partial clone lacks.
    command
        .env("GIT_OPTIONAL_LOCKS", "0")
        .env("GIT_NO_LAZY_FETCH", "1");
    // Git sets these for its hooks, and they would lead away from a submodule, a mapped repository or a download.
    for variable in ["GIT_DIR", "GIT_WORK_TREE"] {
        command.env_remove(variable);
    }
    command
}

/// What git prints, or the first line of its complaint.
fn output(root: &Path, arguments: &[&str]) -> Result<String, String> {
    output_of(command(root).args(arguments))
}

fn output_of(command: &mut Command) -> Result<String, String> {
    let done = command
        .output()
        .map_err(|error| format!("cannot run git: {error}"))?;
    if done.status.success() {
        return Ok(String::from_utf8_lossy(&done.stdout).into());
    }
    let complaint = String::from_utf8_lossy(&done.stderr);
    Err(complaint.lines().next().unwrap_or("git failed").into())
}

/// The URL of each remote.
pub fn remotes(root: &Path) -> Vec<String> {
    let listed =
        output(root, &["config", "--get-regexp", r"^remote\..*\.url$"]).unwrap_or_default();
    let settings = listed.lines().filter_map(|line| line.split_once(' '));
    settings.map(|(_, url)| url.into()).collect()
}

/// What a commit in a working tree would hold, with the files of its submodules.
#[derive(Debug, Default)]
pub struct TrackedFiles {
    pub present: BTreeSet<PathBuf>,
    /// The submodules that are not checked out, and the files that a sparse checkout leaves out.
    pub absent: BTreeSet<PathBuf>,
}

pub fn tracked_files(root: &Path) -> Result<TrackedFiles, String> {
    let listing = output_of(
        command(root)
            .env_remove("GIT_INDEX_FILE")
            .args(["ls-files", "-z", "-t", "--stage"]),
    )?;
    let mut tracked = TrackedFiles::default();
    for (head, name) in listing.split('\0').filter_map(|line| line.split_once('\t')) {
        let path = root.join(name);
        let is_submodule = head.split(' ').nth(1) == Some(SUBMODULE_MODE);
        let is_sparse = head.starts_with('S') && !path.exists();
        if is_submodule && path.join(".git").exists() {
            let mut inner = tracked_files(&path)?;
            tracked.present.append(&mut inner.present);
            tracked.absent.append(&mut inner.absent);
        } else if is_sparse || (is_submodule && is_empty(&path)) {
            tracked.absent.insert(path);
        } else {
            tracked.present.insert(path);
        }
    }
    Ok(tracked)
}

fn is_empty(folder: &Path) -> bool {
    folder
        .read_dir()
        .map_or(true, |mut entries| entries.next().is_none())
}

/// The files that the commit being made changes, if all that it does is change the content of regular files.
pub fn staged_edits(root: &Path) -> Option<Vec<PathBuf>> {
    let arguments = [
        "diff",
        "--cached",
        "--raw",
        "-z",
        "--no-renames",
        "--ignore-submodules=none",
    ];
    let listing = output(root, &arguments).ok()?;
    let fields: Vec<&str> = listing.split_terminator('\0').collect();
    let edited = |record: &[&str]| match record {
        [change, name] if change.starts_with(":100") && change.ends_with('M') => {
            Some(root.join(name))
        }
        _ => None,
    };
    fields.chunks(2).map(edited).collect()
}

/// A file of a revision.
struct Blob<'a> {
    id: &'a str,
    path: &'a Path,
    is_symlink: bool,
}

impl<'a> Blob<'a> {
    /// Reads one line of `git ls-tree`. None for a submodule, and for a path that could leave the folder.
    fn parse(line: &'a str) -> Option<Self> {
        let (head, path) = line.split_once('\t')?;
        let [mode, "blob", id] = head.split(' ').collect::<Vec<_>>()[..] else {
            return None;
        };
        let path = Path::new(path);
        let stays_inside = path.components().all(
            |part| matches!(part, Component::Normal(name) if !name.eq_ignore_ascii_case(".git")),
        );
        let is_symlink = mode == SYMLINK_MODE;
        stays_inside.then_some(Self {
            id,
            path,
            is_symlink,
        })
    }

    fn is_needed_without_rendering(&self) -> bool {
        self.is_symlink || is_manifest_name(self.path) || self.path.ends_with("Kustomization")
    }
}

#[derive(Clone, Copy, Debug)]
pub struct ExportLimits {
    /// If not, only what may be a manifest is copied.
    pub wants_all_files: bool,
    pub max_bytes: u64,
}

/// Copies the files of a tree into a folder, and returns the paths of its submodules.
pub fn export(
    root: &Path,
    tree: &str,
    folder: &Path,
    limits: ExportLimits,
) -> io::Result<Vec<String>> {
    let listing =
        output(root, &["ls-tree", "-r", "-z", "--full-tree", tree]).map_err(io::Error::other)?;
    let mut blobs: Vec<Blob> = listing.split('\0').filter_map(Blob::parse).collect();
    blobs.retain(|blob| limits.wants_all_files || blob.is_needed_without_rendering());
    // Symlinks go last, so that no file is written through one.
    blobs.sort_by_key(|blob| blob.is_symlink);
    write_blobs(root, &blobs, folder, limits.max_bytes)?;
    let submodules = listing
        .split('\0')
        .filter(|line| line.starts_with(SUBMODULE_MODE));
    Ok(submodules
        .filter_map(|line| Some(line.split_once('\t')?.1.into()))
        .collect())
}

/// The id of a revision's tree. None for the HEAD of a repository with no commit.
pub fn tree_of(root: &Path, revision: &str) -> Result<Option<String>, String> {
    let wanted = format!("{revision}^{{tree}}");
    if let Ok(tree) = output(
        root,
        &[
            "rev-parse",
            "--verify",
            "--quiet",
            "--end-of-options",
            &wanted,
        ],
    ) {
        return Ok(Some(tree.trim().into()));
    }
    // If git does not work here at all, this says why.
    output(root, &["rev-parse", "--git-dir"])?;
    if revision == "HEAD" {
        return Ok(None);
    }
    Err(format!(
        "`{revision}` is no revision here; a shallow clone may need to fetch it"
    ))
}

fn write_blobs(root: &Path, blobs: &[Blob], folder: &Path, max_bytes: u64) -> io::Result<()> {
    // Through a pipe, git could block on its output while the ids are still being written.
    let mut ids = tempfile::tempfile()?;
    let lines: String = blobs.iter().flat_map(|blob| [blob.id, "\n"]).collect();
    ids.write_all(lines.as_bytes())?;
    ids.rewind()?;

    let mut child = command(root)
        .args(["cat-file", "--batch"])
        .stdin(ids)
        .stdout(Stdio::piped())
        .spawn()?;
    let mut contents = BufReader::new(child.stdout.take().expect("it is piped"));
    let mut room = max_bytes;
    let written = blobs
        .iter()
        .try_for_each(|blob| match next_content(&mut contents, &mut room)? {
            Some(content) => write_blob(folder, blob, &content),
            None => Ok(()),
        });
    drop(contents);
    child.wait()?;
    written
}

/// The next answer of `git cat-file --batch`. None for a blob that a partial clone lacks.
fn next_content(answers: &mut BufReader<impl Read>, room: &mut u64) -> io::Result<Option<Vec<u8>>> {
    let mut header = String::new();
    answers.read_line(&mut header)?;
    let Some(size) = header
        .split_whitespace()
        .nth(2)
        .and_then(|size| size.parse::<usize>().ok())
    else {
        return Ok(None);
    };
    *room = room
        .checked_sub(size as u64)
        .ok_or(io::ErrorKind::FileTooLarge)?;
    let mut content = vec![0; size + "\n".len()];
    answers.read_exact(&mut content)?;
    content.truncate(size);
    Ok(Some(content))
}

fn write_blob(folder: &Path, blob: &Blob, content: &[u8]) -> io::Result<()> {
    let target = folder.join(blob.path);
    if target
        .ancestors()
        .take_while(|above| *above != folder)
        .any(Path::is_symlink)
    {
        return Ok(());
    }
    fs::create_dir_all(target.parent().unwrap_or(folder))?;
    if !blob.is_symlink {
        return fs::write(&target, content);
    }
    #[cfg(unix)]
    std::os::unix::fs::symlink(&*String::from_utf8_lossy(content), &target)?;
    Ok(())
}
