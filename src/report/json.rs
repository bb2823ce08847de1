//! The JSON report. Fields are only ever added.

use std::io::{self, Write};

use indexmap::IndexMap;
use serde::{Serialize, Serializer};
use serde_json::{Value, json};

use super::{Location, Report, remedy};
use crate::checks::{Mention, Severity};
use crate::kube::Key;
use crate::lint::Reported;

#[derive(Serialize)]
struct Document<'d> {
    version: u32,
    #[serde(serialize_with = "findings")]
    findings: &'d Report<'d>,
    summary: Value,
}

pub fn write(report: &Report, out: &mut dyn Write) -> io::Result<()> {
    let Report {
        inventory, outcome, ..
    } = report;
    let (units, resources) = report.checked();
    let skipped = inventory.skipped.iter().map(|it| json!({"unit": it.name, "reason": it.reason.id(), "detail": it.detail, "partial": !it.is_whole_unit}));
    let summary = json!({
        "resources": resources,
        "units": units,
        "skipped": skipped.collect::<Vec<_>>(),
        "errors": report.count(Severity::Error),
        "warnings": report.count(Severity::Warning),
        "notes": report.count(Severity::Note),
        "suppressed": outcome.tally.suppressed,
        "baselined": outcome.tally.baselined,
        "unused_suppressions": outcome.tally.unused,
        "unreadable": inventory.errors.iter().map(ToString::to_string).collect::<Vec<_>>(),
    });
    serde_json::to_writer_pretty(
        &mut *out,
        &Document {
            version: 1,
            findings: report,
            summary,
        },
    )?;
    writeln!(out)
}

/// One at a time, so that a long report is never held in memory.
fn findings<S: Serializer>(report: &&Report, serializer: S) -> Result<S::Ok, S::Error> {
    serializer.collect_seq(
        report
            .outcome
            .findings
            .iter()
            .map(|reported| finding(report, reported)),
    )
}

pub fn resource(key: &Key) -> Value {
    let mut fields = json!({"kind": &*key.kind, "namespace": &*key.namespace, "name": &*key.name});
    for (field, value) in [("group", key.group), ("cluster", key.cluster)]
        .into_iter()
        .filter(|(_, value)| !value.is_empty())
    {
        fields[field] = value.as_str().into();
    }
    fields
}

fn finding(report: &Report, reported: &Reported) -> Value {
    let finding = &reported.finding;
    let mut others: IndexMap<Key, &Mention> = IndexMap::new();
    for mention in finding
        .related
        .iter()
        .filter(|mention| mention.key != finding.subject.key)
    {
        let first = others.entry(mention.key).or_insert(mention);
        *first = if first.label.is_none() && mention.label.is_some() {
            mention
        } else {
            first
        };
    }
    let related = |mention: &Mention| {
        let mut fields = resource(&mention.key);
        mention
            .site
            .iter()
            .for_each(|site| fields["location"] = json!(Location::of(site)));
        if let Some(label) = mention.label.as_deref() {
            fields["label"] = label.into();
        }
        fields
    };
    let moves =
        reported.moves.iter().flatten().map(
            |moved| json!({"resource": resource(&moved.key), "from": moved.from, "to": moved.to}),
        );
    json!({
        "rule": finding.rule.id(),
        "severity": finding.severity.to_string(),
        "message": finding.message,
        "resource": resource(&finding.subject.key),
        "location": finding.subject.site.as_ref().map(Location::of),
        "related": others.into_values().map(related).collect::<Vec<_>>(),
        "effect": finding.effect,
        "help": remedy(reported),
        "unit": report.unit_name(reported),
        "fingerprint": reported.fingerprint,
        "fixable": reported.moves.is_some(),
        "waves": moves.collect::<Vec<_>>(),
    })
}
