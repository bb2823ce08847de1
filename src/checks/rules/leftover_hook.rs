//! A hook that is still there from the last sync, so that it cannot change and does not run again.

use crate::argo::annotation;
use crate::checks::grade::{Impact, When};
use crate::checks::updates::{Update, updates};
use crate::checks::{Finding, Mention, Rule};
use crate::sync::ScheduledUnit;

pub fn check(unit: ScheduledUnit) -> Vec<Finding> {
    let updates = updates(unit.members).into_iter();
    let of_hooks = updates.filter(|update| update.member.directives.is_hook);
    of_hooks.filter_map(check_hook).collect()
}

fn check_hook(update: Update) -> Option<Finding> {
    let key = update.member.key();
    let finding = if let Some(change) = update.refused_change() {
        let message = format!(
            "{key} is left over from the last sync, and its `{}` cannot change",
            change.path
        );
        update.finding(Rule::LeftoverHook, change, message)
    } else if key.is_job() {
        let subject = Mention::whole(update.member.resource, "never deleted after it succeeds");
        let message = format!("{key} is left over from the last sync, so it does not run again");
        Finding::new(Rule::LeftoverHook, subject, message)
            .impact(Impact::Harmless)
            .effect("Argo CD uses its old result for this sync too.")
    } else {
        return None;
    };
    Some(finding.help(format!(
        "Add BeforeHookCreation to its `{}`.",
        annotation::DELETE_POLICY
    )))
}

/// A hook Job that is deleted only when it succeeds.
pub fn check_after_failure(unit: ScheduledUnit) -> Vec<Finding> {
    let mut findings = Vec::new();
    for member in unit.members.own().filter(|member| member.key().is_job()) {
        let job = member.resource;
        let delete = member.directives.delete;
        let is_cleared = delete.before_creation
            || delete.on_failure
            || job.has_generated_name()
            || job.at("spec.ttlSecondsAfterFinished").exists()
            || unit.members.options(member.id).recreates();
        if !delete.on_success || is_cleared || unit.world.live.still_there(&job.key).is_some() {
            continue;
        }
        let subject = Mention::whole(job, "deleted only after it succeeds");
        let message = format!(
            "{} is not deleted if it fails, and then blocks the sync that would fix it",
            job.key
        );
        let finding = Finding::new(Rule::LeftoverHook, subject, message)
            .when(When::Later)
            .effect("After a failure the API server refuses any change to its template, until someone deletes the Job.")
            .help(format!("Add BeforeHookCreation to its `{}`.", annotation::DELETE_POLICY));
        findings.push(finding);
    }
    findings
}
