//! A fix harms no other Application, stays in the repository, and is written whole or not at all.

use std::fs::{self, Permissions};
use std::os::unix::fs::{MetadataExt, PermissionsExt};

use super::deadlock;
use crate::support::Project;
use crate::support::manifests::*;

fn syncing(name: &str, paths: &[&str]) -> String {
    let sources: Vec<String> = paths
        .iter()
        .map(|path| format!("{{repoURL: https://git.example.com/ops.git, path: {path}}}"))
        .collect();
    let spec = format!(
        "spec: {{project: default, sources: [{}], destination: {{name: in-cluster, namespace: {name}}}}}",
        sources.join(", ")
    );
    object(
        "argoproj.io/v1alpha1",
        &format!("Application/{name}"),
        "",
        &spec,
    )
}

/// East's cheapest fix moves the shared Deployment to a later wave, where west's Job would wait for it for ever.
fn sharing_a_deployment() -> Project {
    let seed = workload(
        "Job/seed",
        "",
        &running("until nc -z web 80; do sleep 1; done"),
    );
    Project::with(&[
        ("apps/east.yaml", &syncing("east", &["common", "east"])),
        ("apps/west.yaml", &syncing("west", &["common", "west"])),
        (
            "common/web.yaml",
            &workload("Deployment/web", "", &reading("login")),
        ),
        ("east/login.yaml", &core("Secret/login", "1")),
        (
            "west/seed.yaml",
            &format!("{}---\n{seed}", service("web", "")),
        ),
    ])
}

#[test]
fn a_shared_object_stays_where_another_application_needs_it() {
    let project = sharing_a_deployment();
    let shared = project.read("common/web.yaml");
    assert_eq!(
        project.report("")["findings"][0]["waves"][0]["resource"]["name"],
        "login"
    );
    project.run("lint --fix");
    assert_eq!(project.read("common/web.yaml"), shared);
    assert!(project.alarms("").is_empty());
}

#[test]
fn a_shared_object_moves_if_that_harms_no_one() {
    let project = sharing_a_deployment();
    project.write("west/seed.yaml", service("web", ""));
    project.run("lint --fix");
    assert!(project.read("common/web.yaml").contains("sync-wave"));
    assert!(project.alarms("").is_empty());
}

#[test]
fn a_fix_for_one_folder_harms_no_application_outside_it() {
    let project = sharing_a_deployment();
    project.write("east/app.yaml", syncing("east", &["common", "east/own"]));
    project.tool("rm apps/east.yaml");
    project.write("east/own/login.yaml", project.read("east/login.yaml"));
    project.tool("rm east/login.yaml");
    project.commit();
    let shared = project.read("common/web.yaml");
    assert_eq!(project.run("lint east --fix").code, 1);
    assert_eq!(project.read("common/web.yaml"), shared);
    assert!(project.alarms("").is_empty());
}

#[test]
fn a_file_that_a_skipped_unit_uses_is_not_edited() {
    let project = sharing_a_deployment();
    project.write("apps/west.yaml", syncing("west", &["west"]));
    project.write(
        "west/kustomization.yaml",
        "resources: [seed.yaml, ../common/web.yaml]",
    );
    let shared = project.read("common/web.yaml");
    project.run("lint --fix");
    assert_eq!(project.read("common/web.yaml"), shared);
    assert!(project.alarms("").is_empty());
}

#[test]
#[ignore = "needs kustomize"]
fn a_component_in_a_base_that_would_harm_its_overlay_is_withheld() {
    let seed = workload(
        "Job/seed",
        "",
        &running("until nc -z web 80; do sleep 1; done"),
    );
    let project = Project::with(&[
        (
            "apps.yaml",
            &format!(
                "{}---\n{}",
                syncing("east", &["base"]),
                syncing("west", &["west"])
            ),
        ),
        ("base/kustomization.yaml", "resources: [all.yaml]"),
        ("base/all.yaml", &deadlock()),
        (
            "west/kustomization.yaml",
            "resources: [../base, seed.yaml]\npatches: [{path: early.yaml}]",
        ),
        ("west/early.yaml", &core("Secret/login", "0")),
        (
            "west/seed.yaml",
            &format!("{}---\n{seed}", service("web", "")),
        ),
    ]);
    let before = project.contents();
    let run = project.run("lint --render --fix -q");
    assert_eq!(project.contents(), before);
    insta::assert_snapshot!(run.screen());
}

#[test]
#[ignore = "needs kustomize"]
fn two_applications_on_one_kustomization_are_both_fixed() {
    let prefixed = syncing("west", &["base, kustomize: {namePrefix: west-}"]);
    let project = Project::with(&[
        (
            "apps.yaml",
            &format!("{}---\n{prefixed}", syncing("east", &["base"])),
        ),
        ("base/kustomization.yaml", "resources: [all.yaml]"),
        ("base/all.yaml", &deadlock()),
    ]);
    let run = project.run("lint --render --fix -q");
    assert!(!run.err.contains("not changed"), "{}", run.err);
    assert!(project.alarms("--render").is_empty());
}

#[test]
#[ignore = "needs kustomize"]
fn no_component_is_written_through_a_symlink() {
    let project = Project::with(&[
        ("k/kustomization.yaml", "resources: [all.yaml]"),
        ("k/all.yaml", &deadlock()),
        ("../out/keep", ""),
    ]);
    project.link("k/wavelint-waves", "../../out");
    assert_eq!(project.run("lint --render --fix").code, 2);
    assert_eq!(project.path("../out").read_dir().unwrap().count(), 1);
    assert_eq!(
        project.read("k/kustomization.yaml"),
        "resources: [all.yaml]"
    );
}

#[test]
fn no_overlay_baseline_or_fix_is_written_through_a_symlink() {
    let project = Project::with(&[("all.yaml", &deadlock()), ("../out/all.yaml", &deadlock())]);
    project.link("wavelint-overlay", "../out");
    project.link("baseline.json", "../out/new.json");
    project.link("linked.yaml", "../out/all.yaml");
    for line in [
        "all.yaml --emit-patch",
        "all.yaml --write-baseline baseline.json",
        "linked.yaml --fix",
    ] {
        let run = project.run(&format!("lint {line}"));
        assert!(
            run.code == 2 && run.err.contains("leads out of the repository"),
            "{}",
            run.screen()
        );
    }
    assert_eq!(project.path("../out").read_dir().unwrap().count(), 1);
    assert_eq!(project.read("../out/all.yaml"), deadlock());
}

#[test]
fn one_read_only_file_holds_back_the_whole_fix() {
    let pair = |name: &str| {
        deadlock()
            .replace("web", name)
            .replace("login", &format!("{name}-login"))
    };
    let project = Project::with(&[("shop/a.yaml", &pair("a")), ("shop/b.yaml", &pair("b"))]);
    fs::set_permissions(project.path("shop/b.yaml"), Permissions::from_mode(0o444)).unwrap();
    let before = project.contents();
    let run = project.run("lint --fix");
    assert!(
        run.code == 2 && run.err.contains("shop/b.yaml: is read-only"),
        "{}",
        run.screen()
    );
    assert_eq!(project.contents(), before);
}

#[test]
fn a_write_that_fails_leaves_no_file_and_no_folder() {
    let project = Project::with(&[
        ("a/all.yaml", &deadlock()),
        ("b/all.yaml", &deadlock()),
        ("patches/b", "in the way"),
    ]);
    let before = project.contents();
    let run = project.run("lint --emit-patch --patch-dir patches");
    assert!(
        run.code == 2 && run.err.contains("no file was changed"),
        "{}",
        run.screen()
    );
    assert_eq!(project.contents(), before);
}

#[test]
fn a_fixed_file_keeps_its_owner_and_mode() {
    let project = Project::with(&[("all.yaml", &deadlock())]);
    let path = project.path("all.yaml");
    fs::set_permissions(&path, Permissions::from_mode(0o640)).unwrap();
    // Only root can give a file away. For anyone else the owner to keep is their own.
    std::os::unix::fs::chown(&path, Some(1234), Some(1234)).ok();
    let standing = || {
        path.metadata()
            .map(|file| (file.uid(), file.gid(), file.mode()))
            .unwrap()
    };
    let before = standing();
    project.run("lint --fix");
    assert_ne!(project.read("all.yaml"), deadlock());
    assert_eq!(standing(), before);
    assert_eq!(project.contents().len(), 1);
}

#[test]
#[ignore = "needs kustomize"]
fn a_patch_matches_no_object_that_is_added_later() {
    let labelled = |name: &str, text: String| {
        text.replacen(
            "metadata:\n",
            &format!("metadata:\n  labels: {{app: {name}}}\n"),
            1,
        )
    };
    let web = labelled(
        "shop-web",
        workload("Deployment/shop-web", "", &reading("shop-login")),
    );
    let input = format!(
        "{web}---\n{}",
        labelled("shop-login", core("Secret/shop-login", "1"))
    );
    let later = [
        workload("Deployment/web", "", IDLE),
        core("Secret/login", ""),
        object("example.com/v1", "Secret/shop-login", "", ""),
    ];
    let project = Project::with(&[
        (
            "kustomization.yaml",
            "resources: [all.yaml, later.yaml]\ncomponents: [wavelint-overlay/component]",
        ),
        ("all.yaml", &input),
        ("later.yaml", &later.join("---\n")),
    ]);
    project.pipe(&input, "lint - --emit-patch");
    let built = project.tool("kustomize build .");
    assert_eq!(project.pipe(&built, "lint -").code, 0);
    for document in built
        .split("---\n")
        .filter(|document| !document.contains("app: shop-"))
    {
        assert!(!document.contains("sync-wave"), "{document}");
    }
}

#[test]
#[ignore = "needs kustomize"]
fn no_fix_writes_a_folder_that_a_generator_makes_an_application_of() {
    let url = "https://git.example.com/ops.git";
    let spec = format!(
        "spec: {{generators: [{{git: {{repoURL: '{url}', revision: HEAD, directories: [{{path: 'teams/*/*'}}]}}}}], \
         template: {{metadata: {{name: '{{{{path.basename}}}}'}}, spec: {{project: default, \
         source: {{repoURL: '{url}', path: '{{{{path}}}}'}}, destination: {{name: in-cluster, namespace: blog}}}}}}}}"
    );
    let deadlock = [
        workload("Deployment/web", "", &reading("login")),
        core("Secret/login", "1"),
    ];
    let project = Project::with(&[
        (
            "set.yaml",
            &object("argoproj.io/v1alpha1", "ApplicationSet/all", "", &spec),
        ),
        ("shop.yaml", &application("shop", "", "teams/shop", "")),
        ("teams/shop/kustomization.yaml", "resources: [all.yaml]"),
        ("teams/shop/all.yaml", &deadlock.join("---\n")),
        ("teams/news/blog/all.yaml", &core("ConfigMap/blog", "")),
    ]);
    project.commit();
    for flags in ["--fix", "--emit-patch --patch-dir teams/news/overlay"] {
        let run = project.run(&format!("lint {flags}"));
        assert!(
            run.err.contains("would generate Application/"),
            "{}",
            run.screen()
        );
        assert_eq!(project.tool("git status --short"), "");
    }
    assert_eq!(project.run("lint --emit-patch").code, 1);
    assert_eq!(project.tool("git status --short"), "?? wavelint-overlay/\n");
}
