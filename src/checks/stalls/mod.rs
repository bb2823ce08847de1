//! Turns each stall of the simulation into a finding: which rule it is, what would fix it, and how to say so.

mod classify;
mod constraints;
mod wording;

use indexmap::IndexMap;
use indexmap::map::Entry;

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
        match by_fault.entry((finding.identity(), finding.is_alarm())) {
            Entry::Occupied(mut first) => merge(first.get_mut(), finding),
            Entry::Vacant(place) => {
                place.insert(finding);
            }
        }
    }
    by_fault.into_values().collect()
}

fn merge(first: &mut Finding, further: Finding) {
    first.related.push(further.subject);
    first.related.extend(further.related);
    first.orders.extend(further.orders);
}
