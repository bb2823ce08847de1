//! No output holds a Secret's value or a credential, and an error is still of use.

use super::CHART;
use crate::support::Project;
use crate::support::manifests::{application, core, reading, workload};

const PASSWORD: &str = "Tr0ub4dor";

/// What a lint says on standard error, once no format has shown the password.
#[track_caller]
fn error_of(project: &Project) -> String {
    for format in ["human", "json", "sarif", "github", "gitlab", "junit"] {
        let screen = project
            .run(&format!("lint --render --notes --format {format}"))
            .screen();
        assert!(!screen.contains(PASSWORD), "{screen}");
    }
    project.run("lint --render").err
}

#[test]
#[ignore = "needs kustomize"]
fn kustomize_s_failures_are_told_without_their_values() {
    let secret = format!(
        "{}stringData: {{pin: {PASSWORD}}}\n",
        core("Secret/login", "")
    );
    let kustomizations = [
        "secretGenerator: [{name: a, literals: [PASSWORD]}]",
        "resources: [secret.yaml, copy.yaml]",
        "resources: [nameless.yaml]",
        "resources: [../base]",
        "resources: [secret.yaml, absent.yaml]",
        "resources: [secret.yaml]\npatches: [{patch: 'pin: PASSWORD'}]",
        "resources: [secret.yaml]\npatches: [{target: {kind: Secret}, patch: '- {op: test, path: \
         /stringData/pin, value: xPASSWORD}'}]",
        "resources: [secret.yaml]\npatches: [{patch: '{apiVersion: v1, kind: Secret, metadata: \
         {name: other}, stringData: {pin: PASSWORD}}'}]",
        "resources: [secret.yaml]\nsecretGenerator: [{name: b, behavior: merge, literals: \
         [pin=PASSWORD]}]",
        "secretGenerator: [{name: a, literal: [pin=PASSWORD]}]",
    ];
    let mut errors = String::new();
    for kustomization in kustomizations {
        let project = Project::with(&[
            (
                "k/kustomization.yaml",
                &kustomization.replace("PASSWORD", PASSWORD),
            ),
            ("k/secret.yaml", &secret),
            ("k/copy.yaml", &secret),
            (
                "k/nameless.yaml",
                &secret.replace("name: login", "labels: {}"),
            ),
        ]);
        if kustomization.contains("base") {
            project.write("base/kustomization.yaml", "resources: [broken.yaml]");
            project.write(
                "base/broken.yaml",
                format!("{secret}---\n{secret} {PASSWORD}: [\n"),
            );
        }
        errors += &error_of(&project);
    }
    insta::assert_snapshot!(errors);
}

#[test]
#[ignore = "needs helm"]
fn helm_s_failures_are_told_without_their_values() {
    let templates = [
        "{{ fail .Values.pin }}",
        "{{ required \"set a host\" .Values.host }}",
        "{{ .Values.database.host }}",
        "{{ mustFromJson .Values.pin }}",
        "{{ include \"shop.absent\" . }}",
        "{{ unknown .Values.pin }}",
        "a: {{ .Values.pin }}: b",
    ];
    let mut errors = String::new();
    for template in templates {
        errors += &error_of(&Project::with(&[
            ("shop/Chart.yaml", CHART),
            (".wavelint.yaml", "charts: [{path: shop}]"),
            ("shop/values.yaml", &format!("pin: {PASSWORD}")),
            ("shop/templates/it.yaml", &format!("\n{template}\n")),
        ]));
    }
    errors += &error_of(&Project::with(&[
        ("shop/Chart.yaml", CHART),
        ("shop/values.yaml", &format!("a: b\npin: {PASSWORD}: [")),
    ]));
    insta::assert_snapshot!(errors);
}

#[test]
fn a_message_that_wavelint_does_not_know_is_shown_without_values() {
    let generator = "secretGenerator: [{name: login, literals: [word=swordfish]}]";
    let project = Project::with(&[("shop/kustomization.yaml", generator)]);
    project.stand_in(
        "kustomize",
        &format!("echo 'Error: {PASSWORD} and swordfish are odd' >&2; exit 1"),
    );
    let error = error_of(&project);
    assert!(
        error.contains("kustomize failed: <hidden> and <hidden> are odd"),
        "{error}"
    );
}

#[test]
fn credentials_in_addresses_and_helm_values_are_not_shown() {
    let address = format!("https://robot:x@{PASSWORD}@git.example.com");
    let missing = format!(
        "{}spec:\n  source:\n    repoURL: {address}/ops.git\n    path: absent\n    helm: \
         {{valuesObject: {{db: {{password: {PASSWORD}}}}}}}\n",
        core("Application/lost", "").replace("v1", "argoproj.io/v1alpha1")
    );
    let elsewhere = application("other", "", "x", "")
        .replace("https://git.example.com/ops", &format!("{address}/other"));
    let project = Project::with(&[
        ("apps.yaml", &format!("{missing}---\n{elsewhere}")),
        (
            "k/kustomization.yaml",
            &format!("resources: ['https://git.example.com/a.yaml?token={PASSWORD}']"),
        ),
    ]);
    project.commit();
    project.tool("git remote add origin https://git.example.com/ops.git");
    error_of(&project);
    assert!(project.run("lint").out.contains("path: absent"));
}

#[test]
fn a_config_cannot_have_another_file_quoted() {
    for key in ["baseline: ../token", "rule-files: [../token]"] {
        let project = Project::with(&[(".wavelint.yaml", key), ("../token", PASSWORD)]);
        assert!(error_of(&project).contains("token:1"), "{key}");
    }
}

#[test]
fn a_patch_of_a_secret_beside_a_finding_is_not_shown() {
    let patches = [
        format!("{{kind: Secret, metadata: {{name: a}}, data: {{pin: {PASSWORD}}}}}"),
        format!("[{{op: add, path: /data/pin, value: {PASSWORD}}}]"),
        format!("[{{op: add, path: /stringData/pin, value: {PASSWORD}}}]"),
    ];
    for patch in patches {
        let path = format!("absent,\n  kustomize: {{patches: [{{patch: '{patch}'}}]}}");
        let project = Project::with(&[("app.yaml", &application("shop", "", &path, ""))]);
        project.commit();
        project.tool("git remote add origin https://git.example.com/ops.git");
        error_of(&project);
        assert!(project.run("lint").out.contains("path: absent"));
    }
}

#[test]
fn a_value_in_the_place_of_a_secret_s_file_is_not_quoted() {
    for field in ["files", "envs"] {
        let kustomization = format!("secretGenerator: [{{name: a, {field}: [../{PASSWORD}]}}]");
        let project = Project::with(&[("kustomization.yaml", &kustomization)]);
        assert!(
            error_of(&project).contains("this path leads out"),
            "{field}"
        );
    }
}

#[test]
fn a_credential_in_a_cluster_s_address_is_not_shown() {
    let app = format!(
        "{}spec:\n  source: {{repoURL: https://git.example.com/ops.git, path: shop}}\n  \
         destination: {{server: 'https://bob:{PASSWORD}@east.example.com?token={PASSWORD}'}}\n",
        core("Application/shop", "").replace("v1", "argoproj.io/v1alpha1")
    );
    let web = workload("Deployment/web", "", &reading("login"));
    let project = Project::with(&[("app.yaml", &app), ("shop/web.yaml", &web)]);
    error_of(&project);
    let plan = project.run("plan --format json").out;
    assert!(
        plan.contains(r#""cluster": "https://east.example.com""#),
        "{plan}"
    );
    assert!(!plan.contains(PASSWORD));
}
