//! Which namespace an object goes into.

use foldhash::HashSet;

use crate::discover::discovery::UnplacedUnit;
use crate::knowledge::Knowledge;
use crate::kube::{Key, KindKey, Name, Object, Resource, crd, rbac};

/// Knows which kinds are cluster-scoped: from the rule files, and from the CRDs in the input.
pub struct Scopes<'a> {
    knowledge: &'a Knowledge,
    cluster_scoped_by_crd: HashSet<KindKey>,
}

impl<'a> Scopes<'a> {
    pub fn new<'u>(
        knowledge: &'a Knowledge,
        units: impl Iterator<Item = &'u UnplacedUnit>,
    ) -> Self {
        let mut cluster_scoped_by_crd = HashSet::default();
        for object in units.flat_map(|unit| &unit.objects) {
            if object.written.is_crd() && crd::is_cluster_scoped(object) {
                cluster_scoped_by_crd.insert(crd::defined_kind(object, object.written.cluster));
            }
        }
        Self {
            knowledge,
            cluster_scoped_by_crd,
        }
    }

    fn is_namespaced(&self, written: &Key) -> bool {
        !self.knowledge.kind(written).is_cluster_scoped
            && !self.cluster_scoped_by_crd.contains(&written.kind_key())
    }

    pub fn namespace_of(&self, written: &Key, destination: Name) -> Name {
        if !self.is_namespaced(written) {
            Name::default()
        } else if written.namespace.is_empty() {
            destination
        } else {
            written.namespace
        }
    }

    /// The destination that a unit was evidently written for, where nothing says what it is.
    pub fn evident_namespace(&self, objects: &[Object], live: &[Object]) -> Option<Name> {
        let keys = || objects.iter().map(|object| object.written);
        let without_namespace: HashSet<Key> = keys()
            .filter(|key| key.namespace.is_empty() && self.is_namespaced(key))
            .collect();
        if without_namespace.is_empty() {
            return only_namespace(keys());
        }
        // The best evidence is the namespace that such an object has when it is live, or when another refers to it.
        let live_keys = live.iter().map(|object| object.written);
        let named = live_keys.chain(objects.iter().flat_map(named_with_namespace));
        let of_same_objects =
            named.filter(|key| without_namespace.contains(&key.in_namespace(Some(""))));
        let of_other_objects =
            keys().filter(|key| key.namespace != "kube-system" && self.is_namespaced(key));
        only_namespace(of_same_objects).or_else(|| only_namespace(of_other_objects))
    }
}

/// The accounts of a binding, and the Services of a webhook configuration or an APIService.
fn named_with_namespace(object: &Object) -> Vec<Key> {
    let key = object.written;
    if rbac::is_binding(&key) {
        let object = object.clone();
        return rbac::subjects(&Resource { key, object }).collect();
    }
    let of_webhooks = object
        .at("webhooks")
        .items()
        .map(|webhook| webhook.at("clientConfig.service"));
    let mut services = Vec::new();
    for service in of_webhooks.chain([object.at("spec.service")]) {
        if let Some(namespace) = service.get("namespace").text() {
            services.push(
                key.sibling("", "Service", service.get("name").str())
                    .in_namespace(Some(namespace)),
            );
        }
    }
    services
}

/// The namespace that all keys with a namespace have.
fn only_namespace(keys: impl Iterator<Item = Key>) -> Option<Name> {
    let mut namespaces = keys
        .map(|key| key.namespace)
        .filter(|name| !name.is_empty());
    let first = namespaces.next()?;
    namespaces.all(|name| name == first).then_some(first)
}
