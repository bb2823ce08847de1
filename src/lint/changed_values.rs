//! Finds the line of a chart's values that the change has edited, which is where a fault in its output comes from.

use std::path::Path;

use super::outcome::Outcome;
use crate::argo::Unit;
use crate::checks::Finding;
use crate::discover::{Comparison, Inventory};
use crate::kube::{Origin, Spot};
use crate::paths::is_manifest_name;
use crate::yaml::Node;

/// A value that differs from the base.
struct ChangedValue {
    spot: Spot,
    text: String,
}

/// Gives each error and warning about a rendered object the changed value that most likely brings it about.
pub fn blame(outcome: &mut Outcome, inventory: &Inventory, sides: Comparison) {
    for reported in outcome
        .findings
        .iter_mut()
        .filter(|reported| reported.finding.is_alarm())
    {
        let subject = &reported.finding.subject;
        let copies = reported
            .finding
            .mentions()
            .filter(|mention| mention.key == subject.key);
        let is_of_chart = copies.flat_map(|mention| &mention.spot).any(|spot| {
            matches!(
                spot.origin.as_deref(),
                Some(Origin::File(_) | Origin::Remote { .. })
            )
        });
        let holder = || {
            inventory
                .units
                .iter()
                .find(|unit| unit.find(&subject.key).is_some())
        };
        if is_of_chart
            && let Some(unit) = reported.unit.map(|id| &inventory.units[id]).or_else(holder)
        {
            reported.changed_value =
                likeliest(changed_in(unit, inventory, sides), &reported.finding);
        }
    }
}

/// A value that the finding names, or else one that its object has, or else the first.
fn likeliest(values: Vec<ChangedValue>, finding: &Finding) -> Option<Spot> {
    let rendered = finding.subject.spot.as_ref()?.document.text();
    let is_in =
        |text: &str, value: &ChangedValue| !value.text.is_empty() && text.contains(&value.text);
    let best = values
        .into_iter()
        .min_by_key(|value| (!is_in(&finding.message, value), !is_in(rendered, value)));
    Some(best?.spot)
}

fn changed_in(unit: &Unit, inventory: &Inventory, sides: Comparison) -> Vec<ChangedValue> {
    let mut values = Vec::new();
    let [before, now] = sides.trees();
    let is_output = |file: &Path| {
        file.iter()
            .any(|part| part == "templates" || part == "crds")
    };
    let files = unit.files.iter().flat_map(|files| files.iter());
    for file in
        files.filter(|file| is_manifest_name(file) && !is_output(file) && sides.differs(file))
    {
        let [old, new] = [before, now].map(|tree| tree.read_documents(file).unwrap_or_default());
        // A manifest beside a chart is none of its values.
        if let Some(new) = new
            .first()
            .filter(|new| !new.root().get("metadata").exists())
        {
            let spot = |offset| Spot {
                document: new.clone(),
                offset,
                origin: None,
            };
            add_changes(
                new.root(),
                old.first().map(|old| old.root()),
                &spot,
                &mut values,
            );
        }
    }
    let earlier = unit
        .earlier
        .map(|position| &inventory.environments[0].earlier_units[position]);
    if let Some(owner) = unit
        .kind
        .owner()
        .filter(|owner| !matches!(owner.origin.as_deref(), Some(Origin::Generator(_))))
        && let Some(old) = earlier.and_then(|old| old.kind.owner())
    {
        for field in ["spec.source", "spec.sources"] {
            add_changes(
                owner.at(field),
                Some(old.at(field)),
                &|offset| owner.spot_at(offset),
                &mut values,
            );
        }
    }
    values
}

/// A key that is gone counts at the map that had it.
fn add_changes(
    new: Node,
    old: Option<Node>,
    spot: &dyn Fn(usize) -> Spot,
    values: &mut Vec<ChangedValue>,
) {
    if old.is_some_and(|old| old.to_json() == new.to_json()) {
        return;
    }
    let count = values.len();
    for (key, value) in new.entries() {
        add_changes(value, old.map(|old| old.get(key.str())), spot, values);
    }
    for (position, item) in new.items().enumerate() {
        add_changes(
            item,
            old.and_then(|old| old.items().nth(position)),
            spot,
            values,
        );
    }
    if values.len() == count {
        values.push(ChangedValue {
            spot: spot(new.offset()),
            text: new.str().into(),
        });
    }
}
