//! What the API server requires before it accepts an object: its Namespace, its kind, and every fail-closed webhook.

use foldhash::{HashMap, HashSet};

use super::builder::{given, live};
use super::providers::Linker;
use crate::argo::UnitId;
use crate::argo::application::is_application_or_set;
use crate::graph::catalog::Entry;
use crate::graph::fact::{Certainty, Fact, Need, Via};
use crate::graph::members::{MemberId, Members};
use crate::graph::unit_graph::{Vertex, VertexId};
use crate::knowledge::plural;
use crate::kube::network::NAME_LABEL;
use crate::kube::webhook::{self, Request, Webhook};
use crate::kube::{Key, crd};

/// A fail-closed webhook whose backend comes up during the sync.
struct Guard<'w> {
    configuration: Entry<'w, MemberId>,
    webhook: Webhook<'w>,
    /// The vertex from which it answers.
    backend: VertexId,
}

/// A request that webhooks may refuse, and the vertex that depends on it.
struct Admission<'a> {
    request: &'a Request<'a>,
    vertex: VertexId,
    /// Builds the vertex for "this request comes before the configuration", whose webhooks then never see it.
    precedes: fn(MemberId, MemberId) -> Vertex,
}

pub fn link(linker: &mut Linker) {
    let members = linker.members;
    // Within one unit Argo CD hoists Namespaces, so they matter only between Applications.
    if !members.unit.children.is_empty() || members.spans_world() {
        link_namespaces(linker);
    }
    // Whether a request comes before a webhook is known only within one sync.
    let guards = if members.spans_world() {
        Vec::new()
    } else {
        guards(linker)
    };
    for entry in members.catalog.entries() {
        link_kind(linker, entry);
        if !guards.is_empty() {
            link_webhooks(linker, entry, &guards);
        }
    }
}

/// Makes the apply of each member depend on its Namespace, if that comes from another Application.
fn link_namespaces(linker: &mut Linker) {
    let members = linker.members;
    let creators = namespace_creators(linker);
    let mut providers: HashMap<Key, Option<VertexId>> = HashMap::default();
    for member in members
        .iter()
        .filter(|member| is_application_or_set(&member.key()))
    {
        // Argo CD reads Applications from namespaces that exist before it syncs anything.
        providers.insert(member.key().home(), None);
    }
    for entry in members.catalog.entries() {
        let namespace = entry.key().home();
        if namespace.name.is_empty() || has_namespace(members, members[entry.id].unit, &namespace) {
            continue;
        }
        let provider = providers.entry(namespace).or_insert_with(|| {
            let mut ways = creators.get(&namespace).cloned().unwrap_or_default();
            ways.extend(linker.resolve(Fact::Exists(namespace)));
            if members
                .world
                .live
                .entries()
                .any(|live| live.key().namespace == namespace.name)
            {
                ways.push(live());
            }
            linker.graph.any(ways)
        });
        if let Some(provider) = *provider {
            let offset = entry.resource.at("metadata.namespace").offset();
            let certainty =
                certainty_of_refusal(members, entry.id, |other| other.namespace == namespace.name);
            let need = Need::new(Fact::Exists(namespace), Via::Apply, offset).at_most(certainty);
            linker
                .graph
                .add_derived_need(linker.graph.applied(entry.id), provider, need);
        }
    }
}

/// For each Namespace, the applies of the Applications that make it with `CreateNamespace=true`.
fn namespace_creators(linker: &Linker) -> HashMap<Key, Vec<VertexId>> {
    let mut creators: HashMap<Key, Vec<VertexId>> = HashMap::default();
    let mut seen_units = HashSet::default();
    for member in linker.members.iter() {
        if seen_units.insert(member.unit)
            && let Some(namespace) = linker.members.world.units[member.unit].created_namespace()
        {
            let created = member
                .parent
                .map_or(given(), |parent| linker.graph.applied(parent));
            creators.entry(namespace).or_default().push(created);
        }
    }
    creators
}

/// Whether the unit holds the Namespace or has it created.
fn has_namespace(members: &Members, unit: UnitId, namespace: &Key) -> bool {
    let mut copies = members.catalog.with_key(namespace);
    copies.any(|copy| members[copy.id].unit == unit)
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
        || (members.is_own(entry.id) && !members.skips_dry_run(entry.id))
    {
        return;
    }
    let Some(served) = linker.resolve(Fact::KindServed(kind)) else {
        return;
    };
    let is_hoisted = members
        .catalog
        .definitions(kind)
        .any(|crd| members[crd.id].unit == member.unit);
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
    let certainty = certainty_of_refusal(members, entry.id, |other| {
        !skips_dry_run || other.kind_key() == kind
    });
    let need = Need::new(
        Fact::KindServed(kind),
        Via::Apply,
        entry.resource.at("kind").offset(),
    );
    linker.graph.add_derived_need(
        linker.graph.applied(entry.id),
        provider,
        need.at_most(certainty),
    );
}

/// How surely a refused member stays out. A child Application can read Healthy without it, and then the sync goes on.
fn certainty_of_refusal(
    members: &Members,
    id: MemberId,
    is_refused_too: impl Fn(&Key) -> bool,
) -> Certainty {
    let unit = members[id].unit;
    if members.is_own(id) || reads_missing(members, unit, &is_refused_too) {
        Certainty::Certain
    } else if members[id].facts.starts_pods() || may_give_up_empty(members, unit, &is_refused_too) {
        Certainty::Likely
    } else {
        Certainty::Passing
    }
}

/// Whether the unit's Application can spend its last retry with nothing applied.
fn may_give_up_empty(members: &Members, unit: UnitId, is_refused: impl Fn(&Key) -> bool) -> bool {
    let world = members.world;
    let gives_up = world.units[unit]
        .application()
        .is_some_and(|application| application.gives_up());
    gives_up
        && world
            .unit_entries(unit)
            .all(|entry| is_refused(&entry.key()))
}

/// Whether the health of the unit's Application is Missing while these of its resources are refused.
fn reads_missing(members: &Members, unit: UnitId, is_refused: impl Fn(&Key) -> bool) -> bool {
    let world = members.world;
    let mut resources = world.unit_entries(unit);
    if members.version.is_missing_only_when_empty() {
        return resources.all(|entry| is_refused(&entry.key()));
    }
    resources.any(|entry| world.is_missed(entry) && is_refused(&entry.key()))
}

fn guards<'w>(linker: &mut Linker<'_, 'w>) -> Vec<Guard<'w>> {
    let mut guards = Vec::new();
    for configuration in linker.members.catalog.entries() {
        if !webhook::is_configuration(&configuration.key()) {
            continue;
        }
        for webhook in webhook::fail_closed(configuration.resource) {
            let trusted = if webhook.has_ca_bundle() {
                None
            } else {
                linker.resolve(Fact::Trusted(configuration.key()))
            };
            let serving = linker.resolve(Fact::Serving(webhook.service));
            let backend = linker
                .graph
                .all(serving.into_iter().chain(trusted).collect());
            if backend != given() {
                guards.push(Guard {
                    configuration,
                    webhook,
                    backend,
                });
            }
        }
    }
    guards
}

/// Links the request that applies the member, and the one that creates its pods.
fn link_webhooks(linker: &mut Linker, entry: Entry<MemberId>, guards: &[Guard]) {
    let members = linker.members;
    let key = entry.key();
    let namespace = if key.is_namespace() { key } else { key.home() };
    let declared_namespace = match members.catalog.get(&namespace) {
        Some(new) => Some(new.resource),
        None => members.world.live.get(&namespace).map(|live| live.resource),
    };
    let knows_labels = declared_namespace.is_some();
    let mut namespace_labels = declared_namespace
        .map(|namespace| namespace.labels())
        .unwrap_or_default();
    namespace_labels
        .0
        .push((NAME_LABEL, namespace.name.as_str()));

    let definition = members
        .catalog
        .definitions(key.kind_key())
        .next()
        .map(|crd| crd.resource);
    let plural = definition.map_or_else(|| plural(&key.kind), |crd| crd::plural(crd).into());
    let is_cluster_scoped = entry.facts.kind.is_cluster_scoped
        || definition.is_some_and(|crd| crd::is_cluster_scoped(crd));
    let is_update = members.world.live_object(&key).is_some() && !entry.facts.directives.is_hook;
    let apply = Request {
        operation: if is_update { "UPDATE" } else { "CREATE" },
        group: &key.group,
        version: entry
            .resource
            .at("apiVersion")
            .str()
            .rsplit('/')
            .next()
            .unwrap_or(""),
        plural: &plural,
        labels: &entry.resource.labels(),
        namespace_labels: (!is_cluster_scoped || key.is_namespace()).then_some(&namespace_labels),
        is_namespaced: !is_cluster_scoped,
    };
    let admission = Admission {
        request: &apply,
        vertex: linker.graph.applied(entry.id),
        precedes: Vertex::Precedes,
    };
    link_admission(linker, entry, admission, guards, knows_labels);

    if let Some(creation) = entry.facts.pod_creation
        && !key.is_pod()
    {
        let create_pods = Request {
            operation: "CREATE",
            group: "",
            version: "v1",
            plural: "pods",
            labels: &entry.pod().map(|pod| pod.labels()).unwrap_or_default(),
            ..apply
        };
        let admission = Admission {
            request: &create_pods,
            vertex: linker.graph.milestone(entry.id, creation),
            precedes: Vertex::PodsPrecede,
        };
        link_admission(linker, entry, admission, guards, knows_labels);
    }
}

/// Makes a request depend on each guard that matches it: it must come first, or the backend must answer.
///
/// `knows_labels` says whether the labels of the member's Namespace are in the input.
fn link_admission(
    linker: &mut Linker,
    entry: Entry<MemberId>,
    admission: Admission,
    guards: &[Guard],
    knows_labels: bool,
) {
    let members = linker.members;
    let mut linked = Vec::new();
    for Guard {
        configuration,
        webhook,
        backend,
    } in guards
    {
        let is_same_cluster = configuration.key().cluster == entry.key().cluster;
        // What happens within one child Application is judged in that Application's own unit.
        let is_same_task = members[configuration.id].task == members[entry.id].task;
        if !is_same_cluster || is_same_task || !webhook.matches(admission.request) {
            continue;
        }
        if linked.contains(&(configuration.id, webhook.service)) {
            continue;
        }
        linked.push((configuration.id, webhook.service));

        let ahead = linker
            .graph
            .add((admission.precedes)(entry.id, configuration.id));
        let admitted = linker.graph.any(vec![ahead, *backend]).unwrap_or(given());
        let surely_matches = !webhook.has_conditions()
            && (knows_labels || webhook.selects_namespaces_only_by(NAME_LABEL));
        let certainty = if surely_matches {
            Certainty::Certain
        } else {
            Certainty::Likely
        };
        let need = Need::new(
            Fact::Admits(configuration.key()),
            Via::Webhook,
            entry.resource.name_offset(),
        );
        linker
            .graph
            .add_derived_need(admission.vertex, admitted, need.at_most(certainty));
    }
}
