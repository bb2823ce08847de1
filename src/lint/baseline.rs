//! The file of findings that a repository has accepted for now.

use foldhash::HashSet;
use serde::{Deserialize, Serialize};
use serde_json::json;

use super::outcome::Reported;
use crate::checks::When;
use crate::discover::{Extent, Inventory};
use crate::yaml::typed::{self, FormatVersion};
use crate::yaml::{InputError, SourceText};

/// A baseline file, as far as it is read.
#[derive(Deserialize)]
struct Baseline {
    #[serde(rename = "version")]
    _version: FormatVersion,
    findings: Vec<StoredFinding>,
}

/// Only the fingerprint hides a finding. The rule and the resource are for people who review the file.
#[derive(Deserialize, Serialize, PartialEq, Eq, PartialOrd, Ord)]
struct StoredFinding {
    #[serde(default)]
    rule: String,
    #[serde(default)]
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

/// The text of a baseline that takes the place of `old`, and how many entries it has.
/// Notes fail nothing, so they are left out.
pub fn write(
    findings: &[Reported],
    inventory: &Inventory,
    old: Option<&SourceText>,
) -> Result<(String, usize), InputError> {
    let mut stored = Vec::new();
    for Reported {
        finding,
        fingerprint,
        ..
    } in findings
    {
        if finding.is_alarm() || finding.grade.when == When::AlsoAtBase {
            stored.push(StoredFinding {
                rule: finding.rule.id().into(),
                resource: finding.subject.key.to_string(),
                fingerprint: fingerprint.clone(),
            });
        }
    }
    if let Some(old) = old {
        let old: Baseline = typed::read(&old.name, old.text())?;
        // An entry for a resource that this run has not seen may be about a source that it skipped.
        let seen: HashSet<String> = inventory
            .units
            .iter()
            .flat_map(|unit| &unit.resources)
            .map(|resource| resource.key.to_string())
            .collect();
        let has_unread_source = inventory
            .skipped
            .iter()
            .any(|skipped| skipped.extent != Extent::Files);
        stored.extend(
            old.findings
                .into_iter()
                .filter(|entry| has_unread_source && !seen.contains(&entry.resource)),
        );
    }
    stored.sort();
    stored.dedup();
    Ok((
        format!("{:#}\n", json!({"version": 1, "findings": stored})),
        stored.len(),
    ))
}
