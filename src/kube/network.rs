//! Whether a NetworkPolicy lets a pod reach the API server.

use super::{Key, Resource, Selector};
use crate::yaml::Node;

/// The ports on which API servers usually listen.
const API_PORTS: [i64; 4] = [443, 6443, 8443, 16443];

/// What one policy does to connections from its pods to the API server.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ApiEgress {
    /// The policy is about ingress only.
    Untouched,
    Allowed,
    /// They are blocked, unless another policy allows them.
    Blocked,
}

pub fn is_policy(key: &Key) -> bool {
    key.is("networking.k8s.io", "NetworkPolicy")
}

/// The selector for the pods that a policy applies to.
pub fn pod_selector(policy: &Resource) -> Selector<'_> {
    Selector::of(policy.at("spec.podSelector"))
}

/// What `policy` does to connections from its pods to the API server.
pub fn api_egress(policy: &Resource) -> ApiEgress {
    let policy_types = policy.at("spec.policyTypes");
    let egress_rules = policy.at("spec.egress");
    let limits_egress = if policy_types.is_empty() {
        !egress_rules.is_empty()
    } else {
        policy_types.texts().any(|name| name == "Egress")
    };
    if !limits_egress {
        ApiEgress::Untouched
    } else if egress_rules.items().any(may_reach_api) {
        ApiEgress::Allowed
    } else {
        ApiEgress::Blocked
    }
}

/// Whether an egress rule may allow the API server. A rule that lists no peers or ports allows all.
fn may_reach_api(rule: Node) -> bool {
    let peers = rule.get("to");
    let ports = rule.get("ports");
    let allows_peer = peers.is_empty() || peers.items().any(may_be_api_server);
    let allows_port = ports.is_empty() || ports.items().any(may_be_api_port);
    allows_peer && allows_port
}

/// The server's address is unknown offline, so every peer that could be it counts.
fn may_be_api_server(peer: Node) -> bool {
    peer.get("ipBlock").exists() || peer.get("namespaceSelector").exists()
}

/// A port that has a name or no number at all could be the server's, so it counts.
fn may_be_api_port(port: Node) -> bool {
    if port.get("protocol").is("UDP") {
        return false;
    }
    let Some(first) = port.get("port").int() else {
        return true;
    };
    let last = port.get("endPort").int().unwrap_or(first);
    API_PORTS.iter().any(|api| (first..=last).contains(api))
}
