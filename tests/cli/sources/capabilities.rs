//! What helm is told of the cluster.

use super::*;
use crate::support::manifests::application;

const CRD: &str = "spec: {group: example.com, names: {kind: Queue, plural: queues}, versions: [{name: v1}, {name: v0, served: false}]}";

/// A repository whose chart deadlocks if the condition holds.
fn testing(condition: &str, source: &str) -> Project {
    let project = repository(&[("shop.yaml", &shop(source))]);
    add_chart(
        &project,
        "shop",
        "{}",
        &web_with_secret_in(&format!("{{{{ ternary 1 0 ({condition}) }}}}")),
    );
    project
}

fn has(api: &str) -> String {
    format!(".Capabilities.APIVersions.Has `{api}`")
}

fn holds(project: &Project, flags: &str) -> bool {
    let run = project.run(&format!("lint --render {flags}"));
    assert!(run.code < 2, "{}", run.screen());
    run.code == 1
}

#[test]
#[ignore = "needs helm"]
fn the_version_comes_from_the_source_then_the_flag_then_the_config() {
    let is = |minor: u8| format!("eq .Capabilities.KubeVersion.Minor `{minor}`");
    assert!(holds(&testing(&is(33), ""), ""));
    let project = testing(&is(30), "");
    project.write(".wavelint.yaml", "kubernetes: {version: v1.30.4-eks-1}");
    assert!(holds(&project, ""));
    assert!(!holds(&project, "--kube-version 1.31"));
    assert!(holds(
        &testing(&is(29), "helm: {kubeVersion: 1.29.0}"),
        "--kube-version 1.31"
    ));
    assert!(
        project
            .run("lint --kube-version 2")
            .err
            .contains("is not a Kubernetes version")
    );
}

#[test]
#[ignore = "needs helm"]
fn built_in_kinds_go_by_the_version() {
    let project = testing(&has("policy/v1beta1/PodSecurityPolicy"), "");
    assert!(!holds(&project, ""));
    assert!(holds(&project, "--kube-version 1.24"));
    assert!(holds(&testing(&has("apps/v1/Deployment"), ""), ""));
    assert!(!holds(
        &testing(&has("apps/v1/Deployment"), "helm: {apiVersions: [a/v1]}"),
        ""
    ));
}

#[test]
#[ignore = "needs helm"]
fn other_kinds_come_from_crds_well_known_charts_and_the_config() {
    let stack =
        "spec: {source: {repoURL: 'https://charts.example.com', chart: kube-prometheus-stack}}";
    let crd = object(
        "apiextensions.k8s.io/v1",
        "CustomResourceDefinition/queues.example.com",
        "",
        CRD,
    );
    let table = [
        ("example.com/v1/Queue", "crds/it.yaml", crd.as_str(), true),
        ("example.com/v0", "crds/it.yaml", &crd, false),
        (
            "monitoring.coreos.com/v1",
            "stack.yaml",
            &object("argoproj.io/v1alpha1", "Application/stack", "", stack),
            true,
        ),
        (
            "example.com/v1",
            ".wavelint.yaml",
            "provided: {api-groups: ['*.com']}",
            true,
        ),
        (
            "example.com/v1",
            ".wavelint.yaml",
            "kubernetes: {api-versions: [example.com/v1]}",
            true,
        ),
    ];
    for (api, file, text, is_served) in table {
        let project = testing(&has(api), "");
        assert!(!holds(&project, ""), "{api}");
        project.write(file, text);
        assert_eq!(holds(&project, ""), is_served, "{api} {file}");
    }
}

#[test]
#[ignore = "needs kustomize and helm"]
fn a_chart_below_a_kustomization_is_told_too() {
    let project = repository(&[
        ("shop.yaml", &shop("")),
        (
            "shop/kustomization.yaml",
            "helmCharts: [{name: it, releaseName: it}]",
        ),
    ]);
    let template = web_with_secret_in(&format!(
        "{{{{ ternary 1 0 ({}) }}}}",
        has("apps/v1/Deployment")
    ));
    add_chart(&project, "shop/charts/it", "{}", &template);
    assert!(holds(&project, ""));
}

#[test]
#[ignore = "needs helm"]
fn an_object_that_waits_for_its_api_cannot_come_before_it() {
    let queue = object("example.com/v1", "Queue/jobs", "", "");
    let project = repository(&[
        ("apps/shop.yaml", &application("shop", "1", "shop", "")),
        ("apps/crds.yaml", &application("crds", "2", "crds", "")),
        (
            "crds/it.yaml",
            &object(
                "apiextensions.k8s.io/v1",
                "CustomResourceDefinition/queues.example.com",
                "",
                CRD,
            ),
        ),
    ]);
    add_chart(
        &project,
        "shop",
        "{}",
        &format!(
            "{{{{ if {} }}}}\n{queue}{{{{ end }}}}",
            has("example.com/v1")
        ),
    );
    assert!(project.run("plan --render").out.contains("Queue/jobs"));
    assert!(project.alarms("--render").is_empty());
    add_chart(&project, "shop", "{}", &queue);
    assert_eq!(
        project.alarms("--render"),
        ["warning need-in-later-application Queue/jobs"]
    );
}
