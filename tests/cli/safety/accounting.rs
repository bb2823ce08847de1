//! Every tracked file that holds a Kubernetes object is in a unit, is excluded, or is counted as skipped.

use std::collections::BTreeSet;

use fastrand::Rng;
use serde_json::Value;

use super::{CHART, deadlock};
use crate::support::manifests::{application, core};
use crate::support::{Project, items, string};

const COMPONENT: &str = "apiVersion: kustomize.config.k8s.io/v1alpha1\nkind: Component\n";

/// Each as "reason unit".
fn skipped(report: &Value) -> Vec<String> {
    let entries = items(&report["summary"]["skipped"]).iter();
    entries
        .map(|entry| format!("{} {}", string(&entry["reason"]), string(&entry["unit"])))
        .collect()
}

fn harmless() -> String {
    core("ConfigMap/it", "")
}

#[test]
fn what_no_unit_takes_is_listed_and_patches_and_ci_files_are_not() {
    let workflow = "jobs:\n  test:\n    steps:\n      - run: |\n          apiVersion: v1\n          kind: Pod\n          metadata: {name: a}\n";
    let project = Project::with(&[
        ("plain/it.yaml", &harmless()),
        ("plain/old.yaml.disabled", &harmless()),
        ("plain/LOUD.YAML", &harmless()),
        (".archive/it.yaml", &harmless()),
        (".github/workflows/ci.yaml", workflow),
        (
            "k/kustomization.yaml",
            "resources: [it.yaml]\npatches: [{path: patches/it.yaml}]\ncomponents: [../used]",
        ),
        ("k/it.yaml", &harmless()),
        ("k/patches/it.yaml", &harmless()),
        ("k/forgotten.yaml", &harmless()),
        ("k/deep/forgotten.yaml", &harmless()),
        (
            "k/values.yaml",
            &format!("extra:\n- {}", harmless().replace('\n', "\n  ")),
        ),
        (
            "used/kustomization.yaml",
            &format!("{COMPONENT}patches: [{{path: it.yaml}}]"),
        ),
        ("used/it.yaml", &harmless()),
        (
            "unused/kustomization.yaml",
            &format!("{COMPONENT}patches: [{{path: it.yaml}}]"),
        ),
        ("unused/it.yaml", &harmless()),
        ("loop/a/kustomization.yaml", "resources: [../b]"),
        ("loop/b/kustomization.yaml", "resources: [../c]"),
        ("loop/c/kustomization.yaml", "resources: [../a]"),
    ]);
    project.commit();
    insta::assert_snapshot!(format!(
        "{}\n\n{}",
        project.run("lint --no-render").screen(),
        skipped(&project.report("--no-render")).join("\n")
    ));
    project.write(
        ".wavelint.yaml",
        "exclude: [.archive, k, unused, used, loop, 'plain/*.disabled', '**/*.YAML']",
    );
    assert!(skipped(&project.report("")).is_empty());
}

#[test]
fn a_tracked_file_is_read_whatever_ignores_it() {
    for rules in [".gitignore", ".git/info/exclude", "shop/.gitignore"] {
        let project = Project::with(&[("shop/deep/all.yaml", &deadlock())]);
        project.commit();
        project.write(rules, "deep/\n");
        project.write("shop/deep/untracked.yaml", harmless());
        assert_eq!(project.report("")["summary"]["resources"], 2, "{rules}");
    }
    let without_git = Project::with(&[
        ("it.yaml", &harmless()),
        ("all.yaml", &deadlock()),
        (".gitignore", "all.yaml"),
    ]);
    assert_eq!(skipped(&without_git.report("")), ["ignored all.yaml"]);
}

#[test]
fn what_git_has_not_checked_out_is_listed() {
    let project = Project::with(&[
        (
            "app.yaml",
            &application("shop", "", "vendor/shop/deploy", ""),
        ),
        ("sparse/all.yaml", &deadlock()),
    ]);
    project.commit();
    for submodule in ["vendor/shop", "vendor/other"] {
        std::fs::create_dir_all(project.path(submodule)).unwrap();
        project.tool(&format!(
            "git update-index --add --cacheinfo 160000,{},{submodule}",
            "1".repeat(40)
        ));
    }
    project.tool("git update-index --skip-worktree sparse/all.yaml");
    project.tool("rm -r sparse");
    let wanted = [
        "not-checked-out shop",
        "not-checked-out sparse/all.yaml",
        "not-checked-out vendor/other",
    ];
    assert_eq!(skipped(&project.report("")), wanted);
}

#[test]
fn a_root_beside_a_kustomization_is_followed_unless_it_is_commented_out() {
    let project = Project::with(&[
        ("bootstrap/kustomization.yaml", "resources: []"),
        ("bootstrap/root.yaml", &application("root", "", "shop", "")),
        ("shop/all.yaml", &deadlock()),
    ]);
    assert_eq!(project.report("")["findings"][0]["unit"], "root");
    project.write(
        "bootstrap/kustomization.yaml",
        "resources: []\n# - ./root.yaml",
    );
    assert!(skipped(&project.report("")).contains(&"unlisted bootstrap/root.yaml".into()));
}

#[test]
fn a_broken_file_fails_the_run_if_it_holds_applications() {
    let project = Project::with(&[
        ("apps/shop.yaml", &application("shop", "", "shop", "")),
        ("shop/it.yaml", &harmless()),
    ]);
    project.write("more/it.yaml", format!("{} broken: [", harmless()));
    assert_eq!(project.run("lint").code, 0);
    project.write(
        "more/it.yaml",
        format!("{} broken: [", application("other", "", "other", "")),
    );
    assert_eq!(project.run("lint").code, 2);
}

#[test]
fn applications_in_broken_json_or_under_a_broken_kustomization_fail_the_run() {
    let other = application("other", "", "other", "");
    let json =
        r#"{"apiVersion":"argoproj.io/v1alpha1","kind":"Application","metadata":{"name":"other"},"#;
    let cases: [&[(&str, &str)]; 2] = [
        &[("more/it.json", json)],
        &[
            ("more/kustomization.yaml", "resources: ["),
            ("more/it.yaml", &other),
        ],
    ];
    for files in cases {
        let project = Project::with(files);
        project.write("apps/shop.yaml", application("shop", "", "shop", ""));
        project.write("shop/it.yaml", harmless());
        let run = project.run("lint --render");
        assert!(
            run.code == 2 && run.err.contains("more/"),
            "{}",
            run.screen()
        );
    }
}

#[test]
fn an_application_s_path_starts_at_the_git_root() {
    let project = Project::with(&[
        ("apps/shop.yaml", &application("shop", "", "shop", "")),
        ("apps/shop/it.yaml", &harmless()),
        ("shop/all.yaml", &deadlock()),
    ]);
    project.commit();
    assert_eq!(project.report("apps")["findings"][0]["unit"], "shop");
}

#[test]
fn an_object_in_one_file_with_a_kustomization_does_not_vanish() {
    let kustomization = "apiVersion: kustomize.config.k8s.io/v1beta1\nkind: Kustomization\n";
    let project = Project::with(&[
        ("a/it.yaml", &harmless()),
        (
            "b/mixed.yaml",
            &format!("{kustomization}---\n{}", deadlock()),
        ),
    ]);
    assert!(project.run("lint").screen().contains("b/mixed.yaml"));
}

#[test]
fn an_object_beside_a_document_that_is_none_does_not_vanish() {
    let mixed = "{apiVersion: v1, kind: ConfigMap, metadata: {name: it}}\n---\nsize: 1\n";
    let project = Project::with(&[("a/it.yaml", &harmless()), ("b/mixed.yaml", mixed)]);
    assert!(project.run("lint").err.contains("b/mixed.yaml:3"));
}

#[test]
fn the_applications_in_a_named_file_are_said_not_to_be_followed() {
    let project = Project::with(&[
        ("apps.yaml", &application("shop", "", "shop", "")),
        ("shop/it.yaml", &harmless()),
    ]);
    assert_eq!(
        skipped(&project.report("apps.yaml")),
        ["not-followed Application/shop"]
    );
    assert!(skipped(&project.report("apps.yaml .")).is_empty());
}

#[test]
fn every_machine_format_has_a_report_when_nothing_can_be_read() {
    let project = Project::with(&[("it.yaml", &format!("{} broken: [", harmless()))]);
    for format in ["json", "sarif", "github", "gitlab", "junit"] {
        let run = project.run(&format!("lint --format {format}"));
        assert!(
            run.code == 2 && run.out.contains("it.yaml"),
            "{format}: {}",
            run.screen()
        );
    }
}

#[test]
#[ignore = "needs kustomize and helm"]
fn a_chart_s_other_manifests_are_listed_unless_a_template_brings_them_in() {
    let project = Project::with(&[
        ("shop/Chart.yaml", CHART),
        (
            "shop/templates/all.yaml",
            "{{ .Files.Get \"files/it.yaml\" }}",
        ),
        ("shop/files/it.yaml", &harmless()),
        ("shop/examples/all.yaml", &deadlock()),
        (
            "shop/examples/namesake.yaml",
            &format!("{}data: {{a: b}}", harmless()),
        ),
        ("shop/charts/_old/Chart.yaml", CHART),
        ("shop/charts/_old/templates/all.yaml", &deadlock()),
        ("k/kustomization.yaml", "resources: [plugin.yaml]"),
    ]);
    let report = project.report("--render");
    assert_eq!(
        skipped(&report),
        [
            "unlisted shop/charts/_old/templates/all.yaml",
            "unlisted shop/examples/all.yaml",
            "unlisted shop/examples/namesake.yaml"
        ]
    );
    assert_eq!(
        report["summary"]["unreadable"][0],
        "k/kustomization.yaml:1:13: `plugin.yaml` does not exist"
    );
}

/// A repository of random folders, each of some kind, with manifests whose names are unique.
struct Generated {
    project: Project,
    /// The path of each manifest, and the name of the ConfigMap in it.
    manifests: Vec<(String, String)>,
    /// For each kustomization's folder or Application's name, the paths that it refers to.
    references: Vec<(String, Vec<String>)>,
}

impl Generated {
    fn new(rng: &mut Rng) -> Self {
        let mut generated = Self {
            project: Project::new(),
            manifests: Vec::new(),
            references: Vec::new(),
        };
        let mut folders: Vec<String> = Vec::new();
        for number in 0..8 {
            let parent = rng
                .choice(&folders)
                .filter(|_| rng.bool())
                .map_or(String::new(), |parent| format!("{parent}/"));
            let name = rng
                .choice([
                    format!("d{number}"),
                    format!("d{number}"),
                    format!(".d{number}"),
                    "templates".into(),
                ])
                .unwrap();
            if !folders.contains(&format!("{parent}{name}")) {
                folders.push(format!("{parent}{name}"));
            }
        }
        for folder in &folders {
            generated.fill(folder, &folders, rng);
        }
        generated.project.commit();
        generated.project.write(
            ".gitignore",
            rng.choice(["", "*.yml", "d3/", "d*"]).unwrap(),
        );
        generated
    }

    fn fill(&mut self, folder: &str, folders: &[String], rng: &mut Rng) {
        let mut listed = Vec::new();
        for _ in 0..2 {
            let name = format!("m{}", self.manifests.len());
            let file = format!(
                "{name}.{}",
                rng.choice(["yaml", "yaml", "yml", "yaml.off"]).unwrap()
            );
            self.project.write(
                &format!("{folder}/{file}"),
                core(&format!("ConfigMap/{name}"), ""),
            );
            if rng.bool() {
                listed.push(format!("{folder}/{file}"));
            }
            self.manifests.push((format!("{folder}/{file}"), name));
        }
        let other = rng.choice(folders).unwrap();
        match rng.u8(..6) {
            kind @ 0..=2 => {
                if rng.bool() {
                    listed.push(other.clone());
                }
                let to_root = "../".repeat(folder.split('/').count());
                let from_here = |path: &String| {
                    path.strip_prefix(&format!("{folder}/"))
                        .map_or(format!("{to_root}{path}"), String::from)
                };
                let resources: Vec<String> = listed.iter().map(from_here).collect();
                let head = if kind == 0 { COMPONENT } else { "" };
                self.project.write(
                    &format!("{folder}/kustomization.yaml"),
                    format!("{head}resources: {resources:?}"),
                );
                self.references.push((folder.into(), listed));
            }
            3 => {
                self.project.write(&format!("{folder}/Chart.yaml"), CHART);
                self.references
                    .push((folder.into(), vec![format!("{folder}/")]));
            }
            4 => {
                let name = format!("app{}", self.references.len());
                self.project.write(
                    &format!("{folder}/app.yaml"),
                    application(&name, "", other, ""),
                );
                self.references.push((name, vec![other.clone()]));
            }
            _ => {}
        }
    }

    /// The names in the report's skips and errors, and all that those refer to.
    fn mentioned(&self, report: &Value) -> BTreeSet<String> {
        let mut names: BTreeSet<String> = items(&report["summary"]["skipped"])
            .iter()
            .map(|entry| string(&entry["unit"]).into())
            .collect();
        for error in items(&report["summary"]["unreadable"]) {
            names.insert(
                string(error)
                    .split(':')
                    .next()
                    .unwrap()
                    .trim_end_matches("/kustomization.yaml")
                    .trim_end_matches(" (rendered)")
                    .into(),
            );
        }
        for _ in &self.references {
            for (owner, paths) in &self.references {
                if names.contains(owner) {
                    names.extend(paths.iter().cloned());
                }
            }
        }
        names
    }
}

fn assert_all_is_accounted_for(flags: &str, seeds: std::ops::Range<u64>) {
    for seed in seeds {
        let generated = Generated::new(&mut Rng::with_seed(seed));
        let mentioned = generated.mentioned(&generated.project.report(flags));
        let plan = generated
            .project
            .run(&format!("plan --format json {flags}"))
            .out;
        for (path, name) in &generated.manifests {
            let is_in_unit = plan.contains(&format!("\"{name}\""));
            let is_mentioned = mentioned
                .iter()
                .any(|other| other == path || (other.ends_with('/') && path.starts_with(other)));
            assert!(
                is_in_unit || is_mentioned,
                "seed {seed}: {path} is in no unit, and not among {mentioned:?}"
            );
        }
    }
}

#[test]
fn no_manifest_of_a_generated_repository_vanishes() {
    assert_all_is_accounted_for("", 0..60);
}

#[test]
#[ignore = "needs kustomize and helm"]
fn no_manifest_of_a_generated_repository_vanishes_when_it_is_rendered() {
    assert_all_is_accounted_for("--render", 60..100);
}
