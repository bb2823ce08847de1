//! Makes one finding of those that have one cause, such as a template that gives many objects the same fault.

use std::collections::hash_map::Entry;

use foldhash::HashMap;
use indexmap::IndexSet;

use super::location::Location;
use crate::argo::UnitId;
use crate::checks::{Rule, Severity};
use crate::kube::{Key, Name, Origin};
use crate::lint::Reported;

/// A finding as a report shows it.
pub struct Grouped<'r> {
    first: &'r Reported,
    /// The same finding for other objects, or in other units.
    pub others: Vec<&'r Reported>,
}

impl std::ops::Deref for Grouped<'_> {
    type Target = Reported;

    fn deref(&self) -> &Reported {
        self.first
    }
}

impl Grouped<'_> {
    pub fn all(&self) -> impl Iterator<Item = &Reported> {
        std::iter::once(self.first).chain(self.others.iter().copied())
    }

    /// Empty if all environments have it.
    pub fn environments(&self) -> Vec<Name> {
        let names: IndexSet<Name> = self
            .all()
            .flat_map(|reported| reported.environments.iter().copied())
            .collect();
        if names.contains(&Name::default()) {
            Vec::new()
        } else {
            names.into_iter().collect()
        }
    }
}

/// What the user would edit to end a finding.
#[derive(PartialEq, Eq, Hash)]
enum Source {
    Place(String, usize, usize),
    /// The objects of a chart come from several templates, but have one set of values.
    ChartOf(UnitId),
    Cause(Key),
}

/// Keeps their order.
pub fn of(findings: &[Reported]) -> Vec<Grouped<'_>> {
    let mut groups: Vec<Grouped> = Vec::new();
    let mut positions: HashMap<(Rule, Severity, String, Source), usize> = HashMap::default();
    for reported in findings {
        let finding = &reported.finding;
        let (mut position, mut new_keys) = (groups.len(), Vec::new());
        for source in sources(reported) {
            match positions.entry((finding.rule, finding.severity(), wording(reported), source)) {
                Entry::Occupied(known) => position = position.min(*known.get()),
                Entry::Vacant(new) => new_keys.push(new.into_key()),
            }
        }
        positions.extend(new_keys.into_iter().map(|key| (key, position)));
        match groups.get_mut(position) {
            Some(group) => group.others.push(reported),
            None => groups.push(Grouped {
                first: reported,
                others: Vec::new(),
            }),
        }
    }
    groups
}

fn sources(reported: &Reported) -> Vec<Source> {
    if let Some(cause) = reported.finding.cause {
        return vec![Source::Cause(cause)];
    }
    let mut sources = Vec::from_iter(
        Location::of_finding(reported).map(|at| Source::Place(at.file, at.line, at.column)),
    );
    let origin = reported
        .finding
        .subject
        .spot
        .as_ref()
        .and_then(|spot| spot.origin.as_deref());
    if matches!(origin, Some(Origin::File(_) | Origin::Remote { .. })) {
        sources.extend(reported.unit.map(Source::ChartOf));
    }
    sources
}

/// The message without the names of its objects.
fn wording(reported: &Reported) -> String {
    if reported.finding.cause.is_some() {
        return String::new();
    }
    let mut message = reported.finding.message.clone();
    for mention in reported.finding.involved() {
        message = message.replace(&mention.key.to_string(), "");
    }
    message
}
