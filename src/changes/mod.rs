//! The one account of how the input differs from what the cluster holds: for each unit, what its sync creates, updates
//! and prunes, and what is deleted along with that.

mod change_set;
mod data;
mod deletion;
mod departed;
mod removal;
mod set_policy;

pub use change_set::ChangeSet;
pub use data::{Data, data_in};
pub use deletion::{Trigger, cascades, has_finalizer, is_spared};
pub use removal::{Fate, Removal, Sides};
