//! A RollingSync under an ApplicationSet controller that has progressive syncs off.

use crate::argo::application::is_set;
use crate::argo::rolling;
use crate::checks::{Finding, Mention, Rule};
use crate::graph::Members;
use crate::knowledge::schema::ArgoProgram;
use crate::sync::ScheduledUnit;

pub fn check(unit: ScheduledUnit) -> Vec<Finding> {
    let mut findings = Vec::new();
    for set in unit.members.own().map(|member| member.resource) {
        if is_set(&set.key)
            && !rolling::steps(set).is_empty()
            && let Some(controller) = disabling_controller(unit.members)
        {
            let subject = Mention::at(set, set.at("spec.strategy.type"), "ignored");
            let message = format!(
                "{} uses RollingSync, but progressive syncs are not enabled",
                set.key
            );
            let finding = Finding::new(Rule::RollingSyncDisabled, subject, message)
                .effect(
                    "The steps are silently ignored, and the template's own sync policy applies to all Applications \
                     at once.",
                )
                .help("Set `applicationsetcontroller.enable.progressive.syncs: \"true\"` in argocd-cmd-params-cm.")
                .related([controller]);
            findings.push(finding);
        }
    }
    findings
}

/// The ApplicationSet controller, or the Application that installs it, if it surely runs without progressive syncs.
pub fn disabling_controller(members: &Members) -> Option<Mention> {
    const LABEL: &str = "runs without progressive syncs";
    let world = members.world;
    if !world.argo.lacks_progressive_syncs(members.unit_id) {
        return None;
    }
    let controllers = world
        .argo
        .running(ArgoProgram::ApplicationsetController, members.unit_id);
    if let Some(controller) = controllers.first() {
        return Some(Mention::whole(controller.resource, LABEL));
    }
    let install = world.stand_ins.unread_argo().next()?;
    Some(Mention::at_version(
        install,
        install.owner.as_ref()?.written,
        LABEL.into(),
    ))
}
