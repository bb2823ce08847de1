//! Downloads one revision of a git repository with the user's own git, and so with its credentials and proxies.

use super::attempt::Attempt;
use super::failure::FetchFailure;
use crate::argo::constraint;
use crate::argo::remote::is_commit;
use crate::programs::{git, git_objects};

/// Returns the paths of the submodules, which are left out.
pub fn fetch(attempt: &Attempt, url: &str, revision: &str) -> Result<Vec<String>, FetchFailure> {
    run(attempt, &["init", "--quiet", "--template="])?;
    let tag = if constraint::is_range(revision) {
        newest_tag(attempt, url, revision)?
    } else {
        None
    };
    if tag.is_none() && revision.contains([' ', '*', '^', '~', '<', '>']) {
        return Err(FetchFailure::NotFound);
    }
    let revision = tag.unwrap_or(revision.into());
    if revision.starts_with(['-', '+']) || revision.contains([':', '^', '~', '*']) {
        return Err(FetchFailure::InvalidAddress);
    }
    let fetched = match run(
        attempt,
        &[
            "fetch",
            "--quiet",
            "--no-tags",
            "--depth=1",
            "--",
            url,
            &revision,
        ],
    ) {
        Ok(_) => "FETCH_HEAD",
        // Not every server gives a commit by its id, and none by a shortened one.
        Err(FetchFailure::NotFound | FetchFailure::Unknown(_)) if is_commit(&revision) => {
            run(
                attempt,
                &[
                    "fetch",
                    "--quiet",
                    "--tags",
                    "--",
                    url,
                    "refs/heads/*:refs/remotes/origin/*",
                ],
            )?;
            &revision
        }
        // A server of plain files cannot cut the history short.
        Err(FetchFailure::Unknown(_)) => {
            run(
                attempt,
                &["fetch", "--quiet", "--no-tags", "--", url, &revision],
            )?;
            "FETCH_HEAD"
        }
        Err(failure) => return Err(failure),
    };
    let tree = git::tree_of(attempt.scratch, fetched)
        .ok()
        .flatten()
        .ok_or(FetchFailure::NotFound)?;
    Ok(git_objects::export(
        attempt.scratch,
        &tree,
        attempt.target,
        attempt.limits.max_bytes,
    )?)
}

fn run(attempt: &Attempt, arguments: &[&str]) -> Result<Vec<u8>, FetchFailure> {
    let mut command = git::command(attempt.scratch);
    command
        .env("GIT_ALLOW_PROTOCOL", "https:http:ssh:git:file")
        .env_remove("GIT_INDEX_FILE");
    // Git's helper for HTTP outlives a git that is killed, so it has to give up by itself.
    let seconds = attempt.limits.timeout.as_secs() + 1;
    command
        .env("GIT_HTTP_LOW_SPEED_LIMIT", "1")
        .env("GIT_HTTP_LOW_SPEED_TIME", seconds.to_string());
    command.args(["-c", "gc.auto=0", "-c", "maintenance.auto=false"]);
    if attempt.limits.allowed_hosts.is_some() {
        command.args(["-c", "http.followRedirects=false"]);
    }
    command.args(arguments);
    attempt.run("git", command)
}

/// Argo CD takes a range of versions as the newest tag that fits it.
fn newest_tag(attempt: &Attempt, url: &str, range: &str) -> Result<Option<String>, FetchFailure> {
    let listing = run(attempt, &["ls-remote", "--tags", "--refs", "--", url])?;
    let listing = String::from_utf8_lossy(&listing);
    let tags = listing
        .lines()
        .filter_map(|line| Some(line.split_once("\trefs/tags/")?.1));
    Ok(constraint::newest_fitting(tags, range).map(|tag| format!("refs/tags/{tag}")))
}
