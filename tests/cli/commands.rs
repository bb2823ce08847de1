//! Exit codes and the habits of a command-line tool.

use std::process::Stdio;

use crate::support::manifests::*;
use crate::support::{Project, finish};

#[test]
fn the_failing_level_decides_the_exit_code() {
    let project = Project::from_testdata("self-managed");
    project.write("warning.yml", core("ConfigMap/it", "sync-waves=1"));
    let cases = [
        ("argocd.yaml", 1),
        ("argocd.yaml --fail-on never", 0),
        ("warning.yml", 0),
        ("warning.yml --fail-on warning", 1),
        ("absent.yaml", 2),
        ("--no-such-flag", 2),
    ];
    for (arguments, code) in cases {
        let run = project.run(&format!("lint {arguments}"));
        assert_eq!(run.code, code, "{arguments}");
    }
}

#[test]
fn colour_is_off_in_a_pipe_and_the_flag_wins() {
    let project = Project::from_testdata("self-managed");
    assert!(!project.run("lint").out.contains('\x1b'));
    let mut command = project.command("wavelint");
    command.env("NO_COLOR", "1");
    command.args(["lint", "--color=always"]);
    assert!(finish(&mut command, "").out.contains('\x1b'));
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
    assert_eq!(done.status.code(), Some(1));
    assert!(done.stderr.is_empty());
}

#[test]
fn notes_are_counted_unless_asked_for() {
    let web = workload("Deployment/web", "", &reading("db"));
    let screens = ["", "-q", "-q --notes"].map(|flags| {
        Project::new()
            .pipe(&web, &format!("lint - {flags}"))
            .screen()
    });
    insta::assert_snapshot!(screens.join("\n"));
}

#[test]
fn a_line_with_several_causes_is_shown_once() {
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
    let manifests = [hook, binding, core("ServiceAccount/it", "")].join("---\n");
    let out = Project::new().pipe(&manifests, "lint -").out;
    assert_eq!(out.matches("PreSync: needs").count(), 1, "{out}");
    assert_eq!(out.matches("is applied").count(), 2, "{out}");
}

#[test]
fn help_and_completions() {
    let project = Project::new();
    insta::assert_snapshot!(project.run("lint -h").out);
    assert!(project.run("completions bash").out.contains("--emit-patch"));
    let misspelt = project.run("explain controler-lockout");
    assert!(misspelt.err.contains("did you mean `controller-lockout`"));
}
