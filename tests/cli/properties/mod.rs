//! Seeded property tests. Many generated Applications go into one run of the binary, one to a file.

mod model;
mod repositories;

use std::collections::BTreeSet;

use fastrand::Rng;
use serde_json::Value;

use crate::support::manifests::*;
use crate::support::{Project, findings, items, string};
use model::App;

fn generate(seed: u64, count: usize, size: usize, has_hooks: bool) -> Vec<App> {
    let mut rng = Rng::with_seed(seed);
    (0..count)
        .map(|_| App::random(&mut rng, size, has_hooks))
        .collect()
}

fn project_of(texts: impl Iterator<Item = String>) -> Project {
    let project = Project::new();
    for (n, text) in texts.enumerate() {
        project.write(&format!("{n}.yaml"), text);
    }
    project
}

/// The findings of each file.
fn lint_each(project: &Project, count: usize, flags: &str) -> Vec<Vec<Value>> {
    let report = project.report(&format!("--group file {flags}"));
    let mut each = vec![Vec::new(); count];
    for finding in items(&report["findings"]) {
        let file = string(&finding["unit"]);
        let n: usize = file.trim_end_matches(".yaml").parse().unwrap();
        each[n].push(finding.clone());
    }
    each
}

/// What the findings tell the user, without their positions.
fn wording(findings: &[Value]) -> BTreeSet<String> {
    let fields = [
        "severity",
        "rule",
        "message",
        "effect",
        "help",
        "fingerprint",
    ];
    findings
        .iter()
        .map(|finding| fields.map(|field| finding[field].to_string()).join(" "))
        .collect()
}

/// The rule and the resource of each error and warning.
fn alarm_set<'f>(findings: impl IntoIterator<Item = &'f Value>) -> BTreeSet<String> {
    findings
        .into_iter()
        .filter(|finding| finding["severity"] != "note")
        .map(|finding| format!("{} {}", finding["rule"], finding["resource"]))
        .collect()
}

/// The Application with the waves that the findings propose.
fn with_proposed_waves(app: &App, findings: &[Value]) -> App {
    let mut fixed = app.clone();
    for finding in findings {
        for moved in items(&finding["waves"]) {
            let name = string(&moved["resource"]["name"]);
            let n: usize = name.trim_start_matches('n').parse().unwrap();
            fixed.items[n].wave = moved["to"].as_i64().unwrap();
        }
    }
    fixed
}

#[test]
fn an_error_is_reported_exactly_when_the_reference_simulator_gets_stuck() {
    let apps = generate(1, 1500, 7, true);
    let reports = lint_each(&project_of(apps.iter().map(App::text)), apps.len(), "");
    for (app, findings) in apps.iter().zip(&reports) {
        assert_eq!(
            findings.iter().any(|it| it["severity"] == "error"),
            !app.converges(),
            "{}{findings:#?}",
            app.text()
        );
    }
    let converging = apps.iter().filter(|app| app.converges()).count();
    assert!(
        (300..1200).contains(&converging),
        "both outcomes must be common"
    );
}

#[test]
fn document_order_never_changes_the_findings() {
    let apps = generate(2, 400, 9, true);
    let mut rng = Rng::with_seed(3);
    let shuffled = apps.iter().map(|app| {
        let mut documents = app.documents();
        rng.shuffle(&mut documents);
        documents.join("---\n")
    });
    let as_written = lint_each(&project_of(apps.iter().map(App::text)), apps.len(), "");
    let reordered = lint_each(&project_of(shuffled), apps.len(), "");
    for (n, app) in apps.iter().enumerate() {
        assert_eq!(
            wording(&as_written[n]),
            wording(&reordered[n]),
            "{}",
            app.text()
        );
    }
}

#[test]
fn a_fix_does_what_it_claims_and_brings_nothing_new() {
    let apps = generate(4, 800, 8, true);
    let project = project_of(apps.iter().map(App::text));
    let before = lint_each(&project, apps.len(), "--fix --unsafe-fixes");
    let after = lint_each(&project, apps.len(), "");
    for (n, app) in apps.iter().enumerate() {
        let unfixable = alarm_set(before[n].iter().filter(|it| it["fixable"] == false));
        let remaining = alarm_set(&after[n]);
        assert!(
            remaining.is_subset(&unfixable),
            "{}{:#?}",
            app.text(),
            after[n]
        );
    }
    let fixable = before.iter().flatten().filter(|it| it["fixable"] == true);
    assert!(fixable.count() > 200);
}

#[test]
fn brute_force_finds_no_cheaper_fix() {
    let apps: Vec<App> = generate(5, 3000, 5, false)
        .into_iter()
        .filter(|app| !app.converges())
        .collect();
    let reports = lint_each(&project_of(apps.iter().map(App::text)), apps.len(), "");
    let mut compared = 0;
    for (app, findings) in apps.iter().zip(reports) {
        let fixed = with_proposed_waves(app, &findings);
        let cost = app.cost_of(&fixed);
        let most_reordered = if fixed.converges() {
            cost.reordered
        } else {
            usize::MAX
        };
        if let Some(cheapest) = app.cheapest_fix(most_reordered) {
            assert!(fixed.converges(), "no fix for\n{}", app.text());
            assert!(
                cost.rank() <= cheapest.rank(),
                "{cost:?} > {cheapest:?} for {app:?}: {fixed:?}"
            );
            compared += 1;
        }
    }
    assert!(compared > 100);
}

fn pick<'c>(rng: &mut Rng, choices: &[&'c str]) -> &'c str {
    choices[rng.usize(..choices.len())]
}

/// A CRD, or another kind with the same fields, whose schema is awkward to skip.
fn random_crd(rng: &mut Rng) -> String {
    let bodies = [
        "type: object",
        "description: |\n  kind: Secret\n\n  openAPIV3Schema:\n    nested: true",
        "x: &late '1'",
        "description: größer\nproperties:\n  a: {type: string}\n# a comment",
        "enum: [a,\n  b]",
    ];
    let kinds = [
        "apiextensions.k8s.io/v1\nkind: CustomResourceDefinition",
        "example.com/v1\nkind: Other",
    ];
    let body = pick(rng, &bodies);
    let pad = " ".repeat(rng.usize(7..11));
    let schema: String = body.lines().map(|line| format!("{pad}{line}\n")).collect();
    let wave = if body.contains('&') {
        "*late"
    } else {
        pick(rng, &["'1'", "1", "'x'"])
    };
    let kind = pick(rng, &kinds);
    let metadata =
        format!("metadata:\n  name: it\n  annotations: {{argocd.argoproj.io/sync-wave: {wave}}}\n");
    format!(
        "apiVersion: {kind}\nspec:\n  versions:\n  - schema:\n      openAPIV3Schema:\n{schema}  group: example.com\n  names: {{kind: Q}}\n{metadata}"
    )
}

/// A file with a random CRD, and a hazard that shows only in a script that also has the schema's key.
fn random_file_with_crd(rng: &mut Rng) -> String {
    let script =
        "data:\n  run.sh: |\n    openAPIV3Schema:\n      kubectl create secret generic db\n";
    let job = "volumes: [{name: v, configMap: {name: s}}], containers: [{command: [sh, /v/run.sh], volumeMounts: [{name: v, mountPath: /v}]}]";
    let mut documents = [
        random_crd(rng),
        object("v1", "ConfigMap/s", "", script),
        workload("Job/j", "1", job),
        workload("Deployment/web", "", &reading("db")),
    ];
    rng.shuffle(&mut documents);
    let line_end = if rng.bool() { "\n" } else { "\r\n" };
    documents.join("---\n").replace('\n', line_end)
}

/// A comment after the key turns the skip off without changing what the document says.
#[test]
fn skipping_crd_schemas_never_changes_a_result() {
    let mut rng = Rng::with_seed(6);
    let texts: Vec<String> = (0..200).map(|_| random_file_with_crd(&mut rng)).collect();
    let report = |key: &str| {
        let edited = texts
            .iter()
            .map(|text| text.replace("openAPIV3Schema:", key));
        project_of(edited).report("--group file")
    };
    let skipped = report("openAPIV3Schema:");
    assert_eq!(skipped, report("openAPIV3Schema: # parse"));
    assert!(findings(&skipped).len() > 250);
}
