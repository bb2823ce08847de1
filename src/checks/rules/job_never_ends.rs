//! A Job whose pod has a sidecar that keeps running after the work is done.

use crate::argo::UnitId;
use crate::argo::remote::is_at_least;
use crate::checks::grade::Impact;
use crate::checks::{Finding, Mention, Rule};
use crate::confidence::Confidence;
use crate::facts::{ControllerKey, Entry};
use crate::graph::Member;
use crate::knowledge::schema::Injector;
use crate::knowledge::template::{Condition, ObjectScope};
use crate::kube::Name;
use crate::kube::pod::{Pod, split_image};
use crate::shell::program_name;
use crate::sync::ScheduledUnit;
use crate::world::World;
use crate::yaml::Node;

pub fn check(unit: ScheduledUnit) -> Vec<Finding> {
    let mut findings = Vec::new();
    for job in unit.members.own().filter(|member| member.key().is_job()) {
        let Some(pod) = job.entry().pod() else {
            continue;
        };
        if let Some(finding) =
            check_written(unit, job, pod).or_else(|| check_injected(unit, job, pod))
            && !may_stop_sidecars(unit, job, pod)
        {
            findings.push(finding);
        }
    }
    findings
}

fn may_stop_sidecars(unit: ScheduledUnit, job: &Member, pod: Pod) -> bool {
    let knowledge = unit.world.knowledge;
    let needed = job
        .facts
        .needs()
        .filter_map(|need| unit.members.catalog.get(&need.fact.object()?));
    let mut scripts = needed.filter(|entry| entry.key().is("", "ConfigMap"));
    pod.spec.get("shareProcessNamespace").is_true()
        || knowledge.has_stop_word(&pod.spec.to_json().to_string())
        || scripts.any(|scripts| knowledge.has_stop_word(scripts.resource.document.text()))
}

fn impact(unit: ScheduledUnit, job: &Member) -> Impact {
    if unit.is_gate(job.id) {
        Impact::StopsSync
    } else {
        Impact::NeverSettles
    }
}

fn effect(unit: ScheduledUnit, job: &Member) -> &'static str {
    if unit.is_gate(job.id) {
        "A Job completes only once all of its containers have exited, so the sync waits for \
         it forever."
    } else {
        "A Job completes only once all of its containers have exited, so the Application \
         stays Progressing."
    }
}

/// Whether the container runs such a program directly. A script around it may end it.
fn never_exits(world: &World, container: Node) -> bool {
    let is_endless = |program: &str| {
        world
            .knowledge
            .tools_named(program_name(program))
            .any(|tool| tool.never_exits)
    };
    if let Some(program) = container.get("command").texts().next() {
        return is_endless(program);
    }
    let (image, _) = split_image(container.get("image").str());
    let first_argument = container.get("args").texts().next();
    let is_other_program = |word: &str| {
        let mut tools = world.knowledge.tools_named(program_name(word));
        word.ends_with("sh") || tools.any(|tool| !tool.never_exits)
    };
    let runs_other = first_argument.is_some_and(is_other_program);
    !runs_other
        && world
            .knowledge
            .tools_of_image(image)
            .iter()
            .any(|tool| tool.never_exits)
}

fn check_written(unit: ScheduledUnit, job: &Member, pod: Pod) -> Option<Finding> {
    let (sidecars, workers): (Vec<Node>, Vec<Node>) = pod
        .containers()
        .partition(|&container| never_exits(unit.world, container));
    let sidecar = sidecars.first().filter(|_| !workers.is_empty())?;
    let subject = Mention::at(
        job.resource,
        sidecar.get("image"),
        "runs until it is told to stop",
    );
    let message = format!(
        "{} has the container `{}`, which never exits",
        job.key(),
        sidecar.get("name").str()
    );
    let finding = Finding::new(Rule::JobNeverEnds, subject, message)
        .impact(impact(unit, job))
        .effect(effect(unit, job))
        .help(
            "Move it to `initContainers` with `restartPolicy: Always`, which makes it a native \
             sidecar that stops with the Job.",
        );
    Some(finding)
}

fn check_injected(unit: ScheduledUnit, job: &Member, pod: Pod) -> Option<Finding> {
    let world = unit.world;
    let home = job.key().home();
    let namespace = world.namespace_metadata(job.unit, &home);
    for file in world.knowledge.files() {
        let Some(injector) = &file.injector else {
            continue;
        };
        let on_namespace = |conditions| field_of(namespace?.1, conditions);
        if on_namespace(&injector.unless_namespace).is_some()
            || field_of(pod.template, &injector.unless_pod).is_some()
        {
            continue;
        }
        let request = match (
            field_of(pod.template, &injector.pod),
            namespace.zip(on_namespace(&injector.namespace)),
        ) {
            (Some(field), _) => Mention::at(job.resource, field, "turns on sidecar injection"),
            (None, Some(((holder, _), field))) => {
                Mention::object(holder, field.offset(), "turns on sidecar injection")
            }
            (None, None) => continue,
        };
        let controller = ControllerKey {
            cluster: home.cluster,
            name: Name::new(&file.name),
        };
        let (confidence, doubt) = match has_native_sidecars(world, injector, controller) {
            Some(true) => continue,
            Some(false) => (
                Confidence::Likely,
                "This does not apply if the Job's program stops the sidecar itself.",
            ),
            None => (
                Confidence::Possible,
                "This does not apply if the cluster injects native sidecars.",
            ),
        };
        let subject = Mention::whole(job.resource, "does not stop the sidecar");
        let message = format!(
            "{} gets a sidecar from {}, which never exits",
            job.key(),
            file.name
        );
        let finding = Finding::new(Rule::JobNeverEnds, subject, message)
            .impact(impact(unit, job))
            .confidence(confidence)
            .effect(format!("{} {doubt}", effect(unit, job)))
            .help(&injector.advice)
            .related([request]);
        return Some(finding);
    }
    None
}

/// The field at which one of the conditions holds.
fn field_of<'d>(root: Node<'d>, conditions: &[Condition]) -> Option<Node<'d>> {
    let condition = conditions
        .iter()
        .find(|condition| condition.holds(&ObjectScope::of(root)))?;
    condition.path.select(root).pop()
}

/// None where the injector's version is not known.
fn has_native_sidecars(
    world: &World,
    injector: &Injector,
    controller: ControllerKey,
) -> Option<bool> {
    let Some(since) = &injector.native_since else {
        return Some(false);
    };
    let mut answers = Vec::new();
    for workload in world.all.running(controller) {
        let is_beside = |entry: &Entry<UnitId>| {
            entry.key().is("", "ConfigMap") && entry.key().namespace == workload.key().namespace
        };
        let config_maps = world.unit_entries(workload.id).filter(is_beside);
        let is_turned_on = config_maps
            .chain([workload])
            .any(|entry| injector.is_made_native_by(entry.resource.document.text()));
        let container = workload
            .pod()?
            .containers()
            .find(|&container| world.knowledge.controller_in(container).is_some())?;
        let (_, tag) = split_image(container.get("image").str());
        answers.push(is_turned_on || is_at_least(tag?, since)?);
    }
    for stand_in in &world.stand_ins.sources {
        if stand_in.controller == Some(controller.name) && stand_in.cluster == controller.cluster {
            answers.push(
                stand_in.may_have_native_sidecars
                    || is_at_least(stand_in.version.as_ref()?, since)?,
            );
        }
    }
    answers.into_iter().max()
}
