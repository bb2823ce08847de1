//! Reading a dump of a cluster, for the rules of `wavelint triage`.

mod health;
mod pods;

pub use health::{WorkloadHealth, unhealthy_reports};
pub use pods::{PodFault, faults as pod_faults};

use crate::argo::UnitId;
use crate::argo::application::{self, Application};
use crate::facts::Entry;
use crate::knowledge::schema::ArgoProgram;
use crate::kube::{Key, Resource};
use crate::world::World;
use crate::yaml::Node;

pub fn all_of<'w>(
    world: &World<'w>,
    group: &str,
    kind: &str,
) -> impl Iterator<Item = Entry<'w, UnitId>> {
    world
        .entries()
        .filter(move |entry| entry.key().is(group, kind))
}

/// The objects of this kind that run the application controller.
pub fn controllers<'w>(
    world: &World<'w>,
    group: &str,
    kind: &str,
) -> impl Iterator<Item = Entry<'w, UnitId>> {
    all_of(world, group, kind).filter(|entry| entry.facts.runs(ArgoProgram::ApplicationController))
}

/// The Applications whose destination is the cluster that Argo CD runs in, which is the only one that a dump shows.
pub fn local_applications<'w>(world: &World<'w>) -> impl Iterator<Item = &'w Resource> {
    let applications = all_of(world, application::GROUP, "Application").map(|entry| entry.resource);
    applications.filter(|application| Application::of(application).cluster().is_empty())
}

/// The key of an item in one of the lists of resources in an Application's status.
pub fn listed_key(item: Node) -> Key {
    Key {
        group: item.get("group").str().into(),
        kind: item.get("kind").str().into(),
        namespace: item.get("namespace").str().into(),
        name: item.get("name").str().into(),
        ..Key::default()
    }
}

/// A dump has no clock of its own, so its newest time stands for the present.
pub fn newest_time(world: &World) -> Option<i64> {
    let applications = all_of(world, application::GROUP, "Application");
    applications
        .filter_map(|entry| seconds(entry.resource.at("status.reconciledAt").str()))
        .max()
}

pub fn seconds(time: &str) -> Option<i64> {
    Some(time.parse::<jiff::Timestamp>().ok()?.as_second())
}
