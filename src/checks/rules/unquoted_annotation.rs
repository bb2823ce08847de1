//! An annotation whose value is not a string.

use crate::checks::{Finding, Mention, Repair, Rule};
use crate::sync::ScheduledUnit;

pub fn check(unit: ScheduledUnit) -> Vec<Finding> {
    let mut findings = Vec::new();
    for member in unit.members.annotated() {
        for (key, value) in member.resource.annotations().entries() {
            if value.is_null() || value.is_string() {
                continue;
            }
            let subject = Mention::at(member.resource, value, value.type_name());
            let message = format!(
                "{} has an annotation `{}` that is not a string",
                member.key(),
                key.str()
            );
            let finding = Finding::new(Rule::UnquotedAnnotation, subject, message)
                .effect("Argo CD cannot read the object's annotations, so the Application fails before anything is applied.")
                .help("Put the value in quotes.")
                .repairs([Repair::set(member, key.str(), value.str())]);
            findings.push(finding);
        }
    }
    findings
}
