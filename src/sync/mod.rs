//! Argo CD's sync, played through on a scene: the steps, when each fact comes true, and why a gate stays shut.

mod play;
mod schedule;
mod stall;

pub use play::{Simulation, SimulationMode};
pub use schedule::{Awaits, Schedule, Step, Task, kind_rank};
pub use stall::{Cause, Stall, UnmetNeed, stalls};
