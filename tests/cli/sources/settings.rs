//! The settings of a source.

use super::*;

#[test]
fn an_empty_block_chooses_no_tool_unless_it_is_plugin() {
    for block in [
        "helm: {}",
        "helm: {valueFiles: [], values: ''}",
        "kustomize: {images: []}",
        "directory: {jsonnet: {}}, helm: {}",
    ] {
        let project = repository(&[
            ("shop.yaml", &shop(block)),
            ("shop/all.yaml", &web_with_secret_in("1")),
        ]);
        assert_eq!(project.alarms(""), DEADLOCK, "{block}");
    }
    let project = repository(&[
        ("shop.yaml", &shop("plugin: {}")),
        ("shop/all.yaml", &web_with_secret_in("1")),
    ]);
    assert_eq!(skipped(&project), ["plugin shop"]);
}

#[test]
fn two_stars_and_a_slash_miss_a_file_at_the_top() {
    for (pattern, is_synced) in [
        ("exclude: '**/all.yaml'", true),
        ("include: '**/*.yaml'", false),
        ("exclude: '{all,b}.yaml'", false),
    ] {
        let project = repository(&[
            ("shop.yaml", &shop(&format!("directory: {{{pattern}}}"))),
            ("shop/all.yaml", &web_with_secret_in("1")),
        ]);
        let namespace = &project.report("")["findings"][0]["resource"]["namespace"];
        assert_eq!(namespace == "store", is_synced, "{pattern}");
    }
}

#[test]
fn a_hydrator_s_dry_source_is_read_or_else_what_it_wrote() {
    let spec = format!(
        "spec: {{sourceHydrator: {{drySource: {{repoURL: '{URL}', path: dry}}, syncSource: {{targetBranch: prod, path: wet}}}}}}"
    );
    for folder in ["dry", "wet"] {
        let project = repository(&[
            (
                "shop.yaml",
                &object("argoproj.io/v1alpha1", "Application/shop", "", &spec),
            ),
            (&format!("{folder}/all.yaml"), &web_with_secret_in("1")),
        ]);
        assert_eq!(project.alarms(""), DEADLOCK);
        assert_eq!(project.report("")["findings"][0]["unit"], "shop");
    }
}

#[test]
#[ignore = "needs helm"]
fn values_come_from_variables_and_globs_in_argo_cd_s_order() {
    let table = [
        ("valueFiles: [$ARGOCD_APP_NAMESPACE/late.yaml]", true),
        ("valueFiles: ['${ARGOCD_APP_NAMESPACE}/*.yaml']", true),
        ("valueFiles: ['/shop/**/*e*.yaml', store/late.yaml]", true),
        ("valueFiles: [store/late.yaml, 'store/*.yaml']", false),
        ("valueFiles: ['store/*.yaml', store/early.yaml]", false),
        (
            "valueFiles: ['absent/*.yaml'], ignoreMissingValueFiles: true",
            false,
        ),
        ("parameters: [{name: wave, value: '1$UNSET'}]", true),
    ];
    for (helm, is_late) in table {
        let project = repository(&[
            ("shop.yaml", &shop(&format!("helm: {{{helm}}}"))),
            ("shop/store/early.yaml", "wave: 0"),
            ("shop/store/late.yaml", "wave: 1"),
        ]);
        add_shop_chart(&project);
        assert_eq!(
            project.alarms("--render"),
            DEADLOCK[..usize::from(is_late)],
            "{helm}"
        );
        assert!(skipped(&project).is_empty(), "{helm}");
    }
}

#[test]
#[ignore = "needs helm"]
fn optional_values_in_another_repository_skip_the_chart() {
    let with_values_from = |url: &str| {
        let chart = format!(
            "{{repoURL: '{URL}', path: shop, helm: {{valueFiles: ['$site/eu/*.yaml'], ignoreMissingValueFiles: true}}}}"
        );
        let spec = format!("spec: {{sources: [{chart}, {{repoURL: '{url}', ref: site}}]}}");
        let project = repository(&[
            (
                "shop.yaml",
                &object("argoproj.io/v1alpha1", "Application/shop", "", &spec),
            ),
            ("eu/late.yaml", "wave: 1"),
        ]);
        add_shop_chart(&project);
        project
    };
    assert_eq!(with_values_from(URL).alarms("--render"), DEADLOCK);
    assert_eq!(
        skipped(&with_values_from("https://git.example.com/sites.git")),
        ["other-repository shop"]
    );
}

#[test]
#[ignore = "needs kustomize"]
fn kustomize_overrides_change_what_they_do_under_argo_cd() {
    let job = workload("Job/seed", "", "containers: [{name: main, image: app}]");
    let table = [
        ("images: ['app@sha256:X']", true),
        ("images: ['app=*:X']", true),
        ("commonLabels: {build: 'vX'}", true),
        (
            "commonLabels: {build: 'vX'}, labelWithoutSelector: true",
            false,
        ),
        (
            "commonLabels: {build: 'vX'}, labelWithoutSelector: true, labelIncludeTemplates: true",
            true,
        ),
    ];
    for (settings, changes_pods) in table {
        let with = |value: &str| shop(&format!("kustomize: {{{}}}", settings.replace('X', value)));
        let project = repository(&[
            ("shop.yaml", &with("1")),
            ("shop/kustomization.yaml", "resources: [job.yaml]"),
            ("shop/job.yaml", &job),
        ]);
        project.write("shop.yaml", with("2"));
        assert_eq!(
            project.run("lint --render --from-git HEAD").code,
            i32::from(changes_pods),
            "{settings}"
        );
    }
}

#[test]
#[ignore = "needs kustomize"]
fn a_missing_component_is_ignored_on_request_from_v3() {
    let project = repository(&[
        (
            "shop.yaml",
            &shop("kustomize: {components: [../absent], ignoreMissingComponents: true}"),
        ),
        ("shop/kustomization.yaml", "resources: [all.yaml]"),
        ("shop/all.yaml", &web_with_secret_in("0")),
    ]);
    assert_eq!(project.run("lint --render").code, 0);
    assert_eq!(
        project.run("lint --render --argocd-version v2.14.0").code,
        2
    );
}
