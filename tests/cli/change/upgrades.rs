//! Updates that the API server refuses, or that never finish.

use super::*;
use crate::support::{lint, upgrade};

#[test]
fn each_further_immutable_field_is_known() {
    let table = [
        (
            "v1",
            "PersistentVolumeClaim/it",
            "spec: {dataSource: {kind: VolumeSnapshot, name: a}}",
            "spec: {}",
            false,
        ),
        (
            "v1",
            "PersistentVolumeClaim/it",
            "spec: {}",
            "spec: {dataSourceRef: {kind: VolumeSnapshot, name: a}}",
            true,
        ),
        (
            "v1",
            "PersistentVolume/it",
            "spec: {nfs: {path: /a}}",
            "spec: {nfs: {path: /b}}",
            true,
        ),
        (
            "v1",
            "PersistentVolume/it",
            "spec: {capacity: {storage: 1Gi}}",
            "spec: {capacity: {storage: 2Gi}}",
            false,
        ),
        (
            "v1",
            "ResourceQuota/it",
            "spec: {}",
            "spec: {scopes: [BestEffort]}",
            true,
        ),
        (
            "batch/v1",
            "Job/it",
            "spec: {}",
            "spec: {completions: 2}",
            true,
        ),
        (
            "batch/v1",
            "Job/it",
            "spec: {completionMode: Indexed, completions: 1}",
            "spec: {completionMode: Indexed, completions: 2}",
            false,
        ),
        (
            "storage.k8s.io/v1",
            "CSIDriver/it",
            "spec: {}",
            "spec: {attachRequired: false}",
            true,
        ),
        (
            "storage.k8s.io/v1",
            "CSIDriver/it",
            "spec: {}",
            "spec: {attachRequired: true}",
            false,
        ),
    ];
    for (version, id, old, new, is_refused) in table {
        let report = upgrade(
            &[&object(version, id, "", old)],
            &[&object(version, id, "", new)],
        );
        assert_eq!(alarms(&report).len(), usize::from(is_refused), "{id} {new}");
    }
}

#[test]
fn a_field_whose_live_value_is_sent_may_change() {
    let ignoring =
        "ignoreDifferences: [{kind: PersistentVolumeClaim, jsonPointers: [/spec/dataSourceRef]}]";
    for (options, count) in [("RespectIgnoreDifferences=true", 0), ("", 1)] {
        let project = two_applications(
            &[&claim("")],
            &[],
            &format!("{ignoring}, syncPolicy: {{syncOptions: [{options}]}}"),
        );
        hold(&project, "one", &[&claim("dataSourceRef: {name: a}")]);
        assert_eq!(alarms(&judge(&project)).len(), count);
    }
}

#[test]
fn a_job_that_stays_cannot_be_replaced_without_force() {
    let job = |at| workload("Job/seed", at, IDLE);
    expect(
        lint(&[&job("sync-options=Replace=true")], ""),
        &["warning immutable-field-changed Job/seed"],
    );
    expect(
        lint(&[&job("sync-options=Replace=true+Force=true")], ""),
        &[],
    );
    expect(lint(&[&job("PreSync,sync-options=Replace=true")], ""), &[]);
    expect(
        lint(
            &[&with_spec(
                &job("sync-options=Replace=true"),
                "ttlSecondsAfterFinished: 600",
            )],
            "",
        ),
        &[],
    );
}

#[test]
fn only_server_side_apply_keeps_the_settings_of_a_rolling_update() {
    let written = "strategy: {rollingUpdate: {maxSurge: 1}}";
    let table = [
        ("sync-options=ServerSideApply=true", "replicas: 1", 1),
        ("", "replicas: 1", 0),
        ("sync-options=ServerSideApply=true", written, 0),
    ];
    for (at, old, count) in table {
        let deployment = workload("Deployment/web", at, IDLE);
        let report = upgrade(
            &[&with_spec(&deployment, old)],
            &[&with_spec(&deployment, "strategy: {type: Recreate}")],
        );
        assert_eq!(alarms(&report).len(), count, "{at} {old}");
    }
}

#[test]
fn a_rolling_update_hangs_only_on_a_volume_that_cannot_be_shared() {
    let once = "accessModes: [ReadWriteOnce]";
    let table = [
        (once, "", "app:2", Some("warning")),
        (
            "accessModes: [ReadWriteOncePod]",
            "",
            "app:2",
            Some("error"),
        ),
        (once, "", "app", None),
        ("accessModes: [ReadWriteMany]", "", "app:2", None),
        (
            "accessModes: [ReadWriteOnce], storageClassName: local-path",
            "",
            "app:2",
            None,
        ),
        (
            "accessModes: [ReadWriteOnce], storageClassName: fast",
            "",
            "app:2",
            None,
        ),
        (
            once,
            "nodeSelector: {kubernetes.io/hostname: a}, ",
            "app:2",
            None,
        ),
    ];
    let class = object(
        "storage.k8s.io/v1",
        "StorageClass/fast",
        "",
        "provisioner: topolvm.io",
    );
    let later = core("ConfigMap/links", "1");
    for (spec, placing, image, severity) in table {
        let old = web(&format!("{placing}{}", mounting("files")));
        let new = old.replace("image: app", &format!("image: '{image}'"));
        let report = upgrade(
            &[&claim(spec), &old, &class],
            &[&claim(spec), &new, &class, &later],
        );
        let wanted = Vec::from_iter(
            severity.map(|severity| format!("{severity} single-node-claim Deployment/web")),
        );
        assert_eq!(alarms(&report), wanted, "{spec} {placing} {image}");
    }
    let old = web(&mounting("files"));
    let unawaited = upgrade(
        &[&claim(once), &old],
        &[&claim(once), &old.replace("image: app", "image: new")],
    );
    assert_eq!(
        findings(&unawaited),
        ["note single-node-claim Deployment/web"]
    );
}

#[test]
fn a_hook_that_is_deleted_only_on_success_is_noted() {
    for (policy, count) in [
        ("HookSucceeded", 1),
        ("HookSucceeded+HookFailed", 0),
        ("HookSucceeded+BeforeHookCreation", 0),
    ] {
        let job = workload(
            "Job/seed",
            &format!("PreSync,hook-delete-policy={policy}"),
            IDLE,
        );
        assert_eq!(findings(&lint(&[&job], "")).len(), count, "{policy}");
    }
}

#[test]
fn each_overlay_is_compared_with_its_own_earlier_self() {
    let of_class = |name: &str| claim(&format!("storageClassName: {name}"));
    let project = Project::with(&[
        ("dev/all.yaml", &of_class("slow")),
        ("prod/all.yaml", &of_class("fast")),
    ]);
    project.commit();
    project.write("test/all.yaml", of_class("none"));
    expect(judge(&project), &[]);
    project.write("prod/all.yaml", of_class("slow"));
    expect(
        judge(&project),
        &["error immutable-field-changed PersistentVolumeClaim/files"],
    );
}
