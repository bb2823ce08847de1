//! A Namespace that an Application puts resources into and nothing creates.

use foldhash::HashSet;

use crate::argo::application::{Application, is_application};
use crate::argo::{Unit, UnitId};
use crate::checks::grade::When;
use crate::checks::{Finding, Mention, Rule};
use crate::confidence::Confidence;
use crate::facts::{Entry, Fact};
use crate::kube::{Key, Resource};
use crate::world::{Supply, World};

pub fn check(world: &World) -> Vec<Finding> {
    let units: Vec<(UnitId, &Unit)> = world
        .own_units()
        .filter(|(_, unit)| unit.application().is_some() && !unit.is_partial)
        .collect();
    if units.is_empty() {
        return Vec::new();
    }
    let mut seen = HashSet::default();
    let live_namespaces: HashSet<Key> = world.live.entries().map(|old| old.key().home()).collect();
    let mut findings = Vec::new();
    for (id, unit) in units {
        for resource in &unit.resources {
            let namespace = resource.key.home();
            if namespace.name.is_empty()
                || !seen.insert(namespace)
                || world.supply(Fact::Exists(namespace)).is_known()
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
        .confidence(Confidence::Likely)
        .when(When::NewlyOnEmptyCluster)
    } else if world.live.has(&namespace) || live_namespaces.contains(&namespace) {
        return None;
    } else {
        let is_first_use = world.changes.commit.is_some()
            && matches!(world.supply(Fact::Exists(namespace)), Supply::Nothing);
        Finding::new(
            Rule::MissingNamespace,
            subject,
            format!("nothing in the manifests that were read creates {namespace}"),
        )
        .confidence(Confidence::likely_if(is_first_use))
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
    world
        .changes
        .commit
        .is_some_and(|commit| !commit.has_new_skip)
        && !world.changes.removals.contains_key(namespace)
        && (world.live.has(namespace) || world.live.entries().any(creates_it))
}
