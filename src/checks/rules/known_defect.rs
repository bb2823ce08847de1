//! Manifests that meet a known defect of the Argo CD release in use. The releases are data in `rules/argo-cd.yaml`.

use super::rolling_sync_disabled::disabling_controller;
use crate::argo::application::{Application, is_set};
use crate::argo::{Version, rolling};
use crate::checks::{Finding, Mention, Rule, size, unread_install};
use crate::graph::{Member, Members, Sharding, World};
use crate::knowledge::schema::{ArgoProgram, Defect, DefectCondition};
use crate::sync::ScheduledUnit;

/// A defect that the release in use has.
#[derive(Debug)]
pub struct PresentDefect<'a> {
    pub defect: &'a Defect,
    pub version: Version,
    fixed_in: Version,
}

impl<'a> PresentDefect<'a> {
    fn in_release(defect: &'a Defect, version: Version) -> Option<Self> {
        let affected = defect
            .affected
            .iter()
            .find(|affected| affected.0.contains(&version))?;
        Some(Self {
            defect,
            version,
            fixed_in: affected.0.end,
        })
    }

    fn finding(&self, subject: Mention) -> Finding {
        let message = format!(
            "{} is affected by a known bug in Argo CD {}",
            subject.key, self.version
        );
        Finding::new(Rule::KnownDefect, subject, message)
            .effect(format!("In this release, {}.", self.defect.effect))
            .help(self.help())
    }

    pub fn help(&self) -> String {
        let upgrade = format!("Upgrade to {} or later.", self.fixed_in);
        match &self.defect.link {
            Some(link) => format!("{upgrade} See {link}"),
            None => upgrade,
        }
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
        findings.push(
            present
                .finding(subject)
                .related(exposed.map(Mention::only_listed)),
        );
    }
    findings
}

fn defects<'w>(world: &World<'w>) -> impl Iterator<Item = &'w Defect> + use<'w> {
    world.knowledge.files().flat_map(|file| &file.defects)
}

pub fn present_defects<'a>(members: &'a Members) -> Vec<PresentDefect<'a>> {
    let mut present = Vec::new();
    for defect in defects(members.world) {
        let program = program_with_defect(members, defect.condition);
        if let Some(version) = members.world.known_version(program, members.unit_id) {
            present.extend(PresentDefect::in_release(defect, version));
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
            ("metadata.name", "applied before its sync wave")
        }
        DefectCondition::LargeObjectServerSide if is_migrated_and_large(unit, member) => {
            ("metadata.name", "larger than 256 KiB")
        }
        DefectCondition::AwaitedDisruptionBudget
            if member.key().is("policy", "PodDisruptionBudget") && unit.is_gate(member.id) =>
        {
            ("metadata.name", "the sync waits for it")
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

fn is_migrated_and_large(unit: ScheduledUnit, member: &Member) -> bool {
    unit.members.options(member.id).is_server_side()
        && !unit.members.unit.options().skips_migration
        && size::over_limit(member.resource).is_some()
}

/// The migration of a large CRD, for an install of Argo CD that was not read.
pub fn check_unread(world: &World) -> Vec<Finding> {
    let mut findings = Vec::new();
    for install in world
        .stand_ins
        .unread_argo()
        .filter(|install| install.has_large_crd)
    {
        let Some((owner, version)) = install.owner.as_ref().zip(install.version) else {
            continue;
        };
        let options = Application::of(owner).options();
        if !options.is_server_side() || options.skips_migration {
            continue;
        }
        let defects = defects(world)
            .filter(|defect| defect.condition == DefectCondition::LargeObjectServerSide);
        for present in defects.filter_map(|defect| PresentDefect::in_release(defect, version)) {
            let subject = unread_install::at_version(
                install,
                owner.written,
                "has a CRD of more than 256 KiB".into(),
            );
            findings.push(present.finding(subject));
        }
    }
    findings
}
