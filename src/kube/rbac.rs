//! What Roles grant, and to whom bindings give it.

use std::fmt;

use super::{Key, Name, Resource};
use crate::yaml::Node;

pub const GROUP: &str = "rbac.authorization.k8s.io";

/// One kind of API request. `target.kind` is the resource's plural, and its name may be empty.
#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Access {
    pub verb: Name,
    pub target: Key,
}

impl fmt::Display for Access {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} {}", self.verb, self.target.kind)
    }
}

pub fn is_binding(key: &Key) -> bool {
    key.is(GROUP, "RoleBinding") || key.is(GROUP, "ClusterRoleBinding")
}

/// The accounts that a binding names. For a group of accounts the name, and maybe the namespace, is `*`.
pub fn subjects(binding: &Resource) -> impl Iterator<Item = Key> {
    let account = |namespace: Option<&str>, name| {
        binding
            .key
            .sibling("", "ServiceAccount", name)
            .in_namespace(namespace)
    };
    binding.at("subjects").items().filter_map(move |subject| {
        let name = subject.get("name").str();
        match (subject.get("kind").str(), name) {
            ("ServiceAccount", _) => Some(account(subject.get("namespace").filled(), name)),
            ("Group", "system:serviceaccounts" | "system:authenticated") => {
                Some(account(Some("*"), "*"))
            }
            ("Group", _) => Some(account(
                Some(name.strip_prefix("system:serviceaccounts:")?),
                "*",
            )),
            _ => name
                .strip_prefix("system:serviceaccount:")?
                .split_once(':')
                .map(|(ns, name)| account(Some(ns), name)),
        }
    })
}

pub fn role_of(binding: &Resource) -> Key {
    let name = binding.at("roleRef.name").str();
    match binding.at("roleRef.kind").str() {
        "Role" => binding.key.sibling(GROUP, "Role", name),
        _ => binding.key.global(GROUP, "ClusterRole", name),
    }
}

pub fn reaches(binding: &Key, access: &Access) -> bool {
    binding.kind == "ClusterRoleBinding" || binding.namespace == access.target.namespace
}

pub fn grants(role: &Resource, access: &Access) -> bool {
    let lists = |list: Node, wanted: &str| list.texts().any(|text| text == "*" || text == wanted);
    role.at("aggregationRule").exists()
        || role.at("rules").items().any(|rule| {
            let names = rule.get("resourceNames");
            // A create request has no name yet, so a rule limited to names never allows it.
            let fits_name = names.is_empty()
                || (access.verb != "create" && names.texts().any(|n| access.target.name == n));
            fits_name
                && lists(rule.get("verbs"), &access.verb)
                && lists(rule.get("apiGroups"), &access.target.group)
                && lists(rule.get("resources"), &access.target.kind)
        })
}
