//! What a NetworkPolicy means for a pod's way to the API server.

use super::{Key, Resource, Selector};
use crate::yaml::Node;

const API_PORTS: [i64; 4] = [443, 6443, 8443, 16443];

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum ApiEgress {
    /// The policy is about ingress only.
    Untouched,
    Allowed,
    /// Blocked, unless another policy allows it.
    Blocked,
}

pub fn is_policy(key: &Key) -> bool {
    key.is("networking.k8s.io", "NetworkPolicy")
}

pub fn pod_selector(policy: &Resource) -> Selector<'_> {
    Selector::of(policy.at("spec.podSelector"))
}

pub fn api_egress(policy: &Resource) -> ApiEgress {
    let (types, rules) = (policy.at("spec.policyTypes"), policy.at("spec.egress"));
    let limits_egress = if types.is_empty() {
        !rules.is_empty()
    } else {
        types.texts().any(|kind| kind == "Egress")
    };
    match limits_egress {
        false => ApiEgress::Untouched,
        true if rules.items().any(may_reach_api) => ApiEgress::Allowed,
        true => ApiEgress::Blocked,
    }
}

/// The server's address is unknown offline, so every peer that could be it counts.
fn may_reach_api(rule: Node) -> bool {
    let is_open = |field: &str, fits: fn(Node) -> bool| {
        rule.get(field).is_empty() || rule.get(field).items().any(fits)
    };
    is_open("to", |peer| {
        peer.get("ipBlock").exists() || peer.get("namespaceSelector").exists()
    }) && is_open("ports", |port| {
        let covers = |first| {
            API_PORTS
                .iter()
                .any(|api| (first..=port.get("endPort").int().unwrap_or(first)).contains(api))
        };
        !port.get("protocol").is("UDP") && port.get("port").int().is_none_or(covers)
    })
}
