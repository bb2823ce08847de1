//! The steps of an ApplicationSet's RollingSync.

use crate::kube::{Labels, Object, expression_matches};
use crate::yaml::Node;

/// The steps of an ApplicationSet. It has none unless its strategy is `RollingSync`, spelled exactly so.
pub fn steps(set: &Object) -> Vec<Node<'_>> {
    if !set.at("spec.strategy.type").is("RollingSync") {
        return Vec::new();
    }
    set.at("spec.strategy.rollingSync.steps").items().collect()
}

/// The positions of the steps that select an Application with these labels. It is synced in the first of them.
pub fn steps_selecting(steps: &[Node], labels: &Labels) -> Vec<usize> {
    let mut positions = Vec::new();
    for (position, step) in steps.iter().enumerate() {
        let mut expressions = step.get("matchExpressions").items();
        if expressions.all(|expression| step_expression_matches(expression, labels)) {
            positions.push(position);
        }
    }
    positions
}

/// A step knows only `In` and `NotIn`. With any other operator it selects the Applications that lack the label.
fn step_expression_matches(expression: Node, labels: &Labels) -> bool {
    match expression.get("operator").str() {
        "In" | "NotIn" => expression_matches(expression, labels),
        _ => labels.get(expression.get("key").str()).is_none(),
    }
}

/// Whether the step leaves the syncs of its Applications to a person.
pub fn is_manual_gate(step: Node) -> bool {
    let limit = step.get("maxUpdate");
    limit.int() == Some(0) || limit.is("0%")
}
