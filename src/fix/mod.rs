//! Chooses the smallest change that fixes a unit's findings, proves it by simulation, and turns it into file edits.

mod change;
mod component;
pub mod edit;
mod editor;
mod limits;
mod overlay;
mod planner;
mod requirements;
mod routing;
mod signature;
mod targets;
mod waves;
mod workspace;

pub use change::{Change, FindingId, Fix, Move, Removal, UnitFix};
pub use limits::{FixLimits, PinnedObjects, shared_objects};
pub use overlay::{Overlay, overlays};
pub use planner::Planner;
pub use routing::{FileEdit, RoutedFixes, route};
pub use workspace::{ExistingFile, Workspace};
