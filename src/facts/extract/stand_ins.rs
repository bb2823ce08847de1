//! What an Application is taken to bring about through a source that was not read.

use foldhash::HashMap;

use crate::argo::application::{Application, identity, is_application};
use crate::argo::{StandIn, StandIns};
use crate::confidence::Confidence;
use crate::facts::fact::{ControllerKey, Fact, Need, Package, Via};
use crate::facts::resource_facts::{Milestone, Product, ResourceFacts};
use crate::kube::{KindKey, Resource};

/// The stand-ins, by the identity of their Application.
pub struct StandInIndex<'a>(HashMap<blake3::Hash, Vec<&'a StandIn>>);

impl<'a> StandInIndex<'a> {
    pub fn of(stand_ins: &'a StandIns) -> Self {
        let mut index: HashMap<_, Vec<_>> = HashMap::default();
        for stand_in in &stand_ins.sources {
            if let Some(owner) = &stand_in.owner {
                index.entry(identity(owner)).or_default().push(stand_in);
            }
        }
        Self(index)
    }

    pub fn add_milestone(&self, facts: &mut ResourceFacts, resource: &Resource) {
        if self.0.is_empty() || !is_application(&resource.key) {
            return;
        }
        let Some(stand_ins) = self.0.get(&identity(resource)) else {
            return;
        };
        let sources = Application::of(resource).sources();
        let mut charts = sources.iter().map(|source| source.node.get("chart"));
        let named = charts.find(|chart| chart.exists());
        let offset = named.map_or(resource.name_offset(), |chart| chart.offset());
        let assumed = |fact| Product {
            is_assumed: true,
            ..Product::new(fact, offset)
        };
        // Without the option, one unknown kind keeps the whole Application from being applied.
        let confidence = Confidence::likely_if(!Application::of(resource).options().skip_dry_run);
        let mut needs = Vec::new();
        let mut makes = Vec::new();
        for stand_in in stand_ins {
            for &kind in &stand_in.ships {
                if !stand_ins.iter().any(|other| other.serves(kind)) {
                    let need = Need::new(Fact::KindServed(kind), Via::Source, offset);
                    needs.push(need.at_most(confidence));
                }
            }
            makes.extend(products(stand_in).into_iter().map(assumed));
        }
        facts.milestones.push(Milestone::new(needs, makes));
    }
}

fn products(stand_in: &StandIn) -> Vec<Fact> {
    let cluster = stand_in.cluster;
    let mut facts = Vec::new();
    for &group in &stand_in.groups {
        if stand_in.kinds.is_empty() {
            facts.push(Fact::PackageInstalled(Package {
                cluster,
                group,
                name: group,
            }));
        }
        for kind in &stand_in.kinds {
            facts.push(Fact::KindServed(KindKey::new(cluster, &group, kind)));
        }
    }
    if let Some(name) = stand_in.controller {
        facts.push(Fact::ControllerRunning(ControllerKey { cluster, name }));
    }
    facts
}
