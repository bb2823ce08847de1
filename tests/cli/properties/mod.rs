//! Seeded property tests. Many generated Applications go into one run of the binary, one to a file.

mod model;

use std::collections::BTreeSet;

use fastrand::Rng;
use serde_json::Value;

use crate::support::manifests::*;
use crate::support::{Project, findings};
use model::App;

fn generate(seed: u64, count: usize, size: usize, has_hooks: bool) -> Vec<App> {
    let mut rng = Rng::with_seed(seed);
    (0..count)
        .map(|_| App::random(&mut rng, size, has_hooks))
        .collect()
}

fn project_of(texts: impl Iterator<Item = String>) -> Project {
    let project = Project::new();
    texts
        .enumerate()
        .for_each(|(n, text)| project.write(&format!("{n}.yaml"), text));
    project
}

/// The findings of each file.
fn lint_each(project: &Project, count: usize, flags: &str) -> Vec<Vec<Value>> {
    let mut each = vec![Vec::new(); count];
    for finding in project.report(&format!("--group file {flags}"))["findings"]
        .as_array()
        .unwrap()
    {
        each[finding["unit"]
            .as_str()
            .unwrap()
            .trim_end_matches(".yaml")
            .parse::<usize>()
            .unwrap()]
        .push(finding.clone());
    }
    each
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
    assert!(
        (300..1200).contains(&apps.iter().filter(|app| app.converges()).count()),
        "both outcomes must be common"
    );
}

#[test]
fn document_order_never_changes_the_findings() {
    let (apps, mut rng) = (generate(2, 400, 9, true), Rng::with_seed(3));
    let shuffled = apps.iter().map(|app| {
        let mut documents = app.documents();
        rng.shuffle(&mut documents);
        documents.join("---\n")
    });
    let told = |project: Project| -> Vec<BTreeSet<String>> {
        let text = |it: &Value| {
            [
                "severity",
                "rule",
                "message",
                "effect",
                "help",
                "fingerprint",
            ]
            .map(|field| it[field].to_string())
            .join(" ")
        };
        lint_each(&project, apps.len(), "")
            .iter()
            .map(|findings| findings.iter().map(text).collect())
            .collect()
    };
    assert_eq!(
        told(project_of(apps.iter().map(App::text))),
        told(project_of(shuffled))
    );
}

#[test]
fn a_fix_mends_what_it_claims_and_brings_nothing_new() {
    let apps = generate(4, 800, 8, true);
    let project = project_of(apps.iter().map(App::text));
    let (before, after) = (
        lint_each(&project, apps.len(), "--fix --unsafe-fixes"),
        lint_each(&project, apps.len(), ""),
    );
    let alarms = |findings: &[Value], with_mended: bool| -> BTreeSet<String> {
        let open = findings
            .iter()
            .filter(|it| it["severity"] != "note" && (with_mended || it["fixable"] == false));
        open.map(|it| format!("{} {}", it["rule"], it["resource"]))
            .collect()
    };
    for (n, app) in apps.iter().enumerate() {
        assert!(
            alarms(&after[n], true).is_subset(&alarms(&before[n], false)),
            "{}{:#?}",
            app.text(),
            after[n]
        );
    }
    assert!(
        before
            .iter()
            .flatten()
            .filter(|it| it["fixable"] == true)
            .count()
            > 200
    );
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
        let mut fixed = app.clone();
        for moved in findings
            .iter()
            .flat_map(|finding| finding["waves"].as_array().unwrap())
        {
            fixed.items[moved["resource"]["name"].as_str().unwrap()[1..]
                .parse::<usize>()
                .unwrap()]
            .wave = moved["to"].as_i64().unwrap();
        }
        let (reordered, waits, annotations) = app.cost_of(&fixed);
        if let Some(cheapest) = app.cheapest_fix(if fixed.converges() {
            reordered
        } else {
            usize::MAX
        }) {
            assert!(fixed.converges(), "no fix for\n{}", app.text());
            assert!(
                (waits, annotations) <= (cheapest.1, cheapest.2),
                "{:?} > {cheapest:?} for {app:?}: {fixed:?}",
                app.cost_of(&fixed)
            );
            compared += 1;
        }
    }
    assert!(compared > 100);
}

/// A comment after the key turns the skip off without changing what the document says.
#[test]
fn skipping_crd_schemas_never_changes_a_result() {
    let bodies = [
        "type: object",
        "description: |\n  kind: Secret\n\n  openAPIV3Schema:\n    nested: true",
        "x: &late '1'",
        "description: größer\nproperties:\n  a: {type: string}\n# a comment",
        "enum: [a,\n  b]",
    ];
    let mut rng = Rng::with_seed(6);
    let texts: Vec<String> = (0..200)
        .map(|_| {
            let (body, pad) = (bodies[rng.usize(..bodies.len())], " ".repeat(rng.usize(7..11)));
            let schema: String = body.lines().map(|line| format!("{pad}{line}\n")).collect();
            let wave = if body.contains('&') { "*late" } else { ["'1'", "1", "'x'"][rng.usize(..3)] };
            let metadata = format!("metadata:\n  name: it\n  annotations: {{argocd.argoproj.io/sync-wave: {wave}}}\n");
            let kind = ["apiextensions.k8s.io/v1\nkind: CustomResourceDefinition", "example.com/v1\nkind: Other"][rng.usize(..2)];
            let crd = format!("apiVersion: {kind}\nspec:\n  versions:\n  - schema:\n      openAPIV3Schema:\n{schema}  group: example.com\n  names: {{kind: Q}}\n{metadata}");
            let script = "data:\n  run.sh: |\n    openAPIV3Schema:\n      kubectl create secret generic db\n";
            let job = "volumes: [{name: v, configMap: {name: s}}], containers: [{command: [sh, /v/run.sh], volumeMounts: [{name: v, mountPath: /v}]}]";
            let mut documents = [crd, object("v1", "ConfigMap/s", "", script), workload("Job/j", "1", job), workload("Deployment/web", "", &reading("db"))];
            rng.shuffle(&mut documents);
            documents.join("---\n").replace('\n', if rng.bool() { "\n" } else { "\r\n" })
        })
        .collect();
    let report = |key: &str| {
        project_of(
            texts
                .iter()
                .map(|text| text.replace("openAPIV3Schema:", key)),
        )
        .report("--group file")
    };
    let skipped = report("openAPIV3Schema:");
    assert_eq!(skipped, report("openAPIV3Schema: # parse"));
    assert!(findings(&skipped).len() > 250);
}
