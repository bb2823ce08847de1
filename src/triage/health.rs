//! Compares what an Application reports with a workload's health by Argo CD's own rules.

use super::{all_of, key_of};
use crate::argo::application::{self, Application};
use crate::checks::{Finding, Mention, Severity, rule};
use crate::graph::World;
use crate::kube::Resource;
use crate::yaml::Node;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Health {
    Healthy,
    /// Its controller has not yet seen its newest spec.
    Unobserved,
    Other,
}

/// None for a kind whose health is not worked out here.
fn health_of(resource: &Resource) -> Option<Health> {
    let (spec, status) = (resource.at("spec"), resource.at("status"));
    let count = |field: &str| status.get(field).int().unwrap_or(0);
    let condition = |kind: &str| {
        status
            .get("conditions")
            .items()
            .find(|condition| condition.get("type").is(kind))
    };
    let (wanted, is_on_delete) = (
        spec.get("replicas").int().unwrap_or(1),
        spec.at("updateStrategy.type").is("OnDelete"),
    );
    let is_healthy = match (&*resource.key.group, &*resource.key.kind) {
        ("batch", "Job") => condition("Complete").is_some_and(|it| it.get("status").is("True")),
        ("apps", _)
            if resource.at("metadata.generation").int() > Some(count("observedGeneration")) =>
        {
            return Some(Health::Unobserved);
        }
        ("apps", "Deployment") => {
            let updated = count("updatedReplicas");
            let has_timed_out = condition("Progressing")
                .is_some_and(|it| it.get("reason").is("ProgressDeadlineExceeded"));
            !spec.get("paused").is_true()
                && !has_timed_out
                && updated >= wanted
                && count("replicas") <= updated
                && count("availableReplicas") >= updated
        }
        ("apps", "StatefulSet") => {
            let is_rolled_out = match spec.at("updateStrategy.rollingUpdate") {
                rolling if rolling.exists() => rolling
                    .get("partition")
                    .int()
                    .is_none_or(|partition| count("updatedReplicas") >= wanted - partition),
                _ => {
                    is_on_delete
                        || status.get("updateRevision").str() == status.get("currentRevision").str()
                }
            };
            count("readyReplicas") >= wanted && is_rolled_out
        }
        ("apps", "DaemonSet") => {
            is_on_delete
                || count("updatedNumberScheduled").min(count("numberAvailable"))
                    >= count("desiredNumberScheduled")
        }
        _ => return None,
    };
    Some(
        if is_healthy && resource.at("metadata.deletionTimestamp").is_null() {
            Health::Healthy
        } else {
            Health::Other
        },
    )
}

pub fn check(world: &World) -> Vec<Finding> {
    let mut findings = Vec::new();
    // The dump shows only the cluster that Argo CD runs in.
    for application in all_of(world, application::GROUP, "Application")
        .map(|it| it.resource)
        .filter(|it| Application::of(it).cluster().is_empty())
    {
        let listed = || application.at("status.resources").items();
        let is_unwell = |health: Node| matches!(health.str(), "Progressing" | "Degraded");
        let mut claims: Vec<(Node, Node)> = listed()
            .map(|entry| (entry, entry.at("health.status")))
            .filter(|(_, health)| is_unwell(*health))
            .collect();
        let overall = application.at("status.health.status");
        // From v3.0 on the health of each resource is not stored, so the sum must speak for them.
        if listed().all(|entry| entry.get("health").is_null()) && is_unwell(overall) {
            let has_check = |entry: &Node| {
                world
                    .knowledge
                    .kind(&key_of(*entry))
                    .rules
                    .iter()
                    .any(|(_, rule)| rule.health.is_some() && rule.when.is_empty())
            };
            let checked = listed().filter(has_check).map(|entry| {
                (
                    entry,
                    world
                        .all()
                        .get(&key_of(entry))
                        .and_then(|live| health_of(live.resource)),
                )
            });
            let (healthy, other): (Vec<_>, Vec<_>) =
                checked.partition(|(_, health)| *health == Some(Health::Healthy));
            let suspects = if other.is_empty() {
                &healthy[..healthy.len().min(1)]
            } else {
                &other[..]
            };
            claims.extend(suspects.iter().map(|(entry, _)| (*entry, overall)));
        }
        findings.extend(claims.into_iter().filter_map(|(entry, claim)| {
            compare(
                application,
                claim,
                world.all().get(&key_of(entry))?.resource,
            )
        }));
    }
    findings
}

fn compare(application: &Resource, claim: Node, workload: &Resource) -> Option<Finding> {
    let (observed, reported) = (
        workload.at("status.observedGeneration"),
        Mention::at(application, claim.offset(), "what Argo CD reports"),
    );
    Some(match health_of(workload)? {
        Health::Healthy => {
            let message = format!(
                "{} is healthy, but {} reports {}",
                workload.key,
                application.key,
                claim.str()
            );
            Finding::new(rule::STALE_HEALTH, Severity::Error, Mention::at(workload, observed.offset(), "healthy by Argo CD's own rules"), message)
                .effect("Argo CD's view is stale, and a wave that waits on it does not move. The reports of this found no cause.")
                .help("If a second dump a few minutes later agrees, hard-refresh the Application, then restart the application controller. Look for a second writer: a status in Git, or two controllers on one shard.")
                .with([reported])
        }
        Health::Unobserved => {
            let message = format!(
                "{} is at generation {}, but its controller has seen only {}",
                workload.key,
                workload.at("metadata.generation").str(),
                observed.int().unwrap_or(0)
            );
            Finding::new(rule::CLUSTER_CONTROLLER_BEHIND, Severity::Error, Mention::at(workload, observed.offset(), "behind metadata.generation"), message)
                .effect("Argo CD is right to wait: the cluster's own controller has not acted on the change.")
                .help("If a second dump agrees, look at kube-controller-manager, or ask the cluster's provider. Restarting Argo CD does not help.")
                .with([reported])
        }
        Health::Other => return None,
    })
}
