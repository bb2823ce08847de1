//! The faults that the base has too, when it is judged against itself. A change is not blocked for those.

use foldhash::{HashMap, HashSet};

use super::outcome::{Outcome, Reported};
use crate::argo::Unit;
use crate::checks::{Finding, Grade, MentionRole, Rule, Severity, When};
use crate::discover::Inventory;
use crate::kube::Key;

/// By the rule, and by an object that has the fault.
#[derive(Default)]
pub struct OldFaults(HashMap<(Rule, Key), Vec<OldFault>>);

struct OldFault {
    level: Severity,
    /// The stable name of its unit. None for a fault between units, and for a unit that is gone, as after a renaming.
    unit: Option<String>,
    /// None where the object is only listed among those that have the same fault.
    wording: Option<String>,
}

impl OldFaults {
    pub fn of(base: &Outcome, before: &Inventory, now: &Inventory) -> Self {
        let staying: HashSet<&String> = now.units.iter().map(|unit| &unit.stable_name).collect();
        let mut faults = Self::default();
        for Reported { finding, unit, .. } in &base.findings {
            let unit = unit
                .map(|id| &before.units[id].stable_name)
                .filter(|name| staying.contains(name));
            let listed = finding
                .related
                .iter()
                .filter(|mention| mention.role == MentionRole::Listed);
            let objects = listed
                .map(|mention| (mention.key, None))
                .chain([(finding.subject.key, Some(wording(finding)))]);
            for (key, wording) in objects {
                let fault = OldFault {
                    level: finding.grade.level(),
                    unit: unit.cloned(),
                    wording,
                };
                faults
                    .0
                    .entry((finding.rule, lasting(key)))
                    .or_default()
                    .push(fault);
            }
        }
        faults
    }

    /// Fingerprints would not do: they stay the same if one mistake takes the place of another, and change with a name.
    pub fn has(&self, finding: &Finding, grade: Grade, unit: Option<&Unit>) -> bool {
        let is_same = |old: &OldFault| {
            // What was only a hazard for a new cluster is the change's fault if it now stops this one.
            let is_no_worse = old.level >= grade.level() || grade.when == When::NewlyOnEmptyCluster;
            let is_same_unit = old
                .unit
                .as_ref()
                .zip(unit)
                .is_none_or(|(old, new)| *old == new.stable_name);
            is_no_worse
                && is_same_unit
                && old
                    .wording
                    .as_ref()
                    .is_none_or(|old| *old == wording(finding))
        };
        self.0
            .get(&(finding.rule, lasting(finding.subject.key)))
            .is_some_and(|faults| faults.iter().any(is_same))
    }
}

/// Kustomize ends the name of a generated object with a hash, and charts that of a Job with their version.
fn lasting(key: Key) -> Key {
    let name = if key.is_job() {
        without_digits(&key.name)
    } else {
        key.name_without_hash().into()
    };
    Key {
        name: name.as_str().into(),
        ..key
    }
}

/// The message without what an unrelated change can alter, such as a size or a count.
fn wording(finding: &Finding) -> String {
    let mut message = finding.message.clone();
    for mention in finding.mentions() {
        message = message.replace(&*mention.key.name, mention.key.name_without_hash());
    }
    without_digits(&message)
}

fn without_digits(text: &str) -> String {
    text.replace(|character: char| character.is_ascii_digit(), "")
}
