//! What must be there before a rebuild, because nothing that is synced provides it.

use std::cmp::Reverse;

use foldhash::{HashMap, HashSet};
use indexmap::{IndexMap, IndexSet};
use petgraph::Direction::Incoming;
use petgraph::visit::EdgeRef;

use super::app::{App, AppId};
use super::app_tree::AppTree;
use super::prerequisites::{Prerequisites, project_of};
use super::script::Setting;
use crate::argo::UnitId;
use crate::argo::application::is_application_or_set;
use crate::confidence::Confidence;
use crate::facts::{ControllerKey, Fact, Need, Via};
use crate::graph::{Graph, Member, MemberId, MemberSet};
use crate::kube::{Key, KindKey, Name, webhook};
use crate::world::{Supply, Way, World};

/// The name that rule files give to a cluster's default class.
const DEFAULT_CLASS: &str = "(default)";

const STORAGE: &str = "storage.k8s.io";

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Missing {
    Object(Key),
    /// The object is there, with other keys.
    Key(Key, Name),
    Kind(KindKey),
    /// The CRDs are there, without what acts on their objects.
    Controller(ControllerKey),
}

impl Missing {
    pub fn cluster(self) -> Name {
        match self {
            Self::Object(key) | Self::Key(key, _) => key.cluster,
            Self::Kind(kind) => kind.cluster,
            Self::Controller(controller) => controller.cluster,
        }
    }

    fn fact(self) -> Fact {
        match self {
            Self::Object(key) => Fact::Exists(key),
            Self::Key(object, key) => Fact::HasKey(object, key),
            Self::Kind(kind) => Fact::KindServed(kind),
            Self::Controller(controller) => Fact::ControllerRunning(controller),
        }
    }
}

/// One thing that must be there first, and who needs it.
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

pub fn find(setting: Setting) -> Vec<Seed> {
    let Setting { graph, tree, .. } = setting;
    let members = &graph.members;
    let mut users: IndexMap<Missing, IndexSet<MemberId>> = IndexMap::new();
    let mut answers = HashMap::default();
    let mut add = |user: MemberId, missing: Missing| {
        let answer = answers.entry(missing);
        if *answer.or_insert_with(|| is_missing(tree, missing)) {
            users.entry(missing).or_default().insert(user);
        }
    };
    for &(member, need) in &graph.unprovided {
        if let Some(missing) = wanted_by(&members[member], need, members.world) {
            add(member, missing);
        }
    }
    for member in members.applied() {
        for missing in implied_needs(members, member) {
            add(member.id, missing);
        }
    }
    for member in members.applied() {
        if let Some(project) = missing_project(tree, setting.prerequisites, member) {
            let missing = Missing::Object(project);
            users.entry(missing).or_default().insert(member.id);
        }
    }
    let may_hide_anything = tree.apps.iter().any(App::may_hide_applications);
    let mut seeds = Vec::new();
    for (missing, users) in users {
        let mut seed = describe(graph, tree, missing, &users);
        seed.may_be_unread |= may_hide_anything;
        seeds.push(seed);
    }
    seeds.sort_by_key(|seed| {
        let reach = seed.apps.len() + seed.further_apps.len();
        (seed.may_be_unread, Reverse(reach))
    });
    seeds
}

/// What a need that nothing meets asks for. None where it may well be met some other way.
fn wanted_by(user: &Member, need: &Need, world: &World) -> Option<Missing> {
    match need.fact {
        Fact::KindServed(kind) if need.via == Via::Source => return Some(Missing::Kind(kind)),
        // Where its CRD is missing too, that says enough.
        Fact::ControllerRunning(controller) => {
            return has_written_crd(world, user).then_some(Missing::Controller(controller));
        }
        _ => {}
    }
    // A host name in a script may be no Service at all, and a Service may be one that an operator makes.
    let is_guess = matches!(need.via, Via::Command | Via::Probe | Via::Connection);
    let key = need
        .referred_object()
        .filter(|_| !is_guess && !is_idle(user))?;
    let is_state = matches!(need.fact, Fact::Filled(_) | Fact::Trusted(_));
    let is_seed =
        !is_state && key.name != DEFAULT_CLASS && !["Service", "AppProject"].contains(&&*key.kind);
    is_seed.then_some(Missing::Object(key))
}

fn is_idle(user: &Member) -> bool {
    user.facts.has_idle_pods() && user.key().kind != "CronJob"
}

fn has_written_crd(world: &World, member: &Member) -> bool {
    let supply = world.supply(Fact::KindServed(member.key().kind_key()));
    matches!(supply, Supply::Unit(_, Way::Written))
}

/// What a member needs without an edge in the graph.
fn implied_needs(members: &MemberSet, member: &Member) -> Vec<Missing> {
    let key = member.key();
    let mut needs = Vec::new();
    if !member.resource.awaits_its_api {
        needs.push(Missing::Kind(key.kind_key()));
    }
    if !key.namespace.is_empty() {
        needs.push(Missing::Object(key.home()));
    }
    for need in member.facts.needs().filter(|_| !is_idle(member)) {
        if let Fact::HasKey(object, key) = need.fact
            && need.confidence >= Confidence::Likely
            && members.catalog.provides(&object)
        {
            needs.push(Missing::Key(object, key));
        }
    }
    if webhook::is_configuration(&key) {
        needs.extend(
            webhook::fail_closed(member.resource).map(|webhook| Missing::Object(webhook.service)),
        );
    }
    needs.extend(unknown_operator(members, member).map(Missing::Controller));
    needs.extend(
        storage_for(members, member)
            .into_iter()
            .map(Missing::Object),
    );
    needs
}

/// The operator of an object whose health Argo CD checks, where no rule file names one and no workload may be it.
fn unknown_operator(members: &MemberSet, member: &Member) -> Option<ControllerKey> {
    let key = member.key();
    if member.facts.controllers().next().is_some()
        || members.health_check(member.id) != Some(Confidence::Certain)
        || !has_written_crd(members.world, member)
    {
        return None;
    }
    let plural = members.catalog.plural_of(key.kind_key());
    let is_operated = |resource: &str| !members.catalog.operators_of(&key, resource).is_empty();
    let has_operator = is_operated(&format!("{plural}/status")) || is_operated(&plural);
    (!has_operator).then(|| ControllerKey::operator_of(&key))
}

/// For each claim of the member, the default class if it names none, or else the driver of its class.
fn storage_for(members: &MemberSet, member: &Member) -> Vec<Key> {
    let resource = member.resource;
    let own_claim = resource.key.is_claim().then(|| resource.root());
    let mut needs = Vec::new();
    let templates = resource.at("spec.volumeClaimTemplates").items();
    let claims = own_claim.into_iter().chain(templates);
    for claim in claims.filter(|claim| !claim.at("spec.volumeName").exists()) {
        let name = claim.at("spec.storageClassName");
        if let Some(class) = members.catalog.storage_class(&resource.key, name) {
            let driver = class.at("provisioner").filled();
            needs.extend(driver.map(|driver| resource.key.global(STORAGE, "CSIDriver", driver)));
        } else if !name.exists() {
            needs.push(resource.key.global(STORAGE, "StorageClass", DEFAULT_CLASS));
        }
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

/// Whether nothing that a rebuild applies is known to supply it.
fn is_missing(tree: &AppTree, missing: Missing) -> bool {
    let members = tree.members;
    let is_synced = |supply| match supply {
        Supply::Unit(entry, _) => tree.syncs(entry.id),
        Supply::StandIn(stand_in) => stand_in.owner.is_some(),
        other => other.is_known(),
    };
    let is_supplied = |fact| members.world.supplies(fact).any(is_synced);
    match missing {
        _ if is_supplied(missing.fact()) => false,
        Missing::Object(driver) if driver.kind == "CSIDriver" => {
            !runs_provisioner(members, &driver)
        }
        // What is applied by hand, and names no namespace, may go to any.
        Missing::Object(key) => !is_supplied(Fact::Exists(key.in_namespace(Some("")))),
        _ => true,
    }
}

/// A provisioner need not register a CSIDriver. Kubernetes has some built in, and the others get their name as a setting
/// or come in one unit with their class.
fn runs_provisioner(members: &MemberSet, driver: &Key) -> bool {
    let kind = KindKey::new(driver.cluster, STORAGE, "StorageClass");
    let classes = members.catalog.of_kind(kind);
    let own_classes = classes.filter(|class| class.resource.at("provisioner").is(&driver.name));
    let units: Vec<UnitId> = own_classes.map(|class| members[class.id].unit).collect();
    let may_be_it = |member: &Member| {
        let text = member.resource.document.text();
        member.facts.keeps_pods_running()
            && (units.contains(&member.unit) || text.contains(&*driver.name))
    };
    driver.name.split('/').next() == Some("kubernetes.io") || members.iter().any(may_be_it)
}

fn describe(graph: &Graph, tree: &AppTree, missing: Missing, users: &IndexSet<MemberId>) -> Seed {
    let members = &graph.members;
    let further = dependants(graph, users);
    let supplies: Vec<Supply> = members.world.supplies(missing.fact()).collect();
    let apps: IndexSet<AppId> = users.iter().map(|&user| tree.owner(user)).collect();
    let mut further_apps: IndexSet<AppId> = further.iter().map(|&id| tree.owner(id)).collect();
    further_apps.sort();
    let is_unread = |supply: &Supply| matches!(supply, Supply::MaybeUnread(_));
    Seed {
        missing,
        users: users.iter().map(|&user| members.key(user)).collect(),
        further_objects: further.len(),
        further_apps: further_apps.difference(&apps).copied().collect(),
        may_be_unread: supplies.iter().any(is_unread)
            || apps.iter().any(|&app| !tree.apps[app].is_read()),
        apps: apps.into_iter().collect(),
        unsynced_holder: match supplies.first() {
            Some(Supply::Unit(entry, _)) if !tree.syncs(entry.id) => {
                Some(members.world.units[entry.id].name.clone())
            }
            Some(Supply::StandIn(stand_in)) => Some(stand_in.unit.clone()),
            _ => None,
        },
        registrar: match missing {
            Missing::Kind(kind) => {
                let any_object = kind.object(Name::default(), Name::default());
                members
                    .catalog
                    .registrar(&any_object)
                    .map(|entry| entry.key())
            }
            _ => None,
        },
    }
}

/// The other members that need one of these, directly or in turn.
fn dependants(graph: &Graph, users: &IndexSet<MemberId>) -> IndexSet<MemberId> {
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
                need.confidence > Confidence::Optional && need.via != Via::Webhook
            });
            if is_needed && !is_parent && visited.insert(edge.source()) {
                found.extend(dependant);
                pending.push(edge.source());
            }
        }
    }
    found
}
