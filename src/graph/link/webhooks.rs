//! Makes each request depend on the fail-closed webhooks that it is sent to.

use foldhash::HashSet;

use super::builder::given;
use super::guards::{Guard, Guards};
use super::providers::Linker;
use crate::graph::catalog::Entry;
use crate::graph::fact::{Certainty, Fact, Need, Via};
use crate::graph::members::MemberId;
use crate::graph::unit_graph::{Vertex, VertexId};
use crate::knowledge::plural;
use crate::kube::crd;
use crate::kube::network::NAME_LABEL;
use crate::kube::webhook::Request;

/// A request that webhooks may refuse, and the vertex that depends on it.
struct Admission<'a> {
    request: &'a Request<'a>,
    vertex: VertexId,
    /// Builds the vertex for "this request comes before the configuration", whose webhooks then never see it.
    precedes: fn(MemberId, MemberId) -> Vertex,
}

/// Links the request that applies the member, and the one that creates its pods.
pub fn link(linker: &mut Linker, entry: Entry<MemberId>, guards: &Guards) {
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
    guards: &Guards,
    knows_labels: bool,
) {
    let members = linker.members;
    let mut linked = HashSet::default();
    for Guard {
        configuration,
        webhook,
        backend,
    } in guards.candidates(admission.request)
    {
        let is_same_cluster = configuration.key().cluster == entry.key().cluster;
        // What happens within one child Application is judged in that Application's own unit.
        let is_same_task = members[configuration.id].task == members[entry.id].task;
        if !is_same_cluster || is_same_task || !webhook.matches(admission.request) {
            continue;
        }
        if !linked.insert((configuration.id, webhook.service)) {
            continue;
        }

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
