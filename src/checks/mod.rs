//! The rules. [`registry`] lists them, and each has a file in `rules/` or comes out of a shared analysis.
//!
//! A check reads what it is given and returns findings. None prints, reads a file, or changes another's findings.

mod applied;
mod deletions;
mod dump;
mod exclusions;
mod finding;
mod grade;
mod losses;
mod new_hazards;
mod phrases;
mod projects;
mod races;
mod references;
mod registry;
mod rule;
mod rules;
mod run;
mod schemas;
mod size;
mod stalls;
mod unprovided;
mod unread_values;
mod updates;

pub use finding::{ApplicationOption, Finding, Mention, MentionRole, Order, Place, Repair, Risk};
pub use grade::{Grade, Severity, When};
pub use losses::{LossCause, loss_through};
pub use references::has_like;
pub use rule::Rule;
pub use run::{of_dump, of_order, of_unit, of_world};
pub use updates::forced_change;
