//! A RollingSync that still counts an Application as Pending after its sync has succeeded.

use crate::argo::application;
use crate::checks::dump::all_of;
use crate::checks::{Finding, Mention, Rule};
use crate::kube::Resource;
use crate::world::World;
use crate::yaml::Node;

pub fn check(world: &World) -> Vec<Finding> {
    let mut findings = Vec::new();
    for set in all_of(world, application::GROUP, "ApplicationSet") {
        for item in set.resource.at("status.applicationStatus").items() {
            findings.extend(check_item(world, set.resource, item));
        }
    }
    findings
}

/// `item` is what the set's status says about one Application.
fn check_item(world: &World, set: &Resource, item: Node) -> Option<Finding> {
    let status = item.get("status");
    let key = set.key.sibling(
        application::GROUP,
        "Application",
        item.get("application").str(),
    );
    let child = world.all.get(&key)?.resource;
    let phase = child.at("status.operationState.phase");
    let is_done = phase.is("Succeeded")
        && child.at("status.sync.status").is("Synced")
        && child.at("operation").is_null();
    if !status.is("Pending") || !is_done {
        return None;
    }
    let subject = Mention::at(
        set,
        status,
        format!("step {} still counts it as Pending", item.get("step").str()),
    );
    let message = format!("{} waits for {key}, whose sync has succeeded", set.key);
    let finding = Finding::new(Rule::RolloutStuckPending, subject, message)
        .effect("The ApplicationSet controller missed that the sync finished and still has it as \
             Pending, so no later step starts.")
        .help(
            "Sync that Application once more, or remove its entry from status.applicationStatus. Upgrade to v2.14.3 \
             or later; an upgrade alone may not free an entry that is stuck.",
        )
        .related([Mention::at(child, phase, "done")]);
    Some(finding)
}
