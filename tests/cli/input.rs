//! Reading whatever Kubernetes reads, and refusing the rest clearly.

use crate::support::manifests::*;
use crate::support::{Project, Run, alarms, expect, lint, utf16_be, utf16_le};

const STALLED: &[&str] = &["error need-in-later-wave Deployment/web"];

fn hazard() -> String {
    [
        workload("Deployment/web", "", &reading("db")),
        core("Secret/db", "1"),
    ]
    .join("---\n")
}

fn run_on(bytes: impl AsRef<[u8]>, flags: &str) -> Run {
    let project = Project::new();
    project.write("a.yaml", bytes);
    project.run(&format!("lint a.yaml {flags}"))
}

/// The number and the text of the first line that contains `word`.
fn line_with<'t>(text: &'t str, word: &str) -> (usize, &'t str) {
    let mut numbered = (1..).zip(text.lines());
    numbered.find(|(_, line)| line.contains(word)).unwrap()
}

#[test]
fn saved_forms_give_the_same_result() {
    let text = hazard();
    let bom = '\u{feff}';
    let json = r#"{"apiVersion":"apps/v1","kind":"Deployment","metadata":{"name":"web"},"spec":{"template":{"spec":{"containers":[{"envFrom":[{"secretRef":{"name":"d\u0062"}}]}]}}}}"#;
    let secret = r#"{"apiVersion":"v1","kind":"Secret","metadata":{"name":"db","annotations":{"argocd.argoproj.io/sync-wave":"1"}}}"#;
    let forms: Vec<Vec<u8>> = vec![
        text.replace('\n', "\r\n").into(),
        format!("{bom}{}", text.replace("---\n", &format!("---\n{bom}"))).into(),
        utf16_be(&format!("{bom}{text}")),
        format!(
            "%YAML 1.1\n---\n# only a comment\n---\n---\n{}...\n",
            text.replace("---\n", "---# next\n")
        )
        .into(),
        format!("{json}{secret}").into(),
        format!("{{\"apiVersion\":\"v1\",\"kind\":\"List\",\"items\":[{json},\n\t{secret}]}}")
            .into(),
    ];
    for form in forms {
        expect(run_on(form, "--format json").json(), STALLED);
    }
    expect(
        Project::with(&[("mes déploiements/a b.yml", &text)]).report(""),
        STALLED,
    );
}

#[test]
fn yaml_that_only_go_accepts_is_read_whole() {
    for awkward in [
        "x: [\"a\"\n]",
        "x: \"a\nb\"",
        "x:\ty",
        "x: [sh, -]",
        "x: \"a\"# note",
        "x: \"it\\'s\"",
    ] {
        let text = hazard().replace("\nmetadata:", &format!("\n{awkward}\nmetadata:"));
        let report = run_on(&text, "--format json").json();
        let (line, _) = line_with(&text, "secretRef");
        assert_eq!(report["findings"][0]["location"]["line"], line, "{awkward}");
        expect(report, STALLED);
    }
}

#[test]
fn scalars_repeats_and_merges_resolve_as_for_kubectl() {
    let stalls = |reference: &str| {
        let web = workload(
            "Deployment/web",
            "",
            &format!(
                "x: &other {{name: other}}, containers: [{{envFrom: [{{secretRef: {{{reference}}}}}]}}]"
            ),
        );
        !alarms(&lint(&[&web, &core("Secret/db", "1")], "")).is_empty()
    };
    assert!(stalls("name: db, optional: Off"));
    assert!(!stalls("name: db, optional: y"));
    assert!(stalls("name: other, name: db"));
    assert!(stalls("<<: *other, name: db"));
    assert!(!stalls("name: db, <<: *other"));
    assert!(stalls("<<: [{name: db}, *other]"));
}

#[test]
fn positions_count_characters() {
    let text = hazard()
        .replacen("spec:", "note: |\n  größer ✉\n  ✉\nspec:", 1)
        .replace("image: app", "image: äpp✉")
        .replace('\n', "\r\n");
    let (line, content) = line_with(&text, "secretRef");
    let column = content[..content.find("db}").unwrap()].chars().count() + 1;
    assert_eq!(
        run_on(&text, "--format json").json()["findings"][0]["location"],
        serde_json::json!({"file": "a.yaml", "line": line, "column": column})
    );
}

#[test]
fn a_forgotten_separator_is_pointed_out() {
    expect(
        run_on(hazard().replace("---\n", ""), "--format json").json(),
        &["warning duplicate-resource Secret/db"],
    );
}

#[test]
fn long_lines_are_clipped() {
    let padding = format!("x: {}, containers", "y".repeat(100_000));
    let run = run_on(hazard().replacen("containers", &padding, 1), "");
    assert_eq!(run.code, 1);
    assert!(run.out.len() < 4000, "{}", run.out.len());
}

#[test]
fn bad_input_names_the_file_the_line_and_the_cause() {
    let object =
        |rest: &str| format!("apiVersion: v1\nkind: ConfigMap\nmetadata:\n{rest}\n").into_bytes();
    // Each level repeats the one below it nine times.
    let mut bomb = String::new();
    for level in 1..=12 {
        let aliases = format!("*a{},", level - 1).repeat(9);
        bomb += &format!("a{level}: &a{level} [{aliases}]\n");
    }
    let inputs: Vec<Vec<u8>> = vec![
        b"".into(),
        b"# only a comment\n---\n".into(),
        b"replicas: 3\n".into(),
        b"Error: chart not found".into(),
        b"- a\n- b\n".into(),
        b"apiVersion: v1\nkind: List\nitems: []\n".into(),
        object("  name: {{ .Values.name }}"),
        object("  name: a\n{{- if .Values.x }}\ndata: {}\n{{- end }}"),
        object("<<<<<<< HEAD\n  name: a\n=======\n  name: b\n>>>>>>> theirs"),
        object("\tname: a"),
        object("  name: a\n\0---"),
        object("  name: &self [*self]"),
        object(&format!("  name: a\na0: &a0 x\n{bomb}")),
        object(&format!("  name: a\nx:\n{}x", "- ".repeat(100_000))),
        object(&format!("  name: a\nx: {}", "[".repeat(100_000))),
        object("  name: 7"),
        "- a\n".repeat(300_000).into(),
        format!("```yaml\n{}```\n", hazard()).into(),
        hazard().replace("kind: ", "kind:\u{a0}").into(),
        hazard().replace("Deployment", "Deployment.").into(),
        hazard()
            .replace("kind: Deployment", "kind: deployment")
            .replace("Secret", "secret")
            .into(),
        workload("Deployment/web", "", &reading("db"))
            .replace(" envFrom", " \u{a0}envFrom")
            .into(),
        [object("  name: a"), b"# caf\xe9\n".to_vec()].concat(),
        hazard().replace('\n', "\r").into(),
        utf16_le(&hazard()),
        b"\x1f\x8b\x08\x00".into(),
        br#"{"apiVersion": "v1", "kind": "Secret", "metadata": {"name": "a"#.into(),
    ];
    let mut messages = String::new();
    for input in inputs {
        let run = run_on(input, "");
        assert_eq!(run.code, 2, "{}", run.screen());
        assert_eq!(run.out, "");
        messages += &run.err;
    }
    insta::assert_snapshot!(messages);
}

#[test]
fn a_file_past_the_size_limit_is_refused_unread() {
    let project = Project::new();
    let file = std::fs::File::create(project.path("a.yaml")).unwrap();
    file.set_len(513 * 1024 * 1024).unwrap();
    assert_eq!(
        project.run("lint a.yaml").screen(),
        "error: a.yaml: larger than the limit of 512 MiB\n[exit 2]"
    );
}

#[test]
#[cfg(unix)]
fn symlink_loops_and_broken_links_get_a_message() {
    let project = Project::with(&[("apps/a.yaml", &core("ConfigMap/it", ""))]);
    std::os::unix::fs::symlink("..", project.path("apps/up")).unwrap();
    let looped = project.run("lint").screen();
    std::os::unix::fs::symlink("b.yaml", project.path("apps/b.yaml")).unwrap();
    insta::assert_snapshot!(format!("{looped}\n{}", project.run("lint").screen()));
}

#[test]
fn a_kind_that_is_as_near_to_node_as_to_pod_is_taken_for_node() {
    let run = Project::new().pipe("{apiVersion: v1, kind: Nod, metadata: {name: a}}", "lint -");
    assert!(run.screen().contains("did you mean `Node`?"));
}

#[test]
fn a_slip_in_a_kind_of_kubernetes_or_argo_cd_is_refused() {
    for (api, kind, meant) in [
        ("argoproj.io/v1alpha1", "APPLICATION", Some("Application")),
        ("argoproj.io/v1alpha1", "Aplication", Some("Application")),
        (
            "argoproj.io/v1alpha1",
            "ApplicationSets",
            Some("ApplicationSet"),
        ),
        ("networking.k8s.io/v1", "Ingres", Some("Ingress")),
        (
            "rbac.authorization.k8s.io/v1",
            "Clusterrole",
            Some("ClusterRole"),
        ),
        ("argoproj.io/v1alpha1", "AppProject", None),
        ("argoproj.io/v1alpha1", "ApplicationRollout", None),
        ("networking.k8s.io/v1", "IngressPolicy", None),
        ("example.com/v1", "Aplication", None),
    ] {
        let run = Project::new().pipe(
            &format!("{{apiVersion: {api}, kind: {kind}, metadata: {{name: a}}}}"),
            "lint -",
        );
        let told = run
            .err
            .split("did you mean `")
            .nth(1)
            .and_then(|rest| rest.split('`').next());
        assert_eq!(told, meant, "{kind}");
    }
}
