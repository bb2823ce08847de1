//! Words each stall of the play-through as a finding.

use indexmap::IndexMap;

use super::view::{degrades, wanted};
use super::{Finding, Mention, Repair, Rule, ScheduledUnit, Severity, rule};
use crate::argo::{Layout, Phase, annotation};
use crate::graph::{Aspect, Certainty, Via};
use crate::knowledge::schema::ArgoProgram;
use crate::kube::network::{ApiEgress, api_egress};
use crate::sync::{Cause, Stall, UnmetNeed, kind_rank, stalls};
use crate::text::listed;

pub fn check(view: ScheduledUnit) -> Vec<Finding> {
    // A hook that lacks its ConfigMap, its Secret and its account has one fault to mend. The gravest stall comes first.
    let mut merged: IndexMap<_, Finding> = IndexMap::new();
    for stall in stalls(view.scene, view.schedule) {
        let finding = describe(view, stall);
        let fault = (
            finding.subject.key,
            finding.rule,
            finding.severity == Severity::Note,
        );
        match merged.get_mut(&fault) {
            Some(first) => {
                first.related.push(finding.subject);
                first.related.extend(finding.related);
                first.orders.extend(finding.orders);
            }
            None => drop(merged.insert(fault, finding)),
        }
    }
    merged.into_values().collect()
}

fn describe(view: ScheduledUnit, mut stall: Stall) -> Finding {
    let mut seen = foldhash::HashSet::from_iter(stall.chain.iter().map(|hop| hop.member));
    stall.others.retain(|hop| seen.insert(hop.member));
    let is_controller = |hop: &UnmetNeed| {
        view.loses_its_pod(hop.member, ArgoProgram::ApplicationController)
            && hop.need.certainty == Certainty::Certain
    };
    let is_direct = |hop: &UnmetNeed| hop.need.fact.key == stall.chain[0].need.fact.key;
    if let Some(controller) = stall
        .others
        .iter_mut()
        .find(|hop| is_controller(hop) && is_direct(hop))
    {
        std::mem::swap(controller, &mut stall.chain[0]);
    }
    let (victim, last) = (stall.chain[0], stall.chain[stall.chain.len() - 1]);
    let severity = match (stall.premise.has_live, stall.premise.from) {
        (true, Certainty::Certain) => Severity::Error,
        (true, Certainty::Likely) => Severity::Warning,
        _ => Severity::Note,
    };
    let rule = if is_controller(&victim) && matches!(stall.cause, Cause::Late(_)) {
        rule::CONTROLLER_LOCKOUT
    } else {
        rule_for(view, &stall)
    };
    let start = format!("{} {}", view.scene.key(victim.member), wanted(victim.need));
    let mut finding = Finding::new(rule, severity, view.needing(victim), start)
        .effect(effect(view, &stall, rule));
    finding
        .related
        .extend(stall.chain[1..].iter().map(|&hop| view.needing(hop)));
    match stall.cause {
        Cause::Late(supplier) => late(view, &stall, supplier, &mut finding),
        Cause::Cycle(_) => cycle(view, &stall, &mut finding),
        Cause::Unmet(_) => unmet(view, last, &mut finding),
    }
    finding
        .related
        .extend(stall.chain.iter().filter_map(|hop| view.needed(hop.need)));
    finding
        .related
        .extend(stall.others.iter().map(|&hop| view.also_needing(hop)));
    if !stall.others.is_empty() {
        finding.effect += &format!(
            " It also stops {}.",
            listed(stall.others.iter().map(|hop| view.scene.key(hop.member)), 3)
        );
    }
    finding
}

fn rule_for(view: ScheduledUnit, stall: &Stall) -> Rule {
    let (victim, last) = (
        stall.chain[0].member,
        stall.chain[stall.chain.len() - 1].need,
    );
    match (stall.cause, last.fact.aspect) {
        _ if stall.chain.iter().any(|hop| hop.need.via == Via::Webhook) => rule::WEBHOOK_NOT_READY,
        (Cause::Cycle(_), _) => rule::DEPENDENCY_CYCLE,
        (_, Aspect::Egress) => rule::PRODUCER_CUT_OFF,
        (Cause::Unmet(_), Aspect::Permits(_)) => rule::PRODUCER_NOT_PERMITTED,
        (Cause::Unmet(_), _) | (_, Aspect::Consumed) => rule::GATE_NEVER_OPENS,
        (Cause::Late(supplier), _) if shadowed_hook(view, supplier).is_some() => {
            rule::DUPLICATE_RESOURCE
        }
        _ if view.loses_its_pod(victim, ArgoProgram::RepoServer) => rule::REPO_SERVER_OUTAGE,
        (Cause::Late(supplier), _)
            if !view.scene.is_own(supplier) || !view.scene.is_own(victim) =>
        {
            rule::NEED_IN_LATER_APPLICATION
        }
        (Cause::Late(supplier), _)
            if view.schedule.step(supplier).phase != view.schedule.step(victim).phase =>
        {
            rule::NEED_IN_LATER_PHASE
        }
        _ => rule::NEED_IN_LATER_WAVE,
    }
}

/// An earlier copy of the member that is a hook, where the copy that counts is none.
fn shadowed_hook<'w>(
    view: ScheduledUnit<'_, 'w>,
    member: usize,
) -> Option<&'w crate::kube::Resource> {
    let shadowed = &view.scene.unit.shadowed;
    let copies =
        shadowed[shadowed.partition_point(|copy| copy.key < view.scene.key(member))..].iter();
    let is_hook =
        |copy: &&crate::kube::Resource| crate::argo::Directives::of(copy.annotations()).is_hook;
    copies
        .take_while(|copy| copy.key == view.scene.key(member))
        .find(is_hook)
        .filter(|_| !view.scene.members[member].directives.is_hook)
}

fn effect(view: ScheduledUnit, stall: &Stall, rule: Rule) -> String {
    let UnmetNeed { member, need } = stall.chain[0];
    let (scene, task) = (view.scene, view.scene.members[member].task);
    let (gate, when) = (scene.key(task), view.when(task));
    let is_refused = task == member
        && (matches!(need.via, Via::Apply | Via::Webhook)
            || (gate.kind == "Pod" && need.via == Via::PodSpec));
    let outcome = if rule == rule::CONTROLLER_LOCKOUT {
        "The running controller is stopped before its successor starts, and the successor cannot start. Nothing is left to apply the later step, or a fix.".into()
    } else if rule == rule::REPO_SERVER_OUTAGE {
        "The old repo-server is stopped first, and without one the sync cannot render its next step.".into()
    } else if stall.premise.from == Certainty::Passing {
        format!(
            "The sync does not wait for {gate}, which fails or waits until a retry comes late enough."
        )
    } else if is_refused
        && scene.members[member].profile.pod_stage.is_some()
        && need.via == Via::Webhook
    {
        format!("The API server refuses it or its pods, so the sync does not get past {when}.")
    } else if is_refused {
        format!("The API server refuses it, so the sync fails in {when} on every attempt.")
    } else if !view.schedule.awaits(scene, member) {
        "The sync does not wait for its last step and succeeds, but the Application never becomes healthy.".into()
    } else if degrades(view, stall.chain[0]) {
        format!("It turns Degraded, so the sync fails in {when} on every attempt.")
    } else {
        format!(
            "Argo CD waits in {when} for {gate} to {}, and never goes on.",
            if gate.is_job() {
                "complete"
            } else {
                "be healthy"
            }
        )
    };
    match (stall.premise.has_live, stall.premise.from) {
        (false, _) => format!("Only on a rebuild, since --from shows it live. {outcome}"),
        (_, Certainty::Likely) => format!("{outcome} {}", doubt(view, stall)),
        _ => outcome,
    }
}

/// Why a warning is not an error.
fn doubt(view: ScheduledUnit, stall: &Stall) -> &'static str {
    let need = stall
        .chain
        .iter()
        .map(|hop| hop.need)
        .find(|need| need.certainty < Certainty::Certain);
    match need.map(|need| (need.via, need.fact.aspect)) {
        Some((Via::PullSecret, _)) => "That is so unless the image can be pulled without it.",
        Some((_, Aspect::Egress)) => "That is so where the network plugin enforces the policy.",
        Some((_, Aspect::Permits(None))) => "That is so if it calls the API.",
        Some((_, Aspect::Migrated)) => {
            "This goes by the names of the containers and their commands."
        }
        Some((Via::Command, _)) => "That is so unless the script goes on without it.",
        None if view
            .scene
            .gate(view.scene.members[stall.chain[0].member].task)
            == Some(Certainty::Likely) =>
        {
            "That is so if argocd-cm, which is out of view, gives Applications a health check."
        }
        _ => "That depends on timing, or on something out of view.",
    }
}

fn late(view: ScheduledUnit, stall: &Stall, supplier: usize, finding: &mut Finding) {
    let (scene, victim, last) = (
        view.scene,
        stall.chain[0].member,
        stall.chain[stall.chain.len() - 1],
    );
    let (source, needed) = (scene.key(supplier), stall.chain[0].need.fact.key);
    let when = match view.schedule.step(supplier).phase {
        phase if phase != view.schedule.step(victim).phase && scene.is_own(supplier) => {
            format!("the {phase} phase")
        }
        _ => view.when(supplier),
    };
    finding.message += &match source == needed && stall.chain.len() == 1 {
        true => format!(", which comes later, in {when}"),
        false if source.in_namespace(Some(&needed.namespace)) == needed && source != needed => {
            format!(
                ", but its source in namespace {} comes later, in {when}",
                source.namespace
            )
        }
        false => format!(", but {source} comes later, in {when}"),
    };
    finding
        .related
        .push(view.providing(supplier, &last.need.fact.key));
    if last.need.fact.aspect == Aspect::Egress {
        finding.related.extend(blocking_policies(view, last.member));
    }
    // Only a pod that is merely starting can afford to race with its supplier.
    let is_made = last.need.fact.aspect == Aspect::Ready
        || (source != last.need.fact.key
            && !matches!(last.need.fact.aspect, Aspect::Permits(_) | Aspect::Egress));
    let cannot_wait = matches!(
        finding.rule,
        rule::CONTROLLER_LOCKOUT | rule::WEBHOOK_NOT_READY
    ) || last.need.via == Via::Apply
        || degrades(view, stall.chain[0])
        || (scene.key(victim).kind == "Pod" && last.need.via == Via::PodSpec);
    let is_strict = cannot_wait && (is_made || kind_rank(&source) >= kind_rank(&scene.key(victim)));
    let waiting = stall
        .chain
        .iter()
        .chain(&stall.others)
        .filter(|hop| view.schedule.step_of(hop.member) < view.schedule.step_of(supplier));
    let [from, to] = [victim, supplier].map(|member| scene.members[member].task);
    let (early, late) = (view.schedule.step(from).phase, view.schedule.step(to).phase);
    let (first, then) = (scene.key(to), scene.key(from));
    finding.help =
        if let Some(copy) = shadowed_hook(view, supplier) {
            finding.related.push(Mention::whole(
                copy,
                "this copy is a hook, but only the last copy counts",
            ));
            "Give the hook copy a name of its own, and use that in the hook.".into()
        } else if scene.unit.layout == Layout::Generated {
            format!("Select {first} in an earlier step of the RollingSync than {then}.")
        } else if early == late {
            finding.orders.extend(waiting.filter_map(|hop| {
                view.order(supplier, hop.member, is_strict && hop.member == victim)
            }));
            format!(
                "{first} must {} wave than {then}.",
                if is_strict {
                    "be in an earlier"
                } else {
                    "not be in a later"
                }
            )
        } else {
            let hooks = [(from, early), (to, late)]
                .into_iter()
                .filter(|(_, phase)| *phase != Phase::Sync);
            let to_sync = |(member, _)| Repair {
                member,
                key: annotation::HOOK.into(),
                value: "Sync".into(),
                replaces: None,
                is_unsafe: true,
            };
            finding.repairs.extend(hooks.map(to_sync));
            let change = format!(
                "No wave crosses a phase. Make {} a Sync hook (`{}: Sync`)",
                if late == Phase::PostSync { first } else { then },
                annotation::HOOK
            );
            if early == Phase::PreSync && late == Phase::Sync {
                format!("{change}, or give it its own PreSync copy of what it needs.")
            } else {
                format!("{change}.")
            }
        };
}

fn cycle(view: ScheduledUnit, stall: &Stall, finding: &mut Finding) {
    let hook = stall.chain.iter().find(|hop| hop.need.via == Via::Webhook);
    if let Some(configuration) = hook.and_then(|hop| view.scene.catalog.get(&hop.need.fact.key)) {
        finding.message += ", whose own backend cannot start until then";
        finding.related.push(Mention::whole(
            configuration.resource,
            format!("{}: fails closed from here on", view.when(configuration.id)),
        ));
        finding.orders.extend(
            stall
                .chain
                .iter()
                .filter_map(|hop| view.order(hop.member, configuration.id, true)),
        );
        finding.help = "Exempt the backend with a namespaceSelector or objectSelector, or put the webhook in a later wave than its backend.".into();
    } else {
        let members: Vec<_> = stall
            .chain
            .iter()
            .map(|hop| view.scene.key(hop.member))
            .collect();
        finding.message += &match &members[..] {
            [_] => ", which it provides only once it has started".into(),
            [_, rest @ ..] => format!(", which depends on it in turn, through {}", listed(rest, 4)),
            [] => String::new(),
        };
        finding.help =
            "No wave breaks a cycle. Provide one of these from outside first, or make one reference optional.".into();
    }
}

fn unmet(view: ScheduledUnit, last: UnmetNeed, finding: &mut Finding) {
    let (fault, help) = match last.need.fact.aspect {
        Aspect::Permits(_) => (
            format!(
                ", but no role in view grants that to {}",
                last.need.fact.key
            ),
            "Add the verb to its Role, or bind one. A rule with resourceNames never allows `create`.",
        ),
        Aspect::Egress => {
            finding.related.extend(blocking_policies(view, last.member));
            (
                ", but its NetworkPolicies allow no way there".into(),
                "Allow egress to the API server (TCP 443 and 6443), or take Egress out of the policy.",
            )
        }
        _ => (
            ", but no pod that this sync starts does".into(),
            "Put the claim in the last wave, or use a StorageClass with volumeBindingMode Immediate.",
        ),
    };
    finding.message += &fault;
    finding.help = help.into();
}

fn blocking_policies(view: ScheduledUnit, member: usize) -> Vec<Mention> {
    let pod = view.scene.entry(member);
    let mut mentions = Vec::new();
    for (catalog, label) in [
        (&view.scene.catalog, "allows no egress to the API server"),
        (
            &view.scene.world.live,
            "the live policy allows no egress to the API server",
        ),
    ] {
        let blocking = catalog
            .policies_selecting(pod)
            .into_iter()
            .filter(|policy| api_egress(policy.resource) == ApiEgress::Blocked);
        mentions.extend(blocking.map(|policy| Mention::whole(policy.resource, label)));
    }
    mentions
}
