//! `wavelint triage` on a dump with one fault of each kind.

use crate::support::{Project, findings, rule_of};

/// The rule of each finding in the dump.
fn rules_found(project: &Project) -> Vec<String> {
    let report = project.run("triage stuck.yaml --format json").json();
    findings(&report)
        .iter()
        .map(|finding| rule_of(finding).to_string())
        .collect()
}

/// Lists `-rule` for what is no longer found after the edits, and `+rule` for what is newly found.
fn effect_of(edits: &[(&str, &str)]) -> String {
    let project = Project::from_testdata("dumps");
    let before = rules_found(&project);
    for (from, to) in edits {
        project.edit("stuck.yaml", from, to);
    }
    let after = rules_found(&project);
    let mut changes = Vec::new();
    for rule in &before {
        if !after.contains(rule) {
            changes.push(format!("-{rule}"));
        }
    }
    for rule in &after {
        if !before.contains(rule) {
            changes.push(format!("+{rule}"));
        }
    }
    changes.join(" ")
}

#[test]
fn the_report() {
    insta::assert_snapshot!(
        Project::from_testdata("dumps")
            .run("triage stuck.yaml")
            .screen()
    );
}

#[test]
fn a_dump_of_a_real_control_plane_is_accounted_for() {
    insta::assert_snapshot!(
        Project::from_testdata("dumps")
            .run("triage control-plane.yaml")
            .screen()
    );
}

#[test]
fn each_state_of_an_application_is_told_with_its_next_step_and_no_value() {
    let running = |start: &str| {
        format!(
            "reconciledAt: '2026-01-01T12:00:00Z', operationState: {{phase: Running, startedAt: '2026-01-01T{start}:00Z', message: waiting for healthy state of apps/Deployment/web}}"
        )
    };
    let failed = |message: &str| format!("operationState: {{phase: Failed, message: '{message}'}}");
    let table = [
        (running("10:00"), 1, "Terminate the sync"),
        (running("11:58"), 0, "warning[stuck-application]"),
        (failed("`helm template . --set db.password=hunter2 --include-crds` failed: no widgets"), 1, "failed: no widgets"),
        (failed("spec.uid: field is immutable"), 1, "Only if the resource holds no data"),
        ("conditions: [{type: SyncError, message: auto-sync will wipe out all resources}]".into(), 1, "allowEmpty"),
        (failed("metadata.annotations: Too long"), 1, "ServerSideApply=true"),
        (failed("error when patching {\"data\":{\"a\":\"hunter2\"}}: out of widgets"), 1, "does not know this cause"),
        ("conditions: [{type: ComparisonError, message: 'cannot reach https://me:hunter2@git.example.com'}]".into(), 1, "cannot be synced"),
        ("health: {status: Degraded}".into(), 1, "is Degraded"),
        (failed("old") + ", sync: {status: Synced}, health: {status: Healthy}", 0, "0 errors, 0 warnings"),
    ];
    for (status, code, words) in table {
        let dump = crate::support::manifests::object(
            "argoproj.io/v1alpha1",
            "Application/shop",
            "",
            &format!("status: {{{status}}}"),
        );
        let run = Project::with(&[("dump.yaml", &dump)]).run("triage dump.yaml");
        let text = run.out.split_whitespace().collect::<Vec<_>>().join(" ");
        assert!(
            run.code == code && text.contains(words) && !text.contains("hunter2"),
            "{}",
            run.screen()
        );
    }
}

#[test]
fn a_stuck_deletion_and_a_failed_application_set_are_told() {
    let deleted_at = |time: &str| {
        format!(
            "kind: Application, metadata: {{name: shop, deletionTimestamp: '2026-01-01T{time}:00Z'}}, status: {{reconciledAt: '2026-01-01T12:00:00Z'}}"
        )
    };
    let set = |status: &str| {
        format!(
            "kind: ApplicationSet, metadata: {{name: all}}, status: {{conditions: [{{type: ErrorOccurred, status: '{status}'}}]}}"
        )
    };
    for (fields, expected) in [
        (
            deleted_at("10:00"),
            "error stuck-application Application/shop",
        ),
        (
            deleted_at("11:59"),
            "warning stuck-application Application/shop",
        ),
        (set("True"), "error stuck-application ApplicationSet/all"),
        (set("False"), ""),
    ] {
        let dump = format!("{{apiVersion: argoproj.io/v1alpha1, {fields}}}");
        let report = Project::with(&[("dump.yaml", &dump)])
            .run("triage dump.yaml --format json")
            .json();
        assert_eq!(findings(&report).join(""), expected);
    }
}

#[test]
fn the_table_in_the_docs_is_the_data_that_triage_uses() {
    let read = |file| std::fs::read_to_string(crate::support::repository_file(file)).unwrap();
    let data: serde_json::Value = serde_yaml::from_str(&read("rules/symptoms.yaml")).unwrap();
    let known = Project::new().run("rules").out;
    let mut table = String::new();
    for symptom in data["symptoms"].as_array().unwrap() {
        let rules: Vec<&str> = symptom["rules"]
            .as_array()
            .into_iter()
            .flatten()
            .filter_map(|rule| rule.as_str())
            .collect();
        assert!(
            rules.iter().all(|rule| known.contains(&format!("{rule} "))),
            "{rules:?}"
        );
        let rules: Vec<String> = rules.iter().map(|rule| format!("`{rule}`")).collect();
        table += &format!(
            "| {} | {} | {} |\n",
            symptom["see"].as_str().unwrap(),
            symptom["step"].as_str().unwrap(),
            rules.join(", ")
        );
    }
    assert!(
        read("docs/stuck-sync.md").contains(&format!("--- |\n{table}\n")),
        "{table}"
    );
}

#[test]
fn health_is_stale_only_if_the_workload_is_healthy() {
    assert_eq!(
        effect_of(&[("availableReplicas: 2", "availableReplicas: 1")]),
        "-stale-health"
    );
    assert_eq!(
        effect_of(&[("observedGeneration: 7", "observedGeneration: 6")]),
        "-stale-health +cluster-controller-behind"
    );
}

#[test]
fn a_pod_that_waits_for_something_else_lacks_no_secret() {
    assert_eq!(
        effect_of(&[(
            "secret \"argocd-redis\" not found",
            "Back-off pulling image"
        )]),
        "-controller-missing-secret"
    );
    assert_eq!(
        effect_of(&[(
            "secret \"argocd-redis\" not found",
            "couldn't find key auth in Secret argocd/argocd-redis"
        )]),
        ""
    );
}

#[test]
fn shard_claims() {
    let claimed = ("controller-old", "controller-b");
    assert_eq!(effect_of(&[claimed]), "-shard-unclaimed");
    assert_eq!(effect_of(&[claimed, ("09:59:58", "09:58:00")]), "");
    assert_eq!(effect_of(&[("controller-old", "")]), "");
}

#[test]
fn pending_is_right_while_the_application_is_out_of_sync() {
    assert_eq!(
        effect_of(&[("sync: {status: Synced}", "sync: {status: OutOfSync}")]),
        "-rollout-stuck-pending"
    );
}

#[test]
fn a_later_object_that_is_already_live_holds_nothing_up() {
    assert_eq!(
        effect_of(&[(
            "status: OutOfSync, syncWave: 1, health: {status: Missing}",
            "status: Synced, syncWave: 1"
        )]),
        "-waiting-on-later-wave"
    );
}

#[test]
fn manifests_are_no_dump_and_the_suggested_command_reads_no_secret() {
    let project = Project::from_testdata("self-managed");
    assert_eq!(project.run("triage argocd.yaml").code, 2);
    let help = project.run("triage --help").out;
    let command = &help[help.find("kinds=").unwrap()..];
    assert!(command.contains("kubectl get -A -o yaml $kinds"), "{help}");
    assert!(!command.to_lowercase().contains("secret"), "{help}");
}
