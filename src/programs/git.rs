//! The few things that are asked of git. None of them touches the working tree or the index.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

pub const SUBMODULE_MODE: &str = "160000";

/// The root of the working tree that `path` is in.
pub fn root_of(path: &Path) -> Option<PathBuf> {
    let root = path
        .ancestors()
        .find(|folder| folder.join(".git").exists())?;
    Some(root.into())
}

pub fn command(root: &Path) -> Command {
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
pub fn output(root: &Path, arguments: &[&str]) -> Result<String, String> {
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

pub fn tags(root: &Path) -> Vec<String> {
    let listed = output(root, &["tag", "--list", "--no-column"]).unwrap_or_default();
    listed.lines().map(String::from).collect()
}

/// What a commit in a working tree would hold, with the files of its submodules.
#[derive(Default)]
pub struct TrackedFiles {
    pub present: BTreeSet<PathBuf>,
    /// The submodules that are not checked out, and the files that a sparse checkout leaves out.
    /// Each has git's id for it.
    pub absent: BTreeMap<PathBuf, String>,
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
            tracked
                .absent
                .insert(path, head.split(' ').nth(2).unwrap_or("").into());
        } else {
            tracked.present.insert(path);
        }
    }
    Ok(tracked)
}

impl TrackedFiles {
    /// Whether it is one of the files, or a folder above one.
    pub fn holds(&self, path: &Path) -> bool {
        let mut from_there = self.present.range(path.to_path_buf()..);
        from_there.next().is_some_and(|file| file.starts_with(path))
    }
}

fn is_empty(folder: &Path) -> bool {
    folder
        .read_dir()
        .map_or(true, |mut entries| entries.next().is_none())
}

pub fn has_staged_changes(root: &Path) -> bool {
    output(root, &["diff", "--cached", "--name-only", "--no-renames"])
        .is_ok_and(|names| !names.is_empty())
}

/// The commit at which the history of `to` leaves that of `from`.
pub fn merge_base(root: &Path, from: &str, to: &str) -> Option<String> {
    Some(
        output(root, &["merge-base", "--end-of-options", from, to])
            .ok()?
            .trim()
            .into(),
    )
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
        "git does not know the revision `{revision}`; in a shallow clone, fetch it first"
    ))
}
