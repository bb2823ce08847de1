//! What the report says about a stall.

use super::classify::ClassifiedStall;
use super::constraints::{Approach, Remedy};
use crate::argo::application::is_application;
use crate::argo::{Phase, annotation};
use crate::checks::finding::{Finding, Mention};
use crate::checks::grade::When;
use crate::checks::phrases::{also_needing, in_its_step, needed, needing, providing, when};
use crate::checks::rule::Rule;
use crate::checks::rules::{controller_lockout, producer_cut_off, repo_server_outage};
use crate::confidence::Confidence;
use crate::facts::{Fact, Via, wanted};
use crate::graph::{MemberId, blocking_policies};
use crate::sync::{Cause, MemberNeed, ScheduledUnit, Stall};
use crate::text::listed;

pub fn describe(unit: ScheduledUnit, classified: &ClassifiedStall, remedy: &Remedy) -> Finding {
    let ClassifiedStall { stall, rule, grade } = classified;
    let victim = stall.victim();
    let key = unit.key(victim.member);
    let obstacle = obstacle(unit, stall, remedy.approach);
    let message = format!("{key} {}, {obstacle}", wanted(victim.need));
    let mut help = help(unit, stall, remedy.approach);
    if *rule == Rule::ProducerCutOff {
        help += &producer_cut_off::known_defects(unit);
    }
    // The child Application that holds the victim is what the user sees waiting.
    let parent = unit.members[victim.member].parent;
    Finding {
        grade: *grade,
        ..Finding::new(*rule, needing(unit, victim), message)
    }
    .effect(effect(unit, stall, *rule, grade.when))
    .help(help)
    .related(stall.chain[1..].iter().map(|&waiter| needing(unit, waiter)))
    .related(cause_mentions(unit, stall, remedy.approach))
    .related(
        stall
            .chain
            .iter()
            .filter_map(|waiter| needed(unit, waiter.need)),
    )
    .related(parent.map(|parent| Mention::listed(unit.resource(parent))))
    .related(
        stall
            .others
            .iter()
            .map(|&waiter| also_needing(unit, waiter)),
    )
}

/// The second half of the message, which says what is in the way.
fn obstacle(unit: ScheduledUnit, stall: &Stall, approach: Approach) -> String {
    match (stall.cause, approach) {
        (Cause::Late(supplier), _) => lateness(unit, stall, supplier),
        (Cause::Cycle(_), Approach::DelayWebhook(_)) => {
            "whose own backend cannot start until then".into()
        }
        (Cause::Cycle(_), _) if probes_own_service(stall) => {
            "but that Service has no endpoint until this same pod is ready".into()
        }
        (Cause::Cycle(_), _) if stall.chain.len() == 1 => {
            "which it provides itself, but only after it has started".into()
        }
        (Cause::Cycle(_), _) => {
            let rest = stall.chain[1..]
                .iter()
                .map(|waiter| unit.key(waiter.member));
            format!("which depends on it in turn, through {}", listed(rest, 4))
        }
        (Cause::Unmet(Fact::HasRole(account) | Fact::Permitted(account, _)), _) => {
            format!(
                "but no Role or ClusterRole in the manifests that were read grants that to \
                 {account}"
            )
        }
        (Cause::Unmet(Fact::ReachesApi(_)), _) => {
            "but its NetworkPolicies block that connection".into()
        }
        (Cause::Unmet(Fact::Reaches(_)), _) => "but no NetworkPolicy allows that connection".into(),
        (Cause::Unmet(_), _) => "but this sync starts no such pod".into(),
    }
}

fn probes_own_service(stall: &Stall) -> bool {
    stall.chain.len() == 1 && stall.victim().need.via == Via::Probe
}

fn lateness(unit: ScheduledUnit, stall: &Stall, supplier: MemberId) -> String {
    let victim = stall.victim();
    let source = unit.key(supplier);
    let phase = unit.phase(supplier);
    let time = if unit.members.is_own(supplier) && phase != unit.phase(victim.member) {
        format!("the {phase} phase")
    } else {
        when(unit, supplier)
    };
    match victim.need.fact.object() {
        Some(object) if object == source && stall.chain.len() == 1 => {
            format!("which comes later, in {time}")
        }
        Some(copy) if copy != source && copy == source.in_namespace(Some(&copy.namespace)) => {
            format!(
                "but the original that it is copied from, in namespace {}, comes later, in {time}",
                source.namespace
            )
        }
        _ => format!("but {source} comes later, in {time}"),
    }
}

/// The objects at the end of the chain.
fn cause_mentions(unit: ScheduledUnit, stall: &Stall, approach: Approach) -> Vec<Mention> {
    let last = stall.last();
    let mut mentions = Vec::new();
    if let Cause::Late(supplier) = stall.cause {
        mentions.push(providing(unit, supplier, last.need.fact.topic()));
    }
    if matches!(last.need.fact, Fact::ReachesApi(_)) && !matches!(stall.cause, Cause::Cycle(_)) {
        mentions.extend(producer_cut_off::blocking_policies(unit, last.member));
    }
    if let Cause::Unmet(Fact::Reaches(service)) = stall.cause {
        for policy in blocking_policies(unit.members, last.member, &service) {
            let label = "applies to this connection, and does not allow it";
            mentions.push(Mention::whole(policy, label));
        }
    }
    match approach {
        Approach::RenameHookCopy(copy) => {
            let label = "this copy is a hook, but Argo CD uses only the last copy";
            mentions.push(Mention::whole(copy, label));
        }
        Approach::DelayWebhook(configuration) => {
            let label = "from here on, requests fail while the webhook is unreachable";
            mentions.push(in_its_step(unit, configuration, label));
        }
        _ => {}
    }
    mentions
}

fn effect(unit: ScheduledUnit, stall: &Stall, rule: Rule, when: When) -> String {
    let outcome = match rule {
        Rule::ControllerLockout => controller_lockout::STALL_EFFECT.into(),
        Rule::RepoServerOutage => repo_server_outage::STALL_EFFECT.into(),
        _ => outcome(unit, stall),
    };
    let mut effect = if stall.mode.has_empty_cluster {
        format!("{}{outcome}", when.condition())
    } else if stall.mode.weakest == Confidence::Likely {
        format!("{outcome} {}", doubt(unit, stall))
    } else {
        outcome
    };
    if !stall.others.is_empty() {
        let others = stall.others.iter().map(|waiter| unit.key(waiter.member));
        effect += &format!(" It also blocks {}.", listed(others, 3));
    }
    effect
}

/// What the sync does when it reaches the victim.
fn outcome(unit: ScheduledUnit, stall: &Stall) -> String {
    let MemberNeed { member, need } = stall.victim();
    let task = unit.task(member);
    let gate = unit.key(task);
    let when = when(unit, task);
    let is_refused_pod = gate.kind == "Pod" && need.via == Via::PodSpec;
    let is_refused =
        task == member && (matches!(need.via, Via::Apply | Via::Webhook) || is_refused_pod);
    if need.via == Via::Connection {
        format!(
            "{} starts, but cannot work without that connection. For Argo CD itself, this \
             means that nothing syncs any more, not even a fix.",
            unit.key(member)
        )
    } else if stall.mode.weakest == Confidence::Possible {
        format!(
            "The sync does not wait for {gate}, which fails or waits until what it needs is \
             there and it is retried."
        )
    } else if need.via == Via::Apply && need.confidence == Confidence::Likely {
        format!(
            "The sync of {gate} fails, and Argo CD gives up if it runs out of retries before \
             what is needed is there."
        )
    } else if is_refused && need.via == Via::Webhook && unit.members[member].facts.starts_pods() {
        format!("The API server refuses it or its pods, so the sync does not get past {when}.")
    } else if is_refused {
        format!("The API server refuses it, so the sync fails in {when} on every attempt.")
    } else if !unit.is_awaited(member) {
        "Argo CD does not wait for the last wave to be healthy, so the sync succeeds, but \
         the Application never becomes healthy."
            .into()
    } else if unit.degrades(stall.victim()) {
        format!("It turns Degraded, so the sync fails in {when} on every attempt.")
    } else {
        let goal = if gate.is_job() {
            "complete"
        } else {
            "be healthy"
        };
        format!("Argo CD waits in {when} for {gate} to {goal}, so the sync never continues.")
    }
}

/// Why a warning is not an error.
fn doubt(unit: ScheduledUnit, stall: &Stall) -> &'static str {
    const UNREAD: &str = "This is inferred from the name of a source that was not read; `wavelint fetch` \
         downloads it.";
    const OTHER: &str = "Whether this happens depends on timing, or on something outside the manifests that were \
         read.";
    let mut needs = stall.chain.iter().map(|waiter| waiter.need);
    let Some(doubtful) = needs.find(|need| need.confidence < Confidence::Certain) else {
        let gate = unit.task(stall.victim().member);
        if let Cause::Late(supplier) = stall.cause
            && unit.members[supplier]
                .facts
                .products()
                .any(|product| product.is_assumed)
        {
            return if is_application(&unit.key(supplier)) {
                UNREAD
            } else {
                "This is inferred from the URL that the command applies."
            };
        }
        let is_check_assumed = unit.members.health_check(gate) == Some(Confidence::Likely);
        if is_check_assumed && unit.world.argo.has_custom_health(&unit.key(gate)) == Some(true) {
            return "This is inferred from the values or patches of your Argo CD install, whose \
                 manifests were not read.";
        }
        if is_check_assumed && is_application(&unit.key(gate)) {
            return "This applies if argocd-cm, which was not read, has a health check for \
                 Application.";
        }
        return OTHER;
    };
    match (doubtful.via, doubtful.fact) {
        (Via::Source, _) => UNREAD,
        (Via::PullSecret, _) => {
            "This does not apply if the image can be pulled without that Secret."
        }
        (_, Fact::ReachesApi(_) | Fact::Reaches(_)) => {
            "This applies if the cluster's network plugin enforces NetworkPolicies."
        }
        (_, Fact::HasRole(_)) => "This applies if the pod calls the Kubernetes API.",
        (_, Fact::Migrated(_)) => {
            "This is inferred from the names of the containers and their commands."
        }
        (_, Fact::ControllerRunning(_)) => {
            "wavelint assumes that this workload is the controller, because its RBAC lets it \
             write the status of that kind."
        }
        (Via::Command, _) => "This does not apply if the script continues without it.",
        _ => OTHER,
    }
}

fn help(unit: ScheduledUnit, stall: &Stall, approach: Approach) -> String {
    let text = match (stall.cause, approach) {
        (Cause::Late(supplier), _) => {
            return help_with_order(unit, stall.victim().member, supplier, approach);
        }
        (Cause::Cycle(_), Approach::DelayWebhook(_)) => {
            "Exempt the backend with a namespaceSelector or objectSelector, or put the webhook in \
             a later wave than its backend."
        }
        (Cause::Cycle(_), _) if probes_own_service(stall) => {
            "Use `127.0.0.1` for a container of the same pod, or set `publishNotReadyAddresses: \
             true` on the Service."
        }
        (Cause::Cycle(_), _) => {
            "Sync waves cannot break a cycle. Create one of these resources outside the sync \
             first, or make one reference optional."
        }
        (Cause::Unmet(fact), _) if fact.is_about_rbac() => {
            "Add the verb to its Role, or bind one. A rule with resourceNames never allows \
             `create`."
        }
        (Cause::Unmet(Fact::ReachesApi(_)), _) => {
            "Allow egress to the API server (TCP 443 and 6443), or remove Egress from the \
             policy's `policyTypes`."
        }
        (Cause::Unmet(Fact::Reaches(_)), _) => {
            "Add a policy that allows this connection. If there is one, check its selectors and \
             its ports."
        }
        (Cause::Unmet(_), _) => {
            "Put the PersistentVolumeClaim in the last wave, or use a StorageClass with \
             volumeBindingMode Immediate."
        }
    };
    text.into()
}

fn help_with_order(
    unit: ScheduledUnit,
    victim: MemberId,
    supplier: MemberId,
    approach: Approach,
) -> String {
    let first = unit.key(unit.task(supplier));
    let then = unit.key(unit.task(victim));
    match approach {
        Approach::RenameHookCopy(_) => {
            "Give the copy that is a hook its own name, and use that name in the hook that \
             needs it."
                .into()
        }
        Approach::RollingSteps => {
            format!("Select {first} in an earlier step of the RollingSync than {then}.")
        }
        Approach::Waves { is_strict: true } => {
            format!("{first} must be in an earlier wave than {then}.")
        }
        Approach::Waves { is_strict: false } => {
            format!("{first} must not be in a later wave than {then}.")
        }
        _ => {
            let hook = if unit.phase(supplier) == Phase::PostSync {
                first
            } else {
                then
            };
            let can_copy =
                unit.phase(victim) == Phase::PreSync && unit.phase(supplier) == Phase::Sync;
            let alternative = if can_copy {
                ", or give it its own PreSync copy of what it needs"
            } else {
                ""
            };
            format!(
                "Sync waves only order resources within one phase. Make {hook} a Sync hook \
                 (`{}: Sync`){alternative}.",
                annotation::HOOK
            )
        }
    }
}
