//! Argo CD's sync, simulated on a unit's graph: its steps, when each fact comes true, and where it stalls or races.

mod race;
mod schedule;
mod scheduled_unit;
mod simulation;
mod stall;

pub use race::{Loss, Race, races};
pub use schedule::{Awaits, Schedule, Step, kind_rank};
pub use scheduled_unit::{MemberNeed, ScheduledUnit, degrades};
pub use simulation::{Simulation, SimulationMode};
pub use stall::{Cause, Stall, stalls};
