//! Pods that the API server refuses because of a policy of their namespace.

use foldhash::HashMap;

use crate::argo::UnitId;
use crate::checks::grade::Impact;
use crate::checks::{Finding, Mention, Rule};
use crate::confidence::Confidence;
use crate::graph::Member;
use crate::kube::pod::Pod;
use crate::kube::pod_security::{self, ENFORCE_LABEL, Level};
use crate::kube::{Key, KindKey, Object, Resource, quota};
use crate::sync::ScheduledUnit;
use crate::world::World;
use crate::yaml::Node;

const OMISSION: &str =
    " This does not apply if something outside the repository fills in the value.";

/// What guards one namespace.
struct Policies<'w> {
    /// The Namespace, or the Application that labels it, with the label's value.
    security: Option<(&'w Object, Node<'w>)>,
    quotas: Vec<&'w Resource>,
    ranges: Vec<&'w Resource>,
}

pub fn check(unit: ScheduledUnit) -> Vec<Finding> {
    let mut by_namespace: HashMap<Key, Policies> = HashMap::default();
    let mut findings = Vec::new();
    for member in unit
        .members
        .own()
        .filter(|member| member.facts.starts_pods())
    {
        let Some(pod) = member.entry().pod() else {
            continue;
        };
        let namespace = member.key().home();
        let policies = by_namespace
            .entry(namespace)
            .or_insert_with(|| policies_of(unit.world, unit.members.unit_id, namespace));
        findings.extend(check_security(unit, member, pod, policies));
        findings.extend(check_resources(unit, member, pod, policies));
    }
    findings
}

fn policies_of<'w>(world: &World<'w>, unit: UnitId, namespace: Key) -> Policies<'w> {
    let in_namespace = |kind| {
        let kind = KindKey::new(namespace.cluster, "", kind);
        let entries = world.all.in_namespace(kind, namespace.name);
        entries
            .filter(|entry| world.meet(entry.id, unit))
            .map(|entry| entry.resource)
            .collect()
    };
    Policies {
        security: world
            .namespace_metadata(unit, &namespace)
            .map(|(holder, metadata)| (holder, metadata.get("labels").get(ENFORCE_LABEL))),
        quotas: in_namespace("ResourceQuota"),
        ranges: in_namespace("LimitRange"),
    }
}

fn check_security(
    unit: ScheduledUnit,
    member: &Member,
    pod: Pod,
    policies: &Policies,
) -> Option<Finding> {
    let (holder, label) = policies.security?;
    let violation = *pod_security::violations(pod, Level::named(label.str())?).first()?;
    let subject = Mention::at(member.resource, violation.field, "not allowed");
    let message = format!(
        "{} {}, which the Pod Security level `{}` of its namespace forbids",
        member.key(),
        violation.what,
        label.str()
    );
    let mut finding = describe(unit, member, subject, message, violation.is_omission)
        .help(format!(
            "Change the pod, or relax the label `{ENFORCE_LABEL}`."
        ))
        .related([Mention::object(
            holder,
            label.offset(),
            "enforces that level",
        )]);
    if violation.is_omission && unit.world.is_openshift {
        // Its security context constraints fill in the settings.
        finding = finding.confidence(Confidence::Possible);
    }
    Some(finding)
}

fn check_resources(
    unit: ScheduledUnit,
    member: &Member,
    pod: Pod,
    policies: &Policies,
) -> Option<Finding> {
    let pods = member.resource.at("spec.replicas").int().unwrap_or(1);
    let of_quota = || {
        policies
            .quotas
            .iter()
            .find_map(|quota| quota::quota_breach(pod, pods, quota, &policies.ranges))
    };
    let breach = quota::range_breach(pod, &policies.ranges).or_else(of_quota)?;
    let subject = Mention::at(member.resource, breach.field, "refused");
    let message = format!(
        "{} {}, so {} refuses its pods",
        member.key(),
        breach.what,
        breach.policy.key
    );
    let help = if breach.is_omission {
        "Set it on every container, init containers included, or add a LimitRange with defaults."
            .into()
    } else {
        format!(
            "Change the workload's replicas or resources, or {}.",
            breach.policy.key
        )
    };
    let mut finding = describe(unit, member, subject, message, breach.is_omission)
        .help(help)
        .related([Mention::at(
            breach.policy,
            breach.rule,
            "the limit that refuses it",
        )]);
    let policy = unit.members.find(&breach.policy.key);
    if policy.is_some_and(|policy| unit.schedule.is_in_earlier_step(member.id, policy)) {
        finding = finding.impact(Impact::Disrupts).effect(
            "The first pods start before that policy is applied, but any later pod is refused.",
        );
    }
    Some(finding)
}

fn describe(
    unit: ScheduledUnit,
    member: &Member,
    subject: Mention,
    message: String,
    is_omission: bool,
) -> Finding {
    let effect = if member.key().is_pod() {
        "The API server refuses it, so the sync fails on every attempt."
    } else if unit.is_gate(member.id) {
        "Its pods are not created, and the sync waits for them."
    } else {
        "The sync succeeds, but its pods are not created, so the Application never becomes healthy."
    };
    let finding = Finding::new(Rule::PodRefused, subject, message);
    if is_omission {
        finding
            .confidence(Confidence::Likely)
            .effect(format!("{effect}{OMISSION}"))
    } else {
        finding.effect(effect)
    }
}
