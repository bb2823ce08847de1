//! The one account of how the input differs from what the cluster holds: for each unit, what its sync creates, updates
//! and prunes, and what is deleted along with that.

mod change_set;
mod deletion;

pub use change_set::{ChangeSet, Fate, Removal, Sides};
pub use deletion::cascades;
pub use deletion::is_spared;
