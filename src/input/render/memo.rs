//! Makes one run call a tool only once for the same input, however many Applications and readings need it.

use std::sync::{Arc, Mutex, PoisonError};

use foldhash::HashMap;

use super::complaint::ToolOutput;

/// What a tool gave, or why it could not be run.
pub type Attempt = Result<ToolOutput, String>;

/// Whoever renders holds its lock. It is filled only with what the cache on disk has not taken.
pub type Slot = Arc<Mutex<Option<Attempt>>>;

#[derive(Default)]
pub struct Memo(Mutex<HashMap<blake3::Hash, Slot>>);

impl std::fmt::Debug for Memo {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Memo").finish_non_exhaustive()
    }
}

impl Memo {
    pub(super) fn slot(&self, key: blake3::Hash) -> Slot {
        self.0
            .lock()
            .unwrap_or_else(PoisonError::into_inner)
            .entry(key)
            .or_default()
            .clone()
    }
}
