//! The steps of an ApplicationSet's RollingSync.

use crate::kube::{Labels, Object};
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
    let value = labels.get(expression.get("key").str());
    let mut listed_values = expression.get("values").texts();
    let is_listed = listed_values.any(|listed| Some(listed) == value);
    match expression.get("operator").str() {
        "In" => is_listed,
        "NotIn" => !is_listed,
        _ => value.is_none(),
    }
}

/// Whether the step leaves the syncs of its Applications to a person.
pub fn is_manual_gate(step: Node) -> bool {
    let limit = step.get("maxUpdate");
    limit.int() == Some(0) || limit.is("0%")
}
