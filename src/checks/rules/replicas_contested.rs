//! A workload whose replicas both git and an autoscaler set.

use crate::argo::application::{Application, covers};
use crate::checks::{Finding, Mention, Rule};
use crate::graph::Member;
use crate::knowledge::template::{ObjectScope, Template};
use crate::sync::ScheduledUnit;
use crate::yaml::Node;

const REPLICAS: &str = "spec.replicas";
const MANAGERS: &str = "managedFieldsManagers";

pub fn check(unit: ScheduledUnit) -> Vec<Finding> {
    let Some(application) = unit
        .members
        .unit
        .application()
        .filter(|application| application.heals_itself())
    else {
        return Vec::new();
    };
    unit.members
        .own()
        .filter_map(|scaler| check_scaler(unit, application, scaler))
        .collect()
}

fn check_scaler(unit: ScheduledUnit, application: Application, scaler: &Member) -> Option<Finding> {
    let scaling = scaler
        .facts
        .kind
        .entries()
        .find_map(|entry| entry.scales.as_ref())?;
    let target = scaler
        .facts
        .needs()
        .find_map(|need| unit.members.find(&need.fact.present_object()?))?;
    let workload = unit.resource(target);
    let replicas = workload.at(REPLICAS).int()?;
    let scope = ObjectScope::of(scaler.resource.root());
    let bound = |template: &Template| template.first(&scope)?.parse::<i64>().ok();
    let range = bound(&scaling.min)?..=bound(&scaling.max)?;

    let settings = unit.world.argo.settings.as_ref();
    let is_ignored = application
        .ignore_rules(&workload.key)
        .any(may_ignore_replicas)
        || settings.is_some_and(|settings| {
            settings.ignores_differences_in(&workload.key, &["replicas", MANAGERS])
        });
    // An autoscaler leaves a workload that is scaled to zero alone, unless it may itself scale to zero.
    let is_switched_off = replicas == 0 && *range.start() > 0;
    if is_ignored || is_switched_off || range == (replicas..=replicas) {
        return None;
    }
    let when = if range.contains(&replicas) {
        "As soon as the autoscaler changes the number"
    } else {
        "That number is outside the autoscaler's range. Each time the autoscaler changes it"
    };
    let subject = Mention::at(workload, workload.at(REPLICAS), "set in Git");
    let message = format!(
        "{} has `replicas: {replicas}`, but {} sets its replicas too",
        workload.key,
        scaler.key()
    );
    let finding = Finding::new(Rule::ReplicasContested, subject, message)
        .effect(format!(
            "{when}, self-heal sets it back, so the Application syncs endlessly and pods are \
             created and deleted."
        ))
        .help(
            "Remove `spec.replicas`, or list `/spec/replicas` under the Application's \
             `ignoreDifferences`.",
        )
        .related([Mention::whole(
            scaler.resource,
            format!("scales it between {} and {}", range.start(), range.end()),
        )]);
    Some(finding)
}

/// A jq expression can reach the field in many ways, so any that names it counts.
fn may_ignore_replicas(rule: Node) -> bool {
    let mut expressions = rule.get("jqPathExpressions").texts();
    covers(rule, REPLICAS)
        || !rule.get(MANAGERS).is_empty()
        || expressions.any(|expression| expression.contains("replicas"))
}
