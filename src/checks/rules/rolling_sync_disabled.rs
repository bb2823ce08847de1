//! A RollingSync under an ApplicationSet controller that has progressive syncs off.

use crate::argo::application::is_set;
use crate::argo::rolling;
use crate::checks::{Finding, Mention, Rule, unread_install};
use crate::graph::Members;
use crate::knowledge::schema::ArgoProgram;

use crate::sync::ScheduledUnit;

const FLAG: &str = "--enable-progressive-syncs";
const VARIABLE: &str = "ARGOCD_APPLICATIONSET_CONTROLLER_ENABLE_PROGRESSIVE_SYNCS";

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
    let controllers = members
        .world
        .running(ArgoProgram::ApplicationsetController, members.unit_id);
    for &controller in &controllers {
        let is_enabled = members
            .world
            .argo_container(controller)?
            .switch(FLAG, VARIABLE)?;
        if is_enabled {
            return None;
        }
    }
    if let Some(controller) = controllers.first() {
        return Some(Mention::whole(controller.resource, LABEL));
    }
    let installs: Vec<_> = members.world.stand_ins.unread_argo().collect();
    let install = installs.first().filter(|_| {
        installs
            .iter()
            .all(|install| install.has_progressive_syncs == Some(false))
    })?;
    Some(unread_install::at_version(
        install,
        install.owner.as_ref()?.written,
        LABEL.into(),
    ))
}
