//! What must be there before a rebuild, because nothing that is synced provides it.

use std::cmp::Reverse;

use foldhash::HashSet;
use indexmap::{IndexMap, IndexSet};
use petgraph::Direction::Incoming;
use petgraph::visit::EdgeRef;

use super::app::{App, AppId};
use super::prerequisites::{Prerequisites, project_of};
use super::tree::AppTree;
use crate::argo::UnreadParts;
use crate::argo::application::{Application, is_application, is_application_or_set};
use crate::graph::{Certainty, Fact, Member, MemberId, Members, Need, UnitGraph, Via};
use crate::kube::{Key, KindKey, Name};

/// The name that rule files give to a cluster's default class.
const DEFAULT_CLASS: &str = "(default)";

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Missing {
    Object(Key),
    Kind(KindKey),
}

impl Missing {
    pub fn cluster(self) -> Name {
        match self {
            Self::Object(key) => key.cluster,
            Self::Kind(kind) => kind.cluster,
        }
    }
}

/// One thing that must be there first, and who needs it.
#[derive(Debug)]
pub struct Seed {
    pub missing: Missing,
    /// The objects that name it. Never empty.
    pub users: Vec<Key>,
    /// The apps of those objects.
    pub apps: Vec<AppId>,
    /// How many further objects depend on those in turn.
    pub further_objects: usize,
    /// The apps that only have such further objects.
    pub further_apps: Vec<AppId>,
    /// A source that was not read may provide it after all.
    pub may_be_unread: bool,
    /// Manifests that have it, but that no Application syncs.
    pub unsynced_holder: Option<String>,
    /// For a kind, a workload that probably registers its CRD when it starts.
    pub registrar: Option<Key>,
}

pub fn find(graph: &UnitGraph, tree: &AppTree, prerequisites: &Prerequisites) -> Vec<Seed> {
    let members = &graph.members;
    let mut users: IndexMap<Missing, IndexSet<MemberId>> = IndexMap::new();
    for &(member, need) in &graph.unprovided {
        if let Some(missing) = missing_for(members, &members[member], need) {
            users.entry(missing).or_default().insert(member);
        }
    }
    let namespaces = evident_namespaces(tree);
    for member in members.iter().filter(|member| member.is_applied()) {
        for missing in implied_needs(member) {
            let is_evident = matches!(missing, Missing::Object(key) if namespaces.contains(&key));
            if !is_evident && is_missing(members, missing) {
                users.entry(missing).or_default().insert(member.id);
            }
        }
        if let Some(project) = missing_project(tree, prerequisites, member) {
            users
                .entry(Missing::Object(project))
                .or_default()
                .insert(member.id);
        }
    }
    let mut seeds: Vec<Seed> = users
        .into_iter()
        .map(|(missing, users)| describe(graph, tree, missing, &users))
        .collect();
    if tree.apps.iter().any(App::may_hide_applications) {
        for seed in &mut seeds {
            seed.may_be_unread = true;
        }
    }
    seeds.sort_by_key(|seed| {
        let reach = seed.apps.len() + seed.further_apps.len();
        (seed.may_be_unread, Reverse(reach))
    });
    seeds
}

/// What a need that nothing meets asks for. None where it may well be met some other way.
fn missing_for(members: &Members, user: &Member, need: &Need) -> Option<Missing> {
    let is_idle = user.facts.kind.pod_path.is_some()
        && !user.facts.starts_pods()
        && user.key().kind != "CronJob";
    if let (Via::Source, Fact::KindServed(kind)) = (need.via, need.fact) {
        return Some(Missing::Kind(kind));
    }
    // A host name in a script may be no Service at all, and a Service may be one that an operator makes.
    let is_guess = matches!(need.via, Via::Command | Via::Probe | Via::Connection);
    let key = need.referred_object().filter(|_| !is_guess && !is_idle)?;
    let is_state = matches!(need.fact, Fact::Filled(_) | Fact::Trusted(_));
    let is_seed =
        !is_state && key.name != DEFAULT_CLASS && !["Service", "AppProject"].contains(&&*key.kind);
    Some(Missing::Object(key)).filter(|&missing| is_seed && is_missing(members, missing))
}

/// What a member needs without saying so: its kind and its Namespace.
fn implied_needs(member: &Member) -> Vec<Missing> {
    let key = member.key();
    let mut needs = Vec::new();
    if !member.resource.awaits_its_api {
        needs.push(Missing::Kind(key.kind_key()));
    }
    if !key.namespace.is_empty() {
        needs.push(Missing::Object(key.home()));
    }
    needs
}

/// The project of an Application, if nothing provides it or only that Application's own sync does.
fn missing_project(tree: &AppTree, prerequisites: &Prerequisites, member: &Member) -> Option<Key> {
    let project = project_of(tree.members.world, member)?;
    let owner = tree.owner(member.id);
    // A second copy of an Application defines no app.
    let is_definition = tree.apps[owner]
        .key
        .is_some_and(|key| key.name == member.key().name);
    let is_provided = if is_definition {
        !prerequisites.projects(tree, owner, &project).is_empty()
    } else {
        prerequisites.has_project(&project)
    };
    (!is_provided).then_some(project)
}

/// The Namespaces that need no manifest: Argo CD's own, and those that an Application creates.
fn evident_namespaces(tree: &AppTree) -> HashSet<Key> {
    let members = tree.members;
    let world = members.world;
    let mut namespaces = HashSet::default();
    for member in members.iter() {
        if is_application_or_set(&member.key()) {
            namespaces.insert(member.key().home());
        }
        if is_application(&member.key())
            && let Some(created) = Application::of(member.resource).created_namespace()
        {
            let cluster = tree.cluster_named(created.cluster);
            namespaces.insert(Key { cluster, ..created });
        }
    }
    let units = world.own_units();
    namespaces.extend(units.filter_map(|(_, unit)| unit.created_namespace()));
    namespaces
}

fn is_missing(members: &Members, missing: Missing) -> bool {
    let world = members.world;
    let catalog = &members.catalog;
    match missing {
        Missing::Object(key) => {
            // What is applied by hand, and names no namespace, may go to any.
            let unplaced = Key {
                namespace: Name::default(),
                ..key
            };
            !world.is_given(&key) && !catalog.provides(&key) && !catalog.provides(&unplaced)
        }
        Missing::Kind(kind) => {
            let mut synced = world
                .stand_ins
                .sources
                .iter()
                .filter(|it| it.owner.is_some());
            !world.is_given_kind(kind)
                && catalog.definitions(kind).next().is_none()
                && catalog.installers(kind, world.knowledge).is_empty()
                && !synced.any(|stand_in| stand_in.serves(kind))
        }
    }
}

fn describe(
    graph: &UnitGraph,
    tree: &AppTree,
    missing: Missing,
    users: &IndexSet<MemberId>,
) -> Seed {
    let members = &graph.members;
    let further = dependants(graph, users);
    let apps: IndexSet<AppId> = users.iter().map(|&user| tree.owner(user)).collect();
    let mut further_apps: IndexSet<AppId> = further.iter().map(|&id| tree.owner(id)).collect();
    further_apps.sort();
    Seed {
        missing,
        users: users.iter().map(|&user| members.key(user)).collect(),
        further_objects: further.len(),
        further_apps: further_apps.difference(&apps).copied().collect(),
        may_be_unread: may_be_unread(members, missing)
            || apps.iter().any(|&app| !tree.apps[app].is_read()),
        apps: apps.into_iter().collect(),
        unsynced_holder: unsynced_holder(tree, missing),
        registrar: match missing {
            Missing::Kind(kind) => {
                let any_object = kind.object(Name::default(), Name::default());
                members
                    .catalog
                    .registrar(&any_object)
                    .map(|entry| entry.key())
            }
            Missing::Object(_) => None,
        },
    }
}

/// The other members that need one of these, directly or in turn.
fn dependants(graph: &UnitGraph, users: &IndexSet<MemberId>) -> IndexSet<MemberId> {
    let mut pending: Vec<_> = users.iter().flat_map(|&id| graph.vertices_of(id)).collect();
    let mut visited: HashSet<_> = pending.iter().copied().collect();
    let mut found = IndexSet::new();
    while let Some(vertex) = pending.pop() {
        for edge in graph.vertices.edges_directed(vertex, Incoming) {
            let dependant = graph.vertices[edge.source()].member();
            // That a parent waits for the health of its child is order, and no need.
            let is_parent =
                dependant.is_some_and(|id| is_application_or_set(&graph.members.key(id)));
            let need = edge.weight().need();
            let is_needed = need.is_none_or(|need| {
                need.certainty > Certainty::Optional && need.via != Via::Webhook
            });
            if is_needed && !is_parent && visited.insert(edge.source()) {
                found.extend(dependant);
                pending.push(edge.source());
            }
        }
    }
    found
}

fn may_be_unread(members: &Members, missing: Missing) -> bool {
    let world = members.world;
    let mut unread = world.stand_ins.unread.values();
    match missing {
        Missing::Kind(kind) => unread.any(|parts| parts.may_define(kind)),
        Missing::Object(key) if key.is_namespace() => {
            world.stand_ins.open_namespaces.contains(&key)
        }
        Missing::Object(key) if key.namespace.is_empty() => {
            unread.any(|parts| key.kind.ends_with("Class") || matches!(parts, UnreadParts::Unknown))
        }
        Missing::Object(key) => world.may_be_unread(&key),
    }
}

fn unsynced_holder(tree: &AppTree, missing: Missing) -> Option<String> {
    let world = tree.members.world;
    let holder = match missing {
        Missing::Object(key) => world.all.get(&key),
        Missing::Kind(kind) => {
            let mut stand_ins = world.stand_ins.sources.iter();
            if let Some(stand_in) = stand_ins.find(|stand_in| stand_in.serves(kind)) {
                return Some(stand_in.unit.clone());
            }
            world.all.definitions(kind).next()
        }
    };
    let unit = holder
        .map(|entry| entry.id)
        .filter(|&unit| !tree.syncs(unit))?;
    Some(world.units[unit].name.clone())
}
