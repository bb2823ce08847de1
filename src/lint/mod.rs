//! Owns a run from the paths to the edits: it runs every check on every unit, applies the user's policy, and proves the
//! fixes. [`Pipeline`] is the way in.

pub mod baseline;
mod changed_values;
mod environments;
mod fetch;
mod filter;
mod fingerprint;
mod fix_groups;
mod fixes;
mod old_faults;
mod outcome;
mod pipeline;
mod policy;
mod trial;
mod units;
mod value_keys;
mod workspace;

pub use fetch::{FetchScope, Fetched};
pub use outcome::{Outcome, Reported};
pub use pipeline::Pipeline;
pub use policy::{Policy, SkipPolicy, Suppression};
pub use trial::{ProvenFixes, Trouble};
pub use units::LintedUnit;
