//! Fixes through the values of a chart.
#![cfg(unix)]

use super::*;

const STALL: [&str; 1] = ["error need-in-later-wave Deployment/web"];

/// The chart `shop`. Its Secret is in wave 1 whatever the values say, and `web.annotations` reaches its Deployment.
fn add_chart(project: &Project, folder: &str, key: &str) {
    let annotated =
        format!("metadata:\n  annotations: {{{{ .Values.{key} | default dict | toJson }}}}\n");
    let template = [
        web(&reading("db-login")).replacen("metadata:\n", &annotated, 1),
        core("Secret/db-login", "1"),
    ]
    .join("---\n");
    project.write(
        &format!("{folder}/Chart.yaml"),
        "apiVersion: v2\nname: shop\nversion: 1.0.0\nhome: https://shop.example.com\n",
    );
    project.write(
        &format!("{folder}/values.yaml"),
        "web:\n  annotations: {}\n  podAnnotations: {}\n",
    );
    project.write(&format!("{folder}/templates/all.yaml"), template);
}

fn installing(path: &str, helm: &str) -> String {
    let spec = format!(
        "spec:\n  source:\n    repoURL: https://git.example.com/ops.git\n    path: {path}\n{helm}  destination: {{name: in-cluster, namespace: shop}}"
    );
    object("argoproj.io/v1alpha1", "Application/shop", "", &spec)
}

/// Runs `--fix`, checks that it has worked, and returns the one file that it has changed.
fn fix(project: &Project) -> String {
    assert_eq!(project.alarms("--render"), STALL);
    let before = project.contents();
    let run = project.run("lint --render --fix");
    assert!(project.alarms("--render").is_empty(), "{}", run.screen());
    let mut changed = project.contents();
    changed.retain(|file| !before.contains(file));
    assert_eq!(changed.len(), 1, "{changed:?}");
    let (path, text) = &changed[0];
    format!(
        "== {}\n{text}",
        path.strip_prefix(project.path(""))
            .unwrap_or(path)
            .display()
    )
}

#[test]
#[ignore = "needs helm"]
fn the_wave_goes_where_the_application_keeps_its_values() {
    let table = [
        "",
        "    helm:\n      valuesObject:\n        web: # Kept.\n          replicas: 2\n",
        "    helm:\n      values: |\n        # Kept.\n        color: red\n",
        "    helm: {valueFiles: [values.yaml, /site.yaml]}\n",
    ];
    let mut all = String::new();
    for helm in table {
        let project = Project::with(&[
            ("app.yaml", &installing("shop", helm)),
            ("site.yaml", "# Kept.\nweb:\n  annotations: {} # Kept.\n"),
        ]);
        add_chart(&project, "shop", "web.annotations");
        all += &fix(&project);
    }
    insta::assert_snapshot!(all);
}

#[test]
#[ignore = "needs helm"]
fn a_wrapper_chart_gets_it_under_the_alias_of_its_dependency() {
    for is_packed in [false, true] {
        let wrapper = "apiVersion: v2\nname: own\nversion: 1.0.0\ndependencies: [{name: shop, alias: store, version: 1.0.0}]\n";
        let project = Project::with(&[
            ("app.yaml", &installing("own", "")),
            ("own/Chart.yaml", wrapper),
        ]);
        add_chart(&project, "own/charts/shop", "web.annotations");
        if is_packed {
            project.tool("helm package own/charts/shop -d own/charts");
            std::fs::remove_dir_all(project.path("own/charts/shop")).unwrap();
        }
        assert_eq!(project.run("lint --render --fix").code, 1);
        assert_eq!(
            project.read("own/values.yaml"),
            "store:\n  web:\n    annotations:\n      argocd.argoproj.io/sync-wave: \"1\"\n"
        );
        assert!(project.alarms("--render").is_empty());
    }
}

#[test]
#[ignore = "needs kustomize and helm"]
fn a_kustomization_gets_it_in_values_inline() {
    let project = Project::with(&[(
        "own/kustomization.yaml",
        "helmCharts:\n  - name: shop # Kept.\n    releaseName: shop\n",
    )]);
    add_chart(&project, "own/charts/shop", "web.annotations");
    insta::assert_snapshot!(fix(&project));
}

#[test]
#[ignore = "needs helm"]
fn where_no_key_reaches_the_objects_nothing_changes_and_the_overlay_is_offered() {
    let project = Project::with(&[("app.yaml", &installing("shop", ""))]);
    add_chart(&project, "shop", "web.labels");
    let before = project.contents();
    let screen = project.run("lint --render --fix").screen();
    assert!(
        screen.contains("found no key in your Helm values") && screen.contains("--emit-patch"),
        "{screen}"
    );
    assert_eq!(project.contents(), before);
}

#[test]
#[ignore = "needs helm"]
fn a_key_that_the_schema_closes_does_not_hide_the_others() {
    let project = Project::with(&[("app.yaml", &installing("shop", ""))]);
    add_chart(&project, "shop", "web.annotations");
    let schema =
        r#"{"properties": {"web": {"properties": {"podAnnotations": {"maxProperties": 0}}}}}"#;
    project.write("shop/values.schema.json", schema);
    assert!(fix(&project).starts_with("== app.yaml"));
}

#[test]
#[ignore = "needs helm"]
fn a_diff_shows_no_other_value() {
    let project = Project::with(&[
        (
            "app.yaml",
            &installing("shop", "    helm: {valueFiles: [/site.yaml]}\n"),
        ),
        (
            "site.yaml",
            "kind: Deployment\n# old: Tr0ub4dor\nweb:\n  phrase: Tr0ub4dor\n",
        ),
    ]);
    add_chart(&project, "shop", "web.annotations");
    project.commit();
    let run = project.run("lint --render --diff");
    assert!(
        !run.screen().contains("Tr0ub4dor") && run.screen().contains("--unidiff-zero"),
        "{}",
        run.screen()
    );
    project.write("fix.diff", &run.out);
    project.tool("git apply --unidiff-zero fix.diff");
    assert!(project.alarms("--render").is_empty());
}

#[test]
#[ignore = "needs helm"]
fn a_key_that_would_displace_other_annotations_is_not_used() {
    let project = Project::with(&[("app.yaml", &installing("shop", ""))]);
    add_chart(&project, "shop", "web.annotations | default .Values.shared");
    project.write(
        "shop/values.yaml",
        "web: {annotations: {}}\nshared: {reload: always}",
    );
    let before = project.contents();
    project.run("lint --render --fix");
    assert_eq!(project.contents(), before);
}

#[test]
#[ignore = "needs helm"]
fn a_values_file_that_comes_with_a_published_chart_is_not_edited() {
    let project = Project::with(&[
        (
            "app.yaml",
            &installing("shop", "    helm: {valueFiles: [large.yaml]}\n"),
        ),
        ("shop/large.yaml", "size: 9\n"),
    ]);
    add_chart(&project, "shop", "web.annotations");
    assert!(fix(&project).starts_with("== app.yaml"));
}
