//! An annotation whose value is not a string.

use crate::argo::application::is_set;
use crate::checks::{Finding, Mention, Repair, Rule};
use crate::graph::Member;
use crate::sync::ScheduledUnit;

pub fn check(unit: ScheduledUnit) -> Vec<Finding> {
    let mut findings = Vec::new();
    for member in unit.members.annotated() {
        if is_set(&member.key()) {
            findings.extend(check_template(member));
        }
        for (key, value) in member.resource.annotations().entries() {
            // Argo CD reads the annotations strictly only to add its own, which a CRD does not get.
            let is_tracked = unit.members.version.tracks_by_annotation() && !member.key().is_crd();
            if value.is_string() || (value.is_null() && !is_tracked) {
                continue;
            }
            let subject = Mention::at(member.resource, value, value.type_name());
            let message = format!(
                "{} has an annotation `{}` that is not a string",
                member.key(),
                key.str()
            );
            let finding = Finding::new(Rule::UnquotedAnnotation, subject, message)
                .effect(
                    "Argo CD cannot read the resource's annotations, so the Application \
                     fails before anything is applied.",
                )
                .help("Put the value in quotes.")
                .repairs([Repair::set(member, key.str(), value.str())]);
            findings.push(finding);
        }
    }
    findings
}

/// The CRD of ApplicationSet takes only strings there, and kustomize does not quote them as it does an object's own.
fn check_template(set: &Member) -> Option<Finding> {
    let metadata = set.resource.at("spec.template.metadata");
    let mut entries = metadata
        .get("annotations")
        .entries()
        .chain(metadata.get("labels").entries());
    let (key, value) = entries.find(|(_, value)| value.exists() && !value.is_string())?;
    let subject = Mention::at(set.resource, value, value.type_name());
    let message = format!(
        "{} has a value for `{}` in its template that is not a string",
        set.key(),
        key.str()
    );
    let finding = Finding::new(Rule::UnquotedAnnotation, subject, message)
        .effect(
            "The API server refuses the ApplicationSet, so the sync that applies it fails on \
             every attempt.",
        )
        .help("Put the value in quotes.");
    Some(finding)
}
