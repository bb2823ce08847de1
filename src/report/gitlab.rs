//! GitLab's Code Quality report.

use std::io::{self, Write};

use serde_json::{Value, json};

use super::Report;
use super::grouping::Grouped;
use super::remarks::{self, Remark};
use super::wording::full_text;
use crate::checks::Severity;

const FINGERPRINT_DIGITS: usize = 32;

pub fn write(report: &Report, out: &mut dyn Write) -> io::Result<()> {
    let mut issues = Vec::new();
    for reported in report.shown_findings() {
        if let Some(issue) = finding_issue(report, reported) {
            issues.push(issue);
        }
    }
    issues.extend(remarks::of(report).iter().map(remark_issue));
    writeln!(out, "{:#}", Value::Array(issues))
}

/// Returns None for a finding without a location, because every issue needs one.
fn finding_issue(report: &Report, reported: &Grouped) -> Option<Value> {
    let finding = &reported.finding;
    let location = report.repository_location(reported)?;
    let severity = match finding.severity() {
        Severity::Note => "info",
        Severity::Warning => "minor",
        Severity::Error => "critical",
    };
    Some(json!({
        "description": full_text(reported),
        "check_name": finding.rule.id(),
        "fingerprint": reported.fingerprint,
        "severity": severity,
        "location": {"path": location.file, "lines": {"begin": location.line}},
    }))
}

fn remark_issue(remark: &Remark) -> Value {
    let hash = blake3::hash(remark.text.as_bytes()).to_hex();
    json!({
        "description": remark.text,
        "check_name": remark.title,
        "fingerprint": &hash[..FINGERPRINT_DIGITS],
        "severity": match remark.level { Severity::Note => "info", Severity::Warning => "major", Severity::Error => "blocker" },
        "location": {"path": remark.file, "lines": {"begin": remark.line}},
    })
}
