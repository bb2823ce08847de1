//! Manifests that meet a known defect of the Argo CD release in use. The releases are data in `rules/argo-cd.yaml`.

use super::rolling_sync_disabled::disabling_controller;
use crate::argo::application::is_set;
use crate::argo::{Version, rolling};
use crate::checks::{Finding, Mention, Rule};
use crate::graph::{Member, Members, Sharding};
use crate::knowledge::schema::{ArgoProgram, Defect, DefectCondition};
use crate::sync::ScheduledUnit;

/// A defect that the release in use has.
#[derive(Debug)]
pub struct PresentDefect<'a> {
    pub defect: &'a Defect,
    pub version: Version,
    fixed_in: Version,
}

impl PresentDefect<'_> {
    pub fn help(&self) -> String {
        format!(
            "Upgrade to {} or later. See {}",
            self.fixed_in, self.defect.link
        )
    }
}

pub fn check(unit: ScheduledUnit) -> Vec<Finding> {
    let mut findings = Vec::new();
    for present in present_defects(unit.members) {
        let mut exposed = unit
            .members
            .own()
            .filter_map(|member| exposure(unit, member, present.defect.condition));
        let Some(subject) = exposed.next() else {
            continue;
        };
        let message = format!(
            "{} meets a known defect of Argo CD {}",
            subject.key, present.version
        );
        let finding = Finding::new(Rule::KnownDefect, subject, message)
            .effect(format!("In this release {}.", present.defect.effect))
            .help(present.help())
            .related(exposed.map(Mention::only_listed));
        findings.push(finding);
    }
    findings
}

pub fn present_defects<'a>(members: &'a Members) -> Vec<PresentDefect<'a>> {
    let mut present = Vec::new();
    for defect in members
        .world
        .knowledge
        .files()
        .flat_map(|file| &file.defects)
    {
        let program = program_with_defect(members, defect.condition);
        if let Some(version) = members.world.known_version(program, members.unit_id)
            && let Some(affected) = defect
                .affected
                .iter()
                .find(|affected| affected.0.contains(&version))
        {
            let fixed_in = affected.0.end;
            present.push(PresentDefect {
                defect,
                version,
                fixed_in,
            });
        }
    }
    present
}

/// The part of Argo CD whose version decides.
fn program_with_defect(members: &Members, condition: DefectCondition) -> ArgoProgram {
    let set_controller = ArgoProgram::ApplicationsetController;
    if condition == DefectCondition::RollingSync
        && !members
            .world
            .running(set_controller, members.unit_id)
            .is_empty()
    {
        set_controller
    } else {
        ArgoProgram::ApplicationController
    }
}

/// Where the member meets the condition, if it does.
fn exposure(unit: ScheduledUnit, member: &Member, condition: DefectCondition) -> Option<Mention> {
    let (field, label) = match condition {
        DefectCondition::DynamicShardingWithReplicas
            if has_several_dynamic_shards(unit, member) =>
        {
            ("spec.replicas", "several dynamic shards")
        }
        DefectCondition::RollingSync if is_rolled_out(unit, member) => {
            ("spec.strategy.type", "can stop between steps")
        }
        DefectCondition::ServerSideApplyWithWaves if is_server_side_in_later_step(unit, member) => {
            ("metadata.name", "applied before its step")
        }
        // The simulation finds a producer that is cut off, and that rule adds the defect to its help.
        _ => return None,
    };
    Some(Mention::at(
        member.resource,
        member.resource.at(field),
        label,
    ))
}

fn has_several_dynamic_shards(unit: ScheduledUnit, member: &Member) -> bool {
    if !member.facts.runs(ArgoProgram::ApplicationController) || member.key().kind != "Deployment" {
        return false;
    }
    let container = unit.world.argo_container(member.world_entry());
    let sharding = container.as_ref().map(Sharding::of);
    sharding.is_some_and(|sharding| sharding.is_dynamic == Some(true) && sharding.pods > 1)
}

fn is_rolled_out(unit: ScheduledUnit, member: &Member) -> bool {
    is_set(&member.key())
        && !rolling::steps(member.resource).is_empty()
        && disabling_controller(unit.members).is_none()
}

fn is_server_side_in_later_step(unit: ScheduledUnit, member: &Member) -> bool {
    unit.members.options(member.id).server_side == Some(true)
        && !unit.schedule.is_in_first_step(member.id)
}
