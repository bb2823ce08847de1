//! Fail-closed admission webhooks and the requests that they match.

use super::{Key, Labels, Resource, Selector};
use crate::yaml::Node;

pub const GROUP: &str = "admissionregistration.k8s.io";

pub struct Webhook<'d> {
    pub node: Node<'d>,
    pub service: Key,
    namespaces: Selector<'d>,
    objects: Selector<'d>,
}

pub struct Request<'r> {
    pub operation: &'static str,
    pub group: &'r str,
    pub version: &'r str,
    pub plural: &'r str,
    pub labels: &'r Labels<'r>,
    /// Those of its namespace, or its own if it is one; none for other cluster-scoped objects.
    pub namespace_labels: Option<&'r Labels<'r>>,
    pub is_namespaced: bool,
}

pub fn is_configuration(key: &Key) -> bool {
    key.group == GROUP && key.kind.ends_with("WebhookConfiguration")
}

/// The webhooks of a configuration that refuse requests while their Service in the cluster does not answer.
pub fn fail_closed(configuration: &Resource) -> impl Iterator<Item = Webhook<'_>> {
    let fails_by_default = !configuration.at("apiVersion").str().ends_with("v1beta1");
    configuration
        .at("webhooks")
        .items()
        .filter_map(move |node| {
            node.get("failurePolicy")
                .filled()
                .map_or(fails_by_default, |policy| policy == "Fail")
                .then_some(())?;
            let service = node.at("clientConfig.service");
            let key = configuration
                .key
                .sibling("", "Service", service.get("name").filled()?);
            Some(Webhook {
                node,
                service: key.in_namespace(service.get("namespace").filled()),
                namespaces: Selector::of(node.get("namespaceSelector")),
                objects: Selector::of(node.get("objectSelector")),
            })
        })
}

impl Webhook<'_> {
    /// CEL conditions are not evaluated, so such a webhook may match less than it seems to.
    pub fn has_conditions(&self) -> bool {
        !self.node.get("matchConditions").is_empty()
    }

    pub fn selects_namespaces_only_by(&self, label: &str) -> bool {
        self.namespaces.keys().all(|key| key == label)
    }

    pub fn has_ca_bundle(&self) -> bool {
        // Charts write a base64 newline as a placeholder.
        self.node
            .at("clientConfig.caBundle")
            .filled()
            .is_some_and(|bundle| bundle != "Cg==")
    }

    pub fn matches(&self, request: &Request) -> bool {
        let lists = |list: Node, wanted: &str| {
            list.texts()
                .any(|text| text == wanted || text == "*" || text == "*/*")
        };
        let is_exact = self.node.get("matchPolicy").is("Exact");
        let other_scope = if request.is_namespaced {
            "Cluster"
        } else {
            "Namespaced"
        };
        let matches_rule = |rule: Node| {
            lists(rule.get("resources"), request.plural)
                && lists(rule.get("apiGroups"), request.group)
                && lists(rule.get("operations"), request.operation)
                && (!is_exact || lists(rule.get("apiVersions"), request.version))
                && !rule.get("scope").is(other_scope)
        };
        // Kubernetes never sends webhook configurations to webhooks.
        request.group != GROUP
            && self.node.get("rules").items().any(matches_rule)
            && self.objects.matches(request.labels)
            && request
                .namespace_labels
                .is_none_or(|labels| self.namespaces.matches(labels))
    }
}
