//! A Namespace that an Application puts resources into and nothing creates.

use foldhash::HashSet;

use crate::argo::Unit;
use crate::argo::application::{Application, is_application_or_set};
use crate::checks::{Finding, Mention, Rule};
use crate::graph::World;
use crate::kube::Key;

pub fn check(world: &World) -> Vec<Finding> {
    let is_fully_known = |unit: &&Unit| unit.application().is_some() && !unit.is_partial;
    let units: Vec<&Unit> = world
        .own_units()
        .map(|(_, unit)| unit)
        .filter(is_fully_known)
        .collect();
    if units.is_empty() {
        return Vec::new();
    }
    let mut settled = evident_namespaces(world);
    let mut findings = Vec::new();
    for resource in units.into_iter().flat_map(|unit| &unit.resources) {
        let namespace = resource.key.home();
        if namespace.name.is_empty() || !settled.insert(namespace) {
            continue;
        }
        if world.all.has(&namespace) || world.live.has(&namespace) || world.is_given(&namespace) {
            continue;
        }
        let subject = Mention::whole(resource, format!("goes into {namespace}"));
        let message = format!("nothing in view creates {namespace}");
        let finding = Finding::new(Rule::MissingNamespace, subject, message)
            .effect("On a cluster without it, the sync fails.")
            .help("Add the Namespace, or `CreateNamespace=true` if it is the destination.")
            .related([Mention::absent(namespace)]);
        findings.push(finding);
    }
    findings
}

/// The Namespaces that need no manifest: those that hold a live object or an Application, or that one creates.
fn evident_namespaces(world: &World) -> HashSet<Key> {
    let mut namespaces: HashSet<Key> = world
        .live
        .entries()
        .map(|entry| entry.key().home())
        .collect();
    for entry in world
        .entries()
        .filter(|entry| is_application_or_set(&entry.key()))
    {
        namespaces.insert(entry.key().home());
        namespaces.extend(Application::of(entry.resource).created_namespace());
    }
    namespaces.extend(
        world
            .own_units()
            .filter_map(|(_, unit)| unit.created_namespace()),
    );
    namespaces
}
