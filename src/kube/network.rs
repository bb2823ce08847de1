//! Whether a NetworkPolicy lets a pod reach the API server, or another pod.

use super::{Key, Labels, Resource, Selector};
use crate::text::wildcard;
use crate::yaml::Node;

/// The ports on which API servers usually listen.
const API_PORTS: [i64; 4] = [443, 6443, 8443, 16443];

/// What one policy does to connections from its pods to the API server.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum ApiEgress {
    /// The policy is about ingress only.
    Untouched,
    Allowed,
    /// They are blocked, unless another policy allows them.
    Blocked,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Direction {
    Ingress,
    Egress,
}

impl Direction {
    /// The path of a policy's rules, and the field of each that lists its peers.
    fn fields(self) -> (&'static str, &'static str) {
        match self {
            Self::Ingress => ("spec.ingress", "from"),
            Self::Egress => ("spec.egress", "to"),
        }
    }
}

/// Which pods one peer of a rule can select.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum PeerClass<'d> {
    /// Their labels do not matter.
    Any,
    Labelled(&'d str, &'d str),
    /// Their labels matter in some other way.
    Other,
}

/// The pods at the other end of a connection.
pub struct Peer<'d> {
    pub namespace: &'d str,
    pub labels: Labels<'d>,
    /// None where the Namespace is not in the input.
    pub namespace_labels: Option<Labels<'d>>,
}

/// Kubernetes puts this label on every Namespace.
pub const NAME_LABEL: &str = "kubernetes.io/metadata.name";

/// The labels that controllers and platforms put on pods and Namespaces, which no manifest shows.
const ADDED_LABELS: [&str; 8] = [
    "job-name",
    "batch.kubernetes.io/*",
    "statefulset.kubernetes.io/*",
    "apps.kubernetes.io/*",
    "*-hash",
    "*.istio.io/*",
    "*.cattle.io/*",
    "*.openshift.io/*",
];

/// Whether the policy shuts out all connections in that direction that no policy allows.
pub fn limits(policy: &Resource, direction: Direction) -> bool {
    let types = policy.at("spec.policyTypes");
    match direction {
        Direction::Ingress => types.is_empty() || types.texts().any(|name| name == "Ingress"),
        Direction::Egress if types.is_empty() => !policy.at("spec.egress").is_empty(),
        Direction::Egress => types.texts().any(|name| name == "Egress"),
    }
}

/// Whether the policy may allow a connection with the peer on one of the ports. No ports stands for any.
pub fn may_allow(policy: &Resource, direction: Direction, peer: &Peer, ports: &[i64]) -> bool {
    allows(policy, direction, ports, |item| {
        may_select(item, policy, peer)
    })
}

/// A rule that lists no peers or no ports allows all.
fn allows(
    policy: &Resource,
    direction: Direction,
    ports: &[i64],
    may_be_peer: impl Fn(Node) -> bool,
) -> bool {
    let (rules, side) = direction.fields();
    policy.at(rules).items().any(|rule| {
        let peers = rule.get(side);
        let listed = rule.get("ports");
        let allows_peer = peers.is_empty() || peers.items().any(&may_be_peer);
        let allows_port = listed.is_empty()
            || ports.is_empty()
            || listed.items().any(|port| may_be_one_of(port, ports));
        allows_peer && allows_port
    })
}

/// The class of each peer that the policy may allow.
pub fn peer_classes(policy: &Resource, direction: Direction) -> Vec<PeerClass<'_>> {
    let (rules, side) = direction.fields();
    let mut classes = Vec::new();
    for peers in policy.at(rules).items().map(|rule| rule.get(side)) {
        if peers.is_empty() {
            classes.push(PeerClass::Any);
        }
        for peer in peers.items() {
            let selector = Selector::of(peer.get("podSelector"));
            classes.push(match selector.required_label() {
                _ if selector.is_empty() || selector.keys().any(is_added) => PeerClass::Any,
                Some((key, value)) => PeerClass::Labelled(key, value),
                None => PeerClass::Other,
            });
        }
    }
    classes
}

fn is_added(label: &str) -> bool {
    ADDED_LABELS.iter().any(|pattern| wildcard(pattern, label))
}

fn may_select(item: Node, policy: &Resource, peer: &Peer) -> bool {
    let namespaces = Selector::of(item.get("namespaceSelector"));
    let is_in_namespace = match &peer.namespace_labels {
        _ if item.get("namespaceSelector").is_null() => policy.key.namespace == peer.namespace,
        Some(labels) => may_match(&namespaces, labels),
        None => {
            namespaces.keys().any(|key| key != NAME_LABEL)
                || namespaces.matches(&Labels(vec![(NAME_LABEL, peer.namespace)]))
        }
    };
    // The address of a pod is not known offline.
    item.get("ipBlock").exists()
        || (is_in_namespace && may_match(&Selector::of(item.get("podSelector")), &peer.labels))
}

fn may_match(selector: &Selector, written: &Labels) -> bool {
    selector.matches(written) || selector.keys().any(is_added)
}

pub fn is_policy(key: &Key) -> bool {
    key.is("networking.k8s.io", "NetworkPolicy")
}

pub fn pod_selector(policy: &Resource) -> Selector<'_> {
    Selector::of(policy.at("spec.podSelector"))
}

pub fn api_egress(policy: &Resource) -> ApiEgress {
    if !limits(policy, Direction::Egress) {
        ApiEgress::Untouched
    } else if allows(policy, Direction::Egress, &API_PORTS, may_be_api_server) {
        ApiEgress::Allowed
    } else {
        ApiEgress::Blocked
    }
}

/// The server's address is unknown offline, so every peer that could be it counts.
fn may_be_api_server(peer: Node) -> bool {
    peer.get("ipBlock").exists() || peer.get("namespaceSelector").exists()
}

/// A port that has a name or no number at all could be any, so it counts.
fn may_be_one_of(port: Node, wanted: &[i64]) -> bool {
    if port.get("protocol").is("UDP") {
        return false;
    }
    let Some(first) = port.get("port").int() else {
        return true;
    };
    let last = port.get("endPort").int().unwrap_or(first);
    wanted.iter().any(|number| (first..=last).contains(number))
}
