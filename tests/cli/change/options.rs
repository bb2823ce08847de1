//! Fixes by a sync option, and by the wave of an Application.

use super::*;
use crate::support::diff::with_long_text;

const APPLICATION: &str = "\
apiVersion: argoproj.io/v1alpha1
kind: Application
metadata:
  name: one
spec:
  source: {repoURL: https://git.example.com/ops.git, path: one}
  destination: {name: in-cluster, namespace: shop}
  syncPolicy:
    syncOptions:
      - PruneLast=true # Kept.
";

fn large_definition() -> String {
    with_long_text(
        &definition("Queue").replace("spec: {", "spec: {description: <300 KiB of text>, "),
    )
}

#[test]
fn a_large_crd_gets_server_side_apply_on_its_application_or_in_the_overlay() {
    let project = Project::with(&[
        ("app.yaml", APPLICATION),
        ("one/crd.yaml", &large_definition()),
    ]);
    assert!(
        project
            .run("lint --fix --argocd-version v2.4.0")
            .out
            .contains("needs Argo CD v2.5")
    );
    project.run("lint --emit-patch");
    assert!(
        project
            .read("wavelint-overlay/component/kustomization.yaml")
            .contains("ServerSideApply=true")
    );
    assert_eq!(project.read("app.yaml"), APPLICATION);

    project.run("lint --fix");
    assert_eq!(
        project.read("app.yaml"),
        format!("{APPLICATION}      - ServerSideApply=true\n")
    );
    assert_eq!(project.read("one/crd.yaml"), large_definition());
    assert!(project.alarms("").is_empty());
}

#[test]
fn the_option_of_a_generated_application_goes_into_its_set_s_template() {
    let spec = "spec:\n  generators: [{list: {elements: [{name: one}]}}]\n  template:\n    metadata: {name: '{{name}}'}\n    spec:\n      source: {repoURL: https://git.example.com/ops.git, path: one}";
    let set = object("argoproj.io/v1alpha1", "ApplicationSet/all", "", spec);
    let project = Project::with(&[("set.yaml", &set), ("one/crd.yaml", &large_definition())]);
    project.run("lint --fix");
    let added =
        "    spec:\n      syncPolicy:\n        syncOptions:\n          - ServerSideApply=true\n";
    assert_eq!(project.read("set.yaml"), set.replace("    spec:\n", added));
}

#[test]
fn a_kind_that_the_sync_installs_skips_the_dry_run_and_keeps_its_other_options() {
    let package = object(
        "operators.coreos.com/v1alpha1",
        "Subscription/cert-manager",
        "",
        "spec: {name: cert-manager}",
    );
    let issuer = object(
        "cert-manager.io/v1",
        "Issuer/own",
        "sync-options=Prune=false",
        "",
    );
    let project = Project::with(&[("all.yaml", &format!("{package}---\n{issuer}"))]);
    assert_eq!(project.alarms(""), ["warning kind-not-served Issuer/own"]);
    project.run("lint --fix");
    let fixed = project.read("all.yaml");
    assert!(
        fixed.contains("\"Prune=false,SkipDryRunOnMissingResource=true\"")
            && fixed.contains("sync-wave"),
        "{fixed}"
    );
    assert!(project.alarms("").is_empty());
}

#[test]
fn a_namespace_that_the_commit_gives_up_is_created_again() {
    let project = Project::with(&[
        (
            "app.yaml",
            &APPLICATION.replace("PruneLast", "CreateNamespace"),
        ),
        ("one/web.yaml", &web(IDLE)),
    ]);
    project.commit();
    project.write("app.yaml", APPLICATION);
    expect(
        judge(&project),
        &["warning missing-namespace Deployment/web"],
    );
    project.run("lint --from-git HEAD --fix");
    assert_eq!(
        project.read("app.yaml"),
        format!("{APPLICATION}      - CreateNamespace=true\n")
    );
}

#[test]
fn an_object_is_created_anew_only_on_request_and_a_claim_never() {
    let job = workload("Job/seed", "sync-options=Replace=true", IDLE);
    let all = format!("{job}---\n{}", claim("storageClassName: new"));
    let project = Project::with(&[
        ("all.yaml", &all),
        ("live.yaml", &claim("storageClassName: old")),
    ]);
    let run = project.run("lint all.yaml --from live.yaml --fix");
    assert!(
        run.screen()
            .contains("--unsafe-fixes would make each sync delete and recreate Job/seed")
    );
    assert_eq!(project.read("all.yaml"), all);
    project.run("lint all.yaml --from live.yaml --fix --unsafe-fixes");
    assert_eq!(
        project.read("all.yaml"),
        all.replace("Replace=true", "Replace=true,Force=true")
    );
}

#[test]
fn one_application_moves_rather_than_a_whole_set() {
    let spec = "spec: {generators: [{list: {elements: [{}]}}], template: {metadata: {name: two}, spec: {source: {repoURL: https://git.example.com/ops.git, path: two}, destination: {name: in-cluster, namespace: shop}}}}";
    let set = object("argoproj.io/v1alpha1", "ApplicationSet/all", "1", spec);
    let project = Project::with(&[
        ("apps/set.yaml", &set),
        ("apps/one.yaml", &application("one", "", "one", "")),
        ("apps/between.yaml", &workload("Job/between", "", IDLE)),
        ("apps/health.yaml", &application_health()),
        ("one/web.yaml", &web(&reading("db-login"))),
        ("two/secret.yaml", &core("Secret/db-login", "")),
    ]);
    assert_eq!(project.alarms("").len(), 1);
    project.run("lint --fix");
    assert_eq!(project.read("apps/set.yaml"), set);
    assert!(project.alarms("").is_empty());
}

#[test]
fn a_stateful_set_that_owns_its_claims_is_never_created_anew() {
    let set = |name: &str| {
        with_spec(
            &workload("StatefulSet/db", "", IDLE),
            &format!(
                "serviceName: {name}\n  persistentVolumeClaimRetentionPolicy: {{whenDeleted: Delete}}"
            ),
        )
    };
    let project = Project::with(&[("all.yaml", &set("new")), ("live.yaml", &set("old"))]);
    let run = project.run("lint all.yaml --from live.yaml --fix --unsafe-fixes");
    assert!(run.out.contains("--cascade=orphan"), "{}", run.out);
    assert_eq!(project.read("all.yaml"), set("new"));
}

#[test]
#[ignore = "needs helm"]
fn the_application_of_a_chart_skips_the_dry_run_only_where_its_resources_inherit_that() {
    let package = object(
        "operators.coreos.com/v1alpha1",
        "Subscription/cert-manager",
        "",
        "spec: {name: cert-manager}",
    );
    let issuer = object("cert-manager.io/v1", "Issuer/own", "1", "");
    let project = Project::with(&[
        ("app.yaml", APPLICATION),
        (
            "one/Chart.yaml",
            "apiVersion: v2\nname: one\nversion: 1.0.0\n",
        ),
        ("one/templates/all.yaml", &format!("{package}---\n{issuer}")),
    ]);
    project.run("lint --render --fix --argocd-version v3.0.6");
    assert_eq!(project.read("app.yaml"), APPLICATION);
    project.run("lint --render --fix --argocd-version v3.1.0");
    assert_eq!(
        project.read("app.yaml"),
        format!("{APPLICATION}      - SkipDryRunOnMissingResource=true\n")
    );
}
