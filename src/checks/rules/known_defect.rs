//! Manifests that meet a known defect of the Argo CD release in use. The releases are data in `rules/argo-cd.yaml`.

use super::rolling_sync_disabled::disabling_controller;
use crate::argo::application::{Application, is_set};
use crate::argo::{Version, rolling};
use crate::checks::applied::AppliedObjects;
use crate::checks::{Finding, Mention, Rule};
use crate::facts::Sharding;
use crate::graph::{Member, Members};
use crate::knowledge::schema::{ArgoProgram, Defect, DefectCondition};
use crate::sync::ScheduledUnit;
use crate::world::World;

/// A defect that the release in use has.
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

    fn explain(&self, finding: Finding) -> Finding {
        finding
            .effect(format!("In this release, {}.", self.defect.effect))
            .help(self.help())
    }

    fn fault(&self) -> String {
        format!("is affected by a known bug in Argo CD {}", self.version)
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
        let message = format!("{} {}", subject.key, present.fault());
        let finding = Finding::new(Rule::KnownDefect, subject, message);
        findings.push(
            present
                .explain(finding)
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
        if let Some(version) = members.world.argo.known_version(program, members.unit_id) {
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
            .argo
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
        DefectCondition::AwaitedDisruptionBudget
            if member.key().is("policy", "PodDisruptionBudget") && unit.is_gate(member.id) =>
        {
            ("metadata.name", "the sync waits for it")
        }
        // Large objects have a check of their own, and the rule for a producer that is cut off adds the defect to its help.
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
    let container = unit.world.argo.container(member.world_entry());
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

/// The migration of a large object to server-side apply.
pub fn check_large_objects(applied: &AppliedObjects) -> Vec<Finding> {
    let defects = defects(applied.world)
        .filter(|defect| defect.condition == DefectCondition::LargeObjectServerSide);
    let is_migrated = applied
        .owner
        .is_none_or(|owner| !Application::of(owner).options().skips_migration);
    let mut findings = Vec::new();
    for present in
        defects.filter_map(|defect| PresentDefect::in_release(defect, applied.version()?))
    {
        let mut large = applied.objects.iter().filter(|object| {
            is_migrated && object.options.is_server_side() && object.excess().is_some()
        });
        if let Some(first) = large.next() {
            let finding = applied.finding(
                Rule::KnownDefect,
                first,
                "is larger than 256 KiB",
                &present.fault(),
            );
            findings.push(
                present.explain(finding).related(
                    large.filter_map(|other| Some(Mention::listed(other.member?.resource))),
                ),
            );
        }
    }
    findings
}
