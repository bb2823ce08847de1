//! What identifies an object.

use std::fmt;

use super::Name;
use crate::text::wildcard;

#[derive(Clone, Copy, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Key {
    /// Empty for the cluster that Argo CD runs in.
    pub cluster: Name,
    /// Empty for a cluster-scoped object, and where the destination namespace is unknown.
    pub namespace: Name,
    pub kind: Name,
    pub name: Name,
    pub group: Name,
}

impl Key {
    pub fn is(&self, group: &str, kind: &str) -> bool {
        self.kind == kind && self.group == group
    }

    /// Another object in the same namespace.
    pub fn sibling(&self, group: &str, kind: &str, name: &str) -> Self {
        Self {
            group: group.into(),
            kind: kind.into(),
            name: name.into(),
            ..*self
        }
    }

    /// A cluster-scoped object in the same cluster.
    pub fn global(&self, group: &str, kind: &str, name: &str) -> Self {
        Self {
            namespace: Name::default(),
            ..self.sibling(group, kind, name)
        }
    }

    /// The Namespace that the object lives in.
    pub fn home(&self) -> Self {
        self.global("", "Namespace", &self.namespace)
    }

    /// The same key in `namespace`, if one is given.
    pub fn in_namespace(self, namespace: Option<&str>) -> Self {
        Self {
            namespace: namespace.map_or(self.namespace, Name::new),
            ..self
        }
    }

    /// The key that stands for this object's kind in its cluster.
    pub fn of_kind(&self) -> Self {
        Self {
            namespace: Name::default(),
            name: Name::default(),
            ..*self
        }
    }

    /// Whether it is `Kind/name` or `Kind/namespace/name`, where `*` stands for anything.
    pub fn fits(&self, pattern: &str) -> bool {
        let (kind, rest) = pattern.split_once('/').unwrap_or((pattern, ""));
        let (namespace, name) = rest.split_once('/').unwrap_or(("*", rest));
        (wildcard(kind, &self.kind) || kind.eq_ignore_ascii_case(&self.kind))
            && wildcard(namespace, &self.namespace)
            && wildcard(name, &self.name)
    }

    /// The name without the hash that kustomize adds to what it generates, spelled with no vowels and no 0, 1 or 3.
    pub fn name_without_hash(&self) -> &'static str {
        let is_hash =
            |hash: &str| hash.len() == 10 && hash.chars().all(|c| "2456789bcdfghkmt".contains(c));
        let name = self.name.as_str();
        name.rsplit_once('-')
            .filter(|(_, hash)| self.holds_keys() && is_hash(hash))
            .map_or(name, |(rest, _)| rest)
    }

    pub fn is_crd(&self) -> bool {
        self.is("apiextensions.k8s.io", "CustomResourceDefinition")
    }

    pub fn is_namespace(&self) -> bool {
        self.is("", "Namespace")
    }

    pub fn is_job(&self) -> bool {
        self.is("batch", "Job")
    }

    pub fn is_claim(&self) -> bool {
        self.is("", "PersistentVolumeClaim")
    }

    pub fn holds_keys(&self) -> bool {
        self.is("", "Secret") || self.is("", "ConfigMap")
    }
}

impl fmt::Display for Key {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}/{}", self.kind, self.name)
    }
}
