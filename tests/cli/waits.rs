//! What a sync waits for, going by the user's own health checks and by evidence in the repository.

use crate::rebuild::{automated, repository};
use crate::support::manifests::*;
use crate::support::{expect, findings, lint};

fn checking(kind: &str, script: &str) -> String {
    object(
        "v1",
        "ConfigMap/argocd-cm",
        "-9",
        &format!("data: {{resource.customizations.health.{kind}: \"{script}\"}}"),
    )
}

#[test]
fn a_script_decides_whether_a_claim_is_a_gate() {
    let claim = object(
        "v1",
        "PersistentVolumeClaim/files",
        "",
        "spec: {storageClassName: fast}",
    );
    let class = object(
        "storage.k8s.io/v1",
        "StorageClass/fast",
        "1",
        "provisioner: disks.example.com",
    );
    let table: [(&str, &[&str]); 4] = [
        ("return {status = 'Healthy'}", &[]),
        (
            "return {status = obj.status.phase == 'Lost' and 'Degraded' or 'Healthy'}",
            &[],
        ),
        (
            "return {status = obj.status.phase == 'Bound' and 'Healthy' or 'Progressing'}",
            &["error need-in-later-wave PersistentVolumeClaim/files"],
        ),
        (
            "return {status = os.time() and 'Healthy'}",
            &["error need-in-later-wave PersistentVolumeClaim/files"],
        ),
    ];
    for (script, wanted) in table {
        expect(
            lint(
                &[&checking("PersistentVolumeClaim", script), &claim, &class],
                "",
            ),
            wanted,
        );
    }
}

#[test]
fn a_script_is_run_on_each_resource_that_the_sync_waits_for() {
    let oven = |spec: &str| {
        object(
            "example.com/v1",
            "Oven/main",
            "",
            &format!("spec: {{{spec}}}"),
        )
    };
    let suspends = "if obj.spec.cold then return {status = 'Suspended'} end return {status = obj.status and 'Healthy' or 'Progressing'}";
    let table = [
        (
            suspends,
            "cold: true",
            Some("warning gate-never-opens Oven/main"),
        ),
        (suspends, "cold: false", None),
        (
            "local size = 'is ' .. obj.spec.size return {status = obj.status and 'Healthy' or 'Progressing'}",
            "",
            None,
        ),
        (
            "return {status = obj.metadata.namespace == 'shop' and 'Healthy' or 'Suspended'}",
            "",
            None,
        ),
        (
            "hs = {status = 'Healthy'}",
            "",
            Some("warning gate-never-opens Oven/main"),
        ),
        (
            "return {status = obj.status.phase}",
            "",
            Some("note broken-health-check Oven/main"),
        ),
        (
            "return {status = obj.status and 'Healthy' or 'Degraded'}",
            "",
            Some("note broken-health-check Oven/main"),
        ),
        (
            "if then",
            "",
            Some("warning broken-health-check ConfigMap/argocd-cm"),
        ),
        (
            "return {status = obj.status and 'Healthy'} -- not string.upper(it)",
            "",
            None,
        ),
    ];
    for (script, spec, wanted) in table {
        let mut found = findings(&lint(
            &[
                &checking("example.com_Oven", script),
                &oven(spec),
                &core("ConfigMap/last", "1"),
            ],
            "",
        ));
        found.retain(|finding| finding.contains("gate") || finding.contains("health"));
        assert_eq!(found, Vec::from_iter(wanted), "{script}");
    }
}

#[test]
fn one_resource_of_a_product_that_lacks_the_option_of_its_siblings_fails_the_dry_run() {
    const SKIP: &str = "sync-options=SkipDryRunOnMissingResource=true";
    let hub = object("operator.fleet.example.com/v1", "Hub/main", "-1", "");
    let rule = |at| object("policy.fleet.example.com/v1", "Rule/base", at, "");
    let placement = |at| object("apps.fleet.example.com/v1", "Placement/all", at, "");
    expect(
        lint(&[&hub, &rule(SKIP), &placement("")], ""),
        &["warning kind-not-served Placement/all"],
    );
    expect(lint(&[&hub, &rule(SKIP), &placement(SKIP)], ""), &[]);
    expect(lint(&[&hub, &rule(""), &placement("")], ""), &[]);
}

#[test]
fn a_commit_that_starts_to_use_an_api_which_nothing_installs_is_warned_of() {
    let oven = |name| object("example.com/v1", &format!("Oven/{name}"), "", "");
    let project = repository(
        &[automated("shop", "")],
        &[("shop", vec![core("ConfigMap/it", "")])],
    );
    project.commit();
    project.write("shop/first.yaml", oven("first"));
    expect(
        project.report("--from-git HEAD"),
        &["warning missing-crd Oven/first"],
    );
    project.commit();
    project.write("shop/second.yaml", oven("second"));
    expect(project.report("--from-git HEAD"), &[]);
}

#[test]
fn a_time_out_of_the_controller_cuts_the_retries_short() {
    let project = crate::rebuild::late_crd("syncPolicy: {automated: {}, retry: {limit: -1}}", 3);
    expect(project.report(""), &[]);
    project.write(
        "apps/settings.yaml",
        object(
            "v1",
            "ConfigMap/argocd-cmd-params-cm",
            "",
            "data: {controller.sync.timeout.seconds: '15'}",
        ),
    );
    assert!(
        project
            .alarms("")
            .contains(&"warning retries-run-out Widget/one".into()),
        "{:?}",
        project.alarms("")
    );
}

#[test]
fn a_deny_window_that_starts_again_before_it_ends_is_noted() {
    for (duration, is_endless) in [("24h", true), ("23h", false)] {
        let spec = format!(
            "spec: {{sourceRepos: ['*'], destinations: [{{name: '*', namespace: '*'}}], clusterResourceWhitelist: [{{group: '*', kind: '*'}}], syncWindows: [{{kind: deny, schedule: '0 3 * * *', duration: {duration}, applications: [shop]}}]}}"
        );
        let apps = [
            object("argoproj.io/v1alpha1", "AppProject/default", "", &spec),
            automated("shop", ""),
        ];
        let found =
            findings(&repository(&apps, &[("shop", vec![core("ConfigMap/it", "")])]).report(""));
        assert_eq!(
            found.contains(&"note sync-never-starts Application/shop".into()),
            is_endless,
            "{found:?}"
        );
    }
}

#[test]
fn a_window_that_argo_cd_cannot_read_is_one_warning() {
    for (schedule, duration, selected, is_blocked) in [
        ("0 3 * * *", "1d", "*", true),
        ("0 3 * * *", "60", "*", true),
        ("@daily", "1h", "*", true),
        ("0 0 3 * * *", "1h", "*", true),
        ("0 3 * * *", "1d", "other", false),
        ("0 3 * * MON-FRI", "1h30m", "*", false),
    ] {
        let spec = format!(
            "spec: {{sourceRepos: ['*'], destinations: [{{name: '*', namespace: '*'}}], syncWindows: [{{kind: allow, schedule: '{schedule}', duration: '{duration}', applications: ['{selected}']}}]}}"
        );
        let apps = [
            object("argoproj.io/v1alpha1", "AppProject/default", "", &spec),
            automated("shop", ""),
            automated("till", ""),
        ];
        let sources =
            ["shop", "till"].map(|name| (name, vec![core(&format!("ConfigMap/{name}"), "")]));
        let expected = &["warning sync-never-starts AppProject/default"][..usize::from(is_blocked)];
        assert_eq!(
            repository(&apps, &sources).alarms(""),
            expected,
            "{schedule} {duration}"
        );
    }
}

#[test]
fn replace_overrides_server_side_apply() {
    for (options, expected) in [
        (
            "ServerSideApply=true, Replace=true",
            &["warning misplaced-sync-option Application/shop"][..],
        ),
        ("ServerSideApply=true, Replace=false", &[]),
        ("Replace=true", &[]),
    ] {
        let apps = [application(
            "shop",
            "",
            "shop",
            &format!("syncPolicy: {{syncOptions: [{options}]}}"),
        )];
        let project = repository(&apps, &[("shop", vec![core("ConfigMap/it", "")])]);
        assert_eq!(project.alarms(""), expected, "{options}");
    }
}
