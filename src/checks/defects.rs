//! Known defects of the Argo CD release in use. The releases are data; the conditions are here.

use super::{Finding, Mention, ScheduledUnit, Severity, rolling, rule};
use crate::argo::application::is_set;
use crate::graph::Sharding;
use crate::knowledge::schema::{ArgoProgram, DefectCondition};

pub fn add(view: ScheduledUnit, findings: &mut Vec<Finding>) {
    let scene = view.scene;
    for defect in scene.world.knowledge.files().flat_map(|file| &file.defects) {
        let component = match defect.condition {
            DefectCondition::RollingSync
                if !scene
                    .world
                    .running(ArgoProgram::ApplicationsetController, scene.index)
                    .is_empty() =>
            {
                ArgoProgram::ApplicationsetController
            }
            _ => ArgoProgram::ApplicationController,
        };
        let Some(version) = scene.world.known_version(component, scene.index) else {
            continue;
        };
        let Some(affected) = defect
            .affected
            .iter()
            .find(|affected| affected.0.contains(&version))
        else {
            continue;
        };
        let help = format!(
            "Upgrade to {} or later. See {}",
            affected.0.end, defect.link
        );
        if defect.condition == DefectCondition::ProducerCutOff {
            // The play-through has found it already, if the policy is still the stock one.
            let is_it = |finding: &&mut Finding| {
                finding.rule == rule::PRODUCER_CUT_OFF && scene.manages_itself
            };
            findings.iter_mut().filter(is_it).for_each(|finding| {
                finding.help += &format!(" In Argo CD {version} {}. {help}", defect.effect)
            });
        }
        let mut exposed = exposed(view, defect.condition).into_iter();
        if let Some(subject) = exposed.next() {
            let message = format!("{} meets a known defect of Argo CD {version}", subject.key);
            let finding = Finding::new(rule::KNOWN_DEFECT, Severity::Warning, subject, message)
                .effect(format!("In this release {}.", defect.effect));
            findings.push(finding.help(help).with(exposed.map(|mention| Mention {
                label: "".into(),
                ..mention
            })));
        }
    }
}

fn exposed(view: ScheduledUnit, condition: DefectCondition) -> Vec<Mention> {
    let scene = view.scene;
    let exposure = |(member, own): (usize, &crate::graph::Member)| {
        let resource = own.resource;
        let (field, label) = match condition {
            DefectCondition::DynamicShardingWithReplicas
                if own.profile.runs(ArgoProgram::ApplicationController) =>
            {
                let sharding = Sharding::of(
                    &scene
                        .world
                        .component_environment(scene.entry(member), scene.index)?,
                );
                (sharding.is_dynamic? && sharding.pods > 1 && resource.key.kind == "Deployment")
                    .then_some(("spec.replicas", "several dynamic shards"))?
            }
            DefectCondition::RollingSync if is_set(&resource.key) => {
                let is_rolling = !crate::argo::rolling::steps(resource).is_empty()
                    && rolling::disabling_controller(view).is_none();
                is_rolling.then_some(("spec.strategy.type", "can stop between steps"))?
            }
            DefectCondition::ServerSideApplyWithWaves => {
                let is_server_side = own
                    .directives
                    .options
                    .within(scene.unit.options())
                    .server_side
                    == Some(true);
                (is_server_side && view.schedule.step_of(member) > 0)
                    .then_some(("metadata.name", "applied before its step"))?
            }
            _ => return None,
        };
        Some(Mention::at(resource, resource.at(field).offset(), label))
    };
    scene.own().filter_map(exposure).collect()
}
