//! What Roles grant, and to whom bindings give it.

use std::collections::BTreeSet;
use std::fmt;

use super::{Key, Name, Resource};
use crate::yaml::Node;

pub const GROUP: &str = "rbac.authorization.k8s.io";

/// One kind of API request, in the words of a Role's rules.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Access {
    pub verb: Name,
    pub group: Name,
    /// The plural of a kind, such as `secrets`.
    pub resource: Name,
    /// Empty for a cluster-scoped resource.
    pub namespace: Name,
    /// Empty for a request that names no object.
    pub name: Name,
}

impl Access {
    /// A request that names no object.
    pub fn new(verb: &str, group: &str, resource: &str, namespace: Name) -> Self {
        Self {
            verb: verb.into(),
            group: group.into(),
            resource: resource.into(),
            namespace,
            name: Name::default(),
        }
    }

    /// The same request for one object.
    pub fn named(self, name: &str) -> Self {
        let name = name.into();
        Self { name, ..self }
    }
}

impl fmt::Display for Access {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} {}", self.verb, self.resource)
    }
}

pub fn is_binding(key: &Key) -> bool {
    key.is(GROUP, "RoleBinding") || key.is(GROUP, "ClusterRoleBinding")
}

/// The accounts that a binding names. For a group of accounts the name, and maybe the namespace, is `*`.
pub fn subjects(binding: &Resource) -> impl Iterator<Item = Key> {
    let subjects = binding.at("subjects").items();
    subjects.filter_map(|subject| account_of(subject, &binding.key))
}

fn account_of(subject: Node, binding: &Key) -> Option<Key> {
    let written = subject.get("name").str();
    let (namespace, name) = match (subject.get("kind").str(), written) {
        ("ServiceAccount", _) => (subject.get("namespace").filled(), written),
        ("Group", "system:serviceaccounts" | "system:authenticated") => (Some("*"), "*"),
        ("Group", _) => (Some(written.strip_prefix("system:serviceaccounts:")?), "*"),
        _ => {
            let account = written.strip_prefix("system:serviceaccount:")?;
            let (namespace, name) = account.split_once(':')?;
            (Some(namespace), name)
        }
    };
    let account = binding.sibling("", "ServiceAccount", name);
    Some(account.in_namespace(namespace))
}

/// The Role or ClusterRole that a binding refers to.
pub fn role_of(binding: &Resource) -> Key {
    let name = binding.at("roleRef.name").str();
    match binding.at("roleRef.kind").str() {
        "Role" => binding.key.sibling(GROUP, "Role", name),
        _ => binding.key.global(GROUP, "ClusterRole", name),
    }
}

pub fn groups(role: &Resource) -> BTreeSet<&str> {
    let rules = role.at("rules").items();
    rules
        .flat_map(|rule| rule.get("apiGroups").texts())
        .collect()
}

/// Whether the binding is in force in the namespace of the request.
pub fn reaches(binding: &Key, access: &Access) -> bool {
    binding.kind == "ClusterRoleBinding" || binding.namespace == access.namespace
}

/// Whether the role allows the request. An aggregated role may gain any rule, so it counts as allowing it.
pub fn grants(role: &Resource, access: &Access) -> bool {
    let mut rules = role.at("rules").items();
    role.at("aggregationRule").exists() || rules.any(|rule| rule_grants(rule, access))
}

fn rule_grants(rule: Node, access: &Access) -> bool {
    let lists = |field: &str, wanted: &str| {
        let mut listed = rule.get(field).texts();
        listed.any(|text| text == "*" || text == wanted)
    };
    let names = rule.get("resourceNames");
    // A create request has no name yet, so a rule that is limited to names never allows it.
    let is_named = access.verb != "create" && names.texts().any(|name| access.name == name);
    (names.is_empty() || is_named)
        && lists("verbs", &access.verb)
        && lists("apiGroups", &access.group)
        && lists("resources", &access.resource)
}
