//! A healthy workload that its Application reports as unhealthy.

use crate::checks::dump::{WorkloadHealth, unhealthy_reports};
use crate::checks::{Finding, Mention, Rule};
use crate::graph::World;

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
                "Argo CD's view is stale, and a wave that waits on it does not move. The reports \
                 of this found no cause.",
            )
            .help(
                "If a second dump a few minutes later agrees, hard-refresh the Application, then \
                 restart the application controller. Look for a second writer: a status in Git, \
                 or two controllers on one shard.",
            )
            .related([report.mention()]);
        findings.push(finding);
    }
    findings
}
