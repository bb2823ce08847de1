//! What Roles grant, and to whom bindings give it.

use std::fmt;

use super::{Key, Name, Resource};
use crate::yaml::Node;

pub const GROUP: &str = "rbac.authorization.k8s.io";

/// One kind of API request.
#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Access {
    pub verb: Name,
    /// What the request is about. Its `kind` is the resource's plural, and its name may be empty.
    pub target: Key,
}

impl fmt::Debug for Access {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Access({} {})", self.verb, self.target)
    }
}

impl fmt::Display for Access {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} {}", self.verb, self.target.kind)
    }
}

pub fn is_binding(key: &Key) -> bool {
    key.is(GROUP, "RoleBinding") || key.is(GROUP, "ClusterRoleBinding")
}

/// The ServiceAccounts that a binding names. For a group of accounts the name, and maybe the namespace, is `*`.
pub fn subjects(binding: &Resource) -> impl Iterator<Item = Key> {
    let subjects = binding.at("subjects").items();
    subjects.filter_map(|subject| account_of(subject, &binding.key))
}

/// The ServiceAccount, or group of them, that one subject of a binding stands for.
fn account_of(subject: Node, binding: &Key) -> Option<Key> {
    let name = subject.get("name").str();
    match subject.get("kind").str() {
        "ServiceAccount" => {
            let namespace = subject.get("namespace").filled();
            Some(account_key(binding, namespace, name))
        }
        "Group" => {
            let namespace = match name {
                "system:serviceaccounts" | "system:authenticated" => "*",
                _ => name.strip_prefix("system:serviceaccounts:")?,
            };
            Some(account_key(binding, Some(namespace), "*"))
        }
        // An account is also a User with the name `system:serviceaccount:<namespace>:<name>`.
        _ => {
            let qualified_name = name.strip_prefix("system:serviceaccount:")?;
            let (namespace, name) = qualified_name.split_once(':')?;
            Some(account_key(binding, Some(namespace), name))
        }
    }
}

/// The key of a ServiceAccount. Without a `namespace` it is in that of the binding.
fn account_key(binding: &Key, namespace: Option<&str>, name: &str) -> Key {
    let account = binding.sibling("", "ServiceAccount", name);
    account.in_namespace(namespace)
}

/// The Role or ClusterRole that a binding refers to.
pub fn role_of(binding: &Resource) -> Key {
    let name = binding.at("roleRef.name").str();
    match binding.at("roleRef.kind").str() {
        "Role" => binding.key.sibling(GROUP, "Role", name),
        _ => binding.key.global(GROUP, "ClusterRole", name),
    }
}

/// Whether a binding applies in the namespace of the request.
pub fn reaches(binding: &Key, access: &Access) -> bool {
    binding.kind == "ClusterRoleBinding" || binding.namespace == access.target.namespace
}

/// Whether a role allows the request. An aggregated role gets its rules in the cluster, so it may allow anything.
pub fn grants(role: &Resource, access: &Access) -> bool {
    if role.at("aggregationRule").exists() {
        return true;
    }
    let mut rules = role.at("rules").items();
    rules.any(|rule| rule_grants(rule, access))
}

fn rule_grants(rule: Node, access: &Access) -> bool {
    covers_name(rule.get("resourceNames"), access)
        && covers(rule.get("verbs"), &access.verb)
        && covers(rule.get("apiGroups"), &access.target.group)
        && covers(rule.get("resources"), &access.target.kind)
}

/// Whether the `resourceNames` of a rule let the request through.
fn covers_name(names: Node, access: &Access) -> bool {
    if names.is_empty() {
        return true;
    }
    // A create request has no name yet, so a rule limited to names never allows it.
    access.verb != "create" && names.texts().any(|name| access.target.name == name)
}

/// Whether a list in a rule holds `wanted` or the wildcard.
fn covers(list: Node, wanted: &str) -> bool {
    list.texts().any(|text| text == "*" || text == wanted)
}
