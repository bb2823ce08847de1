//! A running sync that waits for a resource which needs something from a later step.

use foldhash::HashSet;

use crate::checks::dump::{listed_key, local_applications};
use crate::checks::{Finding, Mention, Rule};
use crate::confidence::Confidence;
use crate::facts::{Need, wanted};
use crate::kube::{Key, Resource};
use crate::world::World;
use crate::yaml::Node;

/// The resources that the running sync has got to.
const RESULTS: &str = "status.operationState.syncResult.resources";

pub fn check(world: &World) -> Vec<Finding> {
    let is_running =
        |application: &&Resource| application.at("status.operationState.phase").is("Running");
    let running = local_applications(world).filter(is_running);
    running
        .filter_map(|application| check_application(world, application))
        .collect()
}

fn check_application(world: &World, application: &Resource) -> Option<Finding> {
    let pending = not_yet_applied(world, application);
    for result in application
        .at(RESULTS)
        .items()
        .filter(|result| result.get("hookPhase").is("Running"))
    {
        let Some(waiting) = world.all.get(&listed_key(result)) else {
            continue;
        };
        for need in waiting
            .facts
            .needs()
            .filter(|need| need.confidence == Confidence::Certain)
        {
            if let Some(needed) = need.fact.object()
                && let Some(&later) = pending
                    .iter()
                    .find(|&&item| would_provide(world, listed_key(item), needed))
            {
                return Some(describe(application, waiting.resource, need, later));
            }
        }
    }
    None
}

/// The items of `status.resources` that are not in the cluster, and that the sync has not got to.
fn not_yet_applied<'a>(world: &World, application: &'a Resource) -> Vec<Node<'a>> {
    let reached: HashSet<Key> = application.at(RESULTS).items().map(listed_key).collect();
    let is_pending = |item: &Node| {
        let key = listed_key(*item);
        let health = item.at("health.status");
        let is_missing = health.is("Missing") || (health.is_null() && !world.all.has(&key));
        is_missing && item.get("status").is("OutOfSync") && !reached.contains(&key)
    };
    application
        .at("status.resources")
        .items()
        .filter(is_pending)
        .collect()
}

/// A status lists only names, so a producer is known by having the name of what it makes.
fn would_provide(world: &World, source: Key, needed: Key) -> bool {
    if source == needed {
        return true;
    }
    let kind = world.knowledge.kind(&source);
    let is_producer = kind
        .entries()
        .any(|entry| entry.health.is_some() && !entry.makes.is_empty());
    is_producer
        && needed.holds_keys()
        && source.name == needed.name
        && source.namespace == needed.namespace
}

/// `later` is the item of the Application's `status.resources` that would meet the need.
fn describe(application: &Resource, waiting: &Resource, need: &Need, later: Node) -> Finding {
    let source = listed_key(later);
    let wave = later.get("syncWave").int().unwrap_or(0);
    let subject = Mention::at_offset(waiting, need.offset(), wanted(need));
    let message = format!(
        "{} waits for {}, which {}, but {source} comes later in the sync",
        application.key,
        waiting.key,
        wanted(need)
    );
    Finding::new(Rule::WaitingOnLaterWave, subject, message)
        .effect(
            "The sync operation has no time limit, and while it runs no other sync starts, \
             not even for a commit that fixes the order.",
        )
        .help(format!(
            "Terminate the operation (`argocd app terminate-op`), move {source} to an \
             earlier wave, and sync again. `wavelint lint --fix` works out the waves."
        ))
        .related([
            Mention::at(
                application,
                later,
                format!("{source}: wave {wave}, not applied yet"),
            ),
            Mention::absent(source),
        ])
}
