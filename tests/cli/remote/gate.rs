//! What a run says about its skips, `--fail-on-skip`, and `init`.

use serde_json::Value;

use super::{application, local, repository};
use crate::support::manifests::core;
use crate::support::{Project, SELF_MANAGED};

fn with_remote_argo() -> Project {
    let chart = "{repoURL: 'https://charts.example.com', chart: argo-cd, targetRevision: 8.0.0}";
    let by_plugin = local("shop").replace('}', ", plugin: {name: own}}");
    repository(&[
        ("root.yaml", &application("root", "", &local("apps"), "")),
        ("apps/argocd.yaml", &application("argocd", "", chart, "")),
        ("apps/shop.yaml", &application("shop", "", &by_plugin, "")),
        ("shop/it.yaml", &core("ConfigMap/it", "")),
        ("README.md", "Ops"),
    ])
}

#[test]
fn a_skipped_argo_cd_gets_a_line_of_its_own() {
    let project = with_remote_argo();
    let screens = ["lint", "hook README.md", "lint --format github"]
        .map(|line| format!("$ {line}\n{}", project.run(line).screen()));
    insta::assert_snapshot!(screens.join("\n"));
    assert!(project.run("plan").out.contains("argocd (not checked)"));
}

#[test]
fn the_json_says_whether_argo_cd_was_checked() {
    let checked = |project: &Project| project.report("")["summary"]["argocd_checked"].clone();
    assert_eq!(checked(&with_remote_argo()), false);
    let by_name = with_remote_argo();
    by_name.edit(
        "apps/argocd.yaml",
        "destination: {name: in-cluster, ",
        "destination: {name: hub, ",
    );
    assert_eq!(checked(&by_name), false);
    let project = Project::with(&[("it.yaml", &core("ConfigMap/it", ""))]);
    assert_eq!(checked(&project), Value::Null);
    project.write("argocd/all.yaml", SELF_MANAGED);
    assert_eq!(checked(&project), true);
    project.write("argocd/kustomization.yaml", "resources: [all.yaml]");
    assert_eq!(
        project.report("--no-render")["summary"]["argocd_checked"],
        false
    );
}

#[test]
fn a_skip_fails_the_run_on_request_unless_it_is_allowed_with_a_reason() {
    let project = with_remote_argo();
    project.write(
        ".wavelint.yaml",
        "allowed-skips: [{unit: 'sh*', reason: The plugin has its own check.}]",
    );
    let run = project.run("lint --fail-on-skip");
    assert!(
        run.code == 2 && run.err.contains("argocd was skipped") && !run.err.contains("shop"),
        "{}",
        run.screen()
    );
    project.write(".wavelint.yaml", "fail-on-skip: true");
    assert_eq!(project.run("lint").code, 2);
    project.write(
        ".wavelint.yaml",
        "fail-on-skip: true\nallowed-skips: [{unit: '*', reason: For now.}]",
    );
    assert_eq!(project.run("lint").code, 0);
    project.write(".wavelint.yaml", "allowed-skips: [{unit: '*'}]");
    assert!(project.run("lint").err.contains("missing field `reason`"));
}

#[test]
fn init_writes_a_config_that_fits_and_never_overwrites_one() {
    let project = with_remote_argo();
    let run = project.run("init");
    let config = project.read(".wavelint.yaml");
    insta::assert_snapshot!(format!("{}\n{config}", run.screen()));
    assert_eq!(project.run("init").code, 2);
    assert_eq!(project.read(".wavelint.yaml"), config);

    // Every example in it is valid once its comment sign is gone.
    let uncomment = |line: &str| {
        line.strip_prefix("# ")
            .filter(|rest| !rest.starts_with(char::is_uppercase))
            .unwrap_or(line)
            .to_string()
    };
    project.write(
        ".wavelint.yaml",
        config.lines().map(uncomment).collect::<Vec<_>>().join("\n"),
    );
    let strict = project.run("lint --fail-on-skip");
    assert_eq!(strict.code, 2);
    assert_eq!(
        strict.err.lines().collect::<Vec<_>>().len(),
        1,
        "{}",
        strict.err
    );
    assert!(strict.err.contains("argocd was skipped"));

    let plain = Project::with(&[("it.yaml", &core("ConfigMap/it", ""))]);
    assert!(
        !plain.run("init").out.contains("fetch")
            && !plain.read(".wavelint.yaml").contains("render")
    );
}
