//! A Job that may be deleted before the sync has seen it complete.

use crate::checks::phrases::when;
use crate::checks::{Finding, Mention, Rule};
use crate::graph::Member;
use crate::sync::ScheduledUnit;

/// Argo CD polls a running sync every few seconds, and more slowly under load.
const SAFE_TTL_SECONDS: i64 = 30;

pub fn check(unit: ScheduledUnit) -> Vec<Finding> {
    let jobs = unit.members.own().filter(|member| member.key().is_job());
    jobs.filter_map(|job| check_job(unit, job)).collect()
}

fn check_job(unit: ScheduledUnit, job: &Member) -> Option<Finding> {
    let ttl = job.resource.at("spec.ttlSecondsAfterFinished");
    let seconds = ttl.int()?;
    let is_kept = job.directives.is_hook && unit.members.version.keeps_finished_hooks();
    if seconds >= SAFE_TTL_SECONDS || is_kept || !unit.is_gate(job.id) {
        return None;
    }
    let label = format!(
        "{}: may be deleted before Argo CD sees it complete",
        when(unit, job.id)
    );
    let message = format!(
        "{} is deleted {seconds} s after it ends, and the sync waits for it",
        job.key()
    );
    let finding = Finding::new(
        Rule::JobTtlRace,
        Mention::at(job.resource, ttl, label),
        message,
    )
    .effect(
        "If Argo CD finds the Job missing instead of complete, the sync hangs or ends in an error.",
    )
    .help(
        "Remove `ttlSecondsAfterFinished`, and let Argo CD clean up: make the Job a hook \
         with `hook-delete-policy: BeforeHookCreation,HookSucceeded`.",
    );
    Some(finding)
}
