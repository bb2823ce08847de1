//! Downloads what the input wants, until the Applications that this uncovers want nothing more.

use std::sync::Mutex;

use foldhash::HashSet;

use super::Pipeline;
use crate::argo::Remote;
use crate::discover::Inventory;
use crate::downloads::{FetchFailure, FetchLimits, Fetcher};
use crate::render::Wanted;
use crate::yaml::InputError;

/// Downloads mostly wait, so there are more at a time than there are cores.
const PARALLEL_DOWNLOADS: usize = 8;

/// A server could go on naming new sources for ever.
const MAX_ROUNDS: usize = 20;

/// Which sources are downloaded.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum FetchScope {
    Missing,
    /// Also those whose version can move.
    MissingAndMoving,
}

/// The end of one download.
pub struct Fetched {
    pub remote: Remote,
    pub result: Result<(), FetchFailure>,
}

/// Is told of each download as it ends, with how many have ended and how many are known to be due.
pub type FetchProgress<'a> = &'a (dyn Fn(&Fetched, usize, usize) + Sync);

impl Pipeline {
    /// Returns the input as it reads with all downloads, and those downloads.
    pub fn fetch(
        &mut self,
        scope: FetchScope,
        limits: &FetchLimits,
        progress: FetchProgress,
    ) -> Result<(Inventory, Vec<Fetched>), InputError> {
        let downloads = &*self.files().downloads.clone();
        let is_due = |Wanted { remote, .. }: &&Wanted| {
            (scope == FetchScope::MissingAndMoving && !remote.is_pinned())
                || !downloads.has_sound_copy(remote)
        };
        let mut seen = HashSet::default();
        let mut fetched = Vec::new();
        for _ in 0..MAX_ROUNDS {
            let inventory = self.load()?;
            let new = inventory
                .wanted
                .iter()
                .filter(|wanted| seen.insert(wanted.remote.clone()));
            let due: Vec<&Remote> = new.filter(is_due).map(|wanted| &wanted.remote).collect();
            if due.is_empty() {
                return Ok((inventory, fetched));
            }
            fetched = download_all(Fetcher { downloads, limits }, &due, fetched, progress);
            self.loader = self.loader.afresh();
        }
        let cause = format!(
            "remote sources still refer to more remote sources after {MAX_ROUNDS} rounds of \
             downloads"
        );
        Err(InputError::new(self.paths[0].display().to_string(), cause))
    }
}

/// Adds to `earlier`.
fn download_all(
    fetcher: Fetcher,
    due: &[&Remote],
    earlier: Vec<Fetched>,
    progress: FetchProgress,
) -> Vec<Fetched> {
    let total = earlier.len() + due.len();
    let queue = Mutex::new(due.iter().copied());
    let fetched = Mutex::new(earlier);
    let next = || queue.lock().ok()?.next();
    std::thread::scope(|threads| {
        for _ in 0..PARALLEL_DOWNLOADS.min(due.len()) {
            threads.spawn(|| {
                while let Some(remote) = next() {
                    let done = Fetched {
                        result: fetcher.fetch(remote),
                        remote: remote.clone(),
                    };
                    let mut fetched = fetched.lock().expect("no thread panics");
                    progress(&done, fetched.len() + 1, total);
                    fetched.push(done);
                }
            });
        }
    });
    let mut fetched = fetched.into_inner().expect("no thread panics");
    fetched.sort_by_cached_key(|done| done.remote.to_string());
    fetched
}
