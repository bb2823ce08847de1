//! Downloads one remote source into the cache. Nothing else in wavelint uses the network.

use std::time::{Duration, Instant};

use super::attempt::{Attempt, FetchLimits};
use super::cache::Downloads;
use super::failure::FetchFailure;
use super::{chart, file, repository};
use crate::argo::Remote;
use crate::programs::scratch::Scratch;

/// The wait before each further try.
const RETRY_WAITS: [Duration; 2] = [Duration::from_millis(300), Duration::from_millis(1500)];

#[derive(Clone, Copy)]
pub struct Fetcher<'a> {
    pub downloads: &'a Downloads,
    pub limits: &'a FetchLimits,
}

impl Fetcher<'_> {
    pub fn fetch(self, remote: &Remote) -> Result<(), FetchFailure> {
        for wait in RETRY_WAITS {
            match self.try_once(remote) {
                Err(failure) if failure.is_transient() => std::thread::sleep(wait),
                result => return result,
            }
        }
        self.try_once(remote)
    }

    fn try_once(self, remote: &Remote) -> Result<(), FetchFailure> {
        let asked = self.downloads.mirrored(remote);
        let scratch = Scratch::new()?;
        let staging = self.downloads.store.staging()?;
        let attempt = Attempt {
            downloads: self.downloads,
            limits: self.limits,
            scratch: scratch.path(),
            target: staging.path(),
            deadline: Instant::now() + self.limits.timeout,
        };
        // Only the user's own mirror may be a repository on this machine.
        let is_local_mirror =
            asked != *remote && asked.url().starts_with("file://") && !remote.url().contains("..");
        if !is_local_mirror {
            attempt.check_address(asked.url())?;
        }
        let mut submodules = Vec::new();
        match &asked {
            Remote::Chart {
                repository,
                name,
                version,
            } => chart::fetch(&attempt, repository, name, version)?,
            Remote::Git { url, revision } => {
                submodules = repository::fetch(&attempt, url, revision)?
            }
            Remote::File { url } => file::fetch(&attempt, url)?,
        }
        Ok(self.downloads.keep(&asked, &staging, submodules)?)
    }
}
