//! Turns each stall of the simulation into a finding: which rule it is, what would fix it, and how to say so.

mod classify;
mod constraints;
mod wording;

use indexmap::IndexMap;

use super::finding::Finding;
use crate::sync::{ScheduledUnit, stalls};

pub fn findings(unit: ScheduledUnit) -> Vec<Finding> {
    // A hook that lacks its ConfigMap, its Secret and its account has one fault to fix. The gravest stall comes first.
    let mut by_fault: IndexMap<_, Finding> = IndexMap::new();
    for stall in stalls(unit) {
        let classified = classify::classify(unit, stall);
        let remedy = constraints::remedy(unit, &classified);
        let finding = wording::describe(unit, &classified, &remedy)
            .orders(remedy.orders)
            .repairs(remedy.repairs);
        let fault = (finding.identity(), finding.is_alarm());
        if let Some(first) = by_fault.get_mut(&fault) {
            merge(first, finding);
        } else {
            by_fault.insert(fault, finding);
        }
    }
    by_fault.into_values().collect()
}

fn merge(first: &mut Finding, further: Finding) {
    first.related.push(further.subject);
    first.related.extend(further.related);
    first.orders.extend(further.orders);
}
