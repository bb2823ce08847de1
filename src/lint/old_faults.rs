//! The faults that the base has too, when it is judged against itself. A change is not blocked for those.
//!
//! Fingerprints would not do: they stay the same if one mistake takes the place of another, and change with a name.

use foldhash::{HashMap, HashSet};

use super::outcome::{Outcome, Reported};
use crate::argo::Unit;
use crate::checks::{Finding, Grade, MentionRole, Rule, Severity, When};
use crate::discover::Inventory;
use crate::kube::{Key, Name};

/// By the rule, and by the kind and the lasting name of an object that has the fault.
#[derive(Default)]
pub struct OldFaults(HashMap<(Rule, Name, String), Vec<OldFault>>);

struct OldFault {
    level: Severity,
    key: Key,
    /// The change has removed the object, so one whose name differs only in a hash or a version takes its place.
    is_gone: bool,
    /// The stable name of its unit. None for a fault between units, and for a unit that is gone, as after a renaming.
    unit: Option<String>,
    /// None where the object is only listed among those that have the same fault.
    wording: Option<String>,
}

impl OldFaults {
    pub fn of(base: &Outcome, before: &Inventory, now: &Inventory) -> Self {
        let units: HashSet<&String> = now.units.iter().map(|unit| &unit.stable_name).collect();
        let objects: HashSet<Key> = now
            .units
            .iter()
            .flat_map(|unit| &unit.resources)
            .map(|resource| resource.key)
            .collect();
        let mut faults = Self::default();
        for Reported { finding, unit, .. } in &base.findings {
            let unit = unit
                .map(|id| &before.units[id].stable_name)
                .filter(|name| units.contains(name));
            let listed = finding
                .related
                .iter()
                .filter(|mention| mention.role == MentionRole::Listed);
            for (key, wording) in listed
                .map(|mention| (mention.key, None))
                .chain([(finding.subject.key, Some(wording(finding)))])
            {
                let fault = OldFault {
                    level: finding.grade.level(),
                    key,
                    is_gone: !objects.contains(&key),
                    unit: unit.cloned(),
                    wording,
                };
                faults
                    .0
                    .entry((finding.rule, key.kind, lasting_name(&key)))
                    .or_default()
                    .push(fault);
            }
        }
        faults
    }

    pub fn has(&self, finding: &Finding, grade: Grade, unit: Option<&Unit>) -> bool {
        let key = finding.subject.key;
        // Manifests that have lost their Application have lost its destination too, and so look like a first install.
        let is_left_behind =
            unit.is_some_and(|unit| unit.kind.owner().is_none() && unit.earlier.is_none());
        let is_same = |old: &OldFault| {
            let is_same_object = old.key == key || (old.is_gone && old.key.home() == key.home());
            let is_same_unit = old
                .unit
                .as_ref()
                .zip(unit)
                .is_none_or(|(old, new)| *old == new.stable_name);
            // What was only a hazard for a new cluster is the change's fault if it now stops this one.
            let is_no_worse = old.level >= grade.level() || grade.when == When::NewlyOnEmptyCluster;
            is_same_unit
                && ((is_same_object && is_no_worse) || (is_left_behind && old.is_gone))
                && old
                    .wording
                    .as_ref()
                    .is_none_or(|old| *old == wording(finding))
        };
        self.0
            .get(&(finding.rule, key.kind, lasting_name(&key)))
            .is_some_and(|faults| faults.iter().any(is_same))
    }
}

/// Kustomize ends the name of a generated object with a hash, and charts often end one with their version.
fn lasting_name(key: &Key) -> String {
    without_digits(key.name_without_hash())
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
