//! A Namespace that an Application puts resources into and nothing creates.

use foldhash::HashSet;

use crate::argo::application::{Application, is_application, is_application_or_set};
use crate::argo::{Unit, UnitId};
use crate::checks::{Finding, Mention, Rule, Severity};
use crate::graph::{Entry, World};
use crate::kube::{Key, Resource};

pub fn check(world: &World) -> Vec<Finding> {
    let units: Vec<(UnitId, &Unit)> = world
        .own_units()
        .filter(|(_, unit)| unit.application().is_some() && !unit.is_partial)
        .collect();
    if units.is_empty() {
        return Vec::new();
    }
    let mut settled = evident_namespaces(world);
    let live_namespaces: HashSet<Key> = world.live.entries().map(|old| old.key().home()).collect();
    let mut findings = Vec::new();
    for (id, unit) in units {
        for resource in &unit.resources {
            let namespace = resource.key.home();
            if namespace.name.is_empty()
                || !settled.insert(namespace)
                || world.all.has(&namespace)
                || world.is_given(&namespace)
            {
                continue;
            }
            let Some(mut finding) = describe(world, resource, &live_namespaces) else {
                continue;
            };
            if namespace.name == unit.namespace {
                finding = finding.application_option(id, "CreateNamespace=true");
            }
            findings.push(finding);
        }
    }
    findings
}

/// None if the Namespace is live, unless it is the commit that leaves nothing to create it.
fn describe(world: &World, resource: &Resource, live_namespaces: &HashSet<Key>) -> Option<Finding> {
    let namespace = resource.key.home();
    let subject = Mention::whole(resource, format!("is deployed to {namespace}"));
    let mut finding = if is_given_up(world, &namespace) {
        Finding::new(
            Rule::MissingNamespace,
            subject,
            format!("after this commit nothing creates {namespace}"),
        )
        .severity(Severity::Warning)
    } else if world.live.has(&namespace) || live_namespaces.contains(&namespace) {
        return None;
    } else {
        Finding::new(
            Rule::MissingNamespace,
            subject,
            format!("nothing in the manifests that were read creates {namespace}"),
        )
    };
    finding = finding
        .effect("On a cluster without it, the sync fails.")
        .help(
            "Add a Namespace manifest, or `CreateNamespace=true` if it is the Application's \
             destination.",
        );
    Some(finding.related([Mention::absent(namespace)]))
}

/// Whether the base revision created it. What becomes of one that is pruned is another rule's to say.
fn is_given_up(world: &World, namespace: &Key) -> bool {
    let creates_it = |old: Entry<()>| {
        is_application(&old.key())
            && Application::of(old.resource).created_namespace() == Some(*namespace)
    };
    world.commit.is_some_and(|commit| !commit.has_new_skip)
        && !world.removals().contains_key(namespace)
        && (world.live.has(namespace) || world.live.entries().any(creates_it))
}

/// The Namespaces that need no manifest: those that hold an Application, or that one creates.
fn evident_namespaces(world: &World) -> HashSet<Key> {
    let mut namespaces = HashSet::default();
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
