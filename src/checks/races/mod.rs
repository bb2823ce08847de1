//! Turns each race of the simulation into a finding: which rule it is, what would fix it, and how to say so.

mod classify;
mod constraints;
mod wording;

use super::finding::Finding;
use crate::sync::{ScheduledUnit, races};

pub fn findings(unit: ScheduledUnit) -> Vec<Finding> {
    let mut findings = Vec::new();
    for race in races(unit) {
        let finding = wording::describe(unit, &race, classify::rule(unit, &race))
            .impact(classify::impact(unit, &race))
            .orders(constraints::orders(unit, &race));
        findings.push(finding);
    }
    findings
}
