//! What lies beside a remote source is checked without it.

use super::{application, local, repository};
use crate::support::manifests::{core, object, reading, workload};
use crate::support::{Project, alarms, findings};

const DEADLOCK: [&str; 1] = ["error need-in-later-wave Deployment/web"];

#[test]
#[ignore = "needs kustomize"]
fn a_kustomization_is_built_without_its_remote_entries_and_what_needs_them() {
    let of_remote =
        "{apiVersion: apps/v1, kind: Deployment, metadata: {name: queue}, spec: {replicas: 2}}";
    let further_fields = [
        "helmCharts: [{name: queue, repo: 'https://charts.example.com', version: 1.0.0}]".into(),
        "components: ['https://git.example.com/parts.git//queue?ref=v1']".into(),
        format!("patchesStrategicMerge: ['{of_remote}']"),
        "patchesJson6902: [{target: {kind: Deployment, name: queue}, patch: '- {op: remove, path: /spec/a}'}]".into(),
        "configMapGenerator: [{name: queue, behavior: merge, literals: [a=b]}, {name: b, files: ['https://example.com/b']}]".into(),
        "replicas: [{name: queue, count: 2}, {name: web, count: 2}]".into(),
        "replacements: [{source: {kind: Service, name: queue}, targets: [{select: {name: web}, fieldPaths: [metadata.name]}]}]".into(),
        "generators: ['{apiVersion: builtin, kind: HelmChartInflationGenerator, metadata: {name: a}, name: queue, repo: \"https://example.com\"}']".to_string(),
    ];
    for field in further_fields {
        let project = Project::with(&[
            (
                "base/kustomization.yaml",
                "resources: ['https://example.com/queue.yaml']",
            ),
            (
                "k/kustomization.yaml",
                &format!(
                    "resources: [../base, all.yaml]\npatches: [{{path: patches.yaml}}]\n{field}"
                ),
            ),
            (
                "k/all.yaml",
                &format!(
                    "{}---\n{}",
                    workload("Deployment/web", "", &reading("login")),
                    core("Secret/login", "")
                ),
            ),
            // The deadlock is there only if the patch for the local object is still applied.
            (
                "k/patches.yaml",
                &format!("{of_remote}\n---\n{}", core("Secret/login", "1")),
            ),
        ]);
        let report = project.report("--render");
        assert_eq!(
            alarms(&report),
            DEADLOCK,
            "{field}: {:#}",
            report["summary"]
        );
        assert_eq!(report["summary"]["skipped"][0]["partial"], true);
    }
}

#[test]
#[ignore = "needs helm"]
fn a_wrapper_chart_s_own_templates_are_rendered_and_lead_to_their_applications() {
    let dependency =
        "dependencies: [{name: queue, version: 1.0.0, repository: 'https://charts.example.com'}]";
    let project = repository(&[
        (
            "root/Chart.yaml",
            &format!("apiVersion: v2\nname: root\nversion: 1.0.0\n{dependency}"),
        ),
        (
            "root/templates/shop.yaml",
            &application("shop", "", &local("shop"), ""),
        ),
        (
            "shop/all.yaml",
            &format!(
                "{}---\n{}",
                workload("Deployment/web", "", &reading("login")),
                core("Secret/login", "1")
            ),
        ),
    ]);
    let report = project.report("--render");
    assert_eq!(
        (alarms(&report), &report["findings"][0]["unit"]),
        (DEADLOCK.map(String::from).into(), &"shop".into())
    );

    // A template that needs the dependency cannot be rendered, which is no fault of the chart's.
    project.write("root/templates/more.yaml", "{{ include \"queue.name\" . }}");
    let summary = &project.report("--render")["summary"];
    assert_eq!(
        (&summary["skipped"][0]["reason"], &summary["unreadable"]),
        (&"remote".into(), &serde_json::json!([]))
    );
}

#[test]
#[ignore = "needs kustomize"]
fn a_fault_of_the_local_half_itself_is_still_an_error() {
    for resources in ["absent.yaml", "broken.yaml"] {
        let project = Project::with(&[
            (
                "kustomization.yaml",
                &format!("resources: ['https://example.com/queue.yaml', {resources}]"),
            ),
            ("broken.yaml", "a: ["),
        ]);
        assert!(
            project.run("lint --render").err.contains(resources),
            "{resources}"
        );
    }
}

#[test]
fn nothing_is_missing_that_an_unread_source_could_supply() {
    let class = object(
        "storage.k8s.io/v1",
        "StorageClass/slow",
        "-2",
        "volumeBindingMode: WaitForFirstConsumer",
    );
    let claim = object(
        "v1",
        "PersistentVolumeClaim/data",
        "-1",
        "spec: {storageClassName: slow}",
    );
    let web = workload("Deployment/web", "", &reading("login"));
    let project = repository(&[
        ("shop.yaml", &application("shop", "", &local("shop"), "")),
        ("shop/all.yaml", &[class, claim, web].join("---\n")),
    ]);
    let rules = || findings(&project.report("")).join(" ");
    assert!(
        rules().contains("gate-never-opens") && rules().contains("external-need"),
        "{}",
        rules()
    );
    let both = format!(
        "{}, {{repoURL: 'https://charts.example.com', chart: queue}}",
        local("shop")
    );
    project.write("shop.yaml", application("shop", "", &both, ""));
    assert_eq!(rules(), "");
}

#[test]
#[ignore = "needs kustomize and helm"]
fn a_fault_that_no_download_would_cure_is_an_error() {
    let mark = core("ConfigMap/mark", "");
    let twice = "resources: [a.yaml, b.yaml, 'https://example.com/queue.yaml']";
    let renaming = "replacements: [{source: {kind: Service, name: queue}, targets: []}]";
    let chart = "apiVersion: v2\nname: shop\nversion: 1.0.0\ndependencies: [{name: common, repository: 'https://charts.example.com', version: 1.0.0}]";
    let kustomization = |text: &str| {
        Project::with(&[
            ("kustomization.yaml", text),
            ("a.yaml", &mark),
            ("b.yaml", &mark),
        ])
    };
    let with_template =
        |text: &str| Project::with(&[("Chart.yaml", chart), ("templates/a.yaml", text)]);
    for (project, cause) in [
        (
            kustomization(twice),
            Some("ConfigMap/mark is defined twice"),
        ),
        (kustomization(&format!("{twice}\n{renaming}")), None),
        (
            with_template("legend: {{pod}}"),
            Some("the unknown function `pod`"),
        ),
        (with_template("{{ include \"common.all\" . }}"), None),
    ] {
        let run = project.run("lint");
        let is_skipped = run.screen().contains("wavelint fetch");
        assert!(
            cause.map_or(is_skipped && !run.err.contains(" failed"), |cause| run
                .err
                .contains(cause)),
            "{}",
            run.screen()
        );
    }
}
