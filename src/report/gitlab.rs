//! GitLab's Code Quality report.

use std::io::{self, Write};

use serde_json::{Value, json};

use super::Report;
use super::location::error_line;
use super::wording::full_text;
use crate::checks::Severity;
use crate::lint::Reported;
use crate::yaml::InputError;

const FINGERPRINT_DIGITS: usize = 32;

pub fn write(report: &Report, out: &mut dyn Write) -> io::Result<()> {
    let mut issues = Vec::new();
    for reported in report.shown_findings() {
        if let Some(issue) = finding_issue(report, reported) {
            issues.push(issue);
        }
    }
    for error in &report.inventory.errors {
        issues.push(unreadable_issue(report, error));
    }
    writeln!(out, "{:#}", Value::Array(issues))
}

/// Returns None for a finding without a location, because every issue needs one.
fn finding_issue(report: &Report, reported: &Reported) -> Option<Value> {
    let finding = &reported.finding;
    let location = report.repository_location(&finding.subject)?;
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

fn unreadable_issue(report: &Report, error: &InputError) -> Value {
    let path = report.namer.in_repository(&error.file);
    let hash = blake3::hash(format!("{path} {}", error.cause).as_bytes()).to_hex();
    json!({
        "description": error.cause,
        "check_name": "unreadable",
        "fingerprint": &hash[..FINGERPRINT_DIGITS],
        "severity": "blocker",
        "location": {"path": path, "lines": {"begin": error_line(error)}},
    })
}
