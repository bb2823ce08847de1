//! A change to a live object that the API server refuses.

use crate::argo::annotation;
use crate::checks::upgrades::updates;
use crate::checks::{Finding, Rule};
use crate::sync::ScheduledUnit;

pub fn check(unit: ScheduledUnit) -> Vec<Finding> {
    let mut findings = Vec::new();
    for update in updates(unit.members) {
        // For a hook, the fault is that it is still there.
        if update.member.directives.is_hook {
            continue;
        }
        let Some(change) = update.refused_change() else {
            continue;
        };
        let key = update.member.key();
        let message = format!("`{}` of {key} changes, but is immutable", change.path);
        let help = if key.is_claim() {
            "Make a claim under a new name and move the data.".into()
        } else {
            format!(
                "Rename it, or have it deleted and created anew with `{}: Force=true,Replace=true`. Replace alone is \
                 still an update.",
                annotation::OPTIONS
            )
        };
        findings.push(
            update
                .finding(Rule::ImmutableFieldChanged, change, message)
                .help(help),
        );
    }
    findings
}
