//! What the report says about a stall.

use super::classify::ClassifiedStall;
use super::constraints::{Approach, Remedy};
use crate::argo::application::is_application;
use crate::argo::{Phase, annotation};
use crate::checks::finding::{Finding, Mention};
use crate::checks::phrases::{also_needing, in_its_step, needed, needing, providing, wanted, when};
use crate::checks::rebuild;
use crate::checks::registry::Rule;
use crate::checks::rules::{controller_lockout, producer_cut_off, repo_server_outage};
use crate::graph::{Certainty, Fact, MemberId, Via, blocking_policies};
use crate::sync::{Cause, MemberNeed, ScheduledUnit, Stall};
use crate::text::listed;

pub fn describe(unit: ScheduledUnit, classified: &ClassifiedStall, remedy: &Remedy) -> Finding {
    let ClassifiedStall {
        stall,
        rule,
        severity,
    } = classified;
    let victim = stall.victim();
    let message = format!(
        "{} {}, {}",
        unit.key(victim.member),
        wanted(victim.need),
        obstacle(unit, stall, remedy.approach)
    );
    let mut help = help(unit, stall, remedy.approach);
    if *rule == Rule::ProducerCutOff {
        help += &producer_cut_off::known_defects(unit);
    }
    Finding::new(*rule, needing(unit, victim), message)
        .severity(*severity)
        .effect(effect(unit, stall, *rule))
        .help(help)
        .related(stall.chain[1..].iter().map(|&waiter| needing(unit, waiter)))
        .related(cause_mentions(unit, stall, remedy.approach))
        .related(
            stall
                .chain
                .iter()
                .filter_map(|waiter| needed(unit, waiter.need)),
        )
        .related(holding_application(unit, victim.member))
        .related(
            stall
                .others
                .iter()
                .map(|&waiter| also_needing(unit, waiter)),
        )
}

/// The child Application that holds the member, and that the user sees waiting.
fn holding_application(unit: ScheduledUnit, member: MemberId) -> Option<Mention> {
    let parent = unit.members[member].parent?;
    Some(Mention::listed(unit.resource(parent)))
}

/// The second half of the message, which says what is in the way.
fn obstacle(unit: ScheduledUnit, stall: &Stall, approach: Approach) -> String {
    match (stall.cause, approach) {
        (Cause::Late(supplier), _) => lateness(unit, stall, supplier),
        (Cause::Cycle(_), Approach::DelayWebhook(_)) => {
            "whose own backend cannot start until then".into()
        }
        (Cause::Cycle(_), _) if probes_own_service(stall) => {
            "but that Service has no endpoint until this very pod is ready".into()
        }
        (Cause::Cycle(_), _) if stall.chain.len() == 1 => {
            "which it provides only once it has started".into()
        }
        (Cause::Cycle(_), _) => {
            let rest = stall.chain[1..]
                .iter()
                .map(|waiter| unit.key(waiter.member));
            format!("which depends on it in turn, through {}", listed(rest, 4))
        }
        (Cause::Unmet(Fact::HasRole(account) | Fact::Permitted(account, _)), _) => {
            format!("but no role in view grants that to {account}")
        }
        (Cause::Unmet(Fact::ReachesApi(_)), _) => {
            "but its NetworkPolicies allow no way there".into()
        }
        (Cause::Unmet(Fact::Reaches(_)), _) => "but no NetworkPolicy lets it through".into(),
        (Cause::Unmet(_), _) => "but no pod that this sync starts does".into(),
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
                "but its source in namespace {} comes later, in {time}",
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
            mentions.push(Mention::whole(
                policy,
                "applies to this connection, and does not allow it",
            ));
        }
    }
    match approach {
        Approach::RenameHookCopy(copy) => {
            mentions.push(Mention::whole(
                copy,
                "this copy is a hook, but only the last copy counts",
            ));
        }
        Approach::DelayWebhook(configuration) => {
            mentions.push(in_its_step(
                unit,
                configuration.id,
                "fails closed from here on",
            ));
        }
        _ => {}
    }
    mentions
}

fn effect(unit: ScheduledUnit, stall: &Stall, rule: Rule) -> String {
    let outcome = match rule {
        Rule::ControllerLockout => controller_lockout::STALL_EFFECT.into(),
        Rule::RepoServerOutage => repo_server_outage::STALL_EFFECT.into(),
        _ => outcome(unit, stall),
    };
    let mut effect = if stall.mode.is_rebuild {
        format!(
            "{} {outcome}",
            rebuild::condition(rebuild::introduces_stall(unit, stall))
        )
    } else if stall.mode.weakest == Certainty::Likely {
        format!("{outcome} {}", doubt(unit, stall))
    } else {
        outcome
    };
    if !stall.others.is_empty() {
        let others = stall.others.iter().map(|waiter| unit.key(waiter.member));
        effect += &format!(" It also stops {}.", listed(others, 3));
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
            "{} starts, but cannot work without it. For Argo CD that means no further sync, not \
             even of a fix.",
            unit.key(member)
        )
    } else if stall.mode.weakest == Certainty::Passing {
        format!(
            "The sync does not wait for {gate}, which fails or waits until a retry comes late \
             enough."
        )
    } else if need.via == Via::Apply && need.certainty == Certainty::Likely {
        format!("The sync of {gate} fails, and Argo CD gives up if its last retry comes too early.")
    } else if is_refused && need.via == Via::Webhook && unit.members[member].facts.starts_pods() {
        format!("The API server refuses it or its pods, so the sync does not get past {when}.")
    } else if is_refused {
        format!("The API server refuses it, so the sync fails in {when} on every attempt.")
    } else if !unit.is_awaited(member) {
        "The sync does not wait for its last step and succeeds, but the Application never becomes \
         healthy."
            .into()
    } else if unit.degrades(stall.victim()) {
        format!("It turns Degraded, so the sync fails in {when} on every attempt.")
    } else {
        let goal = if gate.is_job() {
            "complete"
        } else {
            "be healthy"
        };
        format!("Argo CD waits in {when} for {gate} to {goal}, and never goes on.")
    }
}

/// Why a warning is not an error.
fn doubt(unit: ScheduledUnit, stall: &Stall) -> &'static str {
    const UNREAD: &str =
        "This goes by the name of a source that was not read; `wavelint fetch` gets it.";
    const OTHER: &str = "That depends on timing, or on something out of view.";
    let mut needs = stall.chain.iter().map(|waiter| waiter.need);
    let Some(doubtful) = needs.find(|need| need.certainty < Certainty::Certain) else {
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
                "This goes by the URL that the command applies."
            };
        }
        if unit.world.has_custom_health(&unit.key(gate)) == Some(true)
            && unit.members.health_check(gate) == Some(Certainty::Likely)
        {
            return "This goes by the values or patches of Argo CD's install, which was not read.";
        }
        if unit.members.health_check(gate) == Some(Certainty::Likely)
            && is_application(&unit.key(gate))
        {
            return "That is so if argocd-cm, which is out of view, gives Applications a health \
                    check.";
        }
        return OTHER;
    };
    match (doubtful.via, doubtful.fact) {
        (Via::Source, _) => UNREAD,
        (Via::PullSecret, _) => "That is so unless the image can be pulled without it.",
        (_, Fact::ReachesApi(_) | Fact::Reaches(_)) => {
            "That is so where the network plugin enforces the policy."
        }
        (_, Fact::HasRole(_)) => "That is so if it calls the API.",
        (_, Fact::Migrated(_)) => "This goes by the names of the containers and their commands.",
        (_, Fact::ControllerRunning(_)) => {
            "It is taken for the controller because its role lets it write that status."
        }
        (Via::Command, _) => "That is so unless the script goes on without it.",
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
            "No wave breaks a cycle. Provide one of these from outside first, or make one \
             reference optional."
        }
        (Cause::Unmet(fact), _) if fact.is_about_rbac() => {
            "Add the verb to its Role, or bind one. A rule with resourceNames never allows \
             `create`."
        }
        (Cause::Unmet(Fact::ReachesApi(_)), _) => {
            "Allow egress to the API server (TCP 443 and 6443), or take Egress out of the policy."
        }
        (Cause::Unmet(Fact::Reaches(_)), _) => {
            "Add a policy that allows this connection. If there is one, check its selectors and \
             its ports."
        }
        (Cause::Unmet(_), _) => {
            "Put the claim in the last wave, or use a StorageClass with volumeBindingMode \
             Immediate."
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
            "Give the hook copy a name of its own, and use that in the hook.".into()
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
                "No wave crosses a phase. Make {hook} a Sync hook (`{}: Sync`){alternative}.",
                annotation::HOOK
            )
        }
    }
}
