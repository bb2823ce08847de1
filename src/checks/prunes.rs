//! Objects that the sync deletes while something still depends on them.

use indexmap::IndexMap;

use super::{Finding, Mention, ScheduledUnit, Severity, rule};
use crate::argo::Version;
use crate::graph::{Aspect, Certainty};
use crate::knowledge::schema::ArgoProgram;
use crate::kube::Key;
use crate::sync::UnmetNeed;

pub fn check(view: ScheduledUnit) -> Vec<Finding> {
    let scene = view.scene;
    let deleted = scene
        .pruned()
        .filter(|(_, member)| !member.directives.options.never_prune);
    let pruned: IndexMap<Key, usize> = deleted
        .map(|(id, member)| (member.resource.key, id))
        .collect();
    if pruned.is_empty()
        || scene
            .unit
            .application()
            .is_some_and(|application| !application.may_prune())
    {
        return Vec::new();
    }
    let mut findings: Vec<_> = pruned
        .values()
        .filter_map(|&member| controller(view, member))
        .collect();
    findings.extend(still_needed(view, &pruned));
    // Older releases do not wait for a pruned object to be gone.
    if scene.version >= Version(2, 10, 10) {
        findings.extend(still_mounted(view, &pruned));
    }
    findings
}

fn pruning(view: ScheduledUnit, member: usize) -> Mention {
    Mention::whole(
        view.resource(member),
        format!("{}: pruned", view.when(member)),
    )
}

fn controller(view: ScheduledUnit, old: usize) -> Option<Finding> {
    let scene = view.scene;
    scene
        .is_own_component(old, ArgoProgram::ApplicationController)
        .then_some(())?;
    let (new, _) = scene
        .own()
        .find(|(member, _)| scene.is_own_component(*member, ArgoProgram::ApplicationController))?;
    let is_running = scene
        .world
        .live
        .get(&scene.key(new))
        .is_some_and(|live| live.profile.pod_stage.is_some());
    if is_running || view.schedule.step_of(old) > view.schedule.step_of(new) {
        return None;
    }
    let message = format!(
        "{} is pruned before its successor {} runs",
        scene.key(old),
        scene.key(new)
    );
    let finding = Finding::new(rule::CONTROLLER_PRUNED, Severity::Error, Mention::whole(view.resource(new), format!("{}: applied after the prunes", view.when(new))), message)
        .effect("With pruning on, the controller deletes itself first, and may be gone before it has applied its successor.")
        .help("Add `PruneLast=true` to the Application's syncOptions, or keep the old workload for one release, at 0 replicas and in a later wave.")
        .with([pruning(view, old)]);
    Some(Finding {
        orders: view.order(new, old, true).into_iter().collect(),
        ..finding
    })
}

fn still_needed(view: ScheduledUnit, pruned: &IndexMap<Key, usize>) -> Vec<Finding> {
    let scene = view.scene;
    let mut users: IndexMap<usize, Vec<Mention>> = IndexMap::new();
    for (member, own) in scene.own() {
        let needs = own.profile.needs().filter(|need| {
            need.certainty >= Certainty::Likely && !matches!(need.fact.aspect, Aspect::Permits(_))
        });
        for need in needs.filter(|need| scene.catalog.makings(&need.fact.key).next().is_none()) {
            if let Some(&gone) = pruned
                .get(&need.fact.key)
                .filter(|_| !scene.world.is_given(&need.fact.key))
            {
                users
                    .entry(gone)
                    .or_default()
                    .push(view.needing(UnmetNeed { member, need }));
            }
        }
        if let Some(&gone) = pruned.get(&own.resource.key.home()) {
            users
                .entry(gone)
                .or_default()
                .push(Mention::whole(own.resource, "lives in that namespace"));
        }
    }
    let describe = |(gone, mut users): (usize, Vec<Mention>)| {
        let subject = users.remove(0);
        let message = format!(
            "{} is pruned although {} still needs it",
            scene.key(gone),
            subject.key
        );
        Finding::new(rule::PRUNED_WHILE_NEEDED, Severity::Warning, subject, message)
            .effect("With pruning on it is deleted, and what needs it fails from then on, at the latest when a pod restarts.")
            .help("Keep it or drop the reference. If it moves elsewhere, sync it once with `Prune=false` first.")
            .with([pruning(view, gone)])
            .with(users.into_iter().map(|user| Mention { label: "".into(), ..user }))
    };
    users.into_iter().map(describe).collect()
}

fn still_mounted(view: ScheduledUnit, pruned: &IndexMap<Key, usize>) -> Vec<Finding> {
    let scene = view.scene;
    let mut findings = Vec::new();
    for old in scene
        .world
        .live
        .entries()
        .iter()
        .filter(|entry| entry.profile.is_service(entry.resource))
    {
        let Some(holder) = scene
            .find(&old.resource.key)
            .or(pruned.get(&old.resource.key).copied())
        else {
            continue;
        };
        for need in old.profile.needs().filter(|need| need.fact.key.is_claim()) {
            let is_kept = scene.is_own(holder)
                && scene.members[holder]
                    .profile
                    .needs()
                    .any(|new| new.fact == need.fact);
            let earlier = |claim: &&usize| {
                !is_kept && view.schedule.step_of(**claim) < view.schedule.step_of(holder)
            };
            let Some(&claim) = pruned.get(&need.fact.key).filter(earlier) else {
                continue;
            };
            let is_sure = scene
                .unit
                .application()
                .is_some_and(|application| application.is_automated());
            let message = format!(
                "{} is pruned while the old pods of {} still mount it",
                need.fact.key, old.resource.key
            );
            let subject = Mention::whole(
                view.resource(holder),
                format!("{}: lets go of the claim", view.when(holder)),
            );
            let finding = Finding::new(rule::PRUNE_BLOCKED, if is_sure { Severity::Error } else { Severity::Warning }, subject, message)
                .effect(format!("With pruning on, Argo CD waits in {} for the claim to go, and Kubernetes keeps it until no pod uses it.", view.when(claim)))
                .help("Add `PruneLast=true` to the Application's syncOptions, or update the workload no later than the prune.")
                .with([pruning(view, claim)]);
            findings.push(Finding {
                orders: view.order(holder, claim, false).into_iter().collect(),
                ..finding
            });
        }
    }
    findings
}
