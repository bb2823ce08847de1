//! A rolling update whose new pod needs a volume that the old pod still holds.

use crate::argo::UnitId;
use crate::checks::grade::When;
use crate::checks::updates::{Update, updates};
use crate::checks::{Finding, Mention, Rule};
use crate::confidence::Confidence;
use crate::facts::Entry;
use crate::kube::Resource;
use crate::kube::pod::Pod;
use crate::sync::ScheduledUnit;
use crate::world::World;

const HOST_LABEL: &str = "kubernetes.io/hostname";

pub fn check(unit: ScheduledUnit) -> Vec<Finding> {
    let mut findings = Vec::new();
    for update in updates(unit.members) {
        if starts_beside_old_pod(unit, update) {
            findings.extend(check_claims(unit, update));
        }
    }
    findings
}

/// With several replicas the claim is evidently shared already.
fn starts_beside_old_pod(unit: ScheduledUnit, update: Update) -> bool {
    let has_one_pod = |workload: &Resource| workload.at("spec.replicas").int().unwrap_or(1) == 1;
    let new = update.member.resource;
    let surge = new.at("spec.strategy.rollingUpdate.maxSurge");
    new.key.is("apps", "Deployment")
        && has_one_pod(new)
        && has_one_pod(update.old)
        && !surge.is("0")
        && !surge.is("0%")
        && !unit.members.stops_before_successor(update.member.id)
        && !unit.world.all.is_ambiguous(&new.key)
        && update.changes_pods()
}

fn check_claims(unit: ScheduledUnit, update: Update) -> Option<Finding> {
    let world = unit.world;
    // Many clusters have one node, so it is worth a warning only where the sync would hang.
    let if_moved = Confidence::likely_if(unit.is_gate(update.member.id));
    let workload = update.member.resource;
    let pod = update.member.entry().pod()?;
    let old_pod = world.live.get(&workload.key)?.pod()?;
    for name in pod
        .claims()
        .filter(|name| old_pod.claims().any(|old| old.is(name.str())))
    {
        let Some(claim) = world.all.get(&workload.key.sibling(
            "",
            "PersistentVolumeClaim",
            name.str(),
        )) else {
            continue;
        };
        let modes = claim.resource.at("spec.accessModes");
        let (confidence, effect) = match modes.texts().collect::<Vec<_>>()[..] {
            ["ReadWriteOncePod"] => (
                Confidence::Certain,
                "The new pod cannot start while the old one uses the volume, and the old pod \
                 is not stopped until the new one is ready.",
            ),
            ["ReadWriteOnce"] if !is_pinned(pod) && !needs_no_attachment(world, claim) => (
                if_moved,
                "If the new pod lands on another node it cannot attach the volume, and the \
                 old pod is not stopped until the new one is ready. The rollout then never \
                 ends.",
            ),
            _ => continue,
        };
        let subject = Mention::at(workload, name, "mounted by the old and the new pod");
        let message = format!(
            "{} starts a new pod while the old one still mounts {}",
            workload.key,
            claim.key()
        );
        let finding = Finding::new(Rule::SingleNodeClaim, subject, message)
            .confidence(confidence)
            .when(When::OnUpdate)
            .effect(effect)
            .help(
                "Set `maxSurge: 0` and `maxUnavailable: 1` under `strategy.rollingUpdate`, or use \
                 the strategy `Recreate`.",
            )
            .related([Mention::at(
                claim.resource,
                modes,
                "does not allow sharing the volume",
            )]);
        return Some(finding);
    }
    None
}

/// Whether both pods are kept on one node.
fn is_pinned(pod: Pod) -> bool {
    let terms = pod.spec.at(
        "affinity.nodeAffinity.requiredDuringSchedulingIgnoredDuringExecution.nodeSelectorTerms",
    );
    let names_one_host = terms
        .items()
        .flat_map(|term| term.get("matchExpressions").items())
        .any(|rule| {
            rule.get("key").is(HOST_LABEL)
                && rule.get("operator").is("In")
                && rule.get("values").items().count() == 1
        });
    pod.spec.get("nodeName").exists()
        || pod.spec.get("nodeSelector").get(HOST_LABEL).exists()
        || !pod.spec.at("affinity.podAffinity").is_empty()
        || names_one_host
}

/// Whether the volume keeps its pods on its own node, or can be mounted on any number of them.
fn needs_no_attachment(world: &World, claim: Entry<UnitId>) -> bool {
    let key = claim.key();
    let is_free = |name: &str| world.knowledge.is_unattached_storage(name);
    let volume_name = claim.resource.at("spec.volumeName").str();
    if let Some(volume) = world
        .all
        .get(&key.global("", "PersistentVolume", volume_name))
    {
        let spec = volume.resource.at("spec");
        return ["local", "hostPath", "nfs"]
            .iter()
            .any(|source| spec.get(source).exists())
            || is_free(spec.at("csi.driver").str());
    }
    match world.all.storage_class_of(claim.resource) {
        Some(class) => is_free(class.at("provisioner").str()),
        None => is_free(claim.resource.at("spec.storageClassName").str()),
    }
}
