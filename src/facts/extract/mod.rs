//! Works out what one resource needs and makes, from the rule files and from its pod template.

mod arguments;
mod commands;
mod container;
mod context;
mod homes;
mod migrations;
mod pods;
mod settings;
mod stand_ins;

use typed_index_collections::TiVec;

use super::fact::{ControllerKey, Fact, Need, Via};
use super::resource_facts::{Milestone, ResourceFacts};
use crate::argo::Directives;
use crate::knowledge::FiledEntry;
use crate::knowledge::schema::Health;
use crate::knowledge::template::{ObjectScope, applies};
use crate::kube::pod::Pod;

pub use container::ContainerView;
pub use context::ResourceContext;
pub use homes::Homes;
pub use settings::Sharding;
pub use stand_ins::StandInIndex;

pub fn facts_of(context: ResourceContext) -> ResourceFacts {
    let resource = context.resource;
    let kind = context.knowledge.kind(&resource.key);
    let scope = ObjectScope::of(resource.root());
    let applying: Vec<&FiledEntry> = kind
        .filed
        .iter()
        .filter(|filed| applies(&filed.entry.when, &filed.entry.unless, &scope))
        .collect();
    let mut facts = ResourceFacts {
        kind: kind.clone(),
        directives: Directives::of(resource.annotations()),
        health: health_of(&applying),
        milestones: TiVec::new(),
        pod_creation: None,
        runs_to_completion: false,
        argo_container: None,
        operates: None,
        disruptions: Vec::new(),
        connections: Vec::new(),
    };
    if let Some(path) = kind.pod_path
        && let Some(pod) = Pod::at(resource.root(), path)
    {
        pods::add_milestones(&mut facts, context, pod);
    }
    add_controller_milestones(&mut facts, context, &applying);

    // A large input has many of these, and none grows again.
    facts.milestones.shrink_to_fit();
    for milestone in &mut facts.milestones {
        milestone.needs.shrink_to_fit();
        milestone.makes.shrink_to_fit();
    }
    facts
}

fn health_of(entries: &[&FiledEntry]) -> Option<Health> {
    let mut health = entries.iter().find_map(|filed| filed.entry.health)?;
    if let Some(script) = entries.iter().find_map(|filed| filed.entry.health_script) {
        health.degrades |= script.degrades;
        health.healthy_at_first |= script.healthy_at_first;
    }
    Some(health)
}

/// Adds a milestone for each entry of the rule files. Those of entries with a health check follow one another.
fn add_controller_milestones(
    facts: &mut ResourceFacts,
    context: ResourceContext,
    entries: &[&FiledEntry],
) {
    let mut last_with_health = None;
    for filed in entries {
        let mut milestone = milestone_of(context, filed);
        if milestone.is_empty() {
            continue;
        }
        let has_health = filed.entry.health.is_some();
        milestone.holds_health = has_health || facts.health.is_none();
        if has_health {
            milestone.after = last_with_health;
            last_with_health = Some(facts.milestones.next_key());
        }
        facts.milestones.push(milestone);
    }
}

fn milestone_of(context: ResourceContext, filed: &FiledEntry) -> Milestone {
    let entry = &filed.entry;
    let root = context.resource.root();
    let mut needs = Vec::new();
    let mut makes = Vec::new();
    for template in &entry.needs {
        for scope in context.scopes(template) {
            needs.extend(context.needs(template, &scope, Via::Field, None));
        }
    }
    for template in &entry.makes {
        for scope in context.scopes(template) {
            makes.extend(context.products(template, &scope, None));
        }
    }
    let waits_for_status = entry
        .health
        .map_or(!entry.when.is_empty(), |health| !health.healthy_at_first);
    let is_reconciled = waits_for_status || !makes.is_empty();
    if is_reconciled && let Some(name) = filed.controller {
        let cluster = context.resource.key.cluster;
        let fact = Fact::ControllerRunning(ControllerKey { cluster, name });
        needs.push(Need::new(fact, Via::Field, root.get("kind").offset()));
    }
    Milestone::new(needs, makes)
}
