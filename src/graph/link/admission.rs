//! What the API server requires before it accepts an object: its Namespace, its kind, and every fail-closed webhook.

use foldhash::{HashMap, HashSet};

use super::builder::{given, live};
use super::providers::Linker;
use super::scope::Scope;
use super::webhooks;
use crate::argo::UnitId;
use crate::argo::application::Application;
use crate::confidence::Confidence;
use crate::facts::{Entry, Fact, Need, Via};
use crate::graph::member_set::{MemberId, MemberSet};
use crate::graph::vertices::{Vertex, VertexId};
use crate::kube::Key;
use crate::world::Supply;

pub fn link(linker: &mut Linker) {
    let members = linker.members;
    // Within one unit Argo CD hoists Namespaces, so they matter only between Applications.
    if !matches!(linker.scope, Scope::Unit(own, _) if own.unit.children.is_empty()) {
        link_namespaces(linker);
    }
    for entry in members.catalog.entries() {
        link_kind(linker, entry);
    }
    webhooks::link(linker);
}

/// Makes the apply of each member depend on its Namespace, if that comes from another Application.
fn link_namespaces(linker: &mut Linker) {
    let members = linker.members;
    let creators = namespace_creators(linker);
    let mut providers: HashMap<Key, Option<VertexId>> = HashMap::default();
    for entry in members.catalog.entries() {
        let namespace = entry.key().home();
        if namespace.name.is_empty() || has_namespace(members, members[entry.id].unit, &namespace) {
            continue;
        }
        let provider = providers.entry(namespace).or_insert_with(|| {
            if matches!(members.world.supply(Fact::Exists(namespace)), Supply::Given) {
                return None;
            }
            let mut ways = creators.get(&namespace).cloned().unwrap_or_default();
            ways.extend(linker.resolve(Fact::Exists(namespace)));
            let mut live_objects = members.world.live.entries();
            if live_objects.any(|live| live.key().namespace == namespace.name) {
                ways.push(live());
            }
            linker.graph.any(ways)
        });
        if let Some(provider) = *provider {
            let offset = entry.resource.at("metadata.namespace").offset();
            let confidence =
                confidence_of_refusal(members, entry.id, |other| other.namespace == namespace.name);
            let need = Need::new(Fact::Exists(namespace), Via::Apply, offset).at_most(confidence);
            let applied = linker.graph.applied(entry.id);
            linker.graph.add_derived_need(applied, provider, need);
        }
    }
}

/// For each Namespace, when the Applications make it that have `CreateNamespace=true`.
fn namespace_creators(linker: &mut Linker) -> HashMap<Key, Vec<VertexId>> {
    let mut creators: HashMap<Key, Vec<VertexId>> = HashMap::default();
    let mut seen_units = HashSet::default();
    for member in linker.members.iter() {
        if seen_units.insert(member.unit)
            && let Some(namespace) = linker.members.world.units[member.unit].created_namespace()
        {
            let created = match (linker.scope, member.parent) {
                (Scope::Cluster(_), _) => linker.graph.add(Vertex::Begun(member.unit)),
                (Scope::Unit(..), Some(parent)) => linker.graph.applied(parent),
                (Scope::Unit(..), None) => given(),
            };
            creators.entry(namespace).or_default().push(created);
        }
    }
    creators
}

/// Whether the unit holds the Namespace or has it created.
fn has_namespace(members: &MemberSet, unit: UnitId, namespace: &Key) -> bool {
    members.unit_holds(unit, namespace)
        || members.world.units[unit].created_namespace() == Some(*namespace)
}

/// Makes the member's apply depend on its kind being served, unless Argo CD hoists the CRD or another unit has it.
fn link_kind(linker: &mut Linker, entry: Entry<MemberId>) {
    let members = linker.members;
    let world = members.world;
    let member = &members[entry.id];
    let kind = entry.key().kind_key();
    // An unknown kind without the option fails the validation before any step, which is not a matter of order.
    if !kind.group.contains('.')
        || entry.resource.awaits_its_api
        || world.knowledge.comes_before_argo(kind)
        || (members.is_own(entry.id) && !members.skips_dry_run(entry.id))
    {
        return;
    }
    let Some(served) = linker.resolve(Fact::KindServed(kind)) else {
        return;
    };
    let mut definitions = members.catalog.definitions(kind);
    let is_hoisted = definitions.any(|crd| members[crd.id].unit == member.unit);
    if is_hoisted || served == given() {
        return;
    }
    if members.is_defined_elsewhere(kind) || world.may_define_unread(member.unit, kind) {
        return;
    }
    let mut ways = vec![served];
    if world.live.has_kind(kind) {
        ways.push(live());
    }
    let provider = linker.graph.any(ways).unwrap_or(given());

    let skips_dry_run =
        member.directives.options.skip_dry_run || world.units[member.unit].options().skip_dry_run;
    // A failed validation stops the whole Application, and a failed apply only the objects of that kind.
    let confidence = confidence_of_refusal(members, entry.id, |other| {
        !skips_dry_run || other.kind_key() == kind
    });
    let offset = entry.resource.at("kind").offset();
    let need = Need::new(Fact::KindServed(kind), Via::Apply, offset).at_most(confidence);
    let applied = linker.graph.applied(entry.id);
    linker.graph.add_derived_need(applied, provider, need);
}

/// How surely a refused member stays out. A child Application can read Healthy without it, and then the sync goes on.
fn confidence_of_refusal(
    members: &MemberSet,
    id: MemberId,
    is_refused_too: impl Fn(&Key) -> bool,
) -> Confidence {
    if members.is_own(id) {
        return Confidence::Certain;
    }
    let world = members.world;
    let unit = members[id].unit;
    let stays_empty = || {
        world
            .unit_entries(unit)
            .all(|entry| is_refused_too(&entry.key()))
    };
    let reads_missing = if members.version.is_missing_only_when_empty() {
        stays_empty()
    } else {
        let mut resources = world.unit_entries(unit);
        resources.any(|entry| world.is_missed(entry) && is_refused_too(&entry.key()))
    };
    // Its Application can spend its last retry with nothing applied.
    let application = world.units[unit].application();
    let may_give_up_empty = || application.is_some_and(Application::gives_up) && stays_empty();
    if reads_missing {
        Confidence::Certain
    } else if members[id].facts.starts_pods() || may_give_up_empty() {
        Confidence::Likely
    } else {
        Confidence::Possible
    }
}
