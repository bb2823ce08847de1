//! A ConfigMap of Argo CD that is pruned, or lacks the label by which Argo CD finds it.

use crate::argo::UnitId;
use crate::argo::install::{PART_OF_LABEL, is_labelled_as_argo};
use crate::checks::deletions::{Deletion, deletions};
use crate::checks::grade::Impact;
use crate::checks::{Finding, Mention, Rule};
use crate::confidence::Confidence;
use crate::facts::Entry;
use crate::graph::Member;
use crate::knowledge::schema::ArgoProgram;
use crate::sync::ScheduledUnit;
use crate::text::clipped;

pub fn check(unit: ScheduledUnit) -> Vec<Finding> {
    let names: Vec<&String> = unit
        .world
        .knowledge
        .files()
        .flat_map(|file| &file.labelled_settings)
        .collect();
    let rank = |member: &Member| {
        names
            .iter()
            .position(|name| member.key().name == name.as_str())
    };
    let mut hidden: Vec<&Member> = unit
        .members
        .own()
        .filter(|member| {
            member.key().is("", "ConfigMap")
                && rank(member).is_some()
                && !is_labelled_as_argo(member.resource)
        })
        .collect();
    let label = |member: &Member<'_>| {
        member
            .resource
            .labels()
            .get(PART_OF_LABEL)
            .map(String::from)
    };
    hidden.sort_by_key(|member| (label(member).is_none(), rank(member)));
    let Some((&first, others)) = hidden.split_first() else {
        return Vec::new();
    };

    let is_vital = rank(first) == Some(0);
    let (confidence, fault) = match label(first) {
        // Applying it leaves the label of the live object as it is.
        None => (
            Confidence::Possible,
            format!("has no label `{PART_OF_LABEL}`"),
        ),
        Some(value) => (
            Confidence::Certain,
            format!("has the label `{PART_OF_LABEL}: {}`", clipped(&value, 60)),
        ),
    };
    let effect = match (confidence, is_vital) {
        (Confidence::Possible, _) => {
            "Unless the live ConfigMap already has the label, Argo CD does not see it."
        }
        (_, true) => {
            "Once this is applied, the application controller cannot read its settings. No \
             later sync runs, not even the one that would fix the label."
        }
        (_, false) => {
            "Once this is applied, Argo CD no longer sees it, and cannot manage the certificates \
             or keys in it."
        }
    };
    let subject = Mention::at(
        first.resource,
        first.resource.at("metadata.labels").get(PART_OF_LABEL),
        "must be `argocd`",
    );
    let finding = Finding::new(
        Rule::ArgocdSettingsHidden,
        subject,
        format!("{} {fault}, so Argo CD cannot find it", first.key()),
    )
    .impact(if is_vital {
        Impact::LocksOut
    } else {
        Impact::Disrupts
    })
    .confidence(confidence)
    .effect(effect)
    .help(format!(
        "Set `{PART_OF_LABEL}: argocd` on it. Check that no common label of a kustomization \
         or a chart overwrites it."
    ))
    .related(others.iter().map(|other| Mention::listed(other.resource)));
    vec![finding]
}

/// The settings without which the controller does nothing are deleted, while it stays.
pub fn check_deletions(unit: ScheduledUnit) -> Vec<Finding> {
    let world = unit.world;
    let vital = world
        .knowledge
        .files()
        .flat_map(|file| &file.labelled_settings)
        .next();
    let is_lost = |deletion: &Deletion| {
        let key = deletion.old.key;
        let is_reader = |entry: Entry<UnitId>| {
            entry.key().home() == key.home() && entry.facts.runs(ArgoProgram::ApplicationController)
        };
        key.is("", "ConfigMap")
            && vital.is_some_and(|name| key.name == name.as_str())
            && deletion.removal.parent.is_none()
            && !world.all.provides(&key)
            && world.unit_entries(unit.members.unit_id).any(is_reader)
    };
    let describe = |deletion: Deletion| {
        deletion
            .finding(
                Rule::ArgocdSettingsHidden,
                ", without which Argo CD syncs nothing",
            )
            .effect(format!(
                "{}No later sync runs, not even the one that would bring it back.",
                deletion.condition()
            ))
            .help("Keep it, even if it is empty.")
    };
    deletions(world, unit.members.unit_id)
        .filter(is_lost)
        .map(describe)
        .collect()
}
