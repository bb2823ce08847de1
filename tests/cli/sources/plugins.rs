//! Plugins that amount to a built-in tool, and placeholders.

use super::*;

const SKIPPED: [&str; 1] = ["plugin shop"];

fn kustomized(plugin: &str) -> Project {
    repository(&[
        ("shop.yaml", &shop(&format!("plugin: {{{plugin}}}"))),
        ("shop/kustomization.yaml", "resources: [all.yaml]"),
        ("shop/all.yaml", &web_with_secret_in("1")),
    ])
}

/// A ConfigMap with the plugin `own`.
fn declaring(spec: &str) -> String {
    let plugin =
        format!("{{kind: ConfigManagementPlugin, metadata: {{name: own}}, spec: {{{spec}}}}}");
    object(
        "v1",
        "ConfigMap/plugins",
        "",
        &format!("data: {{plugin.yaml: \"{plugin}\"}}"),
    )
}

#[test]
#[ignore = "needs kustomize"]
fn a_plugin_is_found_wherever_the_repository_declares_it() {
    let build = "generate: {command: [sh, -c], args: [kustomize build --enable-helm]}";
    let chart = format!(
        "spec: {{source: {{repoURL: 'https://charts.example.com', chart: argo-cd, helm: {{valuesObject: {{configs: {{cmp: {{plugins: {{own: {{{build}}}}}}}}}}}}}}}}}"
    );
    let table = [
        ("name: own", declaring(build)),
        ("name: own-v1", declaring(&format!("version: v1, {build}"))),
        (
            "",
            declaring(&format!("discover: {{fileName: ./kustom*.yaml}}, {build}")),
        ),
        (
            "name: own",
            argocd_cm(&format!(
                "configManagementPlugins: '[{{name: own, {build}}}]'"
            )),
        ),
        (
            "name: own",
            object("argoproj.io/v1alpha1", "Application/argocd", "", &chart),
        ),
    ];
    for (plugin, declaration) in table {
        let project = kustomized(plugin);
        assert_eq!(skipped(&project), SKIPPED);
        project.write("argocd/it.yaml", &declaration);
        assert_eq!(project.alarms("--render"), DEADLOCK, "{declaration}");
    }
}

#[test]
#[ignore = "needs kustomize"]
fn a_plugin_that_does_more_is_never_run_and_is_skipped_unless_the_config_maps_it() {
    let project = kustomized("name: own");
    project.stand_in("unseal", "echo called >> \"$LOG\"");
    project.write(
        "argocd/it.yaml",
        declaring("generate: {command: [sh, -c, 'kustomize build | unseal']}"),
    );
    assert_eq!(skipped(&project), SKIPPED);
    project.write(".wavelint.yaml", "plugins: {'o*': kustomize}");
    assert_eq!(project.alarms("--render"), DEADLOCK);
    assert_eq!(project.log(), "");
    project.write(".wavelint.yaml", "plugins: {own: unseal}");
    assert!(project.run("lint").err.contains(".wavelint.yaml:1:16"));
}

#[test]
#[ignore = "needs helm"]
fn a_helm_plugin_gets_the_application_s_variables() {
    let project = repository(&[
        (
            "shop.yaml",
            &shop("plugin: {name: own, env: [{name: SITE, value: $ARGOCD_APP_NAMESPACE}]}"),
        ),
        ("shop/store.yaml", "wave: 1"),
        (".wavelint.yaml", "plugins: {own: helm}"),
    ]);
    add_shop_chart(&project);
    assert!(project.alarms("--render").is_empty() && skipped(&project).is_empty());
    project.write(
        ".wavelint.yaml",
        "plugins: {own: 'helm template . -f ${ARGOCD_ENV_SITE}.yaml'}",
    );
    assert_eq!(project.alarms("--render"), DEADLOCK);
}

#[test]
fn placeholders_are_filled_for_the_lint_and_never_in_the_files() {
    let manifests = web_with_secret_in("<WAVE>").replacen(
        "  annotations:\n",
        "  annotations:\n    <MORE>\n",
        1,
    );
    let project = repository(&[
        (
            "shop.yaml",
            &shop("").replace("path: shop", "path: sites/<SITE>"),
        ),
        ("sites/eu/all.yaml", &manifests),
    ]);
    assert_eq!(skipped(&project), ["template shop", "template sites/eu"]);
    project.write(
        ".wavelint.yaml",
        "placeholders: {<SITE>: eu, <WAVE>: '1', <MORE>: 'a: b'}",
    );
    assert!(skipped(&project).is_empty());
    assert_eq!(project.alarms(""), DEADLOCK);
    assert_eq!(project.alarms("sites/eu/all.yaml"), DEADLOCK);
    let before = project.contents();
    let run = project.run("lint --fix");
    assert_eq!(project.contents(), before);
    insta::assert_snapshot!(run.screen());
}

#[test]
fn a_plugin_that_discovers_a_folder_takes_it_before_argo_cd_s_own_tools() {
    let plugin = declaring(
        "discover: {fileName: ./helmfile.yaml}, generate: {command: [helmfile, template]}",
    );
    let project = repository(&[
        ("shop.yaml", &shop("")),
        ("plugin.yaml", &plugin),
        ("shop/all.yaml", &web_with_secret_in("1")),
    ]);
    assert_eq!(project.alarms(""), DEADLOCK);
    project.write("shop/helmfile.yaml", "releases: []");
    assert_eq!(skipped(&project), SKIPPED);
}

#[test]
fn a_mapping_with_a_flag_that_would_be_dropped_is_refused() {
    let project = repository(&[
        ("shop.yaml", &shop("")),
        (
            ".wavelint.yaml",
            "plugins: {own: helm template . -n a --post-renderer b}",
        ),
    ]);
    let run = project.run("lint");
    assert!(
        run.code == 2 && run.screen().contains("`--post-renderer`"),
        "{}",
        run.screen()
    );
}

#[test]
#[ignore = "needs kustomize"]
fn no_patch_is_aimed_at_a_name_that_was_filled_in() {
    let project = repository(&[
        ("shop.yaml", &shop("")),
        ("shop/kustomization.yaml", "resources: [all.yaml]"),
        (
            "shop/all.yaml",
            &web_with_secret_in("1")
                .replace("login", "SITE-login")
                .replace("name: web", "name: SITE-web"),
        ),
        (".wavelint.yaml", "placeholders: {SITE: east}"),
    ]);
    let before = project.contents();
    let run = project.run("lint --render --fix");
    assert!(
        run.code == 1 && run.screen().contains("not changed in shop"),
        "{}",
        run.screen()
    );
    assert_eq!(project.contents(), before);
}
