//! The file of findings that a repository has accepted for now.

use foldhash::HashSet;
use serde::Deserialize;
use serde_json::json;

use super::Reported;
use crate::checks::Severity;
use crate::yaml::InputError;
use crate::yaml::typed::{self, FormatVersion};

#[derive(Deserialize)]
struct Baseline {
    #[serde(rename = "version")]
    _version: FormatVersion,
    findings: Vec<Entry>,
}

#[derive(Deserialize)]
struct Entry {
    fingerprint: String,
}

pub fn read(name: &str, text: &str) -> Result<HashSet<String>, InputError> {
    Ok(typed::read::<Baseline>(name, text)?
        .findings
        .into_iter()
        .map(|entry| entry.fingerprint)
        .collect())
}

/// Notes fail nothing, so they are left out. The rule and resource are there for people who review the file.
pub fn write(findings: &[Reported]) -> String {
    let failing = findings
        .iter()
        .filter(|reported| reported.finding.severity > Severity::Note);
    let mut entries: Vec<_> = failing
        .map(|it| {
            (
                it.finding.rule.id(),
                it.finding.subject.key.to_string(),
                &it.fingerprint,
            )
        })
        .collect();
    entries.sort();
    let entry = |(rule, resource, fingerprint)| json!({"rule": rule, "resource": resource, "fingerprint": fingerprint});
    format!(
        "{:#}\n",
        json!({"version": 1, "findings": entries.into_iter().map(entry).collect::<Vec<_>>()})
    )
}
