//! A rebuild converges only if nothing is unexplained, and `lint` says what the rebuild finds.

use crate::rebuild::{AUTOMATED, automated, repository};
use crate::support::manifests::*;
use crate::support::{Project, items, string};

/// The verdict, and then each thing that must be there first.
fn verdict(project: &Project) -> String {
    let report = project.run("plan --bootstrap --format json").json();
    let mut words = string(&report["bootstrap"]["verdict"]).to_string();
    for seed in items(&report["bootstrap"]["seed"]) {
        words += &format!(", {}/{}", string(&seed["kind"]), string(&seed["name"]));
    }
    words
}

fn shop(manifests: Vec<String>) -> Project {
    repository(&[automated("shop", "")], &[("shop", manifests)])
}

#[test]
fn a_misspelt_key_of_a_plain_secret_must_be_there_first() {
    for (key, expected) in [
        ("password", "converges"),
        ("pasword", "converges, Secret/login"),
    ] {
        let pod = format!(
            "containers: [{{name: main, image: app, env: [{{name: P, valueFrom: {{secretKeyRef: {{name: login, key: {key}}}}}}}]}}]"
        );
        let secret = object("v1", "Secret/login", "", "stringData: {password: x}");
        assert_eq!(
            verdict(&shop(vec![secret, workload("Deployment/web", "", &pod)])),
            expected
        );
    }
}

#[test]
fn a_crd_without_its_controller_explains_nothing() {
    let definition = object(
        "apiextensions.k8s.io/v1",
        "CustomResourceDefinition/sealedsecrets.bitnami.com",
        "-1",
        "spec: {group: bitnami.com, names: {kind: SealedSecret, plural: sealedsecrets}, scope: Namespaced, versions: [{name: v1alpha1, served: true, storage: true}]}",
    );
    let sealed = object("bitnami.com/v1alpha1", "SealedSecret/login", "", "");
    let mut manifests = vec![
        definition,
        sealed,
        workload("Deployment/web", "", &reading("login")),
    ];
    assert!(verdict(&shop(manifests.clone())).starts_with("converges, controller/"));
    let pod = "containers: [{name: main, image: bitnami/sealed-secrets-controller:0.27.0}]";
    manifests.push(workload("Deployment/sealer", "", pod));
    assert_eq!(verdict(&shop(manifests)), "converges");
}

#[test]
fn the_service_of_a_webhook_must_be_there_first() {
    let hooks = "webhooks: [{name: a.example.com, sideEffects: None, admissionReviewVersions: [v1], clientConfig: {service: {name: guard, namespace: shop}}, \
         rules: [{apiGroups: [apps], apiVersions: [v1], operations: [CREATE], resources: [statefulsets]}]}]";
    let webhook = object(
        "admissionregistration.k8s.io/v1",
        "ValidatingWebhookConfiguration/guard",
        "",
        hooks,
    );
    let mut manifests = vec![webhook, workload("StatefulSet/db", "1", IDLE)];
    assert_eq!(
        verdict(&shop(manifests.clone())),
        "converges, Service/guard"
    );
    manifests.extend([service("guard", ""), workload("Deployment/guard", "", IDLE)]);
    assert_eq!(verdict(&shop(manifests)), "converges");
}

#[test]
fn the_driver_of_a_storage_class_must_be_there_first() {
    let class = object(
        "storage.k8s.io/v1",
        "StorageClass/fast",
        "",
        "provisioner: disks.example.com",
    );
    let claim = object(
        "v1",
        "PersistentVolumeClaim/files",
        "",
        "spec: {storageClassName: fast, accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}",
    );
    let mut manifests = vec![class, claim];
    assert_eq!(
        verdict(&shop(manifests.clone())),
        "converges, CSIDriver/disks.example.com"
    );
    manifests.push(object(
        "storage.k8s.io/v1",
        "CSIDriver/disks.example.com",
        "",
        "",
    ));
    assert_eq!(verdict(&shop(manifests)), "converges");
}

#[test]
fn a_child_outside_the_namespace_of_argo_cd_is_never_synced() {
    for (home, expected) in [
        ("shop", "converges"),
        ("argocd", "unknown"),
        ("cargo", "unknown"),
    ] {
        let project = shop(vec![core("ConfigMap/a", "")]);
        project.edit(
            "root.yaml",
            "name: root\n",
            &format!("name: root\n  namespace: {home}\n"),
        );
        assert_eq!(verdict(&project), expected, "{home}");
    }
}

#[test]
fn a_namespace_that_a_sibling_creates_may_come_too_late() {
    for (retries, expected) in [(0, "unknown"), (5, "converges")] {
        let policy = format!("syncPolicy: {{automated: {{}}, retry: {{limit: {retries}}}}}");
        let apps = [
            automated("maker", ""),
            application("user", "", "user", &policy),
        ];
        let project = repository(
            &apps.map(|app| app.replace("namespace: shop", "namespace: team")),
            &[
                ("maker", vec![core("ConfigMap/a", "")]),
                ("user", vec![core("ConfigMap/b", "")]),
            ],
        );
        assert_eq!(verdict(&project), expected, "{retries} retries");
    }
}

#[test]
fn applications_in_a_hidden_folder_leave_the_verdict_open() {
    let project = Project::with(&[
        (
            ".argocd/apps.yaml",
            &application("shop", "", "shop", AUTOMATED),
        ),
        ("shop/all.yaml", &core("ConfigMap/a", "")),
    ]);
    assert_eq!(verdict(&project), "unknown");
}

/// Each Application waits in its first wave for a Secret that the other applies in its second.
fn deadlocked() -> Project {
    let waiting = |own: &str, other: &str| {
        vec![
            workload(&format!("Deployment/{own}"), "", &reading(other)),
            core(&format!("Secret/{own}"), "1"),
        ]
    };
    repository(
        &[automated("shop", ""), automated("blog", "")],
        &[
            ("shop", waiting("shop", "blog")),
            ("blog", waiting("blog", "shop")),
        ],
    )
}

#[test]
fn a_stall_of_the_rebuild_is_a_finding_that_can_be_hidden() {
    let project = deadlocked();
    assert_eq!(
        project.alarms("."),
        ["error rebuild-stalls Deployment/blog"]
    );
    assert_eq!(
        project.report(".")["findings"][0]["location"]["file"],
        "blog/all.yaml"
    );
    project.run("lint --write-baseline known.json");
    assert_eq!(project.run("lint --baseline known.json").code, 0);
    project.write(
        ".wavelint.yaml",
        "ignore: [{rule: rebuild-stalls, resource: Deployment/shop, reason: known}]",
    );
    assert_eq!(project.run("lint").code, 0);
    assert_eq!(verdict(&project), "stalls");
}

#[test]
fn no_level_in_the_config_changes_a_verdict() {
    let late = shop(vec![
        workload("Deployment/web", "", &reading("db")),
        core("Secret/db", "1"),
    ]);
    let misspelt = shop(vec![core("ConfigMap/a", "syncwave=1")]);
    for (project, expected) in [
        (late, "stalls"),
        (deadlocked(), "stalls"),
        (misspelt, "converges"),
    ] {
        for level in ["off", "note", "warning", "error"] {
            let rules = format!(
                "need-in-later-wave: {level}, rebuild-stalls: {level}, misspelt-annotation: {level}"
            );
            project.write(".wavelint.yaml", format!("rules: {{{rules}}}"));
            assert_eq!(verdict(&project), expected, "{level}");
        }
    }
}
