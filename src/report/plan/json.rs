//! The plan and the graph as JSON.

use serde_json::{Value, json};
use typed_index_collections::TiSlice;

use crate::argo::UnitId;
use crate::graph::MemberId;
use crate::report::highlights::Highlights;
use crate::report::json::resource;
use crate::report::unit_plan::{Hazard, PlannedStep, PlannedTask, UnitPlan};

/// The steps, needs and findings of each unit.
pub fn json(plans: &TiSlice<UnitId, UnitPlan>) -> Value {
    let units: Value = plans.iter().map(|plan| unit(plans, plan)).collect();
    json!({"version": 1, "units": units})
}

fn unit(plans: &TiSlice<UnitId, UnitPlan>, plan: &UnitPlan) -> Value {
    let steps: Value = plan.steps.iter().map(|each| step(plan, each)).collect();
    let findings: Value = plan.hazards.iter().map(finding).collect();
    let children = plan
        .children
        .iter()
        .filter_map(|child| plans.get(child.unit));
    let children: Value = children.map(|child| child.name.as_str()).collect();
    json!({
        "name": plan.name,
        "steps": steps,
        "needs": needs(plan),
        "findings": findings,
        "on_failure": resources(plan, &plan.on_failure),
        "never_applied": resources(plan, &plan.never_applied),
        "children": children,
    })
}

fn step(plan: &UnitPlan, step: &PlannedStep) -> Value {
    let tasks: Value = step.tasks.iter().map(|&each| task(plan, each)).collect();
    json!({"phase": step.phase.to_string(), "wave": step.wave, "tasks": tasks})
}

fn task(plan: &UnitPlan, task: PlannedTask) -> Value {
    let object = &plan.objects[&task.member];
    json!({
        "id": task.member,
        "resource": resource(&object.key),
        "location": object.location,
        "hook": task.is_hook,
        "hoisted": task.is_hoisted,
        "prune": task.is_prune,
        "awaited": task.is_gate,
    })
}

fn needs(plan: &UnitPlan) -> Vec<Value> {
    let highlights = Highlights::as_written(plan);
    let mut needs = Vec::new();
    for arrow in &plan.arrows {
        needs.push(json!({
            "from": arrow.from,
            "to": arrow.to,
            "label": arrow.label,
            "subject": arrow.subject,
            "hazard": highlights.has_arrow(arrow),
        }));
    }
    needs
}

fn finding(hazard: &Hazard) -> Value {
    json!({
        "title": hazard.heading,
        "message": hazard.message,
        "effect": hazard.effect,
        "chain": hazard.chain,
    })
}

fn resources(plan: &UnitPlan, members: &[MemberId]) -> Value {
    let keys = members.iter().map(|&member| plan.key(member));
    keys.map(|key| resource(&key)).collect()
}
