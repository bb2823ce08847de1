//! The clusters generator, and one cluster under two names.

use super::*;

fn cluster_secret(name: &str, stage: &str) -> String {
    let fields = format!(
        "stringData: {{name: {name}, server: 'https://{name}.example.com', config: Tr0ub4dor}}"
    );
    let labels = format!(
        "metadata:\n  labels: {{argocd.argoproj.io/secret-type: cluster, stage: {stage}}}\n"
    );
    object("v1", &format!("Secret/{name}"), "", &fields).replacen("metadata:\n", &labels, 1)
}

/// A set that syncs `path` to each cluster of the stage `prod`.
fn on_prod(path: &str) -> String {
    let source = format!("source: {{repoURL: '{URL}', path: '{path}', helm: {{}}}}");
    set(&format!(
        "generators: [{{clusters: {{selector: {{matchLabels: {{stage: prod}}}}}}}}], \
         template: {{metadata: {{name: 'shop-{{{{name}}}}'}}, spec: {{project: default, {source}, destination: {{server: '{{{{server}}}}', namespace: default}}}}}}"
    ))
}

fn units_with_findings(project: &Project, flags: &str) -> Vec<String> {
    items(&project.report(flags)["findings"])
        .iter()
        .flat_map(|finding| items(&finding["units"]))
        .map(|unit| string(unit).into())
        .collect()
}

#[test]
fn a_set_whose_clusters_are_unknown_is_guessed_until_a_secret_or_the_config_shows_them() {
    let project = repository(&[
        ("set.yaml", &on_prod("shop")),
        ("shop/all.yaml", &web_with_secret_in("1")),
    ]);
    assert_eq!(
        skipped(&project),
        [
            "not-expandable ApplicationSet/all",
            "guessed shop-wavelint-guess-1368"
        ]
    );
    assert_eq!(
        project.alarms(""),
        ["warning need-in-later-wave Deployment/web"]
    );
    assert!(
        project
            .run("lint")
            .out
            .contains("under `clusters` in .wavelint.yaml")
    );
    project.write("clusters/west.yaml", cluster_secret("west", "dev"));
    assert_eq!(skipped(&project)[0], "not-expandable ApplicationSet/all");

    project.write("clusters/east.yaml", cluster_secret("east", "prod"));
    assert_eq!(units_with_findings(&project, ""), ["shop-east"]);
    project.write(
        ".wavelint.yaml",
        "clusters: [{name: north, server: 'https://north.example.com', labels: {stage: prod}}]",
    );
    assert_eq!(
        units_with_findings(&project, ""),
        ["shop-north", "shop-east"]
    );
    assert!(skipped(&project).is_empty());
}

#[test]
fn what_a_known_chart_installs_does_not_rest_on_a_made_up_cluster() {
    let chart = "repoURL: 'https://example.com/prometheus-community', chart: kube-prometheus-stack, targetRevision: 45.0.0";
    let set = on_prod("shop").replace(&format!("repoURL: '{URL}', path: 'shop'"), chart);
    let project = repository(&[("set.yaml", &set)]);
    assert_eq!(
        project.alarms(""),
        ["warning crd-too-large Application/shop-wavelint-guess-1368"]
    );
    project.edit(
        "set.yaml",
        "project: default",
        "project: default, syncPolicy: {syncOptions: [ServerSideApply=true]}",
    );
    assert_eq!(project.alarms(""), [""; 0]);
}

#[test]
fn what_the_assumed_local_cluster_lacks_is_a_skip_and_no_finding() {
    for path in ["sites/{{name}}", "sites/{{metadata.labels.stage}}"] {
        let project = repository(&[(
            "set.yaml",
            &on_prod(path).replace("selector: {matchLabels: {stage: prod}}", ""),
        )]);
        assert!(project.alarms("").is_empty(), "{path}");
        assert!(
            project.run("lint").out.contains("under `clusters`"),
            "{path}"
        );
    }
}

#[test]
#[ignore = "needs kustomize"]
fn a_source_is_built_once_for_all_clusters_even_those_that_a_build_uncovers() {
    let secrets = ["a", "b", "c", "d"].map(|name| cluster_secret(name, "prod"));
    let project = repository(&[
        ("set.yaml", &on_prod("shop")),
        ("shop/kustomization.yaml", "resources: [all.yaml]"),
        ("shop/all.yaml", &web_with_secret_in("0")),
        ("clusters/kustomization.yaml", "resources: [all.yaml]"),
        ("clusters/all.yaml", &secrets.join("---\n")),
    ]);
    project.wrap("kustomize", "echo build >> \"$LOG\"");
    for (flags, builds) in [("--no-cache", 2), ("", 4), ("", 4)] {
        assert_eq!(
            project.report(&format!("--render {flags}"))["summary"]["resources"],
            13
        );
        assert_eq!(project.log().lines().count(), builds);
    }
}

#[test]
fn a_name_and_a_server_are_one_cluster_and_a_baseline_still_holds() {
    let child = |name: &str, wave: &str, destination: &str| {
        let spec = format!(
            "spec: {{source: {{repoURL: '{URL}', path: {name}}}, destination: {{namespace: shop, {destination}}}}}"
        );
        object(
            "argoproj.io/v1alpha1",
            &format!("Application/{name}"),
            wave,
            &spec,
        )
    };
    let project = repository(&[
        ("apps/web.yaml", &child("web", "1", "name: east")),
        (
            "apps/data.yaml",
            &child("data", "2", "server: 'https://east.example.com/'"),
        ),
        (
            "web/it.yaml",
            &workload("Deployment/front", "", &reading("login")),
        ),
        ("data/it.yaml", &web_with_secret_in("1")),
    ]);
    project.run("lint --write-baseline known.json");
    assert_eq!(project.alarms(""), DEADLOCK);
    project.write("clusters/east.yaml", cluster_secret("east", "prod"));
    assert_eq!(
        project.alarms("--baseline known.json"),
        ["warning need-in-later-application Deployment/front"]
    );
}

#[test]
fn a_git_generator_sees_what_a_commit_holds() {
    let generating = |generator: &str| {
        let spec = format!(
            "generators: [{{git: {{repoURL: '{URL}', {generator}}}}}], template: {{metadata: {{name: 'in-{{{{path.basenameNormalized}}}}'}}}}"
        );
        let project = repository(&[
            ("set.yaml", &set(&spec)),
            (".gitignore", "ignored"),
            ("apps/site.yaml", "a: b"),
            ("apps/web/site.yaml", "a: b"),
            ("apps/web/deep/site.yaml", "a: b"),
            ("apps/.off/site.yaml", "a: b"),
            ("apps/ignored/site.yaml", "a: b"),
        ]);
        let names = |project: &Project| {
            let plan = project.run("plan").out;
            let names = ["apps", "deep", "ignored", "off", "web"].into_iter();
            names
                .filter(|name| plan.contains(&format!("in-{name}")))
                .collect::<Vec<_>>()
                .join(" ")
        };
        let by_default = names(&project);
        let setting = "data: {applicationsetcontroller.enable.new.git.file.globbing: 'true'}";
        project.write(
            "argocd/it.yaml",
            object("v1", "ConfigMap/argocd-cmd-params-cm", "", setting),
        );
        [by_default, names(&project)]
    };
    assert_eq!(
        generating("directories: [{path: 'apps/**'}]"),
        ["web", "web"]
    );
    assert_eq!(
        generating("files: [{path: 'apps/*/site.yaml'}]"),
        ["deep off web", "off web"]
    );
    assert_eq!(
        generating("files: [{path: 'apps/**/site.yaml'}]"),
        ["deep off web", "apps deep off web"]
    );
}

#[test]
fn a_cluster_whose_server_is_a_placeholder_still_gets_its_applications() {
    let secret =
        cluster_secret("east", "prod").replace("https://east.example.com", "<path:kv#server>");
    let project = repository(&[
        ("set.yaml", &on_prod("shop")),
        ("shop/all.yaml", &web_with_secret_in("1")),
        ("east.yaml", &secret),
    ]);
    assert_eq!(units_with_findings(&project, ""), ["shop-east"]);
}

#[test]
fn a_set_that_may_lack_an_input_is_skipped_and_not_judged_without_it() {
    let generators = [
        "{merge: {mergeKeys: [name], generators: [{list: {elements: [{name: east}]}}, {clusters: {selector: {matchLabels: {stage: prod}}}}]}}".into(),
        format!("{{git: {{repoURL: '{URL}', revision: config, files: [{{path: 'sites/*.json'}}]}}}}"),
    ];
    for generator in generators {
        let written = on_prod("shop").replace(
            "{clusters: {selector: {matchLabels: {stage: prod}}}}",
            &generator,
        );
        let project = repository(&[
            ("set.yaml", &written),
            ("shop/all.yaml", &web_with_secret_in("0")),
        ]);
        assert_eq!(
            skipped(&project),
            ["not-expandable ApplicationSet/all"],
            "{generator}"
        );
    }
}

#[test]
fn a_cluster_of_the_config_has_the_label_of_every_cluster_secret() {
    let template = format!(
        "metadata: {{name: 'shop{{{{ index .metadata.labels \"x\" }}}}'}}, spec: {{source: {{repoURL: '{URL}', path: shop}}}}"
    );
    let written = set(&format!(
        "goTemplate: true, goTemplateOptions: [missingkey=error], generators: [{{clusters: {{}}}}], template: {{{template}}}"
    ));
    let project = repository(&[
        ("set.yaml", &written),
        ("shop/all.yaml", &web_with_secret_in("1")),
        (
            ".wavelint.yaml",
            "clusters: [{name: east, server: 'https://east.example.com'}]",
        ),
    ]);
    assert_eq!(project.alarms(""), DEADLOCK);
}
