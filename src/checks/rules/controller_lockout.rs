//! An application controller that stops itself, and whose successor needs something that is not there yet.
//!
//! It is a stall if that comes in a later step, and a race if nothing waits for it.

use crate::graph::Certainty;
use crate::knowledge::schema::ArgoProgram;
use crate::sync::{Cause, MemberNeed, ScheduledUnit, Stall};

pub const STALL_EFFECT: &str = "The running controller is stopped before its successor starts, and the successor \
    cannot start. Nothing is left to apply the later step, or a fix.";

pub const RACE_EFFECT: &str = "This is a race, not a certain deadlock. The running controller is stopped before its \
    successor starts. If the producer is then late or fails, no controller is left to finish the sync or to apply a \
    fix. The risk ends once the object is live, which --from can show.";

pub fn is_lockout(unit: ScheduledUnit, stall: &Stall) -> bool {
    matches!(stall.cause, Cause::Late(_)) && stops_controller(unit, stall.victim())
}

/// Where several members lack the same thing, the finding must be about the controller among them.
pub fn make_controller_the_victim(unit: ScheduledUnit, stall: &mut Stall) {
    let topic = stall.victim().need.fact.topic();
    let mut others = stall.others.iter_mut();
    if let Some(controller) =
        others.find(|waiter| waiter.need.fact.topic() == topic && stops_controller(unit, **waiter))
    {
        std::mem::swap(controller, &mut stall.chain[0]);
    }
}

fn stops_controller(unit: ScheduledUnit, MemberNeed { member, need }: MemberNeed) -> bool {
    need.certainty == Certainty::Certain
        && unit.interrupts(member, ArgoProgram::ApplicationController)
}
