//! An Application that is committed with its status.

use crate::argo::application::is_application;
use crate::checks::{Finding, Mention, Rule};
use crate::sync::ScheduledUnit;
use crate::yaml::Node;

pub fn check(unit: ScheduledUnit) -> Vec<Finding> {
    let mut findings = Vec::new();
    for member in unit
        .members
        .own()
        .filter(|member| is_application(&member.key()))
    {
        if let Some((key, status)) = member.resource.root().entry("status")
            && says_anything(status)
        {
            let subject = Mention::at(member.resource, key, "written back at every sync");
            let message = format!("{} is committed with a status", member.key());
            let finding = Finding::new(Rule::StatusInGit, subject, message)
                .effect(
                    "Both the parent Application's sync and the application controller write \
                     that status, so an outdated health status can keep coming back.",
                )
                .help("Delete the status block.");
            findings.push(finding);
        }
    }
    findings
}

/// Tools that export an Application leave a status with empty fields, which does no harm.
fn says_anything(status: Node) -> bool {
    let has_text = |map: Node| map.entries().any(|(_, value)| value.filled().is_some());
    has_text(status) || status.entries().any(|(_, part)| has_text(part))
}
