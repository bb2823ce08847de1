//! The formats for machines, and that no format lets a manifest speak for the tool.

use crate::support::manifests::*;
use crate::support::{Project, SELF_MANAGED, finish};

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
        ("deploy/my app/argocd.yaml", SELF_MANAGED),
    ]);
    let from_below = |format| {
        let mut command = project.command("wavelint");
        command.current_dir(project.path("deploy"));
        command.args(["lint", "--format", format]);
        finish(&mut command, "")
    };
    assert_eq!(
        from_below("gitlab").json(),
        project.run("lint --format gitlab").json()
    );
    let sarif = from_below("sarif").out;
    assert!(sarif.contains("\"deploy/my%20app/argocd.yaml\""));
}

#[test]
fn names_stay_text() {
    let name = r#""x\n::error::y\e[31m</text><script>\"]""#;
    let manifests = [
        workload("Deployment/web", "", &reading(name)),
        core(&format!("Secret/{name}"), "1"),
    ]
    .join("---\n");
    let text_outputs = [
        "lint - --format human",
        "lint - --format github",
        "lint - -q",
        "graph - --format dot",
        "plan -",
    ];
    let markup_outputs = [
        "lint - --format junit",
        "graph - --format mermaid",
        "graph - --format html",
    ];
    for line in text_outputs.into_iter().chain(markup_outputs) {
        let out = Project::new().pipe(&manifests, line).out;
        assert!(out.contains("31m"), "{line}: {out}");
        assert!(!out.contains('\x1b'), "{line}: {out}");
        assert!(!out.contains("\n::error::y"), "{line}: {out}");
        if markup_outputs.contains(&line) {
            // The page has one script of its own.
            assert_eq!(
                out.matches("<script>").count(),
                usize::from(line.ends_with("html")),
                "{line}: {out}"
            );
        }
    }
    let dot = Project::new().pipe(&manifests, "graph -").out;
    assert!(dot.contains(r#"<script>\"]""#));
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
            let screen = run.screen();
            assert!(!screen.contains("hunter2"), "{line}: {screen}");
            if line.starts_with("lint") {
                assert_ne!(run.code, 0, "{line}: {screen}");
            }
        }
    }
}

#[test]
fn no_two_junit_cases_share_a_name() {
    let service = "apiVersion: v1\nkind: Service\nmetadata: {name: web}\nspec: {type: nodeport, ports: [{port: -1}]}\n";
    let xml = Project::new().pipe(service, "lint - --format junit").out;
    assert!(
        xml.contains("name=\"invalid-resource Service/web\"")
            && xml.contains("name=\"invalid-resource Service/web (2)\""),
        "{xml}"
    );
}
