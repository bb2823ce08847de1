//! The Namespaces that Applications bring about without a manifest.

use foldhash::HashSet;

use crate::argo::application::{Application, is_application_or_set};
use crate::argo::{Unit, UnitId};
use crate::facts::{Entry, EnvironmentFacts, MultiMap};
use crate::kube::{Key, Object};
use crate::yaml::Node;

#[derive(Default)]
pub struct Namespaces<'w> {
    /// The Applications that make each with `CreateNamespace=true`, whether or not their sources were read.
    pub creators: MultiMap<Key, Entry<'w, UnitId>>,
    /// The units whose Applications also give it labels or annotations.
    pub labellers: MultiMap<Key, UnitId>,
    /// Those that hold an Application. Argo CD reads these before it syncs anything.
    pub of_applications: HashSet<Key>,
}

impl<'w> Namespaces<'w> {
    pub fn of(facts: &'w EnvironmentFacts<'w>) -> Self {
        let mut namespaces = Self::default();
        for entry in facts
            .entries()
            .filter(|entry| is_application_or_set(&entry.key()))
        {
            namespaces.of_applications.insert(entry.key().home());
            if let Some(created) = Application::of(entry.resource).created_namespace() {
                let cluster = facts.environment.cluster_named(created.cluster);
                namespaces
                    .creators
                    .insert(Key { cluster, ..created }, entry);
            }
        }
        for (id, unit) in facts.own_units() {
            if let Some(created) = unit
                .created_namespace()
                .filter(|_| managed_metadata(unit).is_some())
            {
                namespaces.labellers.insert(created, id);
            }
        }
        namespaces
    }
}

/// The unit's Application with its `managedNamespaceMetadata`, if it has any.
pub fn managed_metadata(unit: &Unit) -> Option<(&Object, Node<'_>)> {
    let application = unit.kind.owner()?;
    let metadata = application.at("spec.syncPolicy.managedNamespaceMetadata");
    metadata.exists().then_some((application, metadata))
}
