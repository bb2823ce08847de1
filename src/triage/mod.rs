//! Explains a sync that is stuck now, from a saved dump of the cluster.

mod controller;
mod health;
mod operations;

use crate::checks::Finding;
use crate::graph::{Entry, World};
use crate::kube::Key;
use crate::yaml::Node;

/// The dump is the world's only unit.
pub fn check(world: &World) -> Vec<Finding> {
    let checks = [
        health::check,
        controller::check_pods,
        controller::check_shards,
        operations::check_rollouts,
        operations::check_waits,
    ];
    checks.iter().flat_map(|check| check(world)).collect()
}

fn all_of<'w>(world: &World<'w>, group: &str, kind: &str) -> impl Iterator<Item = Entry<'w>> {
    world
        .entries()
        .filter(move |entry| entry.resource.key.is(group, kind))
}

/// The key of an entry in one of an Application's lists of resources.
fn key_of(entry: Node) -> Key {
    let [group, kind, namespace, name] =
        ["group", "kind", "namespace", "name"].map(|field| entry.get(field).str().into());
    Key {
        group,
        kind,
        namespace,
        name,
        ..Key::default()
    }
}

fn seconds(time: &str) -> Option<i64> {
    time.parse::<jiff::Timestamp>()
        .ok()
        .map(|time| time.as_second())
}
