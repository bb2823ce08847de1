//! A hook that is still there from the last sync, so that it cannot change and does not run again.

use crate::argo::annotation;
use crate::checks::upgrades::{Update, updates};
use crate::checks::{Finding, Mention, Rule, Severity};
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
            .severity(Severity::Note)
            .effect("Its old result counts for this sync too.")
    } else {
        return None;
    };
    Some(finding.help(format!(
        "Add BeforeHookCreation to its `{}`.",
        annotation::DELETE_POLICY
    )))
}
