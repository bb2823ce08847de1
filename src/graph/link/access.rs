//! What RBAC lets a pod do.

use foldhash::HashMap;

use super::builder::{given, live, never};
use crate::facts::{Catalog, Entry};
use crate::graph::member_set::{MemberId, MemberSet};
use crate::graph::vertices::{Graph, VertexId};
use crate::kube::rbac::{self, Access};
use crate::kube::{Key, Resource};

/// The new or the live copy of an object, and the vertex from which it is in force.
struct InForce<'w> {
    resource: &'w Resource,
    from: VertexId,
}

fn copies_in_force<'w>(
    graph: &Graph<'w>,
    new: impl IntoIterator<Item = Entry<'w, MemberId>>,
    old: impl IntoIterator<Item = Entry<'w, ()>>,
) -> Vec<InForce<'w>> {
    let mut copies = Vec::new();
    for Entry { id, resource, .. } in new {
        let from = graph.applied(id);
        copies.push(InForce { resource, from });
    }
    for Entry { resource, .. } in old.into_iter().filter(|entry| entry.is_still_there()) {
        // A live object that no member replaces comes from outside, so a rebuild has it too.
        let is_replaced = graph.members.catalog.has(&resource.key);
        let from = if is_replaced { live() } else { given() };
        copies.push(InForce { resource, from });
    }
    copies
}

/// One provider for each binding whose role allows the request. Without a request, one for each binding of the account.
pub fn grants(graph: &mut Graph, account: &Key, request: Option<&Access>) -> Vec<VertexId> {
    let members = graph.members;
    let new = bindings(&members.catalog, account, request);
    let old = bindings(&members.world.live, account, request);
    let mut providers = Vec::new();
    for binding in copies_in_force(graph, new, old) {
        if request.is_none_or(|request| rbac::reaches(&binding.resource.key, request)) {
            for role in granting_roles(graph, &rbac::role_of(binding.resource), request) {
                providers.push(graph.all(vec![binding.from, role]));
            }
        }
    }
    if providers.is_empty() && request.is_some() && holds_all_bindings(members, account) {
        providers.push(never());
    }
    providers
}

fn bindings<'w, Id: Copy>(
    catalog: &Catalog<'w, Id>,
    account: &Key,
    request: Option<&Access>,
) -> Vec<Entry<'w, Id>> {
    match request {
        Some(_) => catalog.bindings_covering(account).collect(),
        None => catalog.bindings_naming(account).collect(),
    }
}

/// For each copy of the role that allows the request, the vertex from which it does.
fn granting_roles(graph: &Graph, role: &Key, request: Option<&Access>) -> Vec<VertexId> {
    let new = graph.members.catalog.with_key(role);
    let mut copies = copies_in_force(graph, new, graph.members.world.live.get(role));
    // A role that is not in the input may allow anything, except for the built-in one that only reads.
    if copies.is_empty() && (request.is_none() || role.name != "view") {
        return vec![given()];
    }
    copies.retain(|copy| request.is_none_or(|request| rbac::grants(copy.resource, request)));
    copies.iter().map(|copy| copy.from).collect()
}

/// Whether the account and all of its bindings are members, so that what they do not grant is not granted.
fn holds_all_bindings(members: &MemberSet, account: &Key) -> bool {
    let own = members.catalog.get(account);
    let mut everywhere = members.world.all.bindings_covering(account);
    own.is_some_and(|entry| !members.has_unread_siblings(entry.id))
        && everywhere.all(|binding| members.catalog.has(&binding.key()))
}

/// A Job that may create Secrets probably makes those that its Role names, unless it reads them.
pub fn likely_secret_makers(catalog: &Catalog<MemberId>) -> HashMap<Key, MemberId> {
    let mut makers = HashMap::default();
    for job in catalog.entries().filter(|entry| entry.key().is_job()) {
        for secret in secrets_in_creating_roles(catalog, job) {
            let mut needs = job.facts.needs();
            if !needs.any(|need| need.fact.object() == Some(secret)) {
                makers.insert(secret, job.id);
            }
        }
    }
    makers
}

/// The `resourceNames` in those roles of the Job that allow it to create Secrets.
fn secrets_in_creating_roles(catalog: &Catalog<MemberId>, job: Entry<MemberId>) -> Vec<Key> {
    let Some(pod) = job.pod() else {
        return Vec::new();
    };
    let create = Access::new("create", "", "secrets", job.key().namespace);
    let mut secrets = Vec::new();
    for binding in catalog.bindings_naming(&pod.account(&job.key())) {
        if let Some(role) = catalog.get(&rbac::role_of(binding.resource))
            && rbac::grants(role.resource, &create)
        {
            for rule in role.resource.at("rules").items() {
                let names = rule.get("resourceNames").texts();
                secrets.extend(names.map(|name| job.key().sibling("", "Secret", name)));
            }
        }
    }
    secrets
}
