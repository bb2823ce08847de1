//! Quiet on what works: manifests that nothing syncs, and what is there before any sync.

use super::*;
use crate::support::findings;

#[test]
fn manifests_that_no_application_syncs_count_less_unless_they_are_named() {
    let unnamed = "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: it, annotations: {size: 1}}\n";
    for (text, level, finding) in [
        (unnamed.into(), "note", "unquoted-annotation ConfigMap/it"),
        (deadlock(), "warning", "need-in-later-wave Deployment/web"),
    ] {
        let project = committed(&[("tutorial/all.yaml", &text)]);
        assert_eq!(
            findings(&project.report("")),
            [format!("{level} {finding}")]
        );
        assert_eq!(project.alarms("tutorial"), [format!("error {finding}")]);
        project.tool("rm apps.yaml");
        assert_eq!(project.alarms(""), [format!("error {finding}")]);
    }
}

#[test]
fn a_broken_scaffold_is_a_skip() {
    let project = committed(&[
        ("scaffold/a.yaml", &core("ConfigMap/a", "")),
        ("scaffold/b.yaml", &core("ConfigMap/", "")),
    ]);
    assert_eq!(project.run("lint").code, 0);
    assert_eq!(
        project.report("")["summary"]["skipped"][0]["unit"],
        "scaffold"
    );
    assert_eq!(project.run("lint scaffold").code, 2);
}

#[test]
fn the_project_default_keeps_the_permissions_that_its_manifest_leaves_out() {
    for (name, spec, is_refused) in [
        ("default", "description: all", false),
        ("default", "sourceRepos: []", true),
        ("team", "description: all, sourceRepos: [x]", true),
    ] {
        let project = committed(&[(
            "project.yaml",
            &object(
                "argoproj.io/v1alpha1",
                &format!("AppProject/{name}"),
                "",
                &format!("spec: {{{spec}}}"),
            ),
        )]);
        project.edit(
            "apps.yaml",
            "destination:",
            &format!("project: {name}, destination:"),
        );
        assert_eq!(!project.alarms("").is_empty(), is_refused, "{name} {spec}");
    }
}

#[test]
fn a_set_sees_no_cluster_of_another_argo_cd() {
    for (other_root, is_seen) in [("root", false), ("second", true)] {
        let spec = "spec:
  generators: [{clusters: {selector: {matchLabels: {role: worker}}}}]
  template: {metadata: {name: '{{name}}'}, spec: {source: {repoURL: https://git.example.com/ops.git, path: shop}}}";
        let secret = "apiVersion: v1\nkind: Secret
metadata: {name: laptop, labels: {argocd.argoproj.io/secret-type: cluster, role: worker}}
stringData: {name: laptop, server: 'https://laptop.example.com'}";
        let project = Project::with(&[
            ("roots/one/root.yaml", &application("root", "", "one", "")),
            (
                "roots/two/root.yaml",
                &application(other_root, "", "two", ""),
            ),
            (
                "one/set.yaml",
                &object("argoproj.io/v1alpha1", "ApplicationSet/shops", "", spec),
            ),
            ("two/cluster.yaml", secret),
            ("shop/it.yaml", &core("ConfigMap/it", "")),
        ]);
        assert_eq!(
            project.report("")["summary"]["skipped"] == serde_json::json!([]),
            is_seen,
            "{other_root}"
        );
    }
}

#[test]
fn the_network_plugin_is_there_before_argo_cd() {
    for (group, is_quiet) in [("cilium.io", true), ("example.com", false)] {
        let spec = format!(
            "spec: {{group: {group}, scope: Cluster, names: {{kind: Pool, plural: pools}}}}"
        );
        let project = committed(&[
            (
                "shop/pool.yaml",
                &object(&format!("{group}/v1"), "Pool/office", "1", ""),
            ),
            (
                "shop/plugin.yaml",
                &application("plugin", "", "plugin", PRUNING),
            ),
            (
                "plugin/crd.yaml",
                &object(
                    "apiextensions.k8s.io/v1",
                    &format!("CustomResourceDefinition/pools.{group}"),
                    "",
                    &spec,
                ),
            ),
        ]);
        assert_eq!(project.alarms("").is_empty(), is_quiet, "{group}");
    }
}

#[test]
fn a_pod_without_a_token_does_not_need_its_account_to_last() {
    for (mounts, count) in [(true, 1), (false, 0)] {
        let pod =
            format!("serviceAccountName: runner, automountServiceAccountToken: {mounts}, {IDLE}");
        let all = format!(
            "{}---\n{}",
            core("ServiceAccount/runner", "PreSync"),
            workload("Deployment/web", "", &pod)
        );
        assert_eq!(
            committed(&[("shop/all.yaml", &all)]).alarms("").len(),
            count
        );
    }
}

#[test]
fn only_a_near_miss_of_a_sync_option_is_a_warning() {
    for (option, level) in [
        ("Retry=true", "note"),
        ("ServerSideAply=true", "warning"),
        ("ServerSideApply", "warning"),
    ] {
        let project = committed(&[(
            "shop/it.yaml",
            &core("ConfigMap/it", &format!("sync-options={option}")),
        )]);
        assert_eq!(
            findings(&project.report("")),
            [format!("{level} unknown-sync-value ConfigMap/it")]
        );
    }
}

#[test]
fn the_first_use_of_a_namespace_that_nothing_creates_is_a_warning() {
    let elsewhere = |name| {
        core(&format!("ConfigMap/{name}"), "").replace("metadata:", "metadata:\n  namespace: shed")
    };
    let project = committed(&[]);
    project.write("shop/a.yaml", elsewhere("a"));
    assert_eq!(
        project.alarms("--from-git HEAD"),
        ["warning missing-namespace ConfigMap/a"]
    );
    project.commit();
    project.write("shop/b.yaml", elsewhere("b"));
    assert_eq!(project.alarms("--from-git HEAD"), [""; 0]);
}
