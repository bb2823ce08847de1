//! Each file in `testdata/hazards` has examples of one family of faults, each with its near miss.

use crate::support::examples::faults_in;
use crate::support::manifests::{application, object, workload};
use crate::support::{Project, findings, rule_of};

#[track_caller]
fn check(family: &str) {
    let faults = faults_in(&format!("testdata/hazards/{family}.diff"));
    assert!(faults.is_empty(), "{}", faults.join("\n"));
}

#[test]
fn sync_options_count_where_and_when_argo_cd_reads_them() {
    check("sync-options");
}

#[test]
fn what_only_looks_like_a_fault_of_order_is_quiet() {
    check("lookalikes");
}

#[test]
fn every_kind_and_version_needs_something_that_serves_it() {
    check("kinds");
}

#[test]
#[ignore = "needs kustomize"]
fn a_component_that_nothing_includes_is_checked_with_its_charts() {
    let chart = "spec: {source: {repoURL: https://charts.example.com, chart: keda, \
                 targetRevision: 2.19.0}}";
    let objects = [
        object("argoproj.io/v1alpha1", "Application/keda", "", chart),
        object("keda.sh/v1alpha1", "TriggerAuthentication/queue", "", ""),
    ];
    let component = "apiVersion: kustomize.config.k8s.io/v1alpha1\nkind: Component\nresources: \
                     [all.yaml]\nreplacements: [{source: {kind: ConfigMap, name: site}, targets: \
                     [{select: {name: queue}}]}]";
    let project = Project::with(&[
        ("scaling/kustomization.yaml", component),
        ("scaling/all.yaml", &objects.join("---\n")),
    ]);
    assert_eq!(
        project.alarms("--render"),
        ["warning kind-not-served TriggerAuthentication/queue"]
    );
}

#[test]
fn a_project_refuses_what_it_does_not_permit() {
    check("projects");
}

#[test]
fn the_api_server_refuses_what_breaks_its_policies() {
    check("api-server");
}

#[test]
fn argo_cd_can_break_its_own_install() {
    check("own-install");
}

#[test]
fn the_summary_names_a_controller_that_is_taken_not_to_manage_itself() {
    let project = Project::from_testdata("self-managed");
    assert!(!project.run("lint").out.contains("does not manage itself"));
    project.write(".wavelint.yaml", "argocd: {self-managed: false}");
    insta::assert_snapshot!(project.run("lint").screen());
    assert_eq!(
        project.report("")["summary"]["argocd_not_self_managed"][0],
        "."
    );
}

#[test]
fn some_things_never_finish_or_never_settle() {
    check("never-settles");
}

#[test]
#[ignore = "needs helm"]
fn a_generated_password_is_a_warning_only_where_storage_keeps_it() {
    let secret = "apiVersion: v1\nkind: Secret\nmetadata: {name: login}\nstringData: {user: shop, \
                  password: {{ randAlpha 20 }} }\n";
    let reads = |key: &str| {
        format!(
            "containers: [{{image: db, env: [{{name: A, valueFrom: {{secretKeyRef: {{name: login, \
             key: {key}}}}}}}]}}]"
        )
    };
    let claim = "volumes: [{name: data, persistentVolumeClaim: {claimName: data}}]";
    let kept = "ignoreDifferences: [{kind: Secret, jsonPointers: [/data]}], syncPolicy: \
                {syncOptions: [RespectIgnoreDifferences=true]}";
    for (pod, spec, expected) in [
        (
            format!("{claim}, {}", reads("password")),
            "",
            Some("warning"),
        ),
        (format!("{claim}, {}", reads("user")), "", Some("note")),
        (reads("password"), "", Some("note")),
        (format!("{claim}, {}", reads("password")), kept, None),
    ] {
        let project = Project::with(&[
            ("app.yaml", &application("shop", "", "chart", spec)),
            (
                "chart/Chart.yaml",
                "{apiVersion: v2, name: shop, version: 1.0.0}",
            ),
            ("chart/templates/login.yaml", secret),
            (
                "chart/templates/db.yaml",
                &workload("Deployment/db", "", &pod),
            ),
        ]);
        let cold = project.report("--render");
        let found = findings(&cold)
            .into_iter()
            .find(|finding| rule_of(finding) == "secret-regenerated");
        assert_eq!(
            found,
            expected.map(|severity| format!("{severity} secret-regenerated Secret/login")),
            "{pod} {spec}"
        );
        assert_eq!(project.report("--render"), cold);
    }
}
