//! GitLab's Code Quality report.

use std::io::{self, Write};

use serde_json::{Value, json};

use super::{Report, full_text};

pub fn write(report: &Report, out: &mut dyn Write) -> io::Result<()> {
    let issues = report.shown().filter_map(|reported| {
        let at = report.repository_location(&reported.finding.subject)?;
        let severity = ["info", "minor", "critical"][reported.finding.severity as usize];
        Some(json!({
            "description": full_text(reported),
            "check_name": reported.finding.rule.id(),
            "fingerprint": reported.fingerprint,
            "severity": severity,
            "location": {"path": at.file, "lines": {"begin": at.line}},
        }))
    });
    writeln!(out, "{:#}", issues.collect::<Value>())
}
