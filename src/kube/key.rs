//! What identifies an object, and what identifies a kind.

use std::fmt;

use super::Name;
use crate::text::wildcard;

/// One object in one cluster.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Key {
    /// Empty for the cluster that Argo CD runs in.
    pub cluster: Name,
    /// Empty for a cluster-scoped object, and where the destination namespace is unknown.
    pub namespace: Name,
    pub kind: Name,
    pub name: Name,
    pub group: Name,
}

/// One kind in one cluster.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct KindKey {
    pub cluster: Name,
    pub group: Name,
    pub kind: Name,
}

impl KindKey {
    pub fn new(cluster: Name, group: &str, kind: &str) -> Self {
        Self {
            cluster,
            group: group.into(),
            kind: kind.into(),
        }
    }

    pub fn object(self, namespace: Name, name: Name) -> Key {
        Key {
            cluster: self.cluster,
            namespace,
            kind: self.kind,
            name,
            group: self.group,
        }
    }
}

impl Key {
    pub fn namespace_named(cluster: Name, name: &str) -> Self {
        KindKey::new(cluster, "", "Namespace").object(Name::default(), name.into())
    }

    pub fn is(&self, group: &str, kind: &str) -> bool {
        self.kind == kind && self.group == group
    }

    /// Another object in the same namespace.
    pub fn sibling(&self, group: &str, kind: &str, name: &str) -> Self {
        KindKey::new(self.cluster, group, kind).object(self.namespace, name.into())
    }

    /// A cluster-scoped object in the same cluster.
    pub fn global(&self, group: &str, kind: &str, name: &str) -> Self {
        KindKey::new(self.cluster, group, kind).object(Name::default(), name.into())
    }

    /// The Namespace that the object lives in.
    pub fn home(&self) -> Self {
        Self::namespace_named(self.cluster, &self.namespace)
    }

    /// The same key in `namespace`, if one is given.
    pub fn in_namespace(self, namespace: Option<&str>) -> Self {
        let namespace = namespace.map_or(self.namespace, Name::new);
        Self { namespace, ..self }
    }

    pub fn kind_key(&self) -> KindKey {
        KindKey {
            cluster: self.cluster,
            group: self.group,
            kind: self.kind,
        }
    }

    /// Whether it matches `Kind/name` or `Kind/namespace/name`, where `*` stands for anything.
    pub fn fits(&self, pattern: &str) -> bool {
        let (kind, rest) = pattern.split_once('/').unwrap_or((pattern, ""));
        let (namespace, name) = rest.split_once('/').unwrap_or(("*", rest));
        (wildcard(kind, &self.kind) || kind.eq_ignore_ascii_case(&self.kind))
            && wildcard(namespace, &self.namespace)
            && wildcard(name, &self.name)
    }

    /// The name without the hash that kustomize adds to a Secret or ConfigMap that it generates.
    pub fn name_without_hash(&self) -> &'static str {
        let name = self.name.as_str();
        match name.rsplit_once('-') {
            Some((rest, suffix)) if self.holds_keys() && is_kustomize_hash(suffix) => rest,
            _ => name,
        }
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

    pub fn is_pod(&self) -> bool {
        self.is("", "Pod")
    }

    pub fn is_secret(&self) -> bool {
        self.is("", "Secret")
    }

    pub fn is_claim(&self) -> bool {
        self.is("", "PersistentVolumeClaim")
    }

    /// Whether it is a Secret or a ConfigMap.
    pub fn holds_keys(&self) -> bool {
        self.is_secret() || self.is("", "ConfigMap")
    }
}

/// Kustomize spells its hashes with ten characters, no vowels and no 0, 1 or 3.
fn is_kustomize_hash(text: &str) -> bool {
    text.len() == 10 && text.chars().all(|c| "2456789bcdfghkmt".contains(c))
}

impl fmt::Display for Key {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}/{}", self.kind, self.name)
    }
}
