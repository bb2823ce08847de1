//! Users keep fingerprints in their baselines, so the same finding must keep the same fingerprint in every release.
//!
//! Each folder in `testdata/stored-v1/fingerprints` holds manifests and the baseline that release 0.1.0 wrote for them.
//! Never regenerate one: a failure here means that users' baselines would stop matching. A new rule gets a new folder.

use std::fs;

use serde_json::Value;

use crate::support::diff::with_long_text;
use crate::support::{Project, findings, items, repository_file, string};

const FOLDER: &str = "stored-v1/fingerprints";

/// These rules came after the cases were stored, and find something true in them.
const YOUNGER_RULES: [&str; 8] = [
    "stuck-application",
    "self-heal-loop",
    "sync-never-starts",
    "broken-health-check",
    "argocd-settings-hidden",
    "data-deleted",
    "invalid-resource",
    "invalid-application",
];

struct Case {
    name: String,
    project: Project,
}

impl Case {
    /// Lints `manifests`, as an upgrade from `live` if the case has that folder.
    fn report(&self, flags: &str) -> Value {
        let from = if self.project.path("live").exists() {
            "--from live"
        } else {
            ""
        };
        let mut report = self.project.report(&format!("manifests {from} {flags}"));
        let found = report["findings"].as_array_mut().unwrap();
        found.retain(|finding| !YOUNGER_RULES.contains(&string(&finding["rule"])));
        report
    }

    fn baseline(&self) -> Value {
        serde_json::from_str(&self.project.read("baseline.json")).unwrap()
    }
}

fn cases() -> Vec<Case> {
    let mut cases = Vec::new();
    for entry in fs::read_dir(repository_file("testdata").join(FOLDER)).unwrap() {
        let name = entry.unwrap().file_name().into_string().unwrap();
        let project = Project::from_testdata(&format!("{FOLDER}/{name}"));
        // This CRD is too large to store whole.
        let crd = "manifests/schemas/all.yaml";
        if project.path(crd).exists() {
            project.write(crd, with_long_text(&project.read(crd)));
        }
        cases.push(Case { name, project });
    }
    assert!(!cases.is_empty());
    cases
}

/// Each finding of a report or a baseline as "rule fingerprint", sorted.
fn fingerprints(document: &Value) -> Vec<String> {
    let mut lines = Vec::new();
    for finding in items(&document["findings"]) {
        let rule = string(&finding["rule"]);
        let fingerprint = string(&finding["fingerprint"]);
        lines.push(format!("{rule} {fingerprint}"));
    }
    lines.sort();
    lines
}

#[test]
fn each_finding_has_its_stored_fingerprint() {
    for case in cases() {
        let found = fingerprints(&case.report(""));
        let stored = fingerprints(&case.baseline());
        let new: Vec<_> = found.iter().filter(|line| !stored.contains(line)).collect();
        let lost: Vec<_> = stored.iter().filter(|line| !found.contains(line)).collect();
        assert!(
            found == stored,
            "{}: new {new:#?}, lost {lost:#?}",
            case.name
        );
    }
}

#[test]
fn the_stored_baselines_hide_every_finding() {
    for case in cases() {
        let report = case.report("--baseline baseline.json");
        let shown = findings(&report);
        assert!(shown.is_empty(), "{}: {shown:#?}", case.name);
        let stored = items(&case.baseline()["findings"]).len();
        assert_eq!(report["summary"]["baselined"], stored, "{}", case.name);
    }
}
