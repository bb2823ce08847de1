//! The file of findings that a repository has accepted for now.

use foldhash::HashSet;
use serde::{Deserialize, Serialize};
use serde_json::json;

use super::outcome::Reported;
use crate::yaml::typed::{self, FormatVersion};
use crate::yaml::{InputError, SourceText};

/// A baseline file, as far as it is read.
#[derive(Deserialize)]
struct Baseline {
    #[serde(rename = "version")]
    _version: FormatVersion,
    findings: Vec<StoredFinding>,
}

/// Only the fingerprint is read back. The rule and the resource are for people who review the file.
#[derive(Deserialize, Serialize, PartialEq, Eq, PartialOrd, Ord)]
struct StoredFinding {
    #[serde(skip_deserializing)]
    rule: String,
    #[serde(skip_deserializing)]
    resource: String,
    fingerprint: String,
}

/// The fingerprints in a baseline.
pub fn read(source: &SourceText) -> Result<HashSet<String>, InputError> {
    let baseline: Baseline = typed::read(&source.name, source.text())?;
    Ok(baseline
        .findings
        .into_iter()
        .map(|stored| stored.fingerprint)
        .collect())
}

/// The text of a baseline. Notes fail nothing, so they are left out.
pub fn write(findings: &[Reported]) -> String {
    let mut stored = Vec::new();
    for reported in findings
        .iter()
        .filter(|reported| reported.finding.is_alarm())
    {
        stored.push(StoredFinding {
            rule: reported.finding.rule.id().into(),
            resource: reported.finding.subject.key.to_string(),
            fingerprint: reported.fingerprint.clone(),
        });
    }
    stored.sort();
    format!("{:#}\n", json!({"version": 1, "findings": stored}))
}
