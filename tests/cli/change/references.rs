//! References that resolved at the base revision, and hazards of a rebuild that are new.

use super::*;

const DANGLES: [&str; 1] = ["error dangling-reference Deployment/web"];

fn reading_key(key: &str) -> String {
    format!(
        "containers: [{{name: main, image: app, env: [{{name: A, valueFrom: {{secretKeyRef: {{name: db-login, key: {key}}}}}}}]}}]"
    )
}

fn login(keys: &str) -> String {
    object(
        "v1",
        "Secret/db-login",
        "",
        &format!("stringData: {{{keys}}}"),
    )
}

#[test]
fn a_misspelt_reference_of_any_sort_is_told_with_the_name_that_was_meant() {
    let store = object("external-secrets.io/v1", "SecretStore/vault", "", "");
    let issuer = object("cert-manager.io/v1", "Issuer/internal", "", "");
    let certificate = object(
        "cert-manager.io/v1",
        "Certificate/web",
        "",
        "spec: {secretName: tls, issuerRef: {name: NAME}}",
    );
    let table = [
        (
            core("Secret/db-login", ""),
            web(&reading("NAME")),
            "db-login",
            "db-logn",
        ),
        (
            login("password: a"),
            web(&reading_key("NAME")),
            "password",
            "pasword",
        ),
        (claim(""), web(&mounting("NAME")), "files", "filse"),
        (
            core("ServiceAccount/runner", ""),
            web(&format!("serviceAccountName: NAME, {IDLE}")),
            "runner",
            "runer",
        ),
        (store, external_secret("", "NAME"), "vault", "valut"),
        (issuer, certificate, "internal", "intrenal"),
    ];
    for (provider, user, right, wrong) in table {
        let report = commit(
            &[&provider, &user.replace("NAME", right)],
            &[&provider, &user.replace("NAME", wrong)],
        );
        let found = findings(&report);
        assert!(
            found[0].starts_with("error dangling-reference"),
            "{wrong}: {found:?}"
        );
        assert!(
            string(&report["findings"][0]["help"]).starts_with(&format!("Did you mean `{right}`?"))
        );
        assert!(
            !report.to_string().contains("provided.objects"),
            "{report:#}"
        );
    }
}

#[test]
fn the_report_names_the_side_that_changed_and_underlines_the_key() {
    let user = web(&reading_key("password"));
    let project = two_applications(
        &[&login("user: Tr0ub4dor, password: Tr0ub4dor")],
        &[&user],
        PRUNING,
    );
    let screen = || project.run("lint --from-git HEAD -q").screen();
    hold(&project, "two", &[&web(&reading_key("token"))]);
    let of_reference = screen();
    hold(&project, "two", &[&user]);
    hold(
        &project,
        "one",
        &[&login("user: Tr0ub4dor, passwd: Tr0ub4dor")],
    );
    let both = format!("{of_reference}\n{}", screen());
    assert!(!both.contains("Tr0ub4dor"));
    insta::assert_snapshot!(both);
}

#[test]
fn a_reference_to_something_from_outside_is_no_alarm() {
    let secret = core("Secret/db-login", "");
    let table = [
        ("hand-made", "hand-made"),
        ("db-logn", "db-logn"),
        ("hand-made", "another"),
        ("hand-made", "db-login-2"),
    ];
    for (before, after) in table {
        expect(
            commit(
                &[&secret, &web(&reading(before))],
                &[&secret, &web(&reading(after))],
            ),
            &[],
        );
    }
    expect(
        commit(&[&secret], &[&secret, &web(&reading("db-logn"))]),
        &["warning dangling-reference Deployment/web"],
    );
    expect(
        commit(
            &[&secret, &web(&reading("db-login"))],
            &[&secret, &web(&reading("unlike"))],
        ),
        &DANGLES,
    );
}

#[test]
fn two_overlays_with_the_same_objects_are_not_taken_for_a_change() {
    let in_shop = |text: String| text.replacen("metadata:\n", "metadata:\n  namespace: shop\n", 1);
    let project = two_applications(
        &[&core("Secret/db-login", ""), &web(&reading("db-login"))],
        &[&in_shop(web(&reading("db-logins")))],
        PRUNING,
    );
    assert!(
        alarms(&judge(&project))
            .iter()
            .all(|alarm| !alarm.contains("dangling"))
    );
}

#[test]
fn a_provider_whose_application_leaves_is_one_finding_for_all_of_its_users() {
    let job = workload("Job/seed", "", &reading("db-login"));
    let project = two_applications(
        &[&core("Secret/db-login", "")],
        &[&web(&reading("db-login")), &job],
        PRUNING,
    );
    project.write("apps.yaml", application("two", "", "two", PRUNING));
    std::fs::remove_dir_all(project.path("one")).unwrap();
    expect(
        judge(&project),
        &["warning dangling-reference Deployment/web"],
    );

    let chart = application("one", "", "one", "")
        .replace("path: one", "chart: vault, targetRevision: 1.0.0");
    project.write("chart.yaml", chart);
    assert!(findings(&judge(&project)).contains(&"note dangling-reference Deployment/web".into()));
}

#[test]
fn a_kind_dangles_once_no_application_has_its_crd() {
    let queue = object("example.com/v1", "Queue/orders", "", "");
    let project = two_applications(&[&definition("Queue")], &[&queue], PRUNING);
    hold(&project, "one", &[]);
    expect(
        judge(&project),
        &["warning dangling-reference Queue/orders"],
    );
    hold(&project, "two", &[&queue, &definition("Queue")]);
    expect(judge(&project), &[]);
}

#[test]
fn a_typo_on_the_controller_is_a_lockout_with_or_without_a_base_revision() {
    let account = core("ServiceAccount/argocd-controller", "");
    let with_account = |kind, name: &str| {
        controller(kind, "", "v3.1.0", "").replace(
            "spec: {containers",
            &format!("spec: {{serviceAccountName: {name}, containers"),
        )
    };
    let good = with_account("StatefulSet", "argocd-controller");
    let bad = with_account("StatefulSet", "argocd-controler");
    let lockout = ["error controller-lockout StatefulSet/argocd-application-controller"];
    expect(commit(&[&account, &good], &[&account, &bad]), &lockout);
    expect(crate::support::lint(&[&account, &bad], ""), &lockout);
    expect(
        crate::support::lint(
            &[&account, &with_account("StatefulSet", "from-outside")],
            "",
        ),
        &[],
    );

    let hand_made = commit(
        &[&account, &good],
        &[&account, &with_account("StatefulSet", "from-outside")],
    );
    expect(
        hand_made,
        &["error dangling-reference StatefulSet/argocd-application-controller"],
    );

    // The old pod of a Deployment stays until the new one is ready.
    let rolling =
        ["argocd-controller", "argocd-controler"].map(|name| with_account("Deployment", name));
    expect(
        commit(&[&account, &rolling[0]], &[&account, &rolling[1]]),
        &["error dangling-reference Deployment/argocd-application-controller"],
    );
}

#[test]
fn a_missing_claim_is_noted_beside_a_second_application() {
    let project = two_applications(&[&web(&mounting("files"))], &[], PRUNING);
    assert!(findings(&project.report("")).contains(&"note external-need Deployment/web".into()));
}

#[test]
fn a_hazard_of_a_rebuild_is_a_warning_only_in_the_commit_that_brings_it() {
    let secret = |wave| core("Secret/db-login", wave);
    let hook = |name: &str| workload(&format!("Job/{name}"), "PreSync", &reading("db-login"));
    let user = web(&reading("db-login"));
    expect(
        commit(&[&secret("")], &[&secret(""), &hook("migrate")]),
        &["warning need-in-later-phase Job/migrate"],
    );
    expect(
        commit(&[&secret(""), &user], &[&secret("1"), &user]),
        &["warning need-in-later-wave Deployment/web"],
    );
    expect(commit(&[&secret("1"), &user], &[&secret("2"), &user]), &[]);
    let report = commit(
        &[&secret(""), &hook("migrate-1")],
        &[&secret(""), &hook("migrate-2")],
    );
    assert_eq!(
        findings(&report)[0],
        "note need-in-later-phase Job/migrate-2"
    );
    expect(
        crate::support::upgrade(&[&secret("")], &[&secret(""), &hook("migrate")]),
        &[],
    );
}

#[test]
fn nobody_who_said_what_is_live_is_advised_to() {
    let project = Project::from_testdata("self-managed");
    assert!(project.run("lint argocd.yaml").out.contains("--from"));
    project.write("live.yaml", core("ConfigMap/other", ""));
    let report = project.report("argocd.yaml --from live.yaml");
    assert_eq!(items(&report["findings"])[0]["rule"], "controller-lockout");
    assert!(!report["findings"].to_string().contains("--from"));
}

#[test]
fn a_reference_is_followed_through_a_change_of_name_namespace_or_kind() {
    let secret = core("Secret/db-login", "");
    let other_user = workload("Deployment/other", "", &reading("db-login"));
    let user = web(&reading("db-login"));
    let table = [
        workload("Deployment/renamed", "", &reading("db-logn")),
        user.replacen("metadata:\n", "metadata:\n  namespace: elsewhere\n", 1),
        user.replace("secretRef", "configMapRef"),
    ];
    for after in table {
        let report = commit(
            &[&secret, &other_user, &user],
            &[&secret, &other_user, &after],
        );
        assert!(
            alarms(&report)[0].starts_with("error dangling-reference"),
            "{after}"
        );
    }
}

#[test]
fn a_slip_in_a_name_that_every_cluster_has_is_told() {
    let in_project = |name: &str| application("child", "", "two", &format!("project: {name}"));
    let judged = |name| alarms(&commit(&[&in_project("default")], &[&in_project(name)]));
    assert!(judged("defualt").contains(&"error dangling-reference Application/child".into()));
    assert!(
        !judged("retail")
            .iter()
            .any(|alarm| alarm.contains("dangling"))
    );
}

#[test]
fn the_last_key_is_missed_too_but_a_secret_that_was_always_empty_is_filled_by_something() {
    let user = web(&reading_key("password"));
    expect(
        commit(&[&login("password: a"), &user], &[&login(""), &user]),
        &DANGLES,
    );
    expect(commit(&[&login("")], &[&login(""), &user]), &[]);
}

#[test]
fn a_kind_that_a_rebuild_lacks_is_a_warning_only_in_the_overlay_that_the_commit_changes() {
    let package = object(
        "operators.coreos.com/v1alpha1",
        "Subscription/cert-manager",
        "",
        "spec: {name: cert-manager}",
    );
    let with_issuer = |at| {
        format!(
            "{package}---\n{}",
            object("cert-manager.io/v1", "Issuer/own", at, "")
        )
    };
    let project = Project::with(&[
        (
            "dev/all.yaml",
            &with_issuer("1,sync-options=SkipDryRunOnMissingResource=true"),
        ),
        ("prod/all.yaml", &with_issuer("1")),
    ]);
    project.commit();
    expect(judge(&project), &[]);
    project.write("dev/all.yaml", with_issuer("1"));
    expect(judge(&project), &["warning kind-not-served Issuer/own"]);
}
