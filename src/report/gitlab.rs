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
    let unreadable = report.inventory.errors.iter().map(|error| {
        let path = report.namer.in_repository(&error.file);
        json!({
            "description": error.cause,
            "check_name": "unreadable",
            "fingerprint": &blake3::hash(format!("{path} {}", error.cause).as_bytes()).to_hex()[..32],
            "severity": "blocker",
            "location": {"path": path, "lines": {"begin": error.position.map_or(1, |(line, _)| line)}},
        })
    });
    writeln!(out, "{:#}", issues.chain(unreadable).collect::<Value>())
}
