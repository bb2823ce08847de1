//! A resource that the sync waits for, and that is set never to become healthy.

use crate::checks::phrases::when;
use crate::checks::{Finding, Mention, Rule};
use crate::graph::Member;
use crate::knowledge::schema::NeverHealthy;
use crate::knowledge::template::ObjectScope;
use crate::sync::ScheduledUnit;

pub fn check(unit: ScheduledUnit) -> Vec<Finding> {
    let members = unit.members.own();
    members
        .filter_map(|member| check_member(unit, member))
        .collect()
}

fn check_member(unit: ScheduledUnit, member: &Member) -> Option<Finding> {
    let root = member.resource.root();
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
    // A health check of the user's own may see the state differently.
    if !unit.is_gate(member.id) || unit.world.argo.has_custom_health(&member.key()) == Some(true) {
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
