//! A claim that is pruned while the old pods of a workload still mount it.

use crate::checks::phrases::{in_its_step, when};
use crate::checks::{Finding, Order, Rule, Severity};
use crate::graph::MemberId;
use crate::sync::ScheduledUnit;

pub fn check(unit: ScheduledUnit) -> Vec<Finding> {
    let members = unit.members;
    let deleted = members.deleted();
    if deleted.is_empty() || !members.version.waits_for_prunes() {
        return Vec::new();
    }
    let mut findings = Vec::new();
    for old in unit
        .world
        .live
        .entries()
        .filter(|entry| entry.facts.keeps_pods_running())
    {
        // The task that ends the old pods: it updates their workload, or prunes it.
        let Some(holder) = members
            .find(&old.key())
            .or(deleted.get(&old.key()).copied())
        else {
            continue;
        };
        for need in old.facts.needs() {
            let Some(&claim) = need.fact.object().and_then(|key| deleted.get(&key)) else {
                continue;
            };
            // A claim that the new pods mount too is not a matter of order.
            let is_still_mounted = members.is_own(holder)
                && members[holder]
                    .facts
                    .needs()
                    .any(|new| new.fact == need.fact);
            if unit.key(claim).is_claim()
                && !is_still_mounted
                && unit.schedule.is_in_earlier_step(claim, holder)
            {
                findings.push(describe(unit, claim, holder));
            }
        }
    }
    findings
}

fn describe(unit: ScheduledUnit, claim: MemberId, holder: MemberId) -> Finding {
    let application = unit.members.unit.application();
    let surely_prunes = application.is_some_and(|application| application.is_automated());
    let subject = in_its_step(unit, holder, "lets go of the claim");
    let message = format!(
        "{} is pruned while the old pods of {} still mount it",
        unit.key(claim),
        unit.key(holder)
    );
    Finding::new(Rule::PruneBlocked, subject, message)
        .severity(if surely_prunes { Severity::Error } else { Severity::Warning })
        .effect(format!(
            "With pruning on, Argo CD waits in {} for the claim to go, and Kubernetes keeps it until no pod uses it.",
            when(unit, claim)
        ))
        .help("Add `PruneLast=true` to the Application's syncOptions, or update the workload no later than the prune.")
        .related([in_its_step(unit, claim, "pruned")])
        .orders(Order::between(unit, holder, claim, false))
}
