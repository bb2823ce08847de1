//! A repo-server that is stopped in mid-sync, and whose successor needs something that is not there yet.

use crate::knowledge::schema::ArgoProgram;
use crate::sync::{ScheduledUnit, Stall};

pub const STALL_EFFECT: &str =
    "The old repo-server is stopped first, and without one the sync cannot render its next step.";

pub const RACE_EFFECT: &str = "The old repo-server is stopped first. Until the new one starts, the sync cannot \
    render its next step and ends in an error.";

pub fn is_outage(unit: ScheduledUnit, stall: &Stall) -> bool {
    unit.interrupts(stall.victim().member, ArgoProgram::RepoServer)
}
