//! What a CustomResourceDefinition says about the kind that it defines.

use super::{KindKey, Name, Object};

pub fn defined_kind(crd: &Object, cluster: Name) -> KindKey {
    let group = crd.at("spec.group").str();
    let kind = crd.at("spec.names.kind").str();
    KindKey::new(cluster, group, kind)
}

pub fn plural(crd: &Object) -> &str {
    crd.at("spec.names.plural").str()
}

pub fn is_cluster_scoped(crd: &Object) -> bool {
    crd.at("spec.scope").is("Cluster")
}

/// Empty for a CRD that lists none.
pub fn served_versions(crd: &Object) -> Vec<&str> {
    let versions = crd.at("spec.versions").items();
    let served = versions.filter(|version| version.get("served").bool() != Some(false));
    served.map(|version| version.get("name").str()).collect()
}
