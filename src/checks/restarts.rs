//! Jobs that restart the Argo CD that is running them.

use super::view::is_labelled_as_argo;
use super::{Finding, Mention, ScheduledUnit, Severity, rule};
use crate::graph::{Disruption, Entry, Target};
use crate::knowledge::schema::ArgoProgram;
use crate::kube::Selector;

pub fn check(view: ScheduledUnit) -> Vec<Finding> {
    let scene = view.scene;
    let jobs = scene.own().filter(|(_, own)| {
        own.profile.pod_stage.is_some() && !own.profile.is_service(own.resource)
    });
    let worst = |(job, own): (usize, &crate::graph::Member)| {
        own.profile
            .disruptions
            .iter()
            .filter_map(|disruption| describe(view, job, disruption))
            .max_by_key(|finding| finding.severity)
    };
    jobs.filter_map(worst).collect()
}

fn describe(view: ScheduledUnit, job: usize, disruption: &Disruption) -> Option<Finding> {
    let (
        scene,
        Disruption {
            verb,
            target,
            offset,
        },
    ) = (view.scene, disruption);
    let hit = |component| {
        scene
            .world
            .running(component, scene.index)
            .into_iter()
            .find(|workload| is_hit(target, workload))
    };
    let by_name = |suffix| {
        (scene
            .world
            .running(ArgoProgram::ApplicationController, scene.index)
            .is_empty()
            && target.key.cluster.is_empty()
            && target.key.name.starts_with("argo")
            && target.key.name.ends_with(suffix))
        .then(|| Mention::bare(target.key))
    };
    let shown = |workload: Entry| Mention::whole(workload.resource, "");
    let is_own_hook = scene.manages_itself && scene.members[job].directives.is_hook;
    let own_part = |entry: &Entry| {
        let is_argo = entry.profile.component.is_some() || is_labelled_as_argo(entry.resource);
        is_own_hook && is_argo && entry.profile.is_service(entry.resource) && is_hit(target, entry)
    };
    let (workload, is_fatal, effect) = if let Some(controller) =
        hit(ArgoProgram::ApplicationController)
            .map(shown)
            .or_else(|| by_name("-application-controller"))
    {
        let is_fatal = ["deletes", "scales"].contains(verb) && target.key.kind != "Pod";
        (
            controller,
            is_fatal,
            "The controller stops in mid-sync. If it comes back, it repeats the step that it had not stored, which can be this Job again.",
        )
    } else if let Some(server) = hit(ArgoProgram::RepoServer)
        .map(shown)
        .or_else(|| by_name("-repo-server"))
    {
        (
            server,
            false,
            "A sync needs the repo-server at every step. An error from it ends the attempt, and the retry runs this Job again.",
        )
    } else {
        let workload = scene.catalog.entries().iter().copied().find(own_part)?;
        (
            shown(workload),
            false,
            "The hook makes the whole install a health gate, and then unsettles a workload that the sync is watching.",
        )
    };
    let message = format!(
        "{} {verb} Argo CD's own {} during a sync",
        scene.key(job),
        workload.key
    );
    let subject = Mention::at(
        view.resource(job),
        *offset,
        format!("{}: {verb} {}", view.when(job), workload.key),
    );
    let finding = Finding::new(
        rule::RESTART_DURING_SYNC,
        if is_fatal {
            Severity::Error
        } else {
            Severity::Warning
        },
        subject,
        message,
    );
    Some(finding.effect(effect).help("Drop the Job. Put a checksum of the configuration in an annotation of the pod template, so that a change rolls the pods.").with([workload]))
}

fn is_hit(Target { key, selector }: &Target, workload: &Entry) -> bool {
    let (own, is_pod) = (workload.resource.key, key.is("", "Pod"));
    let labels = if is_pod {
        workload
            .profile
            .pod(workload.resource)
            .map(|pod| pod.labels())
            .unwrap_or_default()
    } else {
        workload.resource.labels()
    };
    let is_named = key.name.is_empty()
        || key.name == own.name
        || (is_pod
            && key
                .name
                .strip_prefix(&*own.name)
                .is_some_and(|rest| rest.starts_with('-')));
    key.cluster == own.cluster
        && (key.namespace == own.namespace || own.namespace.is_empty())
        && (is_pod || key.kind == own.kind)
        && is_named
        && selector.is_none_or(|text| {
            Selector::parse(&text).is_some_and(|selector| selector.matches(&labels))
        })
}
