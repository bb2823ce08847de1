//! A Secret that Argo CD's own pods need and nothing in the input provides.

use crate::checks::unprovided::{self, Explanation};
use crate::checks::{Finding, Rule};
use crate::sync::ScheduledUnit;

pub fn check(unit: ScheduledUnit) -> Vec<Finding> {
    let holds_argo = unit.members.manages_itself
        || unit
            .members
            .own()
            .any(|member| member.facts.argo_container.is_some());
    if !holds_argo {
        return Vec::new();
    }
    let mut findings = Vec::new();
    for missing in unprovided::find(unit, Explanation::StopsArgo) {
        let finding = missing
            .finding(unit, Rule::MissingArgocdSecret)
            .effect(
                "Argo CD's own pods cannot start without it, and while Argo CD is down it cannot \
                 sync a fix.",
            )
            .help(missing.correction(unit).unwrap_or(format!(
                "Add the Secret, or whatever creates it. If it is already in the cluster, \
                 list `{}` under provided.objects in .wavelint.yaml.",
                missing.object
            )));
        findings.push(finding);
    }
    findings
}
