//! A resource that has only a `generateName`, and is no hook.

use crate::argo::annotation;
use crate::checks::{Finding, Mention, Rule};
use crate::confidence::Confidence;
use crate::sync::ScheduledUnit;

pub fn check(unit: ScheduledUnit) -> Vec<Finding> {
    let mut findings = Vec::new();
    for member in unit.members.own() {
        // With Replace, Argo CD creates the object and does not apply it, and then the API server makes up the name.
        if !member.resource.has_generated_name()
            || member.directives.is_hook
            || unit.members.options(member.id).replace
        {
            continue;
        }
        // A file that no Application syncs may be meant for `kubectl create`.
        let is_synced = unit.members.unit.application().is_some();
        let subject = Mention::whole(member.resource, "`generateName` works only for hooks");
        let message = format!(
            "{} has a `generateName` and no name, but is not a hook",
            member.key()
        );
        let finding = Finding::new(Rule::UnnamedResource, subject, message)
            .confidence(if is_synced {
                Confidence::Certain
            } else {
                Confidence::Possible
            })
            .effect(
                "Argo CD cannot apply a resource without a name, so every sync fails before \
                 its first wave.",
            )
            .help(format!(
                "Give it a `name`, or make it a hook with `{}: Sync`.",
                annotation::HOOK
            ));
        findings.push(finding);
    }
    findings
}
