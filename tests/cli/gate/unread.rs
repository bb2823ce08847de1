//! What was not read, on either side of a change.

use super::*;
use crate::support::items;

fn changed_skips(project: &Project) -> Vec<String> {
    let report = project.report("--from-git HEAD");
    let changed = items(&report["summary"]["skipped"])
        .iter()
        .filter(|skip| skip["changed"] == true);
    changed
        .map(|skip| skip["unit"].as_str().unwrap().into())
        .collect()
}

#[test]
fn a_change_to_an_unread_source_fails_with_the_remedy_unless_it_is_allowed() {
    for (file, text) in [
        ("ledger.yaml", ledger("2.0.0", "")),
        ("ledger.yaml", ledger("1.0.0", "replicas: 2")),
        ("ledger.values", "replicas: 2".into()),
    ] {
        let project = committed(&[
            ("ledger.yaml", &ledger("1.0.0", "")),
            ("ledger.values", "replicas: 1"),
        ]);
        stage_unrelated(&project);
        assert_eq!(
            project.run("hook").screen(),
            "not checked until you run `wavelint fetch`: ledger\n[exit 0]"
        );
        stage(&project, file, &text);
        let run = project.run("hook");
        assert!(
            run.code == 2 && run.err.contains("run `wavelint fetch`"),
            "{text}: {}",
            run.screen()
        );
        assert_eq!(changed_skips(&project), ["ledger"]);
        project.write(
            ".wavelint.yaml",
            "allowed-skips: [{unit: ledger, reason: It has its own check.}]",
        );
        assert_eq!(project.run("hook").code, 0);
    }
}

#[test]
fn any_file_of_a_plugin_is_part_of_its_source() {
    let project = committed(&[("shop/deep/main.cue", "a: 1")]);
    project.edit("apps.yaml", "path: shop", "path: shop, plugin: {name: cue}");
    project.commit();
    stage_unrelated(&project);
    assert_eq!(project.run("hook").screen(), "[exit 0]");
    stage(&project, "shop/deep/main.cue", "a: 2");
    assert_eq!(changed_skips(&project), ["shop"]);
}

#[test]
fn a_submodule_that_is_not_checked_out_changes_with_its_commit() {
    let project = committed(&[("far.yaml", &application("far", "", "vendor/far", ""))]);
    let point_at = |digit: &str| {
        project.tool(&format!(
            "git update-index --add --cacheinfo 160000,{},vendor",
            digit.repeat(40)
        ))
    };
    project.tool("mkdir vendor");
    point_at("1");
    project.commit();
    stage_unrelated(&project);
    assert_eq!(project.run("hook").code, 0);
    point_at("2");
    assert_eq!(project.run("hook").code, 2);
    assert_eq!(changed_skips(&project), ["far"]);
}

#[test]
fn the_work_tree_does_not_stand_for_a_tag_that_the_change_brings_in() {
    let project = committed(&[]);
    project.edit(
        "apps.yaml",
        "path: shop",
        "path: shop, targetRevision: v9.9.9",
    );
    assert_eq!(project.run("lint --from-git HEAD").code, 2);
    project.commit();
    stage_unrelated(&project);
    assert_eq!(project.run("hook").code, 0);
}

#[test]
fn git_tells_a_numbered_tag_from_a_branch() {
    for (command, revision, code) in [
        ("tag", "release-41", 2),
        ("branch", "release-41", 0),
        ("tag", "stable", 0),
    ] {
        let project = committed(&[]);
        project.tool(&format!("git {command} {revision}"));
        project.edit(
            "apps.yaml",
            "path: shop",
            &format!("path: shop, targetRevision: {revision}"),
        );
        assert_eq!(
            project.run("lint --from-git HEAD").code,
            code,
            "{command} {revision}"
        );
    }
}

#[test]
#[ignore = "needs kustomize"]
fn the_part_that_was_read_may_change_beside_an_unread_base() {
    let listing =
        |version| format!("resources: [mark.yaml, 'https://files.example.com/{version}/all.yaml']");
    let project = committed(&[("shop/kustomization.yaml", &listing("v1.0.0"))]);
    project.write("shop/mark.yaml", core("ConfigMap/shop", "1"));
    assert_eq!(changed_skips(&project), [""; 0]);
    assert!(
        project
            .run("lint")
            .out
            .contains("checked 2 of 3 units in full and 1 in part")
    );
    for changed in [listing("v2.0.0"), listing("v1.0.0") + "\nnamePrefix: new-"] {
        project.write("shop/kustomization.yaml", changed);
        assert_eq!(changed_skips(&project), ["shop"]);
    }
}

#[test]
fn a_file_that_was_broken_before_is_a_skip_until_it_is_touched() {
    let broken = format!("{}data: [\n", core("ConfigMap/it", ""));
    let project = committed(&[("shop/it.yaml", &broken)]);
    stage(&project, "shop/login.yaml", &core("Secret/login", ""));
    assert_eq!(project.run("hook").screen(), "[exit 0]");
    assert!(
        project
            .run("lint --from-git HEAD")
            .err
            .contains("already broken at HEAD")
    );
    stage(
        &project,
        "shop/it.yaml",
        &broken.replace("name: it", "name: on"),
    );
    assert_eq!(project.run("hook").code, 2);
}

#[test]
fn a_missing_tool_fails_every_run_and_says_how_to_get_it() {
    let project = committed(&[("shop/Chart.yaml", CHART)]);
    project.tool("mkdir ../git-only");
    project.tool(&format!(
        "ln -s {} ../git-only/git",
        project.tool("which git").trim()
    ));
    let mut lint = project.command("wavelint");
    lint.args(["lint", "--from-git", "HEAD"])
        .env("PATH", project.path("../git-only"));
    let run = crate::support::finish(&mut lint, "");
    assert!(
        run.code == 2 && run.err.contains("helm.sh/docs/intro/install"),
        "{}",
        run.screen()
    );
    assert_eq!(project.run("lint --no-render").code, 0);
}

#[test]
fn a_base_that_a_partial_clone_lacks_fails_only_where_it_matters() {
    for (file, code) in [("shop/gone.yaml", 2), ("notes.txt", 0)] {
        let project = committed(&[(file, &core("Secret/login", ""))]);
        project.tool(&format!("git rm -q {file}"));
        project.commit();
        project.tool("git config uploadpack.allowFilter true");
        project.tool(&format!(
            "git clone -q --filter=blob:none file://{} ../clone",
            project.path("").display()
        ));
        let run = project.run("lint ../clone --from-git HEAD~1");
        assert_eq!(run.code, code, "{}", run.screen());
        assert_eq!(
            run.err.contains("`git diff --stat HEAD~1` downloads it"),
            code == 2
        );
        project.tool("git -C ../clone diff --stat HEAD~1");
        assert_eq!(project.run("lint ../clone --from-git HEAD~1").code, 0);
    }
}

#[test]
fn a_new_baseline_keeps_the_entries_of_what_was_skipped() {
    let project = committed(&[("shop/all.yaml", &deadlock())]);
    project.run("lint --write-baseline known.json");
    let full = project.read("known.json");
    project.write("shop/kustomization.yaml", "resources: [all.yaml]");
    project.run("lint --no-render --write-baseline known.json");
    assert_eq!(project.read("known.json"), full);
    project.tool("rm shop/kustomization.yaml shop/all.yaml");
    project.run("lint --write-baseline known.json");
    assert!(!project.read("known.json").contains("fingerprint"));
}
