//! The JSON report. Fields are only ever added.

use std::io::{self, Write};

use indexmap::{IndexMap, IndexSet};
use serde::{Serialize, Serializer};
use serde_json::{Value, json};

use super::grouping::Grouped;
use super::wording::remedy;
use super::{Location, Report};
use crate::argo::cluster;
use crate::checks::{Mention, Severity};
use crate::discover::{Extent, Inventory};
use crate::fix::Move;
use crate::kube::Key;

/// The top level of the report.
#[derive(Serialize)]
struct JsonReport<'r> {
    version: u32,
    findings: StreamedFindings<'r>,
    summary: Value,
}

/// Serializes the findings one at a time, so that a long report is never held in memory.
struct StreamedFindings<'r>(&'r Report<'r>);

impl Serialize for StreamedFindings<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let Self(report) = self;
        let findings = report.findings.iter();
        serializer.collect_seq(findings.map(|reported| finding(report, reported)))
    }
}

pub fn write(report: &Report, out: &mut dyn Write) -> io::Result<()> {
    let json_report = JsonReport {
        version: 1,
        findings: StreamedFindings(report),
        summary: summary(report),
    };
    serde_json::to_writer_pretty(&mut *out, &json_report)?;
    writeln!(out)
}

/// Names a resource. The group and the cluster are left out where they are empty.
pub fn resource(key: &Key) -> Value {
    let mut fields = json!({
        "kind": key.kind.as_str(),
        "namespace": key.namespace.as_str(),
        "name": key.name.as_str(),
    });
    if !key.group.is_empty() {
        fields["group"] = json!(key.group.as_str());
    }
    if !key.cluster.is_empty() {
        fields["cluster"] = json!(cluster::shown(&key.cluster));
    }
    fields
}

fn summary(report: &Report) -> Value {
    let inventory = report.inventory;
    let tally = &report.outcome.tally;
    let checked = report.checked();
    let unreadable: Value = inventory.errors.iter().map(ToString::to_string).collect();
    json!({
        "resources": checked.resources,
        "units": checked.units,
        "partial_units": checked.partial_units,
        "argocd_checked": argocd_checked(report),
        "argocd_not_self_managed": report.outcome.not_self_managed,
        "skipped": skipped_units(inventory),
        "errors": report.count(Severity::Error),
        "warnings": report.count(Severity::Warning),
        "notes": report.count(Severity::Note),
        "suppressed": tally.suppressed,
        "baselined": tally.baselined,
        "unused_suppressions": tally.unused,
        "unreadable": unreadable,
        "policy_changes": tally.newly_hidden.iter().map(ToString::to_string).collect::<Value>(),
    })
}

/// None if no install of Argo CD was found.
fn argocd_checked(report: &Report) -> Option<bool> {
    if report.skipped_argo().is_some() {
        Some(false)
    } else {
        report.outcome.has_read_argo.then_some(true)
    }
}

pub fn skipped_units(inventory: &Inventory) -> Vec<Value> {
    let mut units = Vec::new();
    for skipped in &inventory.skipped {
        let mut fields = json!({
            "unit": skipped.name,
            "reason": skipped.reason.id(),
            "detail": skipped.detail,
            "partial": skipped.extent == Extent::PartOfUnit,
            "changed": skipped.is_changed,
        });
        if !skipped.environment.is_empty() {
            fields["environment"] = json!(skipped.environment.as_str());
        }
        units.push(fields);
    }
    units
}

fn finding(report: &Report, reported: &Grouped) -> Value {
    let finding = &reported.finding;
    let related: Value = distinct_related(reported).map(related_object).collect();
    let waves: Value = reported
        .all()
        .flat_map(|one| one.moves.iter().flatten())
        .map(wave_move)
        .collect();
    let units: IndexSet<&str> = reported
        .all()
        .filter_map(|one| report.unit_name(one))
        .collect();
    let mut fields = json!({
        "rule": finding.rule.id(),
        "severity": finding.severity().to_string(),
        "message": finding.message,
        "resource": resource(&finding.subject.key),
        "location": Location::of_finding(reported),
        "related": related,
        "effect": finding.effect,
        "help": remedy(reported),
        "unit": report.unit_name(reported),
        "units": units,
        "fingerprint": reported.fingerprint,
        "fixable": reported.all().all(|one| one.moves.is_some()),
        "waves": waves,
    });
    let environments = reported.environments();
    if !environments.is_empty() {
        fields["environments"] = environments.iter().map(|name| name.as_str()).collect();
    }
    fields
}

/// One mention of each object other than the subject: its first with a label, or else its first.
fn distinct_related<'g>(grouped: &'g Grouped) -> impl Iterator<Item = &'g Mention> {
    let mut by_key: IndexMap<Key, &Mention> = IndexMap::new();
    for mention in grouped.all().flat_map(|one| one.finding.mentions()) {
        if mention.key == grouped.finding.subject.key {
            continue;
        }
        let chosen = by_key.entry(mention.key).or_insert(mention);
        if chosen.label.is_none() && mention.label.is_some() {
            *chosen = mention;
        }
    }
    by_key.into_values()
}

fn related_object(mention: &Mention) -> Value {
    let mut fields = resource(&mention.key);
    if let Some(spot) = &mention.spot {
        fields["location"] = json!(Location::of(spot));
    }
    if let Some(label) = &mention.label {
        fields["label"] = json!(label);
    }
    fields
}

fn wave_move(moved: &Move) -> Value {
    json!({"resource": resource(&moved.key), "from": moved.from, "to": moved.to})
}
