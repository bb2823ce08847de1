//! What the hook judges, and against what.

use super::*;
use crate::support::{findings, finish};

fn with_option(option: &str) -> String {
    core("ConfigMap/it", &format!("sync-options={option}"))
}

#[test]
fn an_old_fault_is_a_note_whatever_its_level_in_the_config() {
    let unquoted = "apiVersion: v1\nkind: Secret\nmetadata: {name: it, annotations: {argocd.argoproj.io/sync-wave: 1}}";
    for config in ["", "rules: {unquoted-annotation: error}"] {
        let project = committed(&[("shop/it.yaml", unquoted), (".wavelint.yaml", config)]);
        stage_unrelated(&project);
        assert_eq!(project.run("hook").screen(), "[exit 0]");
        assert_eq!(
            findings(&project.report("--from-git HEAD")),
            ["note unquoted-annotation Secret/it"]
        );
        assert_eq!(project.run("lint").code, 1);
    }
}

#[test]
fn a_fault_is_old_only_if_the_base_has_that_very_fault() {
    let project = committed(&[("shop/it.yaml", &with_option("Prune=flase"))]);
    project.tool("git mv shop/it.yaml shop/moved.yaml");
    assert_eq!(project.alarms("--from-git HEAD"), [""; 0]);
    project.write("shop/moved.yaml", with_option("Prnue=false"));
    assert_eq!(
        project.alarms("--from-git HEAD"),
        ["warning unknown-sync-value ConfigMap/it"]
    );
}

#[test]
fn a_fault_stays_old_under_a_new_version_but_not_on_a_further_object() {
    let numbered =
        |number| with_option("Prune=flase").replace("name: it", &format!("name: it-{number}"));
    let project = committed(&[("shop/it.yaml", &numbered(1))]);
    project.write("shop/next.yaml", numbered(2));
    assert_eq!(
        project.alarms("--from-git HEAD"),
        ["warning unknown-sync-value ConfigMap/it-2"]
    );
    project.tool("rm shop/it.yaml");
    assert_eq!(project.alarms("--from-git HEAD"), [""; 0]);
}

#[test]
fn deleting_an_application_does_not_revive_its_faults() {
    let project = committed(&[("shop/all.yaml", &deadlock())]);
    project.tool("git rm -q apps.yaml");
    assert_eq!(project.run("hook").screen(), "[exit 0]");
}

#[test]
fn a_path_that_the_commit_breaks_is_an_error_from_any_folder() {
    let project = committed(&[]);
    project.tool("git mv shop store");
    let mut hook = project.command("wavelint");
    let run = finish(hook.arg("hook").current_dir(project.path("blog")), "");
    assert!(
        run.code == 1 && run.out.contains("error[missing-source-path]"),
        "{}",
        run.screen()
    );
    project.commit();
    stage_unrelated(&project);
    assert_eq!(project.run("hook").screen(), "[exit 0]");
}

#[test]
fn the_same_mistake_in_two_commits_is_blocked_twice() {
    let job = |tag| {
        workload(
            "Job/seed",
            "",
            &format!("containers: [{{name: seed, image: 'seed:{tag}'}}]"),
        )
    };
    let project = committed(&[("shop/job.yaml", &job(1))]);
    for tag in [2, 3] {
        stage(&project, "shop/job.yaml", &job(tag));
        assert_eq!(project.run("hook").code, 1, "{tag}");
        project.commit();
    }
}

#[test]
fn a_fix_with_a_base_leaves_old_faults_alone() {
    let old = with_option("Prune=flase");
    let project = committed(&[("blog/it.yaml", &old)]);
    project.write("shop/all.yaml", deadlock());
    project.run("lint --from-git HEAD --fix");
    assert_eq!(project.read("blog/it.yaml"), old);
    assert_ne!(project.read("shop/all.yaml"), deadlock());
}

#[test]
fn only_what_is_staged_counts() {
    let project = committed(&[
        ("shop/web.yaml", &web("login")),
        ("shop/login.yaml", &core("Secret/login", "")),
    ]);
    stage_unrelated(&project);
    project.write(
        "shop/draft.yaml",
        deadlock().replace("login", "token").replace("web", "feed"),
    );
    assert_eq!(project.run("hook").code, 0);
    stage(&project, "shop/web.yaml", &web("logn"));
    project.write("shop/web.yaml", web("login"));
    let run = project.run("hook");
    assert!(
        run.code == 1 && run.out.contains("Did you mean `login`?"),
        "{}",
        run.screen()
    );
}

#[test]
fn with_nothing_staged_everything_is_judged() {
    let project = committed(&[("shop/all.yaml", &deadlock())]);
    assert_eq!(
        project.run("hook README.md").screen(),
        project.run("lint").screen()
    );
    assert_eq!(project.run("hook").code, 1);
}

#[test]
fn a_range_is_judged_at_its_own_end() {
    let project = committed(&[]);
    for text in [deadlock(), core("Secret/login", "")] {
        project.write("shop/all.yaml", text);
        project.commit();
    }
    for (to, code) in [("HEAD~1", 1), ("HEAD", 0)] {
        let mut hook = project.command("wavelint");
        hook.arg("hook")
            .env("PRE_COMMIT_FROM_REF", "HEAD~2")
            .env("PRE_COMMIT_TO_REF", to);
        assert_eq!(finish(&mut hook, "").code, code, "{to}");
    }
}

#[test]
fn the_first_commit_is_a_first_install_and_an_empty_repository_passes() {
    let project = Project::with(&[("README.md", "Shop")]);
    project.tool("git init -q");
    stage(&project, "README.md", "The shop");
    assert_eq!(project.run("hook").code, 0);
    stage(&project, "all.yaml", &deadlock());
    assert_eq!(project.run("hook").code, 1);
}

#[test]
#[ignore = "needs kustomize"]
fn a_file_that_a_build_needs_must_be_in_the_commit() {
    let project = committed(&[
        ("shop/kustomization.yaml", "resources: [mark.yaml]"),
        (".gitignore", "secret/"),
    ]);
    for (file, cause) in [
        ("login.yaml", "does not exist"),
        ("secret/login.yaml", "does not exist"),
    ] {
        project.write(&format!("shop/{file}"), core("Secret/login", ""));
        stage(
            &project,
            "shop/kustomization.yaml",
            &format!("resources: [mark.yaml, {file}]"),
        );
        let run = project.run("hook");
        assert!(run.code == 2 && run.err.contains(cause), "{}", run.screen());
    }
    assert!(
        project
            .run("lint")
            .err
            .contains("git ignores shop/secret/login.yaml")
    );
}
