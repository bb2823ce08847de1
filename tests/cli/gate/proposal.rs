//! A change that edits the config, the baseline or a suppression.

use super::*;

type Edit = fn(&Project);

#[test]
fn what_a_change_hides_is_honoured_and_said_in_every_format() {
    let hide: [(&str, Edit); 3] = [
        (".wavelint.yaml: this change edits `exclude`", |project| {
            project.write(".wavelint.yaml", "baseline: known.json\nexclude: [shop]")
        }),
        ("known.json: this change adds 1 finding", |project| {
            drop(project.run("lint --write-baseline known.json"))
        }),
        (
            "this change hides need-in-later-wave on Deployment/web",
            |project| {
                project.edit(
                    "shop/all.yaml",
                    "name: web\n",
                    "name: web\n  annotations: {wavelint/ignore: 'need-in-later-wave: why not'}\n",
                )
            },
        ),
    ];
    for (said, edit) in hide {
        let project = committed(&[
            (".wavelint.yaml", "baseline: known.json"),
            ("known.json", r#"{"version": 1, "findings": []}"#),
        ]);
        project.write("shop/all.yaml", deadlock());
        edit(&project);
        for format in [
            "human", "human -q", "json", "github", "sarif", "gitlab", "junit",
        ] {
            let run = project.run(&format!("lint --from-git HEAD --format {format}"));
            let text = if format.ends_with("-q") {
                &run.err
            } else {
                &run.out
            };
            assert!(
                run.code == 0 && text.contains(said),
                "{format}: {}",
                run.screen()
            );
        }
        project.commit();
        assert!(
            !project
                .run("lint --from-git HEAD")
                .out
                .contains("this change")
        );
    }
}

#[test]
fn a_change_cannot_map_a_folder_outside_the_repository_but_its_author_can() {
    let project = committed(&[]);
    project.write("../private/shop/all.yaml", deadlock());
    project.write(
        "other.yaml",
        application("other", "", "shop", "").replace("ops.git", "private.git"),
    );
    stage(
        &project,
        ".wavelint.yaml",
        "repositories: {'https://git.example.com/private.git': ../private}",
    );
    project.tool("git add other.yaml");
    project.tool("git remote add origin https://git.example.com/ops.git");
    assert_eq!(project.alarms("--from-git HEAD"), [""; 0]);
    assert_eq!(
        project.alarms("--from-git HEAD --config .wavelint.yaml"),
        BLOCKED
    );
    assert_eq!(project.run("hook").code, 1);

    let run = project.run("lint --fix");
    assert!(
        run.code == 2 && run.err.contains("is outside the repository"),
        "{}",
        run.screen()
    );
    assert_eq!(project.read("../private/shop/all.yaml"), deadlock());
}

#[test]
fn a_change_cannot_turn_the_network_on_or_name_a_new_private_host() {
    let project = committed(&[]);
    let server = crate::support::server::Server::of(&project.path("../served"));
    project.write("../served/v1.0.0/all.yaml", core("ConfigMap/far", ""));
    project.write(
        "shop/kustomization.yaml",
        format!("resources: ['{}/v1.0.0/all.yaml']", server.url),
    );
    project.write(
        ".wavelint.yaml",
        "render: {allow-network: true}\nallowed-hosts: ['*']",
    );
    assert!(
        project
            .run("lint --from-git HEAD")
            .err
            .contains("shop is changed, and was not checked")
    );
    let refused = project.run("fetch --from-git HEAD");
    assert!(
        refused.code == 2 && refused.err.contains("is on a private network"),
        "{}",
        refused.screen()
    );
    let allowed = project.run("fetch --from-git HEAD --allowed-hosts 127.0.0.1");
    assert!(
        allowed.err.contains("[1/1] fetched"),
        "{}",
        allowed.screen()
    );
}
