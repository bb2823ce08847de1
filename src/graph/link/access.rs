//! What RBAC lets a pod do.

use foldhash::HashMap;

use super::builder::{GraphBuilder, given, live, never};
use crate::facts::{Catalog, Entry};
use crate::graph::member_set::{MemberId, MemberSet};
use crate::graph::vertices::VertexId;
use crate::kube::rbac::{self, Access};
use crate::kube::{Key, Resource};

/// The new or the live copy of an object, and the vertex from which it is in force.
struct InForce<'w> {
    resource: &'w Resource,
    from: VertexId,
}

impl<'w> InForce<'w> {
    fn new_copy(graph: &GraphBuilder, entry: Entry<'w, MemberId>) -> Self {
        Self {
            resource: entry.resource,
            from: graph.applied(entry.id),
        }
    }

    /// A live object that no member replaces comes from outside, so a rebuild has it too.
    fn live_copy(members: &MemberSet, entry: Entry<'w, ()>) -> Self {
        Self {
            resource: entry.resource,
            from: if members.catalog.has(&entry.key()) {
                live()
            } else {
                given()
            },
        }
    }
}

/// One provider for each binding whose role allows the request. Without a request, one for each binding of the account.
pub fn grants(
    graph: &mut GraphBuilder,
    members: &MemberSet,
    account: &Key,
    request: Option<&Access>,
) -> Vec<VertexId> {
    let world = members.world;
    let mut copies = Vec::new();
    for binding in bindings(&members.catalog, account, request) {
        copies.push(InForce::new_copy(graph, binding));
    }
    for binding in bindings(&world.live, account, request) {
        if binding.is_still_there() {
            copies.push(InForce::live_copy(members, binding));
        }
    }

    let mut providers = Vec::new();
    for binding in copies {
        if request.is_none_or(|request| rbac::reaches(&binding.resource.key, request)) {
            for role in granting_roles(graph, members, &rbac::role_of(binding.resource), request) {
                providers.push(graph.all(vec![binding.from, role]));
            }
        }
    }
    if providers.is_empty() && request.is_some() && holds_all_bindings(members, account, request) {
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
fn granting_roles(
    graph: &GraphBuilder,
    members: &MemberSet,
    role: &Key,
    request: Option<&Access>,
) -> Vec<VertexId> {
    let new_copies = members.catalog.with_key(role);
    let mut copies: Vec<_> = new_copies
        .map(|entry| InForce::new_copy(graph, entry))
        .collect();
    if let Some(entry) = members.world.live.still_there(role) {
        copies.push(InForce::live_copy(members, entry));
    }
    // A role that is not in the input may allow anything, except for the built-in one that only reads.
    if copies.is_empty() && (request.is_none() || role.name != "view") {
        return vec![given()];
    }
    copies.retain(|copy| request.is_none_or(|request| rbac::grants(copy.resource, request)));
    copies.iter().map(|copy| copy.from).collect()
}

/// Whether the account and all of its bindings are members, so that what they do not grant is not granted.
fn holds_all_bindings(members: &MemberSet, account: &Key, request: Option<&Access>) -> bool {
    if members
        .catalog
        .get(account)
        .is_none_or(|entry| members.has_unread_siblings(entry.id))
    {
        return false;
    }
    let everywhere = bindings(&members.world.all, account, request);
    everywhere
        .iter()
        .all(|binding| members.catalog.has(&binding.key()))
}

/// A Job that may create Secrets probably makes those that its Role names, unless it reads them.
pub fn likely_secret_makers(catalog: &Catalog<MemberId>) -> HashMap<Key, MemberId> {
    let mut makers = HashMap::default();
    for job in catalog.entries().filter(|entry| entry.key().is_job()) {
        for name in names_in_creating_roles(catalog, job) {
            let secret = job.key().sibling("", "Secret", name);
            if !job
                .facts
                .needs()
                .any(|need| need.fact.object() == Some(secret))
            {
                makers.insert(secret, job.id);
            }
        }
    }
    makers
}

/// The `resourceNames` in those roles of the Job that allow it to create Secrets.
fn names_in_creating_roles<'w>(
    catalog: &Catalog<'w, MemberId>,
    job: Entry<MemberId>,
) -> Vec<&'w str> {
    let Some(pod) = job.pod() else {
        return Vec::new();
    };
    let create = Access::new("create", "", "secrets", job.key().namespace);
    let mut names = Vec::new();
    for binding in catalog.bindings_naming(&pod.account(&job.key())) {
        if let Some(role) = catalog.get(&rbac::role_of(binding.resource))
            && rbac::grants(role.resource, &create)
        {
            for rule in role.resource.at("rules").items() {
                names.extend(rule.get("resourceNames").texts());
            }
        }
    }
    names
}
