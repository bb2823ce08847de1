//! Argo CD's sync, simulated on a graph: when each fact comes true, and where it stalls or races.
//!
//! [`propagation`] and [`causes`] are the kernel, which the rebuild of a whole cluster uses too.

mod causes;
mod propagation;
mod race;
mod scheduled_unit;
mod simulation;
mod stalls;

pub use causes::{Cause, CauseSearch, LateInput, Playback, Stall};
pub use propagation::{Moment, Propagation, SimulationMode};
pub use race::{Loss, Race, races};
pub use scheduled_unit::{MemberNeed, ScheduledUnit};
pub use simulation::simulate;
pub use stalls::stalls;
