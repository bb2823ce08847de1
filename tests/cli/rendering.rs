//! `--render`, with the real tools and with stand-ins that record how they are called.

use crate::support::manifests::{application, core};
use crate::support::{Project, expect, finish};

#[test]
#[ignore = "needs kustomize and helm"]
fn findings_point_at_the_sources_and_the_tree_is_untouched() {
    let project = Project::from_testdata("repository");
    let before = project.contents();
    insta::assert_snapshot!(project.run("lint --render").screen());
    assert_eq!(project.contents(), before);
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
        let built = project.tool(&format!("kustomize build wavelint-overlay/{unit}"));
        assert_eq!(project.pipe(&built, "lint -").code, 0, "{unit}");
    }
}

#[test]
#[ignore = "needs kustomize"]
fn a_component_that_its_parent_overrides_is_not_written() {
    let project = Project::from_testdata("repository/shop");
    let patch = "patches:\n- target: {kind: ConfigMap}\n  patch: |\n    - {op: add, path: /metadata/annotations/argocd.argoproj.io~1sync-wave, value: '1'}\n";
    project.write(
        "prod/kustomization.yaml",
        format!("resources: [../base]\n{patch}"),
    );
    let files_before = project.contents();

    let run = project.run("lint --render --fix -q");
    assert!(run.err.contains("overrides"), "{}", run.err);
    assert_eq!(project.contents(), files_before);
}

#[test]
#[ignore = "needs kustomize"]
fn a_root_that_does_not_build_fails_unless_applications_say_what_is_synced() {
    let project = Project::with(&[
        ("a/kustomization.yaml", "resources: [absent.yaml]"),
        ("b/it.yaml", &core("ConfigMap/it", "")),
    ]);
    assert_eq!(project.run("lint --render").code, 2);
    project.write("app.yaml", application("b", "", "b", ""));
    let run = project.run("lint --render");
    assert_eq!(run.code, 0, "{}", run.screen());
    assert!(run.err.contains("absent.yaml"), "{}", run.screen());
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
fn with_stand_ins(body: &str) -> Project {
    let project = Project::from_testdata("repository");
    for tool in ["kustomize", "helm"] {
        project.stand_in(tool, &format!("echo {tool} \"$@\" >> \"$LOG\"\n{body}"));
    }
    project
}

/// Empties the log of calls, and lints.
#[cfg(unix)]
fn lint_with_stand_ins(project: &Project, flags: &str) -> crate::support::Run {
    project.write("../log", "");
    project.run(&format!("lint {flags}"))
}

#[cfg(unix)]
fn render(project: &Project, flags: &str) -> crate::support::Run {
    lint_with_stand_ins(project, &format!("--render {flags}"))
}

/// The stand-ins that one render calls, sorted.
#[cfg(unix)]
fn tools_called(project: &Project, flags: &str) -> Vec<String> {
    render(project, flags);
    let mut tools = Vec::new();
    for call in project.log().lines() {
        let (tool, _) = call.split_once(' ').unwrap();
        tools.push(tool.to_string());
    }
    tools.sort();
    tools
}

#[test]
#[cfg(unix)]
fn only_what_changed_is_rendered_again() {
    let project = with_stand_ins("");
    assert_eq!(tools_called(&project, ""), ["helm", "kustomize"]);
    assert!(tools_called(&project, "").is_empty());
    project.edit("shop/base/web.yaml", "1.0.0", "1.0.1");
    assert_eq!(tools_called(&project, ""), ["kustomize"]);
    project.write("values/wiki.yaml", "indexing: false");
    assert_eq!(tools_called(&project, ""), ["helm"]);
    assert_eq!(tools_called(&project, "--no-cache"), ["helm", "kustomize"]);
}

#[test]
#[cfg(unix)]
fn nothing_remote_is_rendered_and_no_value_becomes_a_flag() {
    for remote in [
        "components: [github.com/org/repo//x?ref=v1]",
        "patches: [{path: 'https://example.com/p.yaml'}]",
        "helmCharts: [{name: x, repo: 'https://example.com'}]",
    ] {
        let project = with_stand_ins("");
        project.write("shop/base/kustomization.yaml", remote);
        project.edit(
            "apps/children.yaml",
            "releaseName: handbook",
            "releaseName: --post-renderer=x",
        );
        let out = render(&project, "").out;
        assert!(out.contains("skipped 3, remote base or chart"), "{remote}");
        let calls = project.log();
        assert_eq!(calls.lines().count(), 1, "{calls}");
        assert!(
            calls.starts_with("helm template --name-template=--post-renderer=x "),
            "{calls}"
        );
    }
}

#[test]
#[cfg(unix)]
fn a_tool_that_fails_or_hangs_is_an_error() {
    let project = with_stand_ins("echo 'Error: cycle detected' >&2; exit 1");
    let failed = render(&project, "");
    let cause = "shop/prod: kustomize failed: kustomizations include each other";
    assert_eq!(failed.code, 2, "{}", failed.screen());
    assert!(failed.err.contains(cause), "{}", failed.screen());

    let project = with_stand_ins("exec sleep 60");
    let hung = render(&project, "--render-timeout 1");
    assert!(hung.err.contains("helm did not finish within 1 s"));

    let mut command = project.command("wavelint");
    command.env("PATH", "");
    command.args(["lint", "--render"]);
    let missing = finish(&mut command, "");
    assert_eq!(missing.code, 2, "{}", missing.screen());
    assert!(
        missing.err.contains("helm: is not on PATH"),
        "{}",
        missing.screen()
    );
}

#[test]
#[cfg(unix)]
fn the_render_keys_of_a_version_1_config_take_effect() {
    let project = with_stand_ins("");
    let config = "version: 1\nrender: {enabled: true, allow-network: false, cache: false, load-outside-root: true}";
    project.write(".wavelint.yaml", config);
    // With the cache off, the second run calls kustomize again.
    for _ in 0..2 {
        lint_with_stand_ins(&project, "");
        let calls = project.log();
        assert!(calls.contains("LoadRestrictionsNone"), "{calls}");
    }
    project.write(
        "shop/base/kustomization.yaml",
        "resources: ['https://example.com/all.yaml']",
    );
    lint_with_stand_ins(&project, "");
    assert!(!project.log().contains("kustomize"));

    let project = with_stand_ins("exec sleep 60");
    project.write(
        ".wavelint.yaml",
        "version: 1\nrender: {enabled: true, timeout: 1}",
    );
    let hung = lint_with_stand_ins(&project, "");
    assert!(
        hung.err.contains("did not finish within 1 s"),
        "{}",
        hung.screen()
    );
}
