//! Builds a graph: for each need, an edge to whatever provides it.

mod access;
mod admission;
mod api_egress;
mod builder;
mod claims;
mod guards;
mod network;
mod operators;
mod parents;
mod providers;
mod scope;
mod webhooks;

pub use scope::Scope;

use super::member_set::MemberId;
use super::vertices::Graph;
use crate::facts::Entry;
use network::Barriers;
use parents::Parents;
use providers::Linker;

pub use network::blocking_policies;

pub fn link(scope: Scope) -> Graph {
    let members = scope.members();
    let mut linker = Linker::new(scope);
    let mut barriers = Barriers::default();
    let parents = Parents::of(members);
    for entry in members.catalog.entries() {
        link_needs(&mut linker, entry);
        if entry.key().is_claim() {
            claims::link_first_consumer(&mut linker, entry);
        }
        barriers.link(&mut linker, entry);
        operators::link(&mut linker, entry);
        parents.link(&mut linker.graph, entry.id);
    }
    admission::link(&mut linker);

    linker.graph
}

/// Adds an edge for each need of the member. A need of the unit's own that nothing meets goes into `unprovided`.
fn link_needs<'w>(linker: &mut Linker<'w>, entry: Entry<'w, MemberId>) {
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
            } else if linker.members.is_own(entry.id) || matches!(linker.scope, Scope::Cluster(_)) {
                linker.graph.unprovided.push((entry.id, need));
            }
        }
    }
}
