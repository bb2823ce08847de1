//! Fail-closed admission webhooks and the requests that they match.

use super::{Key, Labels, Resource, Selector};
use crate::yaml::Node;

pub const GROUP: &str = "admissionregistration.k8s.io";

/// A newline in base64, which charts write in place of a CA bundle that is injected later.
const PLACEHOLDER_CA_BUNDLE: &str = "Cg==";

/// One item of a configuration's `webhooks` that is served from inside the cluster.
pub struct Webhook<'d> {
    pub node: Node<'d>,
    /// The Service that the API server calls.
    pub service: Key,
    pub namespace_selector: Selector<'d>,
    pub object_selector: Selector<'d>,
}

/// A request to the API server, as far as it decides which webhooks are called.
pub struct Request<'r> {
    pub operation: &'static str,
    pub group: &'r str,
    pub version: &'r str,
    pub plural: &'r str,
    pub labels: Labels<'r>,
    /// The labels of the object's namespace, or its own if it is a Namespace.
    /// Other cluster-scoped objects have none.
    pub namespace_labels: Option<&'r Labels<'r>>,
    pub is_namespaced: bool,
}

pub fn is_configuration(key: &Key) -> bool {
    key.group == GROUP && key.kind.ends_with("WebhookConfiguration")
}

/// The webhooks of a configuration that refuse requests while their Service in the cluster does not answer.
pub fn fail_closed(configuration: &Resource) -> impl Iterator<Item = Webhook<'_>> {
    let is_beta = configuration.at("apiVersion").str().ends_with("v1beta1");
    let default_policy = if is_beta { "Ignore" } else { "Fail" };
    let nodes = configuration.at("webhooks").items();
    nodes
        .filter(move |node| node.get("failurePolicy").filled().unwrap_or(default_policy) == "Fail")
        .filter_map(|node| Webhook::read(node, &configuration.key))
}

impl<'d> Webhook<'d> {
    /// Returns `None` for a webhook that names no Service.
    fn read(node: Node<'d>, configuration: &Key) -> Option<Self> {
        let reference = node.at("clientConfig.service");
        let name = reference.get("name").filled()?;
        let namespace = reference.get("namespace").filled();
        let service = configuration.sibling("", "Service", name);
        Some(Self {
            node,
            service: service.in_namespace(namespace),
            namespace_selector: Selector::of(node.get("namespaceSelector")),
            object_selector: Selector::of(node.get("objectSelector")),
        })
    }

    /// Whether it has CEL conditions. They are not evaluated, so it may match less than it seems to.
    pub fn has_conditions(&self) -> bool {
        !self.node.get("matchConditions").is_empty()
    }

    /// Whether its namespace selector looks at no label other than `label`.
    pub fn selects_namespaces_only_by(&self, label: &str) -> bool {
        self.namespace_selector.keys().all(|key| key == label)
    }

    /// The plurals that its rules name, with `*` for all.
    pub fn resources(&self) -> impl Iterator<Item = &'d str> + use<'d> {
        let rules = self.node.get("rules").items();
        let names = rules.flat_map(|rule| rule.get("resources").texts());
        names.map(|name| if name == "*/*" { "*" } else { name })
    }

    pub fn has_ca_bundle(&self) -> bool {
        let bundle = self.node.at("clientConfig.caBundle").str();
        !bundle.is_empty() && bundle != PLACEHOLDER_CA_BUNDLE
    }

    /// Whether the API server sends `request` to this webhook.
    pub fn matches(&self, request: &Request) -> bool {
        let mut rules = self.node.get("rules").items();
        let namespace = request.namespace_labels;
        // Kubernetes never sends webhook configurations to webhooks.
        request.group != GROUP
            && rules.any(|rule| self.rule_matches(rule, request))
            && self.object_selector.matches(&request.labels)
            && namespace.is_none_or(|labels| self.namespace_selector.matches(labels))
    }

    fn rule_matches(&self, rule: Node, request: &Request) -> bool {
        let other_scope = if request.is_namespaced {
            "Cluster"
        } else {
            "Namespaced"
        };
        // Unless the match policy is `Exact`, the API server converts a request to a version that the rule lists.
        let is_converted = !self.node.get("matchPolicy").is("Exact");
        covers(rule.get("resources"), request.plural)
            && covers(rule.get("apiGroups"), request.group)
            && covers(rule.get("operations"), request.operation)
            && (is_converted || covers(rule.get("apiVersions"), request.version))
            && !rule.get("scope").is(other_scope)
    }
}

/// Whether a list in a rule holds `wanted` or a wildcard.
fn covers(list: Node, wanted: &str) -> bool {
    list.texts()
        .any(|text| text == wanted || text == "*" || text == "*/*")
}
