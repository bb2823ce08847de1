//! Syncs and rollouts that wait for something that will not come.

use super::{all_of, key_of};
use crate::argo::application::{self, Application};
use crate::checks::{Finding, Mention, Severity, rule, wanted};
use crate::graph::{Certainty, World};
use crate::kube::{Key, Resource};
use crate::yaml::Node;

pub fn check_rollouts(world: &World) -> Vec<Finding> {
    let mut findings = Vec::new();
    for set in all_of(world, application::GROUP, "ApplicationSet").map(|entry| entry.resource) {
        for entry in set
            .at("status.applicationStatus")
            .items()
            .filter(|entry| entry.get("status").is("Pending"))
        {
            let Some(child) = world.all().get(&set.key.sibling(
                application::GROUP,
                "Application",
                entry.get("application").str(),
            )) else {
                continue;
            };
            let (child, phase) = (
                child.resource,
                child.resource.at("status.operationState.phase"),
            );
            if phase.is("Succeeded")
                && child.at("status.sync.status").is("Synced")
                && child.at("operation").is_null()
            {
                let subject = Mention::at(
                    set,
                    entry.get("status").offset(),
                    format!(
                        "step {} still counts it as Pending",
                        entry.get("step").str()
                    ),
                );
                let finding = Finding::new(rule::ROLLOUT_STUCK_PENDING, Severity::Error, subject, format!("{} waits for {}, whose sync has succeeded", set.key, child.key))
                    .effect("The controller missed the move out of Pending, so no later step starts.")
                    .help("Sync that Application once more, or remove its entry from status.applicationStatus. Upgrade to v2.14.3 or later; an upgrade alone may not free an entry that is stuck.");
                findings.push(finding.with([Mention::at(child, phase.offset(), "done")]));
            }
        }
    }
    findings
}

pub fn check_waits(world: &World) -> Vec<Finding> {
    let is_running = |it: &&Resource| {
        it.at("status.operationState.phase").is("Running")
            && Application::of(it).cluster().is_empty()
    };
    all_of(world, application::GROUP, "Application")
        .map(|entry| entry.resource)
        .filter(is_running)
        .filter_map(|it| wait_of(world, it))
        .collect()
}

fn wait_of(world: &World, application: &Resource) -> Option<Finding> {
    let results = || {
        application
            .at("status.operationState.syncResult.resources")
            .items()
    };
    let reached: foldhash::HashSet<Key> = results().map(key_of).collect();
    let is_absent = |entry: &Node| {
        let key = key_of(*entry);
        let health = entry.at("health.status");
        !reached.contains(&key)
            && entry.get("status").is("OutOfSync")
            && (health.is("Missing") || (health.is_null() && world.all().get(&key).is_none()))
    };
    let pending: Vec<Node> = application
        .at("status.resources")
        .items()
        .filter(is_absent)
        .collect();
    results().filter(|result| result.get("hookPhase").is("Running")).find_map(|result| {
        let waiting = world.all().get(&key_of(result))?;
        waiting.profile.needs().filter(|need| need.certainty == Certainty::Certain).find_map(|need| {
            let later = pending.iter().find(|entry| would_provide(world, &key_of(**entry), &need.fact.key))?;
            let (wave, source) = (later.get("syncWave").int().unwrap_or(0), key_of(*later));
            let message = format!("{} waits for {}, which {}, but {source} is in a later step", application.key, waiting.resource.key, wanted(need));
            let finding = Finding::new(rule::WAITING_ON_LATER_WAVE, Severity::Error, Mention::at(waiting.resource, need.offset as usize, wanted(need)), message)
                .effect("The operation has no time limit, and while it runs no other starts, not even for the commit that mends the order.")
                .help(format!("Terminate the operation (`argocd app terminate-op`), move {source} ahead, and sync again. `wavelint lint --fix` works out the waves."));
            Some(finding.with([Mention::at(application, later.offset(), format!("{source}: wave {wave}, not applied yet")), Mention::bare(source)]))
        })
    })
}

/// A status lists only names, so a producer is known by having the name of what it makes.
fn would_provide(world: &World, source: &Key, needed: &Key) -> bool {
    let mut products = world
        .knowledge
        .kind(source)
        .rules
        .iter()
        .filter(|(_, rule)| rule.health.is_some())
        .flat_map(|(_, rule)| &rule.makes);
    source == needed
        || (source.name == needed.name
            && source.namespace == needed.namespace
            && needed.holds_keys()
            && products.next().is_some())
}
