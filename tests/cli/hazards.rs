//! Each file in `testdata/hazards` has examples of one family of faults, each with its near miss.

use crate::support::Project;
use crate::support::examples::faults_in;
use crate::support::manifests::object;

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
    assert!(!project.run("lint").out.contains("not to manage itself"));
    project.write(".wavelint.yaml", "argocd: {self-managed: false}");
    insta::assert_snapshot!(project.run("lint").screen());
    assert_eq!(
        project.report("")["summary"]["argocd_not_self_managed"][0],
        "."
    );
}
