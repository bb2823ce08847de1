//! An Application that its parent puts into a namespace from which Argo CD reads none.

use crate::argo::application::is_application_or_set;
use crate::checks::finding::{Finding, Mention};
use crate::checks::rule::Rule;
use crate::graph::Member;
use crate::sync::ScheduledUnit;

pub fn check(unit: ScheduledUnit) -> Vec<Finding> {
    let argo = &unit.world.argo;
    let Some(parent) = unit
        .members
        .unit
        .kind
        .owner()
        .filter(|_| unit.members.unit.kind.is_synced())
    else {
        return Vec::new();
    };
    let is_unwatched = |member: &&Member| {
        let key = member.key();
        // Argo CD has read the parent, so it watches that namespace.
        let is_beside_parent = key.namespace == parent.written.namespace;
        // Whoever writes a namespace down may know of an install that is not in the input.
        let is_meant =
            !member.resource.written.namespace.is_empty() || parent.written.namespace.is_empty();
        is_application_or_set(&key)
            && key.cluster.is_empty()
            && !key.namespace.is_empty()
            && !is_beside_parent
            && !argo.runs_in(&key.home()).unwrap_or(is_meant)
            && !argo.may_watch(&key.namespace)
    };
    let mut unwatched = unit.members.own().filter(is_unwatched);
    let Some(first) = unwatched.next() else {
        return Vec::new();
    };
    let key = first.key();
    let label = if first.resource.written.namespace.is_empty() {
        format!(
            "names no namespace, so it goes to the destination of {}",
            parent.written
        )
    } else {
        "Argo CD does not run there".into()
    };
    let message = format!(
        "{key} is created in the namespace {}, which Argo CD does not watch",
        key.namespace
    );
    let finding = Finding::new(
        Rule::UnwatchedApplication,
        Mention::whole(first.resource, label),
        message,
    )
    .effect("Argo CD never syncs it, and shows no error.")
    .help(
        "Set its `metadata.namespace` to the namespace that Argo CD runs in, or list this one \
             under `application.namespaces` in argocd-cmd-params-cm.",
    )
    .related(unwatched.map(|other| Mention::listed(other.resource)));
    vec![finding]
}
