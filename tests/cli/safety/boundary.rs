//! Nothing outside the repository is read.

use super::{CHART, deadlock};
use crate::support::manifests::{application, core};
use crate::support::{Project, items};

/// A repository, beside which lie a manifest, a base and a chart that each hold a deadlock.
fn beside_private_files() -> Project {
    Project::with(&[
        ("it.yaml", &core("ConfigMap/it", "")),
        ("../private/all.yaml", &deadlock()),
        ("../private/kustomization.yaml", "resources: [all.yaml]"),
        ("../chart/Chart.yaml", &CHART.replace("shop", "private")),
        ("../chart/templates/all.yaml", &deadlock()),
    ])
}

#[track_caller]
fn assert_refused(project: &Project, case: &str) {
    project.commit();
    let run = project.run("lint --render");
    assert_eq!(run.code, 2, "{case}: {}", run.screen());
    assert!(
        run.err.contains("out of the repository"),
        "{case}: {}",
        run.err
    );
    assert!(!run.out.contains("Deployment/web"), "{case}");
}

#[test]
fn no_field_of_a_kustomization_leads_outside() {
    let fields = [
        "resources: [../../private]",
        "bases: [OUTSIDE/private]",
        "components: [link]",
        "Resources: [link/all.yaml]",
        "patches: [{path: ../../private/all.yaml}]",
        "configMapGenerator: [{name: it, files: [key=OUTSIDE/private/all.yaml]}]",
        "secretGenerator: [{name: it, envs: [../.git/config]}]",
        "helmGlobals: {chartHome: ../..}\nhelmCharts: [{name: chart}]",
        "helmCharts: [{name: shop, valuesFile: OUTSIDE/private/all.yaml}]",
        "transformers: ['{apiVersion: builtin, kind: PatchTransformer, path: ../../private/all.yaml}']",
        "resources: [../../work/other]",
    ];
    for field in fields {
        let project = beside_private_files();
        let outside = project.path("..").canonicalize().unwrap();
        project.write(
            "k/kustomization.yaml",
            field.replace("OUTSIDE", outside.to_str().unwrap()),
        );
        project.write(".wavelint.yaml", "render: {load-outside-root: true}");
        project.link("k/link", "../../private");
        assert_refused(&project, field);
    }
}

#[test]
fn no_part_of_a_chart_leads_outside() {
    for repository in ["file://../../chart", "file:///etc"] {
        let project = beside_private_files();
        let dependencies = format!(
            "dependencies: [{{name: private, version: 1.0.0, repository: '{repository}'}}]"
        );
        project.write("shop/Chart.yaml", format!("{CHART}{dependencies}"));
        assert_refused(&project, repository);
    }
    let project = beside_private_files();
    project.write("shop/Chart.yaml", CHART);
    project.link("shop/templates", "../../chart/templates");
    assert_refused(&project, "linked templates");
}

#[test]
fn a_symlink_that_leaves_is_listed_and_not_followed() {
    let project = beside_private_files();
    project.link("folder", "../chart/templates");
    project.link("file.yaml", "../private/all.yaml");
    project.commit();
    let report = project.report("");
    assert_eq!(report["summary"]["resources"], 1);
    let skipped = items(&report["summary"]["skipped"]);
    assert_eq!(skipped.len(), 2);
    assert!(
        skipped
            .iter()
            .all(|entry| entry["reason"] == "outside-repository")
    );
    // A CI job that names the changed files must not follow it either.
    assert_eq!(project.run("lint file.yaml").code, 2);
    project.write("app.yaml", application("shop", "", ".", ""));
    project.tool("git remote add origin https://git.example.com/ops.git");
    assert_eq!(project.run("lint").code, 2);
}

#[test]
fn a_config_that_is_a_symlink_to_elsewhere_is_refused() {
    let project = beside_private_files();
    project.link(".wavelint.yaml", "../private/kustomization.yaml");
    assert_refused(&project, "config");
}

#[test]
#[ignore = "needs kustomize and helm"]
fn bases_links_and_dependencies_inside_the_repository_are_read() {
    let dependency =
        "dependencies: [{name: part, version: 1.0.0, repository: 'file://../../lib/part'}]";
    let project = Project::with(&[
        ("envs/prod/kustomization.yaml", "resources: [../../link]"),
        ("base/kustomization.yaml", "resources: [all.yaml]"),
        ("base/all.yaml", &deadlock()),
        ("envs/shop/Chart.yaml", &format!("{CHART}{dependency}")),
        ("lib/part/Chart.yaml", &CHART.replace("shop", "part")),
        ("lib/part/templates/all.yaml", &deadlock()),
    ]);
    project.link("link", "base");
    project.commit();
    assert_eq!(project.alarms("--render envs").len(), 2);
}
