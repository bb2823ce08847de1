//! `.wavelint.yaml`, suppressions and the baseline.

use crate::support::manifests::*;
use crate::support::{Project, expect, findings};

const LOCKOUT: &str = "controller-lockout StatefulSet/argocd-application-controller";

fn configured(config: &str) -> Project {
    Project::with(&[
        ("deploy/argocd/all.yaml", crate::support::SELF_MANAGED),
        (".wavelint.yaml", config),
    ])
}

#[test]
fn it_is_found_upward_and_flags_win() {
    let project =
        configured("rules: {controller-lockout: warning}\nfail-on: warning\nnamespace: a");
    expect(
        project.report("deploy/argocd"),
        &[&format!("warning {LOCKOUT}")],
    );
    assert_eq!(
        ["", "--fail-on error"].map(|flags| project
            .run(&format!("lint deploy/argocd/all.yaml {flags}"))
            .code),
        [1, 0]
    );
    assert_eq!(
        project.report("-n b")["findings"][0]["resource"]["namespace"],
        "b"
    );
    expect(
        project.report("--no-config"),
        &[&format!("error {LOCKOUT}")],
    );
    expect(
        configured("rules: {controller-lockout: off}").report(""),
        &[],
    );
    expect(
        configured("# Nothing yet.\n").report(""),
        &[&format!("error {LOCKOUT}")],
    );
}

#[test]
fn a_note_that_is_raised_is_also_fixed() {
    let manifests = [
        workload("Deployment/web", "", &reading("db")),
        object("bitnami.com/v1alpha1", "SealedSecret/db", "", ""),
    ]
    .join("---\n");
    let project = Project::with(&[("a.yaml", &manifests)]);
    assert_eq!(
        (project.run("lint --fix").code, project.read("a.yaml")),
        (0, manifests)
    );
    project.write(".wavelint.yaml", "rules: {missing-sync-wave: error}");
    assert_eq!(
        [project.run("lint --fix").code, project.run("lint").code],
        [1, 0]
    );
}

#[test]
fn what_is_provided_is_not_needed() {
    assert_eq!(
        findings(&configured("provided: {objects: [Secret/argocd-*]}").report("")),
        [""; 0]
    );
}

#[test]
fn faults_have_a_line_and_the_nearest_spelling() {
    let faults = [
        "version: 1\nexlude: [a]",
        "rules:\n  job-ttl-race: off\n  controler-lockout: off",
        "rules:\n  job-ttl-race: warnig",
        "ignore:\n  - rule: job-ttl-race",
        "argocd:\n  version: three",
        "provided:\n  objects: [argocd-redis]",
        "version: 2",
    ];
    insta::assert_snapshot!(
        faults
            .map(|config| configured(config).run("lint").screen())
            .join("\n")
    );
}

#[test]
fn suppressions_are_counted_and_unused_ones_reported() {
    let project = configured(
        "ignore:\n  - {rule: controller-lockout, resource: Deployment/argocd-redis, reason: live since May}\n  - {rule: job-ttl-race, reason: x}",
    );
    project.write(
        "other/a.yaml",
        core(
            "ConfigMap/it",
            "sync-waves=1,wavelint/ignore=misspelt-annotation: read by our own script",
        ),
    );
    project.write(
        "other/b.yaml",
        core("ConfigMap/b", "wavelint/ignore=misspelt-annotation: stale"),
    );
    let hidden = project.run("lint --fail-on warning --fix").screen();
    project.edit("other/b.yaml", ": stale", "");
    insta::assert_snapshot!(format!("{hidden}\n{}", project.run("lint").screen()));
}

#[test]
fn a_baseline_survives_moved_lines_and_hides_nothing_new() {
    let project = configured("baseline: accepted.json");
    assert_eq!(project.run("lint --write-baseline accepted.json").code, 0);
    project.write(
        "deploy/argocd/all.yaml",
        format!("# Moved down.\n{}", crate::support::SELF_MANAGED),
    );
    assert_eq!(project.report("")["summary"]["baselined"], 1);
    project.write(
        "deploy/argocd/new.yaml",
        core("ConfigMap/it", "sync-waves=1"),
    );
    expect(
        project.report(""),
        &["warning misspelt-annotation ConfigMap/it"],
    );
    assert_eq!(
        project
            .run("lint --write-baseline deploy/argocd/new.yaml")
            .code,
        2
    );
}

#[test]
fn a_further_cause_is_not_hidden_by_the_baseline() {
    let web = workload("Deployment/web", "", &reading("a}}, {secretRef: {name: b"));
    let project = Project::with(&[
        ("web.yaml", &web),
        ("a.yaml", &core("Secret/a", "1")),
        ("b.yaml", &core("Secret/b", "")),
    ]);
    project.run("lint --write-baseline accepted.json");
    assert_eq!(project.run("lint --baseline accepted.json").code, 0);
    project.write("b.yaml", core("Secret/b", "2"));
    assert_eq!(project.run("lint --baseline accepted.json").code, 1);
}

/// Files as version 1 of each format wrote them. They must keep opening, so they are never regenerated.
#[test]
fn stored_files_of_version_1_still_open() {
    let project = Project::from_testdata("stored-v1");
    project.write("argocd.yaml", crate::support::SELF_MANAGED);
    let report = project.report("argocd.yaml");
    assert_eq!(
        (findings(&report).len(), &report["summary"]["baselined"]),
        (0, &1.into())
    );
    let run = project.run("lint argocd.yaml --no-config --emit-patch");
    assert!(run.err.starts_with("wrote wavelint-overlay"), "{}", run.err);
}
