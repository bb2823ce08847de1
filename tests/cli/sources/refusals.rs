//! What Argo CD would not build or expand.

use super::*;

const REFUSED: [&str; 1] = ["error invalid-source Application/shop"];
const KUSTOMIZATION: &str = "apiVersion: kustomize.config.k8s.io/v1beta1\nkind: Kustomization\n";

/// A finding without its excerpt, and the line that it points at.
fn told(project: &Project) -> String {
    let finding = &project.report("")["findings"][0];
    let file = project.read(string(&finding["location"]["file"]));
    let line = file
        .lines()
        .nth(finding["location"]["line"].as_u64().unwrap() as usize - 1)
        .unwrap();
    let from_column: String = line
        .chars()
        .skip(finding["location"]["column"].as_u64().unwrap() as usize - 1)
        .take(24)
        .collect();
    let parts = ["message", "effect", "help"].map(|field| string(&finding[field]));
    format!(
        "{} at `{from_column}`: {}\n\n",
        string(&finding["severity"]),
        parts.join("\n")
    )
}

#[test]
fn each_fault_of_a_source_is_told_at_its_place() {
    let table = [
        (
            "helm: {releaseName: a}, plugin: {}",
            "all.yaml",
            "",
            "helm: {}, plugin: {}",
        ),
        (
            "directory: {recurse: true}",
            "web/kustomization.yaml",
            KUSTOMIZATION,
            "directory: {recurse: true, exclude: '*/kust*'}",
        ),
        (
            "",
            "owners.json",
            r#"{"team": "a"}"#,
            "directory: {include: '*.yaml'}",
        ),
        (
            "helm: {valueFiles: [a.yaml, b.yaml]}",
            "a.yaml",
            "",
            "helm: {valueFiles: [a.yaml, b.yaml], ignoreMissingValueFiles: true}",
        ),
    ];
    let mut all = String::new();
    for (bad, file, text, good) in table {
        let project = repository(&[("shop.yaml", &shop(bad)), (&format!("shop/{file}"), text)]);
        if bad.contains("valueFiles") {
            add_shop_chart(&project);
        }
        assert_eq!(project.alarms(""), REFUSED, "{bad}");
        all += &told(&project);
        project.write("shop.yaml", shop(good));
        assert!(project.alarms("").is_empty(), "{good}");
    }
    insta::assert_snapshot!(all);
}

#[test]
fn a_directory_source_passes_over_what_argo_cd_does() {
    let project = repository(&[
        ("shop.yaml", &shop("directory: {recurse: true}")),
        ("shop/a/kustomization.yaml", "resources: []"),
        (
            "shop/b/kustomization.yaml",
            &format!("# +argocd:skip-file-rendering\n{KUSTOMIZATION}"),
        ),
        ("shop/settings.yaml", "team: a"),
        (
            "shop/list.json",
            r#"{"apiVersion": "v1", "kind": "List", "items": []}"#,
        ),
    ]);
    assert!(project.alarms("").is_empty());
}

#[test]
fn a_glob_is_a_missing_file_before_v3_4() {
    let project = repository(&[
        ("shop.yaml", &shop("helm: {valueFiles: ['*.yaml']}")),
        ("shop/a.yaml", ""),
    ]);
    add_shop_chart(&project);
    assert!(project.alarms("").is_empty());
    assert_eq!(project.alarms("--argocd-version v3.3.9"), REFUSED);
}

#[test]
#[ignore = "needs kustomize and helm"]
fn a_build_option_must_be_in_argocd_cm_if_that_is_in_view() {
    let table = [
        ("helmCharts: [{name: it, releaseName: it}]", "--enable-helm"),
        (
            "resources: [../common/all.yaml]",
            "--load-restrictor=LoadRestrictionsNone",
        ),
    ];
    for (kustomization, option) in table {
        let project = repository(&[
            ("shop.yaml", &shop("")),
            ("shop/kustomization.yaml", kustomization),
        ]);
        if kustomization.contains("helm") {
            add_chart(&project, "shop/charts/it", "{}", &web_with_secret_in("1"));
        } else {
            project.write("common/all.yaml", web_with_secret_in("1"));
        }
        assert_eq!(project.alarms("--render"), DEADLOCK, "{option}");
        project.write("argocd/it.yaml", argocd_cm(""));
        assert_eq!(
            project.alarms("--render"),
            [REFUSED[0], DEADLOCK[0]],
            "{option}"
        );
        project.write(
            "argocd/it.yaml",
            argocd_cm(&format!("kustomize.buildOptions: {option}")),
        );
        assert_eq!(project.alarms("--render"), DEADLOCK, "{option}");

        let chart = "spec: {source: {repoURL: 'https://charts.example.com', chart: argo-cd}}";
        project.write(
            "argocd/it.yaml",
            object("argoproj.io/v1alpha1", "Application/argocd", "", chart),
        );
        assert_eq!(
            project.alarms("--render"),
            [DEADLOCK[0], "warning invalid-source Application/shop"],
            "{option}"
        );
    }
}

#[test]
fn each_fault_of_a_set_is_told_at_its_place() {
    let list = "{list: {elements: [{id: a}, {id: b}]}}";
    let folders = |pattern: &str| {
        format!("{{git: {{repoURL: '{URL}', directories: [{{path: '{pattern}'}}]}}}}")
    };
    let strict = "goTemplate: true, goTemplateOptions: [missingkey=error],";
    let table = [
        ("", list.into(), "x-{{.id}}"),
        ("", list.into(), "x-{{ip}}"),
        ("", list.into(), "same"),
        ("", list.into(), "X-{{id}}"),
        (strict, list.into(), "x-{{id}}"),
        (strict, list.into(), "x-{{.ip}}"),
        (strict, list.into(), "{{if .id}}"),
        ("", "{list: {elements: [{size: 1}]}}".into(), "a"),
        (
            "",
            format!(
                "{{matrix: {{generators: [{}, {}]}}}}",
                folders("a"),
                folders("b")
            ),
            "a",
        ),
        (
            "",
            format!("{{merge: {{mergeKeys: [other], generators: [{list}, {list}]}}}}"),
            "a",
        ),
        (
            "",
            format!("{{git: {{repoURL: '{URL}', files: [{{path: 'a/*'}}]}}}}"),
            "a",
        ),
        ("", folders("./a"), "a"),
    ];
    let mut all = String::new();
    for (options, generator, name) in table {
        let spec = format!(
            "{options} generators: [{generator}], template: {{metadata: {{name: '{name}'}}}}"
        );
        let project = repository(&[
            ("set.yaml", &set(&spec)),
            ("a/README", "Text"),
            ("b/README", "Text"),
        ]);
        assert_eq!(project.alarms("").len(), 1, "{spec}");
        all += &told(&project);
    }
    insta::assert_snapshot!(all);
}

#[test]
fn a_block_for_a_tool_that_has_nothing_to_build_is_refused() {
    for block in ["helm: {releaseName: a}", "kustomize: {namePrefix: a}"] {
        let project = repository(&[
            ("shop.yaml", &shop(block)),
            ("shop/all.yaml", &web_with_secret_in("0")),
        ]);
        assert_eq!(project.alarms(""), REFUSED, "{block}");
    }
}

#[test]
#[ignore = "needs helm"]
fn a_file_that_the_working_tree_lacks_may_exist_at_a_tag() {
    let project = repository(&[(
        "shop.yaml",
        &shop("targetRevision: v1.0.0, helm: {valueFiles: [old.yaml]}"),
    )]);
    add_shop_chart(&project);
    assert!(project.alarms("").is_empty());
    assert_eq!(skipped(&project), ["other-repository shop"]);
}

#[test]
fn all_kustomizations_that_a_directory_source_applies_are_one_finding() {
    let kustomization =
        "apiVersion: kustomize.config.k8s.io/v1beta1\nkind: Kustomization\nresources: []";
    let project = repository(&[
        ("app.yaml", &shop("directory: {recurse: true}")),
        ("shop/mark.yaml", &core("ConfigMap/mark", "")),
        ("shop/a/kustomization.yaml", kustomization),
        ("shop/b/kustomization.yaml", kustomization),
    ]);
    assert_eq!(
        project.alarms("--no-render"),
        ["error invalid-source Application/shop"]
    );
}
