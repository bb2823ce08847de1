//! The few things that are asked of git. None of them touches the working tree or the index.

use std::fs;
use std::io::{BufRead, BufReader, Read, Seek, Write};
use std::path::{Component, Path, PathBuf};
use std::process::{Command, Stdio};

use tempfile::TempDir;

use super::files::is_manifest_name;

pub fn root_of(path: &Path) -> Option<PathBuf> {
    path.ancestors()
        .find(|folder| folder.join(".git").exists())
        .map(Path::to_path_buf)
}

fn git(root: &Path) -> Command {
    let mut command = Command::new("git");
    command
        .arg("-C")
        .arg(root)
        .env("GIT_OPTIONAL_LOCKS", "0")
        .env("GIT_NO_LAZY_FETCH", "1")
        .stdin(Stdio::null());
    command
}

fn output(root: &Path, arguments: &[&str]) -> Result<String, String> {
    let done = git(root)
        .args(arguments)
        .output()
        .map_err(|error| format!("cannot run git: {error}"))?;
    match done.status.success() {
        true => Ok(String::from_utf8_lossy(&done.stdout).into()),
        false => Err(String::from_utf8_lossy(&done.stderr)
            .lines()
            .next()
            .unwrap_or("git failed")
            .into()),
    }
}

pub fn remotes(root: &Path) -> Vec<String> {
    let listed =
        output(root, &["config", "--get-regexp", r"^remote\..*\.url$"]).unwrap_or_default();
    listed
        .lines()
        .filter_map(|line| line.split_once(' '))
        .map(|(_, url)| url.into())
        .collect()
}

/// Whether the commit that is being made deletes a file that may have been a manifest.
pub fn deletes_manifest(root: &Path) -> bool {
    let deleted = output(
        root,
        &[
            "diff",
            "--cached",
            "--name-only",
            "--no-renames",
            "--diff-filter=D",
            "-z",
        ],
    )
    .unwrap_or_default();
    deleted
        .split('\0')
        .any(|path| is_manifest_name(Path::new(path)) && !path.starts_with('.'))
}

/// Copies a revision into a temporary folder. None for the HEAD of a repository with no commit.
pub fn export(root: &Path, revision: &str, all_files: bool) -> Result<Option<TempDir>, String> {
    let Ok(tree) = output(
        root,
        &[
            "rev-parse",
            "--verify",
            "--quiet",
            "--end-of-options",
            &format!("{revision}^{{tree}}"),
        ],
    ) else {
        output(root, &["rev-parse", "--git-dir"])?;
        return if revision == "HEAD" {
            Ok(None)
        } else {
            Err(format!(
                "`{revision}` is no revision here; a shallow clone may need to fetch it"
            ))
        };
    };
    let listing = output(root, &["ls-tree", "-r", "-z", "--full-tree", tree.trim()])?;
    let mut blobs = Vec::new();
    for (head, path) in listing.split('\0').filter_map(|line| line.split_once('\t')) {
        let [mode, "blob", id] = head.split(' ').collect::<Vec<_>>()[..] else {
            continue;
        };
        let (path, is_link) = (Path::new(path), mode == "120000");
        let is_wanted =
            all_files || is_link || is_manifest_name(path) || path.ends_with("Kustomization");
        if is_wanted
            && path
                .components()
                .all(|part| matches!(part, Component::Normal(_)))
        {
            blobs.push((id, path, is_link));
        }
    }
    // Links go last, so that no file is written through one.
    blobs.sort_by_key(|(.., is_link)| *is_link);
    write_blobs(root, &blobs)
        .map(Some)
        .map_err(|error| format!("cannot copy `{revision}`: {error}"))
}

fn write_blobs(root: &Path, blobs: &[(&str, &Path, bool)]) -> std::io::Result<TempDir> {
    let (folder, mut ids) = (tempfile::tempdir()?, tempfile::tempfile()?);
    ids.write_all(
        blobs
            .iter()
            .flat_map(|(id, ..)| [id, "\n"])
            .collect::<String>()
            .as_bytes(),
    )?;
    ids.rewind()?;
    let mut child = git(root)
        .args(["cat-file", "--batch"])
        .stdin(ids)
        .stdout(Stdio::piped())
        .spawn()?;
    let mut reader = BufReader::new(child.stdout.take().expect("it is piped"));
    for &(_, path, is_link) in blobs {
        let mut header = String::new();
        reader.read_line(&mut header)?;
        // A partial clone may lack the blob.
        let Some(size) = header
            .split_whitespace()
            .nth(2)
            .and_then(|size| size.parse::<usize>().ok())
        else {
            continue;
        };
        let mut content = vec![0; size + 1];
        reader.read_exact(&mut content)?;
        let target = folder.path().join(path);
        if target
            .ancestors()
            .take_while(|above| *above != folder.path())
            .any(Path::is_symlink)
        {
            continue;
        }
        fs::create_dir_all(target.parent().unwrap_or(folder.path()))?;
        match is_link {
            false => fs::write(&target, &content[..size])?,
            #[cfg(unix)]
            true => {
                std::os::unix::fs::symlink(&*String::from_utf8_lossy(&content[..size]), &target)?
            }
            #[cfg(not(unix))]
            true => {}
        }
    }
    child.wait()?;
    Ok(folder)
}
