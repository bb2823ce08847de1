//! The steps of an ApplicationSet's RollingSync.

use crate::kube::{Labels, Object};
use crate::yaml::Node;

/// Empty unless the strategy is RollingSync, spelled exactly so.
pub fn steps(set: &Object) -> Vec<Node<'_>> {
    let is_rolling = set.at("spec.strategy.type").is("RollingSync");
    set.at("spec.strategy.rollingSync.steps")
        .items()
        .filter(|_| is_rolling)
        .collect()
}

/// The positions of the steps that select an Application. It is synced in the first.
pub fn steps_selecting(steps: &[Node], labels: &Labels) -> Vec<usize> {
    let passes = |expression: Node| {
        let value = labels.get(expression.get("key").str());
        let is_listed = expression
            .get("values")
            .texts()
            .any(|listed| Some(listed) == value);
        match expression.get("operator").str() {
            "In" => is_listed,
            "NotIn" => !is_listed,
            _ => value.is_none(),
        }
    };
    (0..steps.len())
        .filter(|&n| steps[n].get("matchExpressions").items().all(passes))
        .collect()
}
