//! The formats for machines, and that no format lets a manifest speak for the tool.

use crate::support::Project;
use crate::support::manifests::*;

#[test]
fn each_format_of_the_example() {
    let project = Project::from_testdata("self-managed");
    for format in ["json", "sarif", "github", "gitlab", "junit"] {
        let out = project
            .run(&format!("lint argocd.yaml -n argocd --format {format}"))
            .out;
        insta::assert_snapshot!(
            format,
            out.replace(env!("CARGO_PKG_VERSION"), "VERSION")
                .replace("2.VERSION", "2.1.0")
        );
    }
}

#[test]
fn paths_are_relative_to_the_repository() {
    let project = Project::with(&[
        (".git/HEAD", ""),
        ("deploy/my app/argocd.yaml", crate::support::SELF_MANAGED),
    ]);
    let from_below = |format| {
        crate::support::finish(
            project
                .command("wavelint")
                .current_dir(project.path("deploy"))
                .args(["lint", "--format", format]),
            "",
        )
    };
    assert_eq!(
        from_below("gitlab").json(),
        project.run("lint --format gitlab").json()
    );
    assert!(
        from_below("sarif")
            .out
            .contains("\"deploy/my%20app/argocd.yaml\"")
    );
}

#[test]
fn names_stay_text() {
    let name = r#""x\n::error::y\e[31m</text><script>\"]""#;
    let manifests = [
        workload("Deployment/web", "", &reading(name)),
        core(&format!("Secret/{name}"), "1"),
    ]
    .join("---\n");
    let reports = ["human", "github", "junit"].map(|format| format!("lint - --format {format}"));
    let views = ["dot", "mermaid", "html"].map(|format| format!("graph - --format {format}"));
    for line in reports
        .iter()
        .chain(&views)
        .map(String::as_str)
        .chain(["plan -", "lint - -q"])
    {
        let out = Project::new().pipe(&manifests, line).out;
        assert!(
            out.contains("31m") && !out.contains('\x1b') && !out.contains("\n::error::y"),
            "{line}: {out}"
        );
        assert!(
            !(out.contains("<script>")
                && ["junit", "html", "mermaid"]
                    .iter()
                    .any(|format| line.ends_with(format))),
            "{line}: {out}"
        );
    }
    assert!(
        Project::new()
            .pipe(&manifests, "graph -")
            .out
            .contains(r#"<script>\"]""#)
    );
}

#[test]
fn no_output_shows_a_secret_value() {
    let web = workload("Deployment/web", "", &reading("db"));
    let secrets = [
        "apiVersion: v1\nkind: Secret\nstringData: {password: hunter2}\nmetadata: {name: db, annotations: {argocd.argoproj.io/sync-wave: '1'}}\n",
        "apiVersion: v1\nkind: Secret\nx: &p hunter2\nmetadata: {name: db, annotations: {argocd.argoproj.io/sync-wave: '1'}}\ndata: {password: *p}\n",
        r#"{"apiVersion":"v1","kind":"Secret","data":{"p":"hunter2"},"metadata":{"name":"db","annotations":{"argocd.argoproj.io/sync-wave":"1"}}}"#,
        "apiVersion: v1\nkind: Secret\nmetadata:\n  annotations:\n    argocd.argoproj.io/sync-wave: '1'\n    kubectl.kubernetes.io/last-applied-configuration: |\n      hunter2\n  name: db\n",
        &workload(
            "Job/make",
            "1",
            &running("kubectl create secret generic db --from-literal=p=hunter2"),
        ),
        "apiVersion: v1\nkind: Secret\nmetadata: {name: db}\nstringData: {password: \"hunter2}\n",
        "apiVersion: v1\nkind: Secret\nmetadata: {name: db}\nstringData: hunter2\n",
    ];
    for secret in secrets {
        let project = Project::with(&[("a.yaml", &format!("{web}---\n{secret}"))]);
        for line in [
            "lint",
            "lint --diff",
            "lint --format json",
            "lint --format sarif",
            "graph --format html",
        ] {
            let run = project.run(line);
            assert!(
                !run.screen().contains("hunter2") && (run.code != 0 || line.starts_with("graph")),
                "{line}: {}",
                run.screen()
            );
        }
    }
}
