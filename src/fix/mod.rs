//! Chooses the smallest change that fixes a unit's findings, proves it by simulation, and turns it into file edits.

mod change;
mod component;
pub mod edit;
mod editor;
mod field_edit;
mod limits;
mod overlay;
mod planner;
mod requirements;
mod routing;
mod signature;
mod targets;
mod waves;
mod workspace;

pub use change::{Change, FieldValue, FindingId, Fix, Move, Removal, UnitFix};
pub use field_edit::with_field;
pub use limits::{FixLimits, PinnedObjects, shared_objects};
pub use overlay::{Overlay, overlays};
pub use planner::Planner;
pub use routing::{FileEdit, RoutedFixes, ValueKeys, route, text_at};
pub use workspace::{ExistingFile, Workspace};
