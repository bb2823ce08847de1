//! The base revision is read as far as its units need it, and no further.
#![cfg(unix)]

use super::*;

const LOST: [&str; 1] = ["error pruned-while-needed Deployment/web"];

#[test]
fn a_file_that_no_unit_needs_is_never_asked_for() {
    let project = two_applications(&[&web(IDLE)], &[], PRUNING);
    project.write("code/main.go", "package main");
    project.commit();
    let id = |file: &str| {
        project
            .tool(&format!("git rev-parse HEAD:{file}"))
            .trim()
            .to_string()
    };
    let (needed, unrelated) = (id("one/all.yaml"), id("code/main.go"));
    let asked = project.path("asked");
    project.wrap("git", &format!(r#"case "$*" in *cat-file*) while read -r id; do echo "$id" >> {asked:?}; echo "$id"; done | PATH="${{PATH#*:}}" git "$@"; exit;; esac"#));
    project.report("--render --from-git HEAD");
    let asked = project.read("asked");
    assert!(
        asked.contains(&needed) && !asked.contains(&unrelated),
        "{asked}"
    );
}

#[test]
fn a_source_outside_the_linted_folder_and_behind_a_symlink_is_read() {
    let user = web(&reading("db-login"));
    let project = Project::with(&[
        (
            "apps/one.yaml",
            &application("one", "", "current/shop", PRUNING),
        ),
        (
            "releases/1/shop/all.yaml",
            &format!("{user}---\n{}", core("Secret/db-login", "")),
        ),
    ]);
    project.link("current", "releases/1");
    project.commit();
    project.write("releases/1/shop/all.yaml", user);
    expect(project.report("apps --from-git HEAD"), &LOST);
}

#[test]
#[ignore = "needs kustomize"]
fn a_file_that_only_the_base_revision_uses_is_read() {
    let generator = "secretGenerator: [{name: db-login, envs: [secrets/db.env], options: {disableNameSuffixHash: true}}]";
    let project = Project::with(&[
        ("apps/one.yaml", &application("one", "", "one", PRUNING)),
        ("one/kustomization.yaml", "resources: [web.yaml, ../login]"),
        ("one/web.yaml", &web(&reading("db-login"))),
        ("login/kustomization.yaml", generator),
        ("login/secrets/db.env", "a=b"),
    ]);
    project.commit();
    project.write("one/kustomization.yaml", "resources: [web.yaml]");
    expect(project.report("apps --render --from-git HEAD"), &LOST);
}
