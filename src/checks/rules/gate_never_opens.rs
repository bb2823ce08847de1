//! A resource that the sync waits for, and that is set never to become healthy.

use crate::checks::phrases::when;
use crate::checks::{Finding, Mention, Rule};
use crate::confidence::Confidence;
use crate::graph::Member;
use crate::knowledge::schema::NeverHealthy;
use crate::knowledge::template::ObjectScope;
use crate::sync::ScheduledUnit;
use crate::world::health::Behaviour;

pub fn check(unit: ScheduledUnit) -> Vec<Finding> {
    let members = unit.members.own();
    members
        .filter_map(|member| check_member(unit, member))
        .collect()
}

fn check_member(unit: ScheduledUnit, member: &Member) -> Option<Finding> {
    let root = member.resource.root();
    if let Some(behaviour) = unit.world.argo.custom_health(member.resource) {
        return (behaviour == Behaviour::NeverHealthy && unit.is_gate(member.id))
            .then(|| by_own_check(unit, member));
    }
    let applies = |state: &&NeverHealthy| {
        state
            .since
            .is_none_or(|since| since <= unit.members.version)
            && state.when.holds(&ObjectScope::of(root))
    };
    let state = member
        .facts
        .kind
        .entries()
        .flat_map(|entry| &entry.never_healthy)
        .find(applies)?;
    if !unit.is_gate(member.id) {
        return None;
    }
    let field = state.when.path.select(root).pop()?;
    let when = when(unit, member.id);
    let subject = Mention::at(member.resource, field, format!("{when}: stays Suspended"));
    let message = format!(
        "{} is {}, and the sync waits for it",
        member.key(),
        state.is
    );
    let finding = Finding::new(Rule::GateNeverOpens, subject, message)
        .effect(format!(
            "Argo CD treats Suspended as still in progress, so the sync stays in {when} \
             until someone resumes the resource."
        ))
        .help(format!(
            "Remove `{}`, or make it a regular resource (not a hook) in the last sync wave, \
             with no hook in or after that wave.",
            state.when.path.text
        ));
    Some(finding)
}

fn by_own_check(unit: ScheduledUnit, member: &Member) -> Finding {
    let when = when(unit, member.id);
    let message = format!(
        "your health check never answers Healthy for {}, and the sync waits for it",
        member.key()
    );
    Finding::new(
        Rule::GateNeverOpens,
        Mention::whole(member.resource, format!("{when}: never Healthy")),
        message,
    )
    .confidence(Confidence::Likely)
    .effect(format!("The sync does not get past {when}."))
    .help("Change the manifest or the health check, or move the resource to the last sync wave.")
}
