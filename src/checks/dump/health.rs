//! Compares what an Application reports with the health of its workloads by Argo CD's own rules.

use super::{listed_key, local_applications};
use crate::checks::finding::Mention;
use crate::kube::Resource;
use crate::world::World;
use crate::yaml::Node;

/// What a workload's own status says about it, by Argo CD's rules.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum WorkloadHealth {
    Healthy,
    /// Its controller has not yet seen its newest spec.
    Unobserved,
    /// It is not healthy, or it is of a kind whose health is not worked out here.
    Other,
}

/// An Application's report that one of its workloads is Progressing or Degraded.
#[derive(Clone, Copy)]
pub struct HealthReport<'w> {
    pub application: &'w Resource,
    /// The field of the Application that says so.
    pub status: Node<'w>,
    pub workload: &'w Resource,
    /// What the workload's own status says.
    pub actual: WorkloadHealth,
}

impl HealthReport<'_> {
    pub fn mention(&self) -> Mention {
        Mention::at(self.application, self.status, "what Argo CD reports")
    }
}

pub fn unhealthy_reports<'w>(world: &World<'w>) -> Vec<HealthReport<'w>> {
    let mut reports = Vec::new();
    for application in local_applications(world) {
        for (item, status) in suspects(world, application) {
            if let Some(workload) = world.all.get(&listed_key(item)) {
                reports.push(HealthReport {
                    application,
                    status,
                    workload: workload.resource,
                    actual: health_of(workload.resource),
                });
            }
        }
    }
    reports
}

/// The items of `status.resources` that the Application holds to be unhealthy, each with the field that says so.
fn suspects<'w>(world: &World, application: &'w Resource) -> Vec<(Node<'w>, Node<'w>)> {
    let is_unhealthy = |status: Node| matches!(status.str(), "Progressing" | "Degraded");
    let items: Vec<Node> = application.at("status.resources").items().collect();
    if items.iter().any(|item| item.get("health").exists()) {
        let with_status = items
            .into_iter()
            .map(|item| (item, item.at("health.status")));
        return with_status
            .filter(|(_, status)| is_unhealthy(*status))
            .collect();
    }

    // From v3.0 on, the health of each resource is not stored, so the Application's own must speak for them.
    let overall = application.at("status.health.status");
    if !is_unhealthy(overall) {
        return Vec::new();
    }
    let is_checked = |item: &Node| {
        let kind = world.knowledge.kind(&listed_key(*item));
        kind.entries()
            .any(|entry| entry.health.is_some() && entry.when.is_empty())
    };
    let is_healthy = |item: &Node| {
        let workload = world.all.get(&listed_key(*item));
        workload.is_some_and(|workload| health_of(workload.resource) == WorkloadHealth::Healthy)
    };
    let (healthy, mut suspects): (Vec<_>, Vec<_>) =
        items.into_iter().filter(is_checked).partition(is_healthy);
    // If all of them are healthy, any one shows that the report is stale.
    if suspects.is_empty() {
        suspects.extend(healthy.first());
    }
    suspects.into_iter().map(|item| (item, overall)).collect()
}

fn health_of(workload: &Resource) -> WorkloadHealth {
    let key = workload.key;
    let generation = workload.at("metadata.generation").int();
    if key.group == "apps" && generation > Some(count(workload, "observedGeneration")) {
        return WorkloadHealth::Unobserved;
    }
    let is_healthy = match (&*key.group, &*key.kind) {
        ("batch", "Job") => has_condition(workload, "Complete", "status", "True"),
        ("apps", "Deployment") => is_healthy_deployment(workload),
        ("apps", "StatefulSet") => is_healthy_stateful_set(workload),
        ("apps", "DaemonSet") => is_healthy_daemon_set(workload),
        _ => false,
    };
    if is_healthy && workload.at("metadata.deletionTimestamp").is_null() {
        WorkloadHealth::Healthy
    } else {
        WorkloadHealth::Other
    }
}

fn is_healthy_deployment(deployment: &Resource) -> bool {
    let updated = count(deployment, "updatedReplicas");
    !deployment.at("spec.paused").is_true()
        && !has_condition(
            deployment,
            "Progressing",
            "reason",
            "ProgressDeadlineExceeded",
        )
        && updated >= deployment.replicas()
        && count(deployment, "replicas") <= updated
        && count(deployment, "availableReplicas") >= updated
}

fn is_healthy_stateful_set(set: &Resource) -> bool {
    let wanted = set.replicas();
    let rolling = set.at("spec.updateStrategy.rollingUpdate");
    let is_rolled_out = if rolling.exists() {
        let partition = rolling.get("partition").int();
        partition.is_none_or(|partition| count(set, "updatedReplicas") >= wanted - partition)
    } else {
        updates_on_delete(set)
            || set.at("status.updateRevision").str() == set.at("status.currentRevision").str()
    };
    is_rolled_out && count(set, "readyReplicas") >= wanted
}

fn is_healthy_daemon_set(set: &Resource) -> bool {
    let done = count(set, "updatedNumberScheduled").min(count(set, "numberAvailable"));
    updates_on_delete(set) || done >= count(set, "desiredNumberScheduled")
}

/// A number in the workload's status.
fn count(workload: &Resource, field: &str) -> i64 {
    workload.at("status").get(field).int().unwrap_or(0)
}

fn updates_on_delete(workload: &Resource) -> bool {
    workload.at("spec.updateStrategy.type").is("OnDelete")
}

fn has_condition(workload: &Resource, condition_type: &str, field: &str, value: &str) -> bool {
    let mut conditions = workload.at("status.conditions").items();
    let condition = conditions.find(|condition| condition.get("type").is(condition_type));
    condition.is_some_and(|condition| condition.get(field).is(value))
}
