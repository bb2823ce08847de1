//! The namespaces in which controllers keep objects of their own.

use std::sync::OnceLock;

use foldhash::HashMap;

use super::arguments::Arguments;
use super::container::ContainerView;
use super::context::ResourceContext;
use crate::argo::{StandIns, Unit};
use crate::facts::fact::ControllerKey;
use crate::knowledge::Knowledge;
use crate::kube::Name;
use crate::kube::pod::Pod;

/// Where the controllers of one environment run. It is worked out when a rule file first asks.
pub struct Homes<'w> {
    units: Vec<&'w Unit>,
    stand_ins: &'w StandIns,
    namespaces: OnceLock<HashMap<ControllerKey, Vec<Name>>>,
}

impl<'w> Homes<'w> {
    pub fn new(units: Vec<&'w Unit>, stand_ins: &'w StandIns) -> Self {
        Self {
            units,
            stand_ins,
            namespaces: OnceLock::new(),
        }
    }

    /// None if the controller is not in the input, or its copies are in different namespaces.
    pub fn of(&self, controller: ControllerKey, knowledge: &Knowledge) -> Option<Name> {
        let all = self.namespaces.get_or_init(|| self.find_all(knowledge));
        let namespaces = all.get(&controller)?;
        let first = *namespaces.first()?;
        (!first.is_empty() && namespaces.iter().all(|&other| other == first)).then_some(first)
    }

    fn find_all(&self, knowledge: &Knowledge) -> HashMap<ControllerKey, Vec<Name>> {
        let mut homes: HashMap<ControllerKey, Vec<Name>> = HashMap::default();
        let mut add = |cluster, (name, namespace)| {
            let controller = ControllerKey { cluster, name };
            homes.entry(controller).or_default().push(namespace);
        };
        for unit in &self.units {
            for resource in &unit.resources {
                let context = ResourceContext {
                    knowledge,
                    resource,
                    neighbours: &unit.resources.raw,
                    home_of: &|_| None,
                };
                if let Some(found) = controller_and_home(context) {
                    add(resource.key.cluster, found);
                }
            }
        }
        for stand_in in &self.stand_ins.sources {
            if let Some(found) = stand_in.controller.zip(stand_in.namespace) {
                add(stand_in.cluster, found);
            }
        }
        homes
    }
}

/// The name of the controller that the resource runs, and its namespace.
fn controller_and_home(context: ResourceContext) -> Option<(Name, Name)> {
    let kind = context.knowledge.kind(&context.resource.key);
    let pod = Pod::at(context.resource.root(), kind.pod_path?)?;
    pod.containers().find_map(|container| {
        let controller = context.knowledge.controller_in(container)?;
        let view = ContainerView {
            context,
            pod,
            container,
        };
        let words = view.command_line();
        let flags = controller.facts.namespace_flag.as_slice();
        let written = flags
            .first()
            .and_then(|flag| Arguments::parse(&words, flags, &view).flag(&[flag]));
        Some((controller.name, context.namespace_or_own(written)))
    })
}
