//! Charts that nothing in the input installs.

use super::*;

/// A root chart that installs `shop` with the wave that its own values give.
fn with_root(values: &str) -> Project {
    let project = repository(&[("README.md", "Ops")]);
    add_shop_chart(&project);
    let application = shop("helm: {valuesObject: {wave: {{ required \"a wave\" .Values.wave }} }}");
    add_chart(&project, "root", values, &application);
    project
}

#[test]
#[ignore = "needs helm"]
fn each_site_is_a_world_of_its_own_and_a_fault_that_they_share_is_told_once() {
    let project = with_root("{}");
    for (site, wave) in [("dev", 0), ("prod", 1), ("staging", 1), ("example", 2)] {
        project.write(&format!("root/values-{site}.yaml"), format!("wave: {wave}"));
    }
    let report = project.report("--render");
    assert_eq!(
        crate::support::findings(&report),
        [DEADLOCK[0], "note missing-namespace Deployment/web"]
    );
    assert_eq!(
        report["findings"][0]["environments"],
        serde_json::json!(["prod", "staging"])
    );
    insta::assert_snapshot!(format!(
        "{}\n{}",
        project.run("lint --render -q").screen(),
        project
            .run("plan --render")
            .out
            .split("\n\n")
            .next()
            .unwrap()
    ));
}

#[test]
#[ignore = "needs helm"]
fn what_is_live_at_one_site_is_not_at_another() {
    let project = with_root("{}");
    project.write("root/values-prod.yaml", "wave: 1");
    project.commit();
    project.write("root/values-new.yaml", "wave: 1");
    let report = project.report("--render --from-git HEAD");
    crate::support::expect(
        report.clone(),
        &[DEADLOCK[0], "warning missing-namespace Deployment/web"],
    );
    assert_eq!(
        report["findings"][0]["environments"],
        serde_json::json!(["new"])
    );
}

#[test]
#[ignore = "needs helm"]
fn a_chart_that_lacks_its_values_is_guessed_until_the_config_gives_them() {
    let project = with_root("{}");
    assert_eq!(skipped(&project), ["guessed shop", "guessed root"]);
    let run = project.run("lint --render");
    assert!(
        run.code == 0 && run.out.contains("`charts`"),
        "{}",
        run.screen()
    );

    project.write("sites/eu.yaml", "wave: 1");
    project.write(
        ".wavelint.yaml",
        "charts: [{path: root, values: [sites/eu.yaml]}]",
    );
    assert_eq!(project.alarms("--render"), DEADLOCK);
    assert!(skipped(&project).is_empty());
    project.write(".wavelint.yaml", "charts: [{path: root}]");
    assert_eq!(project.run("lint --render").code, 2);
}

#[test]
#[ignore = "needs helm"]
fn the_config_gives_a_chart_its_release_and_namespace() {
    let project = repository(&[(
        ".wavelint.yaml",
        "charts: [{path: shop, release: till, namespace: store}]",
    )]);
    add_chart(
        &project,
        "shop",
        "{}",
        &web_with_secret_in("1").replace(
            "name: web",
            "name: {{ .Release.Name }}-{{ .Release.Namespace }}",
        ),
    );
    let resource = &project.report("--render")["findings"][0]["resource"];
    assert_eq!(
        [&resource["name"], &resource["namespace"]],
        ["till-store", "store"]
    );
}

#[test]
fn an_entry_for_a_chart_must_fit_the_repository() {
    let table = [
        ("{path: absent}", "absent/Chart.yaml does not exist"),
        (
            "{path: shop, values: [absent.yaml]}",
            "absent.yaml does not exist",
        ),
        (
            "{path: shop}, {path: ./shop}",
            "each entry needs its own `environment`",
        ),
    ];
    for (entries, complaint) in table {
        let project = Project::with(&[(".wavelint.yaml", &format!("charts: [{entries}]"))]);
        add_shop_chart(&project);
        let run = project.run("lint");
        assert!(
            run.code == 2 && run.err.contains(complaint),
            "{}",
            run.screen()
        );
    }
}

#[test]
#[ignore = "needs helm"]
fn an_application_of_a_guess_fails_nothing_and_leaves_the_sites_to_be_checked() {
    let project = repository(&[("shop/values-prod.yaml", "wave: 1")]);
    add_shop_chart(&project);
    add_chart(
        &project,
        "root",
        "{}",
        &shop("helm: {valueFiles: ['values-{{ .Values.site }}.yaml']}"),
    );
    assert_eq!(skipped(&project), ["unknown-values shop"]);
    assert_eq!(
        project.alarms("--render"),
        ["warning need-in-later-wave Deployment/web"]
    );
}

#[test]
#[ignore = "needs helm"]
fn a_chart_that_another_installs_is_not_followed_with_its_defaults() {
    let project = with_root("wave: 1");
    let installer = shop("helm: {valuesObject: {wave: 0}}").replace("shop", "root");
    add_chart(&project, "z-bootstrap", "{}", &installer);
    assert!(project.alarms("--render").is_empty());
    assert_eq!(project.report("--render")["summary"]["units"], 3);
}

#[test]
#[ignore = "needs kustomize"]
fn a_component_that_nothing_includes_is_checked_if_it_builds() {
    let component =
        "apiVersion: kustomize.config.k8s.io/v1alpha1\nkind: Component\nresources: [all.yaml]\n";
    let project = repository(&[
        ("part/kustomization.yaml", component),
        ("part/all.yaml", &web_with_secret_in("1")),
    ]);
    assert_eq!(project.alarms("--render"), DEADLOCK);
    project.write(
        "part/kustomization.yaml",
        format!("{component}patches: [{{path: other.yaml}}]"),
    );
    project.write("part/other.yaml", core("ConfigMap/other", ""));
    assert_eq!(project.alarms("--render"), DEADLOCK);
    project.edit("part/kustomization.yaml", "all.yaml", "all.yaml, gone.yaml");
    assert_eq!(skipped(&project), ["unlisted part"]);
}

#[test]
#[ignore = "needs helm"]
fn a_second_values_file_does_not_keep_a_chart_s_defaults_from_being_checked() {
    let project = repository(&[("shop/values-minimal.yaml", "wave: 0")]);
    add_chart(
        &project,
        "shop",
        "wave: 1",
        &web_with_secret_in("{{ .Values.wave }}"),
    );
    let report = project.report("--render");
    crate::support::expect(report.clone(), &DEADLOCK);
    assert_eq!(
        report["findings"][0]["environments"],
        serde_json::json!(["defaults"])
    );
}

#[test]
#[ignore = "needs helm"]
fn a_site_that_does_not_build_is_a_skip_also_in_the_linted_folder() {
    let project = repository(&[
        ("values-prod.yaml", "wave: 0"),
        ("values-common.yaml", "a: 1"),
    ]);
    add_chart(
        &project,
        ".",
        "{}",
        &web_with_secret_in("{{ if hasKey .Values `wave` }}0{{ else }}{{ fail `it` }}{{ end }}"),
    );
    assert_eq!(skipped(&project).len(), 1);
    assert_eq!(project.run("lint --render").code, 0);
}

#[test]
#[ignore = "needs helm"]
fn an_application_that_all_sites_share_is_judged_at_each() {
    for site in ["dev", "prod"] {
        let login = shop("")
            .replace("path: shop", "path: '{{ .Values.path }}'")
            .replace("name: shop", "name: login");
        let project = repository(&[
            ("shop.yaml", &shop("")),
            (
                "shop/web.yaml",
                &workload("Deployment/web", "", &reading("login")),
            ),
            ("login/it.yaml", &core("Secret/login", "")),
            ("other/it.yaml", &core("Secret/other", "")),
            ("root/values-dev.yaml", "path: login"),
            ("root/values-prod.yaml", "path: login"),
        ]);
        add_chart(&project, "root", "{}", &login);
        project.write(&format!("root/values-{site}.yaml"), "path: other");
        let report = project.report("--render");
        let mut findings = items(&report["findings"]).iter();
        let missing = findings.find(|finding| finding["rule"] == "external-need");
        assert_eq!(missing.unwrap()["environments"], serde_json::json!([site]));
    }
}

#[test]
#[ignore = "needs helm"]
fn a_chart_that_installs_itself_from_another_address_gives_each_application_once() {
    let project = Project::with(&[
        ("shop/it.yaml", &core("Secret/login", "")),
        ("root/values-seed.yaml", &format!("url: {URL}")),
    ]);
    let of = |name: &str| {
        shop("")
            .replace(URL, "{{ .Values.url }}")
            .replace("shop", name)
    };
    add_chart(
        &project,
        "root",
        "url: https://inside.example.com/ops.git",
        &[of("shop"), of("root")].join("---\n"),
    );
    assert!(project.alarms("--render").is_empty());
}

#[test]
#[ignore = "needs helm"]
fn a_chart_that_reads_values_from_outside_is_checked_as_a_guess() {
    let project = repository(&[("README.md", "Charts")]);
    let template = web_with_secret_in("1") + "stringData:\n  region: {{ .Values.cloud.region }}";
    add_chart(&project, "shop", "", &template);
    assert_eq!(skipped(&project), ["guessed shop"]);
    assert_eq!(
        project.alarms(""),
        ["warning need-in-later-wave Deployment/web"]
    );
}
