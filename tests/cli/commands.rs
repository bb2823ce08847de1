//! Exit codes and the habits of a command-line tool.

use std::process::Stdio;

use crate::support::manifests::core;
use crate::support::{Project, finish};

#[test]
fn the_failing_level_decides_the_exit_code() {
    let project = Project::from_testdata("self-managed");
    project.write("warning.yml", core("ConfigMap/it", "sync-waves=1"));
    let lines = [
        "argocd.yaml",
        "argocd.yaml --fail-on never",
        "warning.yml",
        "warning.yml --fail-on warning",
        "absent.yaml",
        "--no-such-flag",
    ];
    assert_eq!(
        lines.map(|line| project.run(&format!("lint {line}")).code),
        [1, 0, 0, 1, 2, 2]
    );
}

#[test]
fn colour_is_off_in_a_pipe_and_the_flag_wins() {
    let project = Project::from_testdata("self-managed");
    assert!(!project.run("lint").out.contains('\x1b'));
    assert!(
        finish(
            project
                .command("wavelint")
                .env("NO_COLOR", "1")
                .args(["lint", "--color=always"]),
            ""
        )
        .out
        .contains('\x1b')
    );
}

#[test]
fn a_closed_pipe_keeps_the_verdict() {
    let project = Project::from_testdata("self-managed");
    let (reader, writer) = std::io::pipe().unwrap();
    drop(reader);
    let done = project
        .command("wavelint")
        .arg("lint")
        .stdout(writer)
        .stderr(Stdio::piped())
        .output()
        .unwrap();
    assert_eq!((done.status.code(), done.stderr.len()), (Some(1), 0));
}

#[test]
fn notes_are_counted_unless_asked_for() {
    let web = crate::support::manifests::workload(
        "Deployment/web",
        "",
        &crate::support::manifests::reading("db"),
    );
    let screens = ["", "-q", "-q --notes"].map(|flags| {
        Project::new()
            .pipe(&web, &format!("lint - {flags}"))
            .screen()
    });
    insta::assert_snapshot!(screens.join("\n"));
}

#[test]
fn a_line_with_several_causes_is_shown_once() {
    use crate::support::manifests::{IDLE, object, workload};
    let subjects = "roleRef: {kind: Role, name: it}\nsubjects: [{kind: ServiceAccount, name: it}]";
    let binding = object(
        "rbac.authorization.k8s.io/v1",
        "RoleBinding/it",
        "",
        subjects,
    );
    let hook = workload(
        "Job/x",
        "PreSync",
        &format!("serviceAccountName: it, {IDLE}"),
    );
    let out = Project::new()
        .pipe(
            &[hook, binding, core("ServiceAccount/it", "")].join("---\n"),
            "lint -",
        )
        .out;
    assert_eq!(
        (
            out.matches("PreSync: needs").count(),
            out.matches("is applied").count()
        ),
        (1, 2),
        "{out}"
    );
}

#[test]
fn help_and_completions() {
    let project = Project::new();
    insta::assert_snapshot!(project.run("lint -h").out);
    assert!(project.run("completions bash").out.contains("--emit-patch"));
    assert!(
        project
            .run("explain controler-lockout")
            .err
            .contains("did you mean `controller-lockout`")
    );
}

#[test]
fn the_hook_lints_the_whole_repository_but_only_for_a_change_that_matters() {
    let project = Project::from_testdata("self-managed");
    project.write("other/a.yaml", core("ConfigMap/it", ""));
    project.write("mkdocs.yml", "site_name: docs");
    assert_eq!(
        ["other/a.yaml", "mkdocs.yml README.md", ""]
            .map(|files| project.run(&format!("hook {files}")).code),
        [1, 0, 0]
    );
}
