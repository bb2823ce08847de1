//! Builds a unit's graph: for each need, an edge to whatever provides it.

mod access;
mod admission;
mod builder;
mod claims;
mod guards;
mod network;
mod operators;
mod parents;
mod providers;
mod webhooks;

use super::catalog::Entry;
use super::fact::Need;
use super::members::{MemberId, Members};
use super::unit_graph::UnitGraph;
use builder::GraphBuilder;
pub use network::blocking_policies;
use parents::Parents;
use providers::Linker;

pub fn link(members: Members) -> UnitGraph {
    let mut linker = Linker::new(&members);
    let mut unprovided = Vec::new();
    let parents = Parents::of(&members);
    for entry in members.catalog.entries() {
        link_needs(&mut linker, entry, &mut unprovided);
        if entry.key().is_claim() {
            claims::link_first_consumer(&mut linker, entry);
        }
        network::link(&mut linker, entry);
        operators::link(&mut linker, entry);
        parents.link(&mut linker.graph, entry.id);
    }
    admission::link(&mut linker);

    let GraphBuilder {
        vertices,
        of_members,
    } = linker.graph;
    UnitGraph {
        members,
        vertices,
        of_members,
        unprovided,
    }
}

/// Adds an edge for each need of the member. A need of the unit's own that nothing meets goes into `unprovided`.
fn link_needs<'w>(
    linker: &mut Linker<'_, 'w>,
    entry: Entry<'w, MemberId>,
    unprovided: &mut Vec<(MemberId, &'w Need)>,
) {
    for (id, milestone) in entry.facts.milestones.iter_enumerated() {
        // The API server itself refuses a bare Pod whose account or class is missing.
        let vertex = if entry.key().is_pod() && entry.facts.pod_creation == Some(id) {
            linker.graph.applied(entry.id)
        } else {
            linker.graph.milestone(entry.id, id)
        };
        for need in &milestone.needs {
            if let Some(provider) = linker.provider_for(entry, need) {
                linker.graph.add_stated_need(vertex, provider, need);
            } else if linker.members.is_own(entry.id) || linker.members.spans_world() {
                unprovided.push((entry.id, need));
            }
        }
    }
}
