//! A workload whose newest spec Kubernetes has not acted on.

use crate::checks::dump::{WorkloadHealth, unhealthy_reports};
use crate::checks::{Finding, Mention, Rule};
use crate::world::World;

pub fn check(world: &World) -> Vec<Finding> {
    let mut findings = Vec::new();
    for report in unhealthy_reports(world) {
        if report.actual != WorkloadHealth::Unobserved {
            continue;
        }
        let workload = report.workload;
        let observed = workload.at("status.observedGeneration");
        let subject = Mention::at(workload, observed, "lower than metadata.generation");
        let message = format!(
            "{} is at generation {}, but its Kubernetes controller has only seen generation {}",
            workload.key,
            workload.at("metadata.generation").str(),
            observed.int().unwrap_or(0)
        );
        let finding = Finding::new(Rule::ClusterControllerBehind, subject, message)
            .effect("Argo CD is right to wait: Kubernetes itself has not acted on the change yet.")
            .help(
                "If a second dump shows the same, look at kube-controller-manager, or ask \
                 the cluster's provider. Restarting Argo CD does not help.",
            )
            .related([report.mention()]);
        findings.push(finding);
    }
    findings
}
