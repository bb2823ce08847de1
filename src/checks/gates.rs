//! Gates that stay shut whatever the order.

use super::{Finding, Mention, ScheduledUnit, Severity, rule};
use crate::argo::Version;
use crate::knowledge::template::ObjectScope;

/// Argo CD polls a running sync every few seconds, and more slowly under load.
const SAFE_TTL_SECONDS: i64 = 30;

pub fn check(view: ScheduledUnit) -> Vec<Finding> {
    let gates = view
        .scene
        .own()
        .map(|(member, _)| member)
        .filter(|&member| view.is_gate(member));
    gates
        .flat_map(|member| {
            never_healthy(view, member)
                .into_iter()
                .chain(short_ttl(view, member))
        })
        .collect()
}

fn never_healthy(view: ScheduledUnit, member: usize) -> Option<Finding> {
    let (resource, profile) = (view.resource(member), view.scene.members[member].profile);
    if view.scene.world.has_custom_health(&resource.key) == Some(true) {
        return None;
    }
    let mut states = profile
        .kind
        .rules
        .iter()
        .flat_map(|(_, rule)| &rule.never_healthy);
    let state = states.find(|state| {
        state.when.holds(&ObjectScope::of(resource.root()))
            && state.since <= Some(view.scene.version)
    })?;
    let (field, when) = (
        state.when.path.select(resource.root()).pop()?,
        view.when(member),
    );
    let subject = Mention::at(resource, field.offset(), format!("{when}: stays Suspended"));
    let finding = Finding::new(
        rule::GATE_NEVER_OPENS,
        Severity::Error,
        subject,
        format!(
            "{} is {}, and the sync waits for it",
            resource.key, state.is
        ),
    );
    Some(
        finding
            .effect(format!(
                "Argo CD counts Suspended as still running, so it stays in {when} until someone resumes it."
            ))
            .help(format!(
                "Remove `{}`, or make it a plain resource of the last wave, with no hook there or after it.",
                state.when.path.text
            )),
    )
}

fn short_ttl(view: ScheduledUnit, member: usize) -> Option<Finding> {
    let (resource, version) = (view.resource(member), view.scene.version);
    let ttl = resource.at("spec.ttlSecondsAfterFinished");
    let seconds = ttl
        .int()
        .filter(|&seconds| resource.key.is_job() && seconds < SAFE_TTL_SECONDS)?;
    let has_finalizer = version >= Version(3, 0, 0) || version == Version(2, 14, 3);
    if view.scene.members[member].directives.is_hook && has_finalizer {
        return None;
    }
    let subject = Mention::at(
        resource,
        ttl.offset(),
        format!(
            "{}: may be gone before it is seen complete",
            view.when(member)
        ),
    );
    let finding = Finding::new(
        rule::JOB_TTL_RACE,
        Severity::Warning,
        subject,
        format!(
            "{} is deleted {seconds} s after it ends, and the sync waits for it",
            resource.key
        ),
    );
    Some(
        finding
            .effect("If Argo CD finds the Job missing instead of complete, the sync hangs or ends in an error.")
            .help("Drop the TTL, and let Argo CD clean up: make it a hook with `hook-delete-policy: BeforeHookCreation,HookSucceeded`."),
    )
}
