//! A repository cannot choose a program to run, or a flag of one.

use super::CHART;
use crate::support::Project;
use crate::support::manifests::core;

const GENERATOR: &str =
    "apiVersion: builtin\nkind: HelmChartInflationGenerator\nmetadata: {name: extra}\nname: shop\n";

fn with_chart(kustomization: &str, generator: &str) -> Project {
    Project::with(&[
        (".wavelint.yaml", "render: {enabled: true}"),
        ("k/kustomization.yaml", kustomization),
        ("k/extra.yaml", &format!("{GENERATOR}{generator}")),
        ("k/parts/kustomization.yaml", "resources: [extra.yaml]"),
        ("k/parts/extra.yaml", &format!("{GENERATOR}{generator}")),
        ("k/charts/shop/Chart.yaml", CHART),
        ("k/charts/shop/values.yaml", "{}"),
        ("k/charts/shop/templates/it.yaml", &core("ConfigMap/it", "")),
    ])
}

#[test]
#[ignore = "needs kustomize and helm"]
fn no_way_of_naming_a_chart_passes_helm_a_flag() {
    let flag = "releaseName: --output-dir=out";
    let inline = serde_json::Value::from(format!("{GENERATOR}{flag}"));
    let ways = [
        format!("helmCharts: [{{name: shop, {flag}}}]"),
        format!("HELMCHARTS: [{{name: shop, {flag}}}]"),
        format!("helmChartInflationGenerator: [{{chartName: shop, chartHome: charts, {flag}}}]"),
        format!("generators: [{inline}]"),
        "generators: [extra.yaml]".into(),
        "generators: [parts]".into(),
        "helmCharts: [{name: shop, releaseName: shop, namespace: --post-renderer=cat}]".into(),
        "helmCharts: [{name: shop, releaseName: shop, apiVersions: [--enable-dns]}]".into(),
    ];
    for kustomization in ways {
        let project = with_chart(&kustomization, flag);
        project.wrap("helm", "echo \"$@\" >> \"$LOG\"");
        let run = project.run("lint k");
        assert_eq!(run.code, 2, "{kustomization}: {}", run.screen());
        assert!(
            run.err.contains("pass helm a flag of its own"),
            "{kustomization}: {}",
            run.err
        );
        assert_eq!(project.log().trim(), "version --short", "{kustomization}");
    }
}

#[test]
#[ignore = "needs kustomize and helm"]
fn an_honest_chart_passes_the_guard() {
    let entry = "{name: shop, releaseName: shop, namespace: a, includeCRDs: true, skipTests: true, skipHooks: true, \
                 kubeVersion: 1.30.0, apiVersions: [a/v1], valuesInline: {a: b}, additionalValuesFiles: [more.yaml]}";
    for kustomization in [
        format!("helmCharts: [{entry}]"),
        "generators: [extra.yaml]".into(),
    ] {
        let project = with_chart(&kustomization, "releaseName: shop");
        project.write("k/more.yaml", "c: d");
        let run = project.run("plan k");
        assert!(
            run.code == 0 && run.out.contains("ConfigMap/it"),
            "{}",
            run.screen()
        );
    }
}

#[test]
#[ignore = "needs kustomize and helm"]
fn a_kustomization_cannot_give_helm_a_home_with_plugins() {
    let project = with_chart(
        "helmGlobals: {configHome: home}\nhelmCharts: [{name: shop, releaseName: shop}]",
        "",
    );
    project.wrap(
        "helm",
        "echo \"$HELM_CONFIG_HOME $HELM_DATA_HOME $HELM_PLUGINS\" >> \"$LOG\"",
    );
    assert_eq!(project.run("lint k").code, 0);
    let log = project.log();
    assert!(log.contains("no-plugins") && !log.contains("home"), "{log}");
}

#[test]
#[ignore = "needs helm"]
fn a_values_schema_makes_helm_load_nothing() {
    let project = Project::with(&[
        ("shop/Chart.yaml", CHART),
        ("shop/templates/it.yaml", &core("ConfigMap/it", "")),
        ("../schema.json", "false"),
    ]);
    let schema = format!(
        r#"{{"\u0024ref": "file://{}"}}"#,
        project.path("../schema.json").display()
    );
    project.write("shop/values.schema.json", schema);
    assert_eq!(project.run("lint --render").code, 0);
    project.write("shop/values.schema.json", r#"{"required": ["size"]}"#);
    assert_eq!(project.run("lint --render").code, 2);
}

#[test]
fn a_git_base_cannot_pass_git_a_flag_or_name_a_local_repository() {
    for base in [
        "http://127.0.0.1:1/x.git?ref=--upload-pack=touch",
        "file:///srv/other.git",
        "git::file:///srv/other.git",
    ] {
        let project = Project::with(&[("kustomization.yaml", &format!("resources: ['{base}']"))]);
        project.stand_in("kustomize", "echo called >> \"$LOG\"");
        project.stand_in("git", "echo \"$@\" | grep -e other -e upload >> \"$LOG\"");
        assert_eq!(
            project.run("lint --render --allow-network").code,
            2,
            "{base}"
        );
        assert_eq!(project.log(), "", "{base}");
    }
}

#[test]
#[ignore = "needs helm"]
fn helm_is_never_asked_to_resolve_dependencies() {
    for key in ["repository", "Repository"] {
        let dependency =
            format!("dependencies: [{{name: part, version: 1.0.0, {key}: 'http://127.0.0.1:1'}}]");
        let project = Project::with(&[
            ("shop/Chart.yaml", &format!("{CHART}{dependency}")),
            ("shop/templates/it.yaml", &core("ConfigMap/it", "")),
        ]);
        project.wrap("helm", "echo \"$1\" >> \"$LOG\"");
        assert_eq!(project.run("lint --render --fail-on-skip").code, 2, "{key}");
        assert!(!project.log().contains("dep"), "{key}: {}", project.log());
    }
}

#[test]
fn kustomize_gets_no_file_that_was_not_checked() {
    let cases = [
        (
            "generators: ['a: b']",
            "a: b",
            "both as an inline plugin configuration and as a path",
        ),
        (
            "resources: [wavelint-part-1]",
            "wavelint-part-1",
            "a path must not contain",
        ),
    ];
    for (kustomization, file, refusal) in cases {
        let project = Project::with(&[("kustomization.yaml", kustomization), (file, GENERATOR)]);
        project.stand_in("kustomize", "echo called >> \"$LOG\"");
        let run = project.run("lint --render");
        assert!(
            run.code == 2 && run.err.contains(refusal),
            "{}",
            run.screen()
        );
        assert_eq!(project.log(), "");
    }
}
