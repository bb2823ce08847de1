//! A prune that never ends: of a claim that old pods still mount, or of an object whose finalizer nothing is left to clear.

use indexmap::IndexMap;

use crate::argo::Prune;
use crate::argo::application::is_application;
use crate::checks::grade::{Impact, When};
use crate::checks::phrases::{in_its_step, when};
use crate::checks::{Finding, Mention, Order, Rule};
use crate::confidence::Confidence;
use crate::graph::{Member, MemberId};
use crate::kube::Key;
use crate::sync::ScheduledUnit;

pub fn check(unit: ScheduledUnit) -> Vec<Finding> {
    let members = unit.members;
    let deleted = members.deleted();
    if deleted.is_empty() || !members.version.waits_for_prunes() {
        return Vec::new();
    }
    let mut findings = Vec::new();
    for old in unit
        .world
        .live
        .entries()
        .filter(|entry| entry.facts.keeps_pods_running())
    {
        // The task that ends the old pods: it updates their workload, or prunes it.
        let Some(holder) = members
            .find(&old.key())
            .or(deleted.get(&old.key()).copied())
        else {
            continue;
        };
        for need in old.facts.needs() {
            let Some(&claim) = need.fact.object().and_then(|key| deleted.get(&key)) else {
                continue;
            };
            // A claim that the new pods mount too is not a matter of order.
            let is_still_mounted = members.is_own(holder)
                && members[holder]
                    .facts
                    .needs()
                    .any(|new| new.fact == need.fact);
            if unit.key(claim).is_claim()
                && !is_still_mounted
                && unit.schedule.is_in_earlier_step(claim, holder)
            {
                findings.push(describe(unit, claim, holder));
            }
        }
    }
    findings
}

fn describe(unit: ScheduledUnit, claim: MemberId, holder: MemberId) -> Finding {
    let application = unit.members.unit.application();
    let surely_prunes = application.is_some_and(|application| application.is_automated());
    let subject = in_its_step(unit, holder, "stops mounting the claim");
    let message = format!(
        "{} is pruned while the old pods of {} still mount it",
        unit.key(claim),
        unit.key(holder)
    );
    Finding::new(Rule::PruneBlocked, subject, message)
        .confidence(Confidence::certain_if(surely_prunes))
        .when(When::OnUpdate)
        .effect(format!(
            "With pruning on, Argo CD waits in {} for the PersistentVolumeClaim to be \
             deleted, but Kubernetes keeps it while a pod uses it.",
            when(unit, claim)
        ))
        .help(
            "Add `PruneLast=true` to the Application's syncOptions, or update the workload \
             in the same wave as the prune or an earlier one.",
        )
        .related([in_its_step(unit, claim, "pruned")])
        .orders(Order::between(unit, holder, claim, false))
}

/// Objects that are pruned only once a person has confirmed it.
pub fn check_confirmations(unit: ScheduledUnit) -> Vec<Finding> {
    let members = unit.members;
    let mut waiting = members
        .deleted()
        .into_values()
        .filter(|&id| members.options(id).prune == Some(Prune::Confirm));
    let Some(first) = waiting
        .next()
        .filter(|_| members.version.has_prune_confirmation())
    else {
        return Vec::new();
    };
    let message = format!(
        "{} is pruned with `Prune=confirm`, so the sync waits for someone to confirm",
        unit.key(first)
    );
    let finding = Finding::new(
        Rule::PruneBlocked,
        in_its_step(unit, first, "pruned"),
        message,
    )
    .impact(Impact::Harmless)
    .effect(
        "Until someone confirms, no later wave is applied and no other sync of this Application \
         starts.",
    )
    .help("Confirm it in the UI or with `argocd app confirm-deletion` once the sync has started.")
    .related(waiting.map(|other| Mention::listed(unit.resource(other))));
    vec![finding]
}

/// Objects that are pruned no earlier than what their deletion needs.
pub fn check_finalizers(unit: ScheduledUnit) -> Vec<Finding> {
    let deleted = unit.members.deleted();
    let mut by_helper: IndexMap<MemberId, Vec<MemberId>> = IndexMap::new();
    for &id in deleted.values() {
        let member = &unit.members[id];
        if member.resource.at("metadata.finalizers").is_empty() {
            continue;
        }
        let helper = if is_application(&member.key()) {
            project_of(unit, member, &deleted)
        } else {
            operator_of(unit, member, &deleted)
        };
        if let Some(helper) = helper.filter(|&helper| !unit.schedule.is_in_earlier_step(id, helper))
        {
            by_helper.entry(helper).or_default().push(id);
        }
    }
    by_helper
        .into_iter()
        .map(|(helper, stuck)| describe_finalizer(unit, helper, &stuck))
        .collect()
}

/// A project with a finalizer of its own stays until its Applications are gone.
fn project_of(
    unit: ScheduledUnit,
    application: &Member,
    deleted: &IndexMap<Key, MemberId>,
) -> Option<MemberId> {
    let mut needed = application
        .facts
        .needs()
        .filter_map(|need| deleted.get(&need.fact.object()?));
    let project = *needed.next()?;
    unit.resource(project)
        .at("metadata.finalizers")
        .is_empty()
        .then_some(project)
}

/// The pruned workload that may update the object, if none that may is left.
fn operator_of(
    unit: ScheduledUnit,
    object: &Member,
    deleted: &IndexMap<Key, MemberId>,
) -> Option<MemberId> {
    let world = unit.world;
    let key = object.key();
    let plural = world.live.plural_of(key.kind_key());
    if world.given.has_kind(key.kind_key()) || !world.all.operators_of(&key, &plural).is_empty() {
        return None;
    }
    let operators = world.live.operators_of(&key, &plural);
    operators
        .iter()
        .find_map(|old| deleted.get(&old.key()).copied())
}

/// `stuck` is never empty.
fn describe_finalizer(unit: ScheduledUnit, helper: MemberId, stuck: &[MemberId]) -> Finding {
    let first = unit.resource(stuck[0]);
    let subject = Mention::at(
        first,
        first.at("metadata.finalizers"),
        format!(
            "{}: pruned, but deleted only once this finalizer is removed",
            when(unit, stuck[0])
        ),
    );
    let message = format!(
        "{} cannot be deleted without {}, which is pruned at the same time or earlier",
        first.key,
        unit.key(helper)
    );
    Finding::new(Rule::PruneBlocked, subject, message)
        .confidence(Confidence::Likely)
        .when(When::OnUpdate)
        .effect(
            "Its finalizer is never removed, so its deletion never finishes, and any later \
             wave that waits for the prune never starts.",
        )
        .help(format!(
            "Remove {} in a later commit, once this one is synced.",
            unit.key(helper)
        ))
        .related([in_its_step(unit, helper, "pruned")])
        .related(
            stuck[1..]
                .iter()
                .map(|&other| Mention::listed(unit.resource(other))),
        )
}
