//! Makes each request depend on the fail-closed webhooks that it is sent to.

use foldhash::HashSet;

use super::guards::{self, Guard, Guards};
use super::providers::Linker;
use super::scope::Scope;
use crate::confidence::Confidence;
use crate::facts::{Entry, Fact, Need, Via};
use crate::graph::member_set::MemberId;
use crate::graph::vertices::{Vertex, VertexId};
use crate::kube::crd;
use crate::kube::network::NAME_LABEL;
use crate::kube::webhook::Request;

/// Which of a member's requests.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Sent {
    Apply,
    /// Its controller creates them a moment later.
    Pods,
}

/// Goes through all requests in their order, and registers each webhook on the way.
pub fn link(linker: &mut Linker) {
    let mut waiting = guards::find(linker);
    if waiting.is_empty() {
        return;
    }
    let members = linker.members;
    let schedule = linker.scope.schedule();
    let place_of = |member, sent| {
        let mut place = schedule?.place_of(member);
        if sent == Sent::Pods {
            place.position = u32::MAX;
        }
        Some(place)
    };
    let mut requests = Vec::new();
    for entry in members.catalog.entries() {
        requests.push((entry, Sent::Apply));
        if entry.facts.starts_pods() && !entry.key().is_pod() {
            requests.push((entry, Sent::Pods));
        }
    }
    requests.sort_by_key(|&(entry, sent)| place_of(entry.id, sent));
    waiting.sort_by_key(|guard| place_of(guard.configuration.id, Sent::Apply));

    let mut waiting = waiting.into_iter().peekable();
    let mut guards = Guards::default();
    for (entry, sent) in requests {
        let now = place_of(entry.id, sent);
        let is_there = |guard: &Guard| place_of(guard.configuration.id, Sent::Apply) <= now;
        while let Some(guard) = waiting.next_if(is_there) {
            guards.register(guard, members);
        }
        link_request(linker, entry, sent, &mut guards);
    }
}

fn link_request(linker: &mut Linker, entry: Entry<MemberId>, sent: Sent, guards: &mut Guards) {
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

    let definition = members.catalog.definitions(key.kind_key()).next();
    let plural = members.catalog.plural_of(key.kind_key());
    let is_cluster_scoped = entry.facts.kind.is_cluster_scoped
        || definition.is_some_and(|crd| crd::is_cluster_scoped(crd.resource));
    let is_update =
        members.world.live.still_there(&key).is_some() && !entry.facts.directives.is_hook;
    let api_version = entry.resource.at("apiVersion").str();
    let mut request = Request {
        operation: if is_update { "UPDATE" } else { "CREATE" },
        group: &key.group,
        version: api_version.rsplit('/').next().unwrap_or(""),
        plural: &plural,
        labels: entry.resource.labels(),
        namespace_labels: (!is_cluster_scoped || key.is_namespace()).then_some(&namespace_labels),
        is_namespaced: !is_cluster_scoped,
    };
    let mut vertex = linker.graph.applied(entry.id);
    if let Some(creation) = entry.facts.pod_creation.filter(|_| sent == Sent::Pods) {
        vertex = linker.graph.milestone(entry.id, creation);
        request = Request {
            operation: "CREATE",
            group: "",
            version: "v1",
            plural: "pods",
            labels: entry.pod().map(|pod| pod.labels()).unwrap_or_default(),
            ..request
        };
    }
    let scope = linker.scope;
    let mut linked = HashSet::default();
    let counts = |guard: &Guard| is_judged_here(scope, entry, guard);
    for guard in guards.matching(entry.id, &request, counts) {
        if linked.insert((guard.configuration.id, guard.webhook.service)) {
            let (provider, confidence) = way_past(linker, entry.id, sent, guard);
            let surely_matches = !guard.webhook.has_conditions()
                && (knows_labels || guard.webhook.selects_namespaces_only_by(NAME_LABEL));
            let fact = Fact::Admits(guard.configuration.key());
            let need = Need::new(fact, Via::Webhook, entry.resource.name_offset());
            let need = need.at_most(confidence.min(Confidence::certain_if(surely_matches)));
            linker.graph.add_derived_need(vertex, provider, need);
        }
    }
}

/// What happens within one Application is judged in that Application's own unit.
fn is_judged_here(scope: Scope, entry: Entry<MemberId>, guard: &Guard) -> bool {
    let [sender, configuration] = [entry.id, guard.configuration.id].map(|id| &scope.members()[id]);
    sender.key().cluster == configuration.key().cluster
        && match scope {
            Scope::Unit(..) => sender.task != configuration.task,
            Scope::Cluster(_) => sender.unit != configuration.unit,
        }
}

/// What lets a request through, and how sure it is that the request comes after the webhook at all.
fn way_past(
    linker: &mut Linker,
    sender: MemberId,
    sent: Sent,
    guard: &Guard,
) -> (VertexId, Confidence) {
    let configuration = guard.configuration.id;
    let Some(schedule) = linker.scope.schedule() else {
        let ahead = linker.graph.add(Vertex::Precedes(sender, configuration));
        let either = linker.graph.any(vec![ahead, guard.backend]);
        return (either.unwrap_or(ahead), Confidence::Likely);
    };
    // Within one step, pods may still win.
    let may_win = sent == Sent::Pods && !schedule.is_in_earlier_step(configuration, sender);
    (guard.backend, Confidence::certain_if(!may_win))
}
