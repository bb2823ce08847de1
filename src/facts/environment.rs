//! The facts of every resource in one environment.

use rayon::prelude::*;
use typed_index_collections::{TiSlice, TiVec};

use super::catalog::Entry;
use super::extract::{self, ContainerView, Homes, ResourceContext, StandInIndex};
use super::resource_facts::ResourceFacts;
use crate::argo::{Unit, UnitId};
use crate::discover::Environment;
use crate::knowledge::Knowledge;
use crate::kube::Resource;

pub struct EnvironmentFacts<'w> {
    pub knowledge: &'w Knowledge,
    /// Those of all environments, to be indexed. [`Self::own_units`] lists this one's.
    pub units: &'w TiSlice<UnitId, Unit>,
    pub environment: &'w Environment,
    /// Empty for a unit of another environment.
    of_units: TiVec<UnitId, Vec<ResourceFacts>>,
    of_live: Vec<ResourceFacts>,
}

impl<'w> EnvironmentFacts<'w> {
    pub fn extract(
        knowledge: &'w Knowledge,
        units: &'w TiSlice<UnitId, Unit>,
        environment: &'w Environment,
    ) -> Self {
        let own_units = units.iter().filter(|unit| unit.is_in(environment.name));
        let homes = Homes::new(own_units.collect(), &environment.stand_ins);
        let facts_of_all = |neighbours: &[Resource], stand_ins: &StandInIndex| {
            crate::parallel::map(neighbours, |resource| {
                let mut facts = extract::facts_of(ResourceContext {
                    knowledge,
                    resource,
                    neighbours,
                    home_of: &|controller| homes.of(controller, knowledge),
                });
                stand_ins.add_milestone(&mut facts, resource);
                facts
            })
        };
        let stand_ins = StandInIndex::of(&environment.stand_ins);
        let earlier_stand_ins = StandInIndex::of(&environment.stand_ins_before);
        let of_unit = |unit: &Unit| {
            if unit.is_in(environment.name) {
                facts_of_all(&unit.resources.raw, &stand_ins)
            } else {
                Vec::new()
            }
        };
        Self {
            knowledge,
            units,
            environment,
            of_units: units.raw.par_iter().map(of_unit).collect::<Vec<_>>().into(),
            of_live: facts_of_all(&environment.live, &earlier_stand_ins),
        }
    }

    pub fn own_units(&self) -> impl Iterator<Item = (UnitId, &'w Unit)> + use<'w> {
        let environment = self.environment.name;
        self.units
            .iter_enumerated()
            .filter(move |(_, unit)| unit.is_in(environment))
    }

    /// The container in which a workload runs its part of Argo CD. Only its own settings are read from it.
    pub fn argo_container<'a>(&'a self, workload: Entry<'a, UnitId>) -> Option<ContainerView<'a>> {
        Some(ContainerView {
            context: ResourceContext {
                knowledge: self.knowledge,
                resource: workload.resource,
                neighbours: &self.units[workload.id].resources.raw,
                home_of: &|_| None,
            },
            pod: workload.pod()?,
            container: workload.argo_container()?,
        })
    }

    /// The resources of one unit in its own order, also those that no sync applies.
    pub fn unit_entries(&self, id: UnitId) -> impl Iterator<Item = Entry<'_, UnitId>> {
        let resources = self.units[id].resources.iter().zip(&self.of_units[id]);
        resources.map(move |(resource, facts)| Entry::new(id, resource, facts))
    }

    /// The resources of all units, also those that no sync applies.
    pub fn entries(&self) -> impl Iterator<Item = Entry<'_, UnitId>> {
        self.units.keys().flat_map(|id| self.unit_entries(id))
    }

    pub fn live_entries(&self) -> impl Iterator<Item = Entry<'_, ()>> {
        let resources = self.environment.live.iter().zip(&self.of_live);
        resources.map(|(resource, facts)| Entry::new((), resource, facts))
    }
}
