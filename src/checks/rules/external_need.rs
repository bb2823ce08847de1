//! Something that a pod refers to and nothing in the input provides.

use crate::checks::unprovided::{self, Explanation};
use crate::checks::{Finding, Rule};
use crate::sync::ScheduledUnit;

pub fn check(unit: ScheduledUnit) -> Vec<Finding> {
    let mut findings = Vec::new();
    for missing in unprovided::find(unit, Explanation::FromOutside) {
        let finding = missing
            .finding(unit, Rule::ExternalNeed)
            .effect("wavelint assumes that something outside the repository creates it.")
            .help(
                missing
                    .correction(unit)
                    .unwrap_or("If so, list it under provided.objects in .wavelint.yaml.".into()),
            );
        findings.push(finding);
    }
    findings
}
