//! `--fail-on-skip`.

use super::console::say_each;
use crate::discover::{Inventory, Skipped};
use crate::text::wildcard;

/// Which skips fail a run.
#[derive(Default)]
pub struct SkipPolicy {
    pub fails: bool,
    /// Patterns for the names of what may be skipped all the same.
    pub allowed: Vec<String>,
}

impl SkipPolicy {
    /// Whether the run may pass. If not, it tells the user why.
    pub fn accepts(&self, inventory: &Inventory) -> bool {
        let is_refused = |skipped: &&Skipped| {
            self.fails
                && !self
                    .allowed
                    .iter()
                    .any(|pattern| wildcard(pattern, &skipped.name))
        };
        let line = |skipped: &Skipped| {
            let reason = skipped.reason;
            format!(
                "{} was skipped ({}): {}, or list it under `allowed-skips`",
                skipped.name,
                reason.meaning(),
                reason.remedy()
            )
        };
        let lines: Vec<String> = inventory
            .skipped
            .iter()
            .filter(is_refused)
            .map(line)
            .collect();
        say_each("error", &lines);
        lines.is_empty()
    }
}
