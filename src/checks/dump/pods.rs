//! What keeps the pods of a workload from running.

use super::all_of;
use crate::kube::{Resource, Selector};
use crate::world::World;
use crate::yaml::Node;

/// A field of a status that tells of a fault.
pub struct PodFault<'w> {
    /// A pod, or the workload if it gets none.
    pub object: &'w Resource,
    pub field: Node<'w>,
    pub text: String,
}

pub fn faults<'w>(world: &World<'w>, workload: &'w Resource) -> Vec<PodFault<'w>> {
    let selector = Selector::of(workload.at("spec.selector"));
    let is_own = |pod: &&Resource| {
        pod.key == workload.key
            || (pod.key.namespace == workload.key.namespace
                && !selector.is_empty()
                && selector.matches(&pod.labels()))
    };
    let pods = all_of(world, "", "Pod")
        .map(|entry| entry.resource)
        .filter(is_own);
    let refusal = condition(workload, "ReplicaFailure", "True");
    refusal.into_iter().chain(pods.filter_map(of_pod)).collect()
}

fn of_pod(pod: &Resource) -> Option<PodFault<'_>> {
    let mut statuses = pod
        .at("status.initContainerStatuses")
        .items()
        .chain(pod.at("status.containerStatuses").items());
    let of_container = statuses.find_map(|status| {
        let (waiting, code) = (
            status.at("state.waiting"),
            status.at("state.terminated.exitCode"),
        );
        let reason = waiting.get("reason");
        if reason.exists() && !matches!(reason.str(), "ContainerCreating" | "PodInitializing") {
            return Some(PodFault {
                object: pod,
                field: reason,
                text: with_message(waiting),
            });
        }
        let text = format!(
            "container {} has exited with code {}",
            status.get("name").str(),
            code.int().filter(|&code| code != 0)?
        );
        Some(PodFault {
            object: pod,
            field: code,
            text,
        })
    });
    of_container.or_else(|| condition(pod, "PodScheduled", "False"))
}

fn condition<'w>(object: &'w Resource, sort: &str, status: &str) -> Option<PodFault<'w>> {
    let found = object
        .at("status.conditions")
        .items()
        .find(|item| item.get("type").is(sort) && item.get("status").is(status))?;
    Some(PodFault {
        object,
        field: found.get("reason"),
        text: with_message(found),
    })
}

fn with_message(state: Node) -> String {
    let reason = state.get("reason").str();
    state
        .get("message")
        .filled()
        .map_or(reason.into(), |message| format!("{reason}: {message}"))
}
