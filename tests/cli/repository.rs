//! Whole repositories: finding the units, and hazards between them.

use crate::support::manifests::*;
use crate::support::{Project, expect, findings, items, string};

/// A root with two children: `shop` in wave 0 holds `user`, and `base` in wave 1 holds `provider`.
fn siblings(settings: &str, user: &str, provider: &str) -> Project {
    let root = [
        application("root", "", "apps", ""),
        application("shop", "", "shop", ""),
        application("base", "1", "base", ""),
        settings.into(),
    ];
    Project::with(&[
        ("apps/all.yaml", &root.join("---\n")),
        ("shop/all.yaml", user),
        ("base/all.yaml", provider),
    ])
}

fn crd() -> String {
    object(
        "apiextensions.k8s.io/v1",
        "CustomResourceDefinition/queues.example.com",
        "",
        "spec: {group: example.com, names: {kind: Queue}}",
    )
}

#[test]
fn needs_that_only_a_later_application_meets() {
    let pairs = [
        (
            "Deployment/web",
            workload("Deployment/web", "", &reading("db")),
            core("Secret/db", ""),
        ),
        (
            "Queue/orders",
            object("example.com/v1", "Queue/orders", "", ""),
            crd(),
        ),
        (
            "ConfigMap/it",
            core("ConfigMap/it", "").replace("name: it", "name: it\n  namespace: new"),
            core("Namespace/new", ""),
        ),
        (
            "Application/x",
            application("x", "", "x, targetRevision: v1", "project: team"),
            object("argoproj.io/v1alpha1", "AppProject/team", "", ""),
        ),
    ];
    for (victim, user, provider) in pairs {
        let project = siblings(&application_health(), &user, &provider);
        expect(
            project.report(""),
            &[&format!("error need-in-later-application {victim}")],
        );
        project.run("lint --fix");
        expect(project.report(""), &[]);
    }
}

#[test]
fn the_parent_waits_only_with_a_health_check_in_either_form() {
    let with = |settings: &str| {
        siblings(
            settings,
            &workload("Deployment/web", "", &reading("db")),
            &core("Secret/db", ""),
        )
        .report("")
    };
    let legacy = object(
        "v1",
        "ConfigMap/argocd-cm",
        "",
        "data:\n  resource.customizations: |\n    argoproj.io/*:\n      health.lua: return obj.status.health",
    );
    expect(
        with(&legacy),
        &["error need-in-later-application Deployment/web"],
    );
    expect(
        with(""),
        &["warning need-in-later-application Deployment/web"],
    );
    let unrelated = object(
        "v1",
        "ConfigMap/argocd-cm",
        "",
        "data: {resource.customizations.ignoreResourceUpdates.argoproj.io_Application: x}",
    );
    expect(
        with(&unrelated),
        &["warning application-waves-ignored Application/root"],
    );
}

#[test]
fn a_child_that_reads_healthy_without_a_refused_object_holds_nothing_up() {
    let user = [
        core("ConfigMap/fine", ""),
        core("ConfigMap/it", "").replace("name: it", "name: it\n  namespace: new"),
    ]
    .join("---\n");
    let report = siblings(&application_health(), &user, &core("Namespace/new", "")).report("");
    assert!(findings(&report).contains(&"note need-in-later-application ConfigMap/it".into()));
    expect(report, &[]);
}

#[test]
fn a_child_that_applies_nothing_can_run_out_of_retries() {
    let queue = object("example.com/v1", "Queue/q", "", "");
    let report = |policy: &str| {
        let project = siblings(&application_health(), &queue, &crd());
        project.edit(
            "apps/all.yaml",
            "destination: {",
            &format!("syncPolicy: {{{policy}}}, destination: {{"),
        );
        project.report("--argocd-version v3.0.0")
    };
    expect(
        report("automated: {}"),
        &["warning need-in-later-application Queue/q"],
    );
    expect(report("automated: {}, retry: {limit: -1}"), &[]);
    expect(report(""), &[]);
}

#[test]
fn clusters_are_apart() {
    let project = siblings(
        &application_health(),
        &workload("Deployment/web", "", &reading("db")),
        &core("Secret/db", ""),
    );
    project.edit(
        "apps/all.yaml",
        "path: base}, destination: {name: in-cluster, ",
        "path: base}, destination: {name: edge, ",
    );
    expect(project.report(""), &[]);
}

#[test]
fn a_parent_cannot_hold_a_kind_that_its_child_installs() {
    let with = |at| {
        let queue = object("example.com/v1", "Queue/q", at, "");
        let in_parent = [application_health(), queue].join("---\n");
        siblings(&in_parent, &crd(), "").report("")
    };
    expect(with("5"), &["error kind-not-served Queue/q"]);
    expect(with("5,sync-options=SkipDryRunOnMissingResource=true"), &[]);
}

#[test]
fn folders_are_never_merged_unless_asked() {
    let project = Project::with(&[
        (
            "a/web.yaml",
            &workload("Deployment/web", "", &reading("db")),
        ),
        ("b/db.yaml", &core("Secret/db", "1")),
    ]);
    let stalled = &["error need-in-later-wave Deployment/web"];
    expect(project.report(""), &[]);
    expect(project.report("--group all"), stalled);
    project.write(
        ".wavelint.yaml",
        "units: [{name: both, paths: [a, 'b/*.yaml']}]",
    );
    expect(project.report(""), stalled);
    project.write(".wavelint.yaml", "group: all\nexclude: [b]");
    expect(project.report(""), &[]);
}

#[test]
fn a_helm_output_tree_is_one_unit() {
    let project = Project::new();
    let write_output = |path: &str, text: String| {
        project.write(
            &format!("out/{path}"),
            format!("---\n# Source: {path}\n{text}"),
        );
    };
    write_output(
        "shop/templates/web.yaml",
        workload("Deployment/web", "", &reading("db")),
    );
    write_output("shop/charts/db/templates/s.yaml", core("Secret/db", "1"));
    expect(
        project.report(""),
        &["error need-in-later-wave Deployment/web"],
    );
}

#[test]
fn directory_sources_recurse_include_and_exclude() {
    let alarm_count = |directory: &str| {
        let app = application("shop", "", &format!("shop, directory: {{{directory}}}"), "");
        let files = [
            ("app.yaml", &*app),
            (
                "shop/web.yaml",
                &workload("Deployment/web", "", &reading("db")),
            ),
            ("shop/a/b/db.yaml", &core("Secret/db", "1")),
        ];
        Project::with(&files).alarms("").len()
    };
    assert_eq!(alarm_count(""), 0);
    assert_eq!(alarm_count("recurse: true"), 1);
    assert_eq!(alarm_count("recurse: true, exclude: 'a/*'"), 0);
    assert_eq!(alarm_count("recurse: true, include: '{web,*/db}.yaml'"), 1);
    assert_eq!(alarm_count("recurse: true, include: web.yaml"), 0);
}

#[test]
fn several_sources_are_one_sync_and_another_repository_can_be_mapped() {
    let sources = "spec: {sources: [{repoURL: 'git@git.example.com:ops.git', path: web}, {repoURL: https://git.example.com/other, path: db}]}";
    let project = Project::with(&[
        (
            "ops/app.yaml",
            &object("argoproj.io/v1alpha1", "Application/shop", "", sources),
        ),
        (
            "ops/web/web.yaml",
            &workload("Deployment/web", "", &reading("db")),
        ),
        ("other/db/db.yaml", &core("Secret/db", "1")),
    ]);
    assert_eq!(
        project.report("ops")["summary"]["skipped"][0]["reason"],
        "other-repository"
    );
    project.write(
        "ops/.wavelint.yaml",
        "repositories: {https://git.example.com/other.git: ../other}",
    );
    expect(
        project.report("ops"),
        &["error need-in-later-wave Deployment/web"],
    );
}

const URL: &str = "repoURL: https://git.example.com/ops.git";

/// The names of the Applications that a generator yields in a repository with the folders `apps/a` to `apps/c`.
/// `name` and `path` are the templates for each Application's name and source path.
fn generated(generator: &str, name: &str, path: &str) -> Vec<String> {
    let template = format!(
        "{{metadata: {{name: '{name}'}}, spec: {{project: default, source: {{{URL}, path: '{path}'}}, destination: {{name: in-cluster, namespace: '{name}'}}}}}}"
    );
    let is_go_template = name.contains("index");
    let fields = format!(
        "spec: {{goTemplate: {is_go_template}, generators: [{generator}], template: {template}}}"
    );
    let project = Project::new();
    project.write(
        "set.yaml",
        object("argoproj.io/v1alpha1", "ApplicationSet/all", "", &fields),
    );
    for folder in ["a", "b", "c"] {
        project.write(&format!("apps/{folder}/all.yaml"), core("ConfigMap/it", ""));
    }
    project.write("apps/a/config.json", r#"{"team": {"name": "red"}}"#);

    let plan = project.run("plan --format json").json();
    let set = items(&plan["units"])
        .iter()
        .find(|unit| unit["name"] == "ApplicationSet/all")
        .unwrap();
    items(&set["children"])
        .iter()
        .map(|child| string(child).to_string())
        .collect()
}

#[test]
fn application_sets_are_expanded() {
    let directories = format!(
        "{{git: {{{URL}, directories: [{{path: 'apps/*'}}, {{path: apps/c, exclude: true}}]}}}}"
    );
    assert_eq!(
        generated(&directories, "{{path.basename}}", "{{path}}"),
        ["a", "b"]
    );
    assert_eq!(
        generated(
            &directories,
            "{{ index .path.segments 1 }}",
            "{{ .path.path }}"
        ),
        ["a", "b"]
    );

    let files = format!("{{git: {{{URL}, files: [{{path: 'apps/**/config.json'}}]}}}}");
    assert_eq!(generated(&files, "{{team.name}}", "{{path}}"), ["red"]);

    let stages = "{list: {elements: [{stage: dev}, {stage: prod}]}}";
    let matrix = format!("{{matrix: {{generators: [{directories}, {stages}]}}}}");
    assert_eq!(
        generated(&matrix, "{{stage}}-{{path.basename}}", "{{path}}"),
        ["dev-a", "dev-b", "prod-a", "prod-b"]
    );

    let base = "{list: {elements: [{id: p, to: a}, {id: q, to: a}]}}";
    let overrides = "{list: {elements: [{id: q, to: b}]}}";
    let merge = format!("{{merge: {{mergeKeys: [id], generators: [{base}, {overrides}]}}}}");
    assert_eq!(
        generated(&merge, "{{id}}-{{to}}", "apps/{{to}}"),
        ["p-a", "q-b"]
    );
}

#[test]
fn an_early_rolling_step_that_needs_a_later_one() {
    let with = |first: &str| {
        let template = "{metadata: {name: '{{id}}', labels: {id: '{{id}}'}}, spec: {source: {repoURL: r, path: '{{id}}'}, destination: {name: in-cluster, namespace: shop}}}";
        let strategy = format!(
            "{{type: RollingSync, rollingSync: {{steps: [{{matchExpressions: [{{key: id, operator: In, values: [{first}]}}]}}, {{}}]}}}}"
        );
        let fields = format!(
            "spec: {{generators: [{{list: {{elements: [{{id: web}}, {{id: db}}]}}}}], template: {template}, strategy: {strategy}}}"
        );
        let set = object("argoproj.io/v1alpha1", "ApplicationSet/all", "", &fields);
        Project::with(&[
            ("set.yaml", &set),
            (
                "web/a.yaml",
                &workload("Deployment/web", "", &reading("db")),
            ),
            ("db/a.yaml", &core("Secret/db", "")),
        ])
        .report("")
    };
    expect(
        with("web"),
        &["error need-in-later-application Deployment/web"],
    );
    expect(with("db"), &[]);
}

#[test]
fn the_summary_says_what_was_not_seen() {
    insta::assert_snapshot!(
        Project::from_testdata("repository")
            .run("lint --no-render")
            .screen()
    );
}

#[test]
fn a_broken_file_fails_only_inside_a_unit() {
    let project = siblings(
        &application_health(),
        &workload("Deployment/web", "", &reading("db")),
        &core("Secret/db", ""),
    );
    let broken = "apiVersion: v1\nkind: Secret\nmetadata:\n  name: [oops\n";
    project.write("notes/draft.yaml", broken);
    project.write("shop/values.yaml", "replicas: [oops");
    project.write(".gitignore", "scratch/");
    project.write("scratch/a.yaml", core("ConfigMap/it", "sync-waves=1"));
    assert_eq!(project.run("lint").code, 1);
    assert_eq!(project.alarms("").len(), 1);
    project.write("base/broken.yaml", broken);
    let run = project.run("lint -q");
    let screen = run.screen();
    assert_eq!(run.code, 2, "{screen}");
    assert!(run.err.contains("error: base/broken.yaml:"), "{screen}");
    assert!(run.out.contains("need-in-later-application"), "{screen}");
}

#[test]
#[ignore = "needs git"]
fn another_repository_is_not_read_from_here_because_a_path_happens_to_exist() {
    let vendor = application("vendor", "", "deploy", "").replace("ops.git", "vendor.git");
    let project = Project::with(&[
        (
            "apps/all.yaml",
            &[application("own", "", "deploy", ""), vendor].join("---\n"),
        ),
        ("deploy/a.yaml", &core("ConfigMap/it", "")),
    ]);
    project.write(
        "deploy/mine.local.yaml",
        core("ConfigMap/it", "sync-waves=1"),
    );
    project.write(".gitignore", "*.local.yaml");
    project.tool("git init -q");
    project.tool("git remote add origin git@git.example.com:ops.git");
    assert_eq!(
        project.report("")["summary"]["skipped"][0]["unit"],
        "vendor"
    );
    expect(project.report(""), &[]);
}

#[test]
#[ignore = "needs git"]
fn from_git_judges_a_change_as_an_upgrade_and_touches_nothing() {
    let project = Project::with(&[
        ("apps/shop.yaml", &application("shop", "", "shop", "")),
        ("shop/job.yaml", &workload("Job/seed", "", IDLE)),
    ]);
    project.tool("git init -q");
    let too_early = project.run("lint --from-git HEAD");
    assert!(too_early.err.contains("no commit yet"));
    project.commit();
    project.edit("shop/job.yaml", "image: app", "image: app:2");
    let index = std::fs::read(project.path(".git/index")).unwrap();
    expect(project.report(""), &[]);
    for path in ["", "apps", "shop/job.yaml"] {
        let report = project.report(&format!("{path} --from-git HEAD"));
        assert_eq!(
            report["findings"][0]["rule"], "immutable-field-changed",
            "{path}"
        );
    }
    assert_eq!(std::fs::read(project.path(".git/index")).unwrap(), index);
    assert_eq!(project.tool("git status --porcelain"), " M shop/job.yaml\n");
    assert_eq!(project.run("lint --from-git=--output=x").code, 2);
}

#[test]
fn a_template_key_that_fills_to_metadata_is_skipped() {
    let spec = "spec:\n  generators: [{list: {elements: [{key: metadata}]}}]\n  template: {metadata: {name: a}, '{{key}}': text}";
    let set = object("argoproj.io/v1alpha1", "ApplicationSet/odd", "", spec);
    let report = Project::with(&[("set.yaml", &set)]).report("");
    assert_eq!(report["summary"]["skipped"][0]["reason"], "not-expandable");
}

#[test]
fn one_pattern_that_fits_shows_that_a_generator_reads_this_repository() {
    let url = "http://git.internal.example.com/ops";
    let spec = format!(
        "spec:\n  generators: [{{git: {{repoURL: '{url}', directories: [{{path: 'absent/*'}}, {{path: 'apps/*'}}]}}}}]\n  \
         template: {{metadata: {{name: '{{{{path.basename}}}}'}}, spec: {{project: default, destination: {{name: in-cluster, namespace: default}}, source: {{repoURL: '{url}', path: '{{{{path}}}}'}}}}}}"
    );
    let project = Project::with(&[
        (
            "set.yaml",
            &object("argoproj.io/v1alpha1", "ApplicationSet/all", "", &spec),
        ),
        ("apps/shop/it.yaml", &core("ConfigMap/it", "")),
    ]);
    assert_eq!(project.run("lint --fail-on-skip").code, 0);
}

#[test]
fn a_submodule_in_a_hidden_folder_is_a_tool_and_not_the_user_s_manifests() {
    let project = Project::with(&[
        ("it.yaml", &core("ConfigMap/it", "")),
        (
            ".github/tool/testdata/it.yaml",
            &application("demo", "", "demo", ""),
        ),
    ]);
    assert_eq!(
        project.report("")["summary"]["skipped"][0]["reason"],
        "hidden"
    );
    project.tool("git -C .github/tool init -q");
    project.tool("git -C .github/tool add .");
    project.tool(
        "git -C .github/tool -c user.name=test -c user.email=test@example.com commit -q -m first",
    );
    project.commit();
    let summary = &project.report("")["summary"];
    assert_eq!(
        (&summary["units"], &summary["skipped"]),
        (&1.into(), &serde_json::json!([]))
    );
}
