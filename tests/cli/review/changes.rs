//! `wavelint changes`.

use super::*;

fn settings(data: &str) -> String {
    object("v1", "ConfigMap/settings", "", &format!("data: {{{data}}}"))
}

fn web(image: &str) -> String {
    workload(
        "Deployment/web",
        "",
        &format!(
            "containers: [{{name: main, image: '{image}', envFrom: [{{configMapRef: {{name: settings}}}}]}}]"
        ),
    )
}

#[test]
fn a_reformatted_file_is_no_change() {
    let project = shop(&[
        &settings("a: one, b: two"),
        &object("v1", "Secret/login", "", "stringData: {user: me}"),
    ]);
    hold(
        &project,
        "shop",
        &[
            &object("v1", "Secret/login", "", "data: {user: bWU=}"),
            "# Settings\nkind: ConfigMap\napiVersion: v1\nmetadata: {name: settings, namespace: shop, labels: {}}\ndata:\n  b: \"two\"\n  a: one\n",
        ],
    );
    assert_eq!(
        project.run("changes").screen(),
        "The sync changes no resource that was read.\n[exit 0]"
    );
}

#[test]
fn deletions_come_first_and_the_rest_in_the_order_of_the_sync() {
    let hook = workload("Job/migrate", "PreSync", IDLE);
    let forced = workload("Job/seed", "sync-options=Force=true+Replace=true", IDLE);
    let kept = core("Secret/kept", "sync-options=Prune=false");
    let project = shop(&[
        &hook,
        &forced,
        &kept,
        &web("web:1"),
        &settings("a: one"),
        &core("Secret/old", ""),
        &claim("data", ""),
    ]);
    hold(
        &project,
        "shop",
        &[
            &hook,
            &forced,
            &web("web:2"),
            &settings("a: two"),
            &core("Secret/new", "1"),
        ],
    );
    insta::assert_snapshot!(project.run("changes --fields").screen());
}

#[test]
fn a_changed_hook_alone_starts_no_sync() {
    let project = shop(&[&workload("Job/migrate", "PreSync", IDLE), &settings("")]);
    project.edit("shop/all.yaml", "image: app", "image: app:2");
    assert_eq!(actions(&project), ["shop update Job/migrate"]);
}

#[test]
fn it_says_when_nothing_restarts_and_when_a_person_must_sync() {
    let reloaded = web("web:1").replacen(
        "metadata:\n",
        "metadata:\n  annotations: {reloader.stakater.com/auto: 'true'}\n",
        1,
    );
    for (workload, is_stale) in [(web("web:1"), true), (reloaded, false)] {
        let project = repository(
            &[&application("shop", "", "shop", "")],
            &[&workload, &settings("a: one")],
        );
        project.edit("shop/all.yaml", "a: one", "a: two");
        let text = project.run("changes").out;
        assert!(text.starts_with("shop (syncs only by hand)\n"), "{text}");
        assert_eq!(
            text.contains("restarts nothing, so Deployment/web"),
            is_stale
        );
    }
}

#[test]
fn an_ignored_field_starts_no_sync_but_one_that_starts_applies_it() {
    let rule =
        "ignoreDifferences: [{group: apps, kind: Deployment, jsonPointers: [/spec/replicas]}]";
    for (option, expected) in [("Validate=true", 2), ("RespectIgnoreDifferences=true", 1)] {
        let spec = format!("{rule}, syncPolicy: {{automated: {{}}, syncOptions: [{option}]}}");
        let project = repository(
            &[&application("shop", "", "shop", &spec)],
            &[
                &with_spec(&web("web:1"), "replicas: 1"),
                &settings("a: one"),
            ],
        );
        project.edit("shop/all.yaml", "replicas: 1", "replicas: 2");
        assert_eq!(actions(&project), [""; 0]);
        project.edit("shop/all.yaml", "a: one", "a: two");
        assert_eq!(actions(&project).len(), expected);
    }
}

#[test]
fn version_labels_and_the_same_change_on_other_clusters_are_folded() {
    let labelled = |name: &str| {
        core(&format!("Secret/{name}"), "").replacen(
            "metadata:\n",
            "metadata:\n  labels: {helm.sh/chart: shop-1}\n",
            1,
        )
    };
    let on = |cluster: &str| {
        application(cluster, "", "shop", PRUNING).replace(
            "namespace: shop",
            &format!("namespace: shop, name: {cluster}"),
        )
    };
    let project = repository(
        &[&on("east"), &on("west")],
        &[&labelled("one"), &labelled("two")],
    );
    project.edit("shop/all.yaml", "shop-1", "shop-2");
    assert_eq!(
        project.run("changes").out,
        "east and west (the same in each)\n  update   2 resources: only version labels\n\nIn 2 Applications: 4 updated.\n"
    );
    assert_eq!(actions(&project).len(), 4);
}

#[test]
fn a_removed_application_without_a_finalizer_leaves_its_resources() {
    let project = shop(&[&claim("data", "")]);
    hold(&project, "apps", &[]);
    assert_eq!(
        actions(&project),
        [
            "root delete Application/shop",
            "shop orphan PersistentVolumeClaim/data"
        ]
    );
}

#[test]
fn no_field_shows_a_credential() {
    let manifests = |password: &str| {
        let container = format!(
            "containers: [{{name: main, image: app, args: [--password, {password}a, --token={password}b], env: [{{name: DB_PASSWORD, value: {password}c}}]}}]"
        );
        [
            object("v1", "Secret/login", "", &format!("stringData: {{password: {password}e, user: me}}")),
            settings(&format!("API_KEY: {password}d, dsn: 'me/{password}e', file: \"a: 1\\ndb_password = {password}f\", url: 'https://me:{password}@db'")),
            workload("Deployment/web", "", &container),
        ].join("---\n")
    };
    let project = shop(&[&manifests(&format!("{PASSWORD}old"))]);
    hold(&project, "shop", &[&manifests(PASSWORD)]);
    for command in [
        "changes --fields",
        "changes --fields --format json",
        "lint --from-git HEAD --format markdown",
        "render",
    ] {
        let screen = project.run(command).screen();
        assert!(
            screen.contains("password") && !screen.contains(PASSWORD),
            "{screen}"
        );
    }
    assert!(
        project
            .run("changes")
            .out
            .contains("Secret/login: data[password]\n")
    );
}

#[test]
fn a_change_to_what_was_not_read_is_not_called_none() {
    let remote = application("shop", "", "shop", PRUNING)
        .replace("path: shop", "chart: shop, targetRevision: 1.0.0");
    let project = repository(&[&remote], &[]);
    project.edit("apps/all.yaml", "1.0.0", "2.0.0");
    let run = project.run("changes");
    assert!(
        run.out.contains("Application/shop: shop 1.0.0 → 2.0.0")
            && run.err.contains("shop is changed, and was not read"),
        "{}",
        run.screen()
    );
    assert_eq!(run.code, 2);
}

#[test]
fn a_value_that_an_application_passes_to_a_secret_is_hidden_under_any_name() {
    let application = application(
        "shop",
        "",
        "shop",
        &format!("{PRUNING}, info: [{{name: license, value: {PASSWORD}}}]"),
    );
    let secret = object(
        "v1",
        "Secret/license",
        "",
        &format!("stringData: {{file: 'code = {PASSWORD}', 'hunter3/a+': ''}}"),
    );
    let project = repository(&[&application], &[&secret]);
    for file in ["apps/all.yaml", "shop/all.yaml"] {
        project.write(
            file,
            project
                .read(file)
                .replace("hunter2", "hunter4")
                .replace("hunter3", "hunter5"),
        );
    }
    for command in [
        "changes --fields",
        "lint --from-git HEAD --format markdown",
        "render --application root",
    ] {
        let screen = project.run(command).screen();
        assert!(
            screen.contains("license") && !screen.contains("hunter"),
            "{screen}"
        );
    }
}
