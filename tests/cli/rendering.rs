//! `--render`, with the real tools and with stand-ins that record how they are called.

use crate::support::manifests::core;
use crate::support::{Project, expect, finish};

fn files(project: &Project) -> Vec<std::path::PathBuf> {
    walkdir::WalkDir::new(project.path(""))
        .sort_by_file_name()
        .into_iter()
        .map(|entry| entry.unwrap().into_path())
        .collect()
}

#[test]
#[ignore = "needs kustomize and helm"]
fn findings_point_at_the_sources_and_the_tree_is_untouched() {
    let project = Project::from_testdata("repository");
    let before = files(&project);
    insta::assert_snapshot!(project.run("lint --render").screen());
    assert_eq!(files(&project), before);
}

#[test]
#[ignore = "needs kustomize and helm"]
fn fix_adds_a_component_and_leaves_a_chart_alone() {
    let project = Project::from_testdata("repository");
    let run = project.run("lint --render --fix -q");
    let written = || {
        [
            project.read("shop/prod/kustomization.yaml"),
            project.read("shop/prod/wavelint-waves/kustomization.yaml"),
        ]
        .join("\n")
    };
    let once = written();
    insta::assert_snapshot!(format!("{}\n{once}", run.err));
    expect(
        project.report("--render --fix"),
        &["error need-in-later-wave Job/handbook-index"],
    );
    assert_eq!(written(), once);
}

#[test]
#[ignore = "needs kustomize and helm"]
fn each_unit_gets_an_overlay_that_builds_clean() {
    let project = Project::from_testdata("repository");
    project.run("lint --render --emit-patch");
    assert_eq!(
        project.report("wavelint-overlay/wiki --render")["summary"]["resources"],
        2
    );
    for unit in ["shop", "wiki"] {
        assert_eq!(
            project
                .pipe(
                    &project.tool(&format!("kustomize build wavelint-overlay/{unit}")),
                    "lint -"
                )
                .code,
            0,
            "{unit}"
        );
    }
}

#[test]
#[ignore = "needs kustomize"]
fn a_component_that_its_parent_overrides_is_taken_back() {
    let project = Project::from_testdata("repository/shop");
    let patch = "patches:\n- target: {kind: ConfigMap}\n  patch: |\n    - {op: add, path: /metadata/annotations/argocd.argoproj.io~1sync-wave, value: '1'}\n";
    project.write(
        "prod/kustomization.yaml",
        format!("resources: [../base]\n{patch}"),
    );
    let (before, run) = (
        (files(&project), project.read("prod/kustomization.yaml")),
        project.run("lint --render --fix -q"),
    );
    assert!(run.err.contains("overrides"), "{}", run.err);
    assert_eq!(
        (files(&project), project.read("prod/kustomization.yaml")),
        before
    );
}

#[test]
#[ignore = "needs kustomize"]
fn a_root_that_does_not_build_fails_unless_applications_say_what_is_synced() {
    let project = Project::with(&[
        ("a/kustomization.yaml", "resources: [absent.yaml]"),
        ("b/it.yaml", &core("ConfigMap/it", "")),
    ]);
    assert_eq!(project.run("lint --render").code, 2);
    project.write(
        "app.yaml",
        crate::support::manifests::application("b", "", "b", ""),
    );
    let run = project.run("lint --render");
    assert!(
        run.code == 0 && run.err.contains("absent.yaml"),
        "{}",
        run.screen()
    );
}

#[test]
#[ignore = "needs kustomize"]
fn an_exec_plugin_is_never_run() {
    let generator = "apiVersion: example.com/v1\nkind: Run\nmetadata:\n  name: run\n  annotations:\n    config.kubernetes.io/function: |\n      exec: {path: ./run.sh}\n";
    let project = Project::with(&[
        ("a/kustomization.yaml", "generators: [run.yaml]"),
        ("a/run.yaml", generator),
        ("b/it.yaml", &core("ConfigMap/it", "")),
    ]);
    assert_eq!(
        project.report("--render")["summary"]["skipped"][0]["reason"],
        "plugin"
    );
}

/// A repository whose kustomize and helm are shell scripts that log their arguments and then run `body`.
#[cfg(unix)]
fn with_stand_ins(body: &str) -> (Project, impl Fn(&Project, &str) -> crate::support::Run) {
    let project = Project::from_testdata("repository");
    for tool in ["kustomize", "helm"] {
        project.write(
            &format!("../{tool}.sh"),
            format!(
                "#!/bin/sh\necho {tool} \"$@\" >> '{}'\n{body}\n",
                project.path("../calls").display()
            ),
        );
        // Copied by another process, since a file that this one has had open for writing may be too busy to run.
        project.tool(&format!("install ../{tool}.sh ../{tool}"));
    }
    let run = |project: &Project, flags: &str| {
        project.write("../calls", "");
        let path = format!("{}:/usr/bin:/bin", project.path("..").display());
        finish(
            project
                .command("wavelint")
                .env("PATH", path)
                .args(["lint", "--render"])
                .args(flags.split_whitespace()),
            "",
        )
    };
    (project, run)
}

#[test]
#[cfg(unix)]
fn only_what_changed_is_rendered_again() {
    let (project, run) = with_stand_ins("");
    let calls = |flags| {
        (
            run(&project, flags),
            project
                .read("../calls")
                .lines()
                .map(|line| &line[..4])
                .collect::<Vec<_>>()
                .join(" "),
        )
            .1
    };
    assert_eq!(calls("").len(), "kust helm".len());
    assert_eq!(calls(""), "");
    project.edit("shop/base/web.yaml", "1.0.0", "1.0.1");
    assert_eq!(calls(""), "kust");
    project.write("values/wiki.yaml", "indexing: false");
    assert_eq!(calls(""), "helm");
    assert_eq!(calls("--no-cache").len(), "kust helm".len());
}

#[test]
#[cfg(unix)]
fn nothing_remote_is_rendered_and_no_value_becomes_a_flag() {
    for remote in [
        "components: [github.com/org/repo//x?ref=v1]",
        "patches: [{path: 'https://example.com/p.yaml'}]",
        "helmCharts: [{name: x, repo: 'https://example.com'}]",
    ] {
        let (project, run) = with_stand_ins("");
        project.write("shop/base/kustomization.yaml", remote);
        project.edit(
            "apps/children.yaml",
            "releaseName: handbook",
            "releaseName: --post-renderer=x",
        );
        assert!(
            run(&project, "")
                .out
                .contains("skipped 2, remote base or chart"),
            "{remote}"
        );
        let calls = project.read("../calls");
        assert!(
            calls.lines().count() == 1
                && calls.starts_with("helm template --name-template=--post-renderer=x "),
            "{calls}"
        );
    }
}

#[test]
#[cfg(unix)]
fn a_tool_that_fails_or_hangs_is_an_error() {
    let (project, run) = with_stand_ins("echo 'Error: no such base' >&2; exit 1");
    let failed = run(&project, "");
    assert!(
        failed.code == 2
            && failed
                .err
                .contains("shop/prod: kustomize failed: no such base"),
        "{}",
        failed.screen()
    );
    let (project, run) = with_stand_ins("exec sleep 60");
    assert!(
        run(&project, "--render-timeout 1")
            .err
            .contains("helm gave no answer in 1 s")
    );
    let missing = finish(
        project
            .command("wavelint")
            .env("PATH", "")
            .args(["lint", "--render"]),
        "",
    );
    assert!(
        missing.code == 2 && missing.err.contains("needs `helm`"),
        "{}",
        missing.screen()
    );
}
