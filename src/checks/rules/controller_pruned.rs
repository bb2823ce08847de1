//! An application controller that prunes itself before its successor runs.

use crate::checks::grade::When;
use crate::checks::phrases::in_its_step;
use crate::checks::{Finding, Order, Rule};
use crate::graph::MemberId;
use crate::knowledge::schema::ArgoProgram;
use crate::sync::ScheduledUnit;

pub fn check(unit: ScheduledUnit) -> Vec<Finding> {
    let members = unit.members;
    let is_controller =
        |id: &MemberId| members.is_own_program(*id, ArgoProgram::ApplicationController);
    let Some(new) = members.own().map(|member| member.id).find(is_controller) else {
        return Vec::new();
    };
    let is_running_already = unit
        .world
        .live
        .get(&unit.key(new))
        .is_some_and(|live| live.facts.starts_pods());
    if is_running_already {
        return Vec::new();
    }
    let mut findings = Vec::new();
    for old in members.deleted().into_values().filter(is_controller) {
        if !unit.schedule.is_in_earlier_step(new, old) {
            findings.push(describe(unit, old, new));
        }
    }
    findings
}

fn describe(unit: ScheduledUnit, old: MemberId, new: MemberId) -> Finding {
    let subject = in_its_step(unit, new, "applied only after pruning");
    let message = format!(
        "{} is pruned before its replacement {} is running",
        unit.key(old),
        unit.key(new)
    );
    Finding::new(Rule::ControllerPruned, subject, message).when(When::OnUpdate)
        .effect(
            "With pruning on, the application controller deletes itself first, and may be \
             gone before it has applied its replacement.",
        )
        .help(
            "Add `PruneLast=true` to the Application's syncOptions, or keep the old workload for one release, at 0 \
             replicas and in a later wave.",
        )
        .related([in_its_step(unit, old, "pruned")])
        .orders(Order::between(unit, new, old, true))
}
