//! A repo-server that is stopped in mid-sync, and whose successor needs something that is not there yet.

use crate::knowledge::schema::ArgoProgram;
use crate::sync::{ScheduledUnit, Stall};

pub const STALL_EFFECT: &str = "The old repo-server is stopped first, and without a repo-server Argo CD cannot generate \
     the manifests to continue the sync.";

pub const RACE_EFFECT: &str = "The old repo-server is stopped first. Until the new one starts, Argo CD cannot generate the \
     manifests to continue the sync, which ends in an error.";

pub fn is_outage(unit: ScheduledUnit, stall: &Stall) -> bool {
    unit.interrupts(stall.victim().member, ArgoProgram::RepoServer)
}
