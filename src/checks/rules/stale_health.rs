//! A healthy workload that its Application reports as unhealthy.

use crate::checks::dump::{WorkloadHealth, unhealthy_reports};
use crate::checks::{Finding, Mention, Rule};
use crate::world::World;

pub fn check(world: &World) -> Vec<Finding> {
    let mut findings = Vec::new();
    for report in unhealthy_reports(world) {
        if report.actual != WorkloadHealth::Healthy {
            continue;
        }
        let workload = report.workload;
        let subject = Mention::at(
            workload,
            workload.at("status.observedGeneration"),
            "healthy by Argo CD's own rules",
        );
        let message = format!(
            "{} is healthy, but {} reports {}",
            workload.key,
            report.application.key,
            report.status.str()
        );
        let finding = Finding::new(Rule::StaleHealth, subject, message)
            .effect(
                "The health that Argo CD shows is out of date, so a sync wave that waits for \
                 this resource never ends. The cause of this Argo CD problem is not known.",
            )
            .help(
                "If a second dump a few minutes later shows the same, hard-refresh the \
                 Application, then restart the application controller. Check whether \
                 something else writes the Application's status: a `status` committed to \
                 Git, or two controllers on one shard.",
            )
            .related([report.mention()]);
        findings.push(finding);
    }
    findings
}
