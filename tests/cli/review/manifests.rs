//! `wavelint render`.

use super::*;

fn login() -> String {
    object(
        "v1",
        "Secret/login",
        "",
        &format!("stringData: {{password: {PASSWORD}}}\ndata: {{user: bWU=}}"),
    )
}

#[test]
fn it_prints_one_application_with_its_secrets_hidden() {
    let project = shop(&[
        &workload("Deployment/web", "", IDLE),
        &login(),
        &object("v1", "ConfigMap/switch", "", "data: {light: 'on'}"),
    ]);
    insta::assert_snapshot!(project.run("render --application shop").screen());
    assert!(
        project
            .run("render --application shop --show-secrets")
            .out
            .contains(PASSWORD)
    );
    assert!(
        project
            .run("render --application shopp")
            .err
            .contains("did you mean `shop`?")
    );
}

#[test]
fn a_default_password_leaves_the_image_of_that_name_alone() {
    let project = shop(&[
        &login().replace(PASSWORD, "postgres"),
        &workload(
            "Deployment/db",
            "",
            "containers: [{name: main, image: 'postgres:16'}]",
        ),
    ]);
    let printed = project.run("render --application shop").out;
    assert!(
        printed.contains("postgres:16") && printed.contains("password: <hidden>"),
        "{printed}"
    );
}

#[test]
fn a_key_that_yaml_reads_as_a_switch_stays_text() {
    let project = shop(&[&object("v1", "ConfigMap/point", "", "data: {'y': a}")]);
    assert!(
        project
            .run("render --application shop")
            .out
            .contains("\"y\": \"a\"")
    );
}

#[test]
fn it_writes_a_file_for_each_and_overwrites_only_its_own() {
    let project = shop(&[&login()]);
    for _ in 0..2 {
        assert_eq!(project.run("render --output-dir ../out").code, 0);
    }
    assert!(
        project.read("../out/shop.yaml").contains("kind: Secret")
            && project
                .read("../out/root.yaml")
                .contains("kind: Application")
    );
    let before = project.read("root.yaml");
    assert_eq!(project.run("render --output-dir .").code, 2);
    assert_eq!(project.read("root.yaml"), before);
}

#[test]
fn it_fails_for_what_it_could_not_read() {
    let remote = application("ledger", "", "x", PRUNING)
        .replace("path: x", "chart: ledger, targetRevision: 1.0.0");
    let project = repository(
        &[&application("shop", "", "shop", PRUNING), &remote],
        &[&login()],
    );
    assert_eq!(
        ["", "--application ledger", "--application shop"]
            .map(|flag| project.run(&format!("render {flag}")).code),
        [2, 2, 0]
    );
}

#[test]
#[ignore = "needs kustomize and helm"]
fn it_adds_nothing_to_a_build_and_shows_a_full_error_only_on_request() {
    let project = shop(&[&login()]);
    project.write("shop/kustomization.yaml", "resources: [all.yaml]");
    assert!(
        !project
            .run("render --application shop")
            .out
            .contains("annotations")
    );

    let project = shop(&[]);
    project.write(
        "shop/Chart.yaml",
        "apiVersion: v2\nname: shop\nversion: 1.0.0\n",
    );
    project.write("shop/values.yaml", format!("word: {PASSWORD}"));
    project.write("shop/templates/a.yaml", "{{ fail .Values.word }}");
    assert!(project.run("render --show-secrets").err.contains(PASSWORD));
    assert!(!project.run("render").screen().contains(PASSWORD));
}

#[test]
fn a_credential_is_hidden_in_each_way_that_people_write_one() {
    let files = [
        "password: >-\\n  hunter2\\nshown: it",
        "tokens:\\n- hunter2\\nshown: it",
        "<password>hunter2</password>\\nshown",
        "requirepass hunter2\\nshown",
        "DB_PASS=hunter2\\nshown",
    ];
    let mut manifests = files
        .map(|text| {
            object(
                "v1",
                "ConfigMap/it",
                "",
                &format!("data: {{file: \"{text}\"}}"),
            )
        })
        .to_vec();
    for env in [
        "{DB_PASSWORD: hunter2}",
        "[DB_PASSWORD=hunter2]",
        "[{name: MYSQL_PWD, value: hunter2}]",
    ] {
        manifests.push(workload(
            "Deployment/shown",
            "",
            &format!("containers: [{{name: main, image: app, env: {env}}}]"),
        ));
    }
    for fields in [
        "stringData: {password:hunter2}\nspec: {data: {a: hunter2}}",
        "stringdata: {dsn: hunter2}",
        "stringData:\nlicense: hunter2",
        "stringData:\n  dsn: {hunter2}",
    ] {
        manifests.push(object("v1", "Secret/shown", "", fields));
    }
    for manifest in manifests {
        let project = Project::with(&[("it.yaml", &manifest)]);
        let screen = project.run("render").screen() + &project.run("lint").screen();
        assert!(
            screen.contains("shown") && !screen.contains("hunter2"),
            "{screen}"
        );
    }
}
