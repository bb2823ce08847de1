//! A Job that restarts the Argo CD that is running it.

use crate::argo::install::{self, is_labelled_as_argo};
use crate::checks::grade::Impact;
use crate::checks::phrases::when;
use crate::checks::{Finding, Mention, Rule};
use crate::facts::{CommandTarget, Disruption, Entry};
use crate::graph::{Member, Members};
use crate::knowledge::schema::{ArgoProgram, DisruptionVerb};
use crate::kube::Selector;
use crate::sync::ScheduledUnit;

const CONTROLLER_EFFECT: &str = "The application controller stops in the middle of the sync. If it comes back, it repeats \
     the work that it had not yet recorded, which can run this Job again.";
const REPO_SERVER_EFFECT: &str = "Argo CD needs the repo-server throughout a sync. An error from it ends the attempt, and the \
     retry runs this Job again.";
const OTHER_EFFECT: &str = "Because of this hook, the sync waits for all of Argo CD's resources to be healthy, and the \
     hook then disrupts one of them.";

pub fn check(unit: ScheduledUnit) -> Vec<Finding> {
    let mut findings = Vec::new();
    for job in unit.members.own() {
        if job.facts.starts_pods() && job.facts.runs_to_completion {
            let all = job
                .facts
                .disruptions
                .iter()
                .filter_map(|disruption| describe(unit, job, disruption));
            findings.extend(all.max_by_key(|finding| finding.severity()));
        }
    }
    findings
}

/// None if the command leaves Argo CD alone.
fn describe(unit: ScheduledUnit, job: &Member, disruption: &Disruption) -> Option<Finding> {
    let members = unit.members;
    let Disruption {
        verb,
        target,
        offset,
    } = *disruption;
    let mut impact = Impact::Disrupts;
    let (workload, effect) = if let Some(controller) =
        hit_program(members, target, ArgoProgram::ApplicationController)
    {
        // A pod comes back by itself, but a workload that is deleted or scaled does not.
        if matches!(verb, DisruptionVerb::Deletes | DisruptionVerb::Scales)
            && target.key.kind != "Pod"
        {
            impact = Impact::LocksOut;
        }
        (controller, CONTROLLER_EFFECT)
    } else if let Some(server) = hit_program(members, target, ArgoProgram::RepoServer) {
        (server, REPO_SERVER_EFFECT)
    } else if members.manages_itself && job.directives.is_hook {
        (hit_other_part(members, target)?, OTHER_EFFECT)
    } else {
        return None;
    };
    let label = format!("{}: {verb} {}", when(unit, job.id), workload.key);
    let message = format!(
        "{} {verb} Argo CD's own {} during a sync",
        job.key(),
        workload.key
    );
    let finding = Finding::new(
        Rule::RestartDuringSync,
        Mention::at_offset(job.resource, offset, label),
        message,
    )
    .impact(impact)
    .effect(effect)
    .help(
        "Remove the Job. Put a checksum of the configuration in an annotation of the pod \
         template, so that a change restarts the pods.",
    )
    .related([workload]);
    Some(finding)
}

/// The workload of this program that the command hits. Where Argo CD is not in the input, it goes by the name.
fn hit_program(members: &Members, target: CommandTarget, program: ArgoProgram) -> Option<Mention> {
    let running = |program| members.world.argo.running(program, members.unit_id);
    if let Some(workload) = running(program)
        .into_iter()
        .find(|&workload| is_hit(target, workload))
    {
        return Some(Mention::listed(workload.resource));
    }
    let suffix = if program == ArgoProgram::RepoServer {
        "-repo-server"
    } else {
        "-application-controller"
    };
    let key = target.key;
    let has_usual_name = key.cluster.is_empty()
        && key
            .name
            .strip_suffix(suffix)
            .is_some_and(install::is_release_name);
    let is_argo_unseen = running(ArgoProgram::ApplicationController).is_empty();
    (has_usual_name && is_argo_unseen).then(|| Mention::absent(key))
}

fn hit_other_part(members: &Members, target: CommandTarget) -> Option<Mention> {
    let workload = members.catalog.entries().find(|&entry| {
        let is_argo = entry.facts.argo_container.is_some() || is_labelled_as_argo(entry.resource);
        is_argo && entry.facts.keeps_pods_running() && is_hit(target, entry)
    })?;
    Some(Mention::listed(workload.resource))
}

/// Whether the command's target is the workload or its pods.
fn is_hit(CommandTarget { key, selector }: CommandTarget, workload: Entry<impl Copy>) -> bool {
    let own = workload.key();
    let is_same_place =
        key.cluster == own.cluster && (key.namespace == own.namespace || own.namespace.is_empty());
    let is_same_kind = key.is_pod() || key.kind == own.kind;
    let is_name_of_pod = key.is_pod()
        && key
            .name
            .strip_prefix(&*own.name)
            .is_some_and(|rest| rest.starts_with('-'));
    let is_named = key.name.is_empty() || key.name == own.name || is_name_of_pod;
    if !(is_same_place && is_same_kind && is_named) {
        return false;
    }
    let Some(text) = selector else { return true };
    Selector::parse(&text).is_some_and(|selector| {
        if key.is_pod() {
            workload.has_pods_matching(&selector)
        } else {
            selector.matches(&workload.resource.labels())
        }
    })
}
