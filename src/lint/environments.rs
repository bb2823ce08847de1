//! Which environments have each finding of a unit that several of them share.

use foldhash::HashMap;

use crate::argo::UnitId;
use crate::checks::{self, Finding, Rule, Severity};
use crate::graph::{Members, Schedule};
use crate::kube::{Key, Name};
use crate::sync::ScheduledUnit;
use crate::world::World;

pub struct AcrossWorlds {
    /// The findings that the first world does not have.
    pub elsewhere: Vec<Finding>,
    pub environments: Environments,
}

pub struct Environments {
    /// That of the unit.
    own: Name,
    /// The findings that only some of the worlds have.
    partial: HashMap<Likeness, Vec<Name>>,
}

type Likeness = (Rule, Severity, Key, String);

fn likeness(finding: &Finding) -> Likeness {
    (
        finding.rule,
        finding.severity(),
        finding.subject.key,
        finding.message.clone(),
    )
}

impl AcrossWorlds {
    /// `findings` are those that the unit has in the `first` world.
    pub fn of(id: UnitId, first: &World, findings: &[Finding], others: &[&World]) -> Self {
        let mut partial: HashMap<Likeness, Vec<Name>> = HashMap::default();
        let mut elsewhere = Vec::new();
        if !others.is_empty() {
            partial.extend(
                findings
                    .iter()
                    .map(|finding| (likeness(finding), vec![first.environment.name])),
            );
        }
        for world in others {
            let members = Members::of(world, id, &[]);
            for finding in ScheduledUnit::with(&members, &Schedule::of(&members), checks::of_unit) {
                let environments = partial.entry(likeness(&finding)).or_default();
                if environments.is_empty() {
                    elsewhere.push(finding);
                }
                if !environments.contains(&world.environment.name) {
                    environments.push(world.environment.name);
                }
            }
        }
        partial.retain(|_, environments| environments.len() <= others.len());
        let own = first.units[id].environment;
        Self {
            elsewhere,
            environments: Environments { own, partial },
        }
    }
}

impl Environments {
    pub fn of(&self, finding: &Finding) -> Vec<Name> {
        self.partial
            .get(&likeness(finding))
            .cloned()
            .unwrap_or(vec![self.own])
    }
}
