//! Finds the schema that the API server judges a member by.

use std::sync::Arc;

use crate::argo::application::GROUP;
use crate::facts::Fact;
use crate::graph::{Member, Members};
use crate::knowledge::api::Schema;
use crate::kube::{Resource, crd};
use crate::validation::{self, Dialect, Fault};
use crate::world::{Supply, Way, World};

/// A CRD with the schema of the version that a member uses.
pub struct Definition<'w> {
    pub crd: &'w Resource,
    /// The member's own unit has it.
    pub is_own: bool,
    schema: Arc<Schema>,
}

/// What the server finds wrong with a member, and the CRD that says so. Where several CRDs may apply, the mildest counts.
pub fn judge<'w>(
    members: &Members<'w>,
    member: &Member<'w>,
) -> (Vec<Fault<'w>>, Option<Definition<'w>>) {
    let resource = member.resource;
    let live = members.live_copy(&member.key());
    let root_of =
        |live: Option<&'w Resource>| live.map_or(resource.root().absent(), |old| old.root());
    let old = root_of(live);
    let built_in = Schema::built_in(resource);
    if let Some(schema) = built_in.filter(|_| resource.key.group != GROUP) {
        return (
            validation::faults(
                resource,
                root_of(live.filter(|old| !old.is_copy_of(resource))),
                schema,
                Dialect::Go,
            ),
            None,
        );
    }
    let by_crds = definitions(members.world, member)
        .into_iter()
        .map(|definition| {
            (
                validation::faults(resource, old, &definition.schema, Dialect::Crd),
                Some(definition),
            )
        });
    let (mut faults, definition) = by_crds
        .min_by_key(|(faults, _)| faults.len())
        .unwrap_or_else(|| {
            let by_table =
                built_in.map(|schema| validation::faults(resource, old, schema, Dialect::KnownCrd));
            (by_table.unwrap_or_default(), None)
        });
    if built_in.is_none() || definition.is_some() {
        faults.extend(validation::faults_of_part(
            resource,
            "metadata",
            "meta.ObjectMeta",
        ));
    }
    // A value of the wrong type would hide a need, whatever the kind.
    if let Some(path) = member.facts.kind.pod_path.filter(|_| definition.is_none()) {
        let of_pod = validation::faults_of_part(resource, path, "core.PodTemplateSpec");
        faults.extend(
            of_pod
                .into_iter()
                .filter(|fault| matches!(fault.problem, validation::Problem::Type(_))),
        );
    }
    (faults, definition)
}

/// Empty if a source that was not read installs the kind too, or one of the CRDs has no schema for the member.
fn definitions<'w>(world: &World<'w>, member: &Member<'w>) -> Vec<Definition<'w>> {
    let mut crds = Vec::new();
    for supply in world
        .supplies(Fact::KindServed(member.key().kind_key()))
        .take_while(|supply| supply.is_known())
    {
        match supply {
            Supply::Unit(crd, Way::Written) if world.meet(crd.id, member.unit) => crds.push(crd),
            Supply::StandIn(_) => return Vec::new(),
            _ => {}
        }
    }
    if crds.iter().any(|crd| crd.id == member.unit) {
        crds.retain(|crd| crd.id == member.unit);
    }
    let definition = |crd: crate::facts::Entry<'w, _>| {
        Some(Definition {
            crd: crd.resource,
            is_own: crd.id == member.unit,
            schema: schema_in(world, crd.resource, member.resource)?,
        })
    };
    crds.into_iter()
        .map(definition)
        .collect::<Option<_>>()
        .unwrap_or_default()
}

/// The schema that a CRD has for the version of a resource.
pub fn schema_in(world: &World, crd: &Resource, resource: &Resource) -> Option<Arc<Schema>> {
    let (_, version) = resource.at("apiVersion").str().split_once('/')?;
    world.knowledge.crd_schemas.get(crd, version)
}

/// None for a custom kind whose CRD is not in the input.
pub fn is_namespaced(world: &World, resource: &Resource) -> Option<bool> {
    if let Some(definition) = world.all.definitions(resource.key.kind_key()).next() {
        return Some(!crd::is_cluster_scoped(definition.resource));
    }
    if world.knowledge.kind(&resource.key).is_cluster_scoped {
        return Some(false);
    }
    Schema::built_in(resource).map(|schema| schema.namespaced)
}
