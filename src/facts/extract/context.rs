//! Fills in the object templates of the rule files for one resource.

use regex_lite::Regex;

use crate::confidence::Confidence;
use crate::facts::fact::{ControllerKey, Fact, Need, Package, Via};
use crate::facts::resource_facts::Product;
use crate::knowledge::Knowledge;
use crate::knowledge::schema::ObjectTemplate;
use crate::knowledge::template::{ObjectScope, Scope, Template, applies};
use crate::kube::{Key, Name, Resource};
use crate::shell::UNKNOWN;

/// A resource, and what it is read against.
#[derive(Clone, Copy)]
pub struct ResourceContext<'c> {
    pub knowledge: &'c Knowledge,
    pub resource: &'c Resource,
    /// The unit's resources, sorted by key, for the ConfigMaps that hold scripts and settings.
    pub neighbours: &'c [Resource],
    /// The namespace in which a controller runs, if that is known.
    pub home_of: &'c (dyn Fn(ControllerKey) -> Option<Name> + Sync),
}

impl<'c> ResourceContext<'c> {
    /// The resource as a scope, once for each match of the template's `each`.
    pub(super) fn scopes(self, template: &ObjectTemplate) -> Vec<ObjectScope<'c>> {
        let root = self.resource.root();
        let Some(path) = &template.each else {
            return vec![ObjectScope::of(root)];
        };
        let items = path.select(root).into_iter();
        items.map(|item| ObjectScope { root, item }).collect()
    }

    /// With an `offset`, the needs are reported there and not where their names are written.
    pub(super) fn needs(
        self,
        template: &ObjectTemplate,
        scope: &dyn Scope,
        via: Via,
        offset: Option<usize>,
    ) -> Vec<Need> {
        let confidence = Confidence::certain_if(!template.likely);
        let mut needs = Vec::new();
        for (object, named_at) in self.objects(template, scope) {
            let need = |fact| Need::new(fact, via, offset.unwrap_or(named_at)).at_most(confidence);
            let keys = data_keys(template, scope).unwrap_or_default();
            if keys.is_empty() {
                needs.push(need(Fact::stated(template.state, object)));
            }
            for key in keys {
                needs.push(need(Fact::HasKey(object, key)));
            }
        }
        needs
    }

    pub(super) fn products(
        self,
        template: &ObjectTemplate,
        scope: &dyn Scope,
        offset: Option<usize>,
    ) -> Vec<Product> {
        let mut products = Vec::new();
        for (key, named_at) in self.objects(template, scope) {
            let lists = template.namespaces.as_ref();
            let namespaces = lists.map(|lists| namespace_patterns(lists, scope));
            let fact = if key.kind == "*" {
                Fact::PackageInstalled(Package {
                    cluster: key.cluster,
                    group: key.group,
                    name: key.name,
                })
            } else if namespaces.is_some() {
                Fact::stated(template.state, key.in_namespace(Some("*")))
            } else {
                Fact::stated(template.state, key)
            };
            products.push(Product {
                is_assumed: template.likely,
                fact,
                keys: data_keys(template, scope),
                namespaces,
                offset: offset.unwrap_or(named_at),
            });
        }
        products
    }

    /// The objects that a template names, each with the offset at which the resource names it.
    fn objects(self, template: &ObjectTemplate, scope: &dyn Scope) -> Vec<(Key, usize)> {
        // A template without a name is about a kind, so the kind says where it is written.
        let names = template
            .name
            .as_ref()
            .unwrap_or(&template.kind)
            .expand(scope);
        if names.is_empty() || !applies(&template.when, &template.unless, scope) {
            return Vec::new();
        }
        let Some(kind) = template.kind.first(scope) else {
            return Vec::new();
        };
        let group = first_value(&template.group, scope).unwrap_or_default();
        let namespace = self
            .home_of(&template.beside)
            .or_else(|| first_value(&template.namespace, scope));
        let mut objects = Vec::new();
        for found in names.iter().filter(|found| is_known(&found.text)) {
            let name = if template.name.is_some() {
                &found.text
            } else {
                ""
            };
            let key = self.key(&group, &kind, name, namespace.as_deref());
            let offset = found.offset.unwrap_or_else(|| self.resource.name_offset());
            objects.push((key, offset));
        }
        objects
    }

    /// The namespace of the controller with this name.
    fn home_of(self, controller: &Option<String>) -> Option<String> {
        let name = Name::new(controller.as_ref()?);
        let cluster = self.resource.key.cluster;
        Some((self.home_of)(ControllerKey { cluster, name })?.to_string())
    }

    /// The key of an object that the resource names. A cluster-scoped kind gets no namespace.
    pub(super) fn key(self, group: &str, kind: &str, name: &str, namespace: Option<&str>) -> Key {
        let mut key = self.resource.key.global(group, kind, name);
        if !self.knowledge.kind(&key).is_cluster_scoped {
            key.namespace = self.namespace_or_own(namespace);
        }
        key
    }

    /// The namespace as it is written, or the resource's own where that is empty or not known.
    pub(super) fn namespace_or_own(self, written: Option<&str>) -> Name {
        let known = written.filter(|name| is_known(name));
        known.map_or(self.resource.key.namespace, Name::new)
    }
}

pub(super) fn first_value(template: &Option<Template>, scope: &dyn Scope) -> Option<String> {
    template.as_ref()?.first(scope)
}

/// Whether a name is there, and has no part that is not known offline.
pub(super) fn is_known(name: &str) -> bool {
    !name.is_empty() && !name.contains(UNKNOWN)
}

fn data_keys(template: &ObjectTemplate, scope: &dyn Scope) -> Option<Box<[Name]>> {
    let keys = template.keys.as_ref()?;
    let found = keys.iter().flat_map(|key| key.expand(scope));
    Some(found.map(|key| Name::new(&key.text)).collect())
}

fn namespace_patterns(lists: &Template, scope: &dyn Scope) -> Box<[Regex]> {
    let mut patterns = Vec::new();
    for list in lists.expand(scope) {
        for text in list.text.split(',') {
            // A template's variable may stand for any namespace.
            let text = if text.contains("{{") {
                ".*"
            } else {
                text.trim()
            };
            if let Ok(pattern) = Regex::new(&format!("^(?:{text})$")) {
                patterns.push(pattern);
            }
        }
    }
    patterns.into()
}
