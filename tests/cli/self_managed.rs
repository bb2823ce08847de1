//! An Argo CD that syncs itself.

use crate::support::manifests::*;
use crate::support::{Project, SELF_MANAGED, expect, findings, items, lint, string, upgrade};

const LOCKOUT: &[&str] = &["error controller-lockout StatefulSet/argocd-application-controller"];

fn example(text: &str, arguments: &str) -> serde_json::Value {
    Project::with(&[("old.yaml", SELF_MANAGED), ("new.yaml", text)])
        .report(&format!("new.yaml {arguments}"))
}

#[test]
fn the_controller_is_known_by_what_it_runs() {
    expect(example(SELF_MANAGED, ""), LOCKOUT);
    let renamed = SELF_MANAGED
        .replace("name: argocd-application-controller", "name: brain")
        .replace("quay.io/argoproj/argocd", "mirror.example.com/cd");
    expect(
        example(&renamed, ""),
        &["error controller-lockout StatefulSet/brain"],
    );
    expect(
        example(
            &SELF_MANAGED.replace(
                "/usr/local/bin/argocd-application-controller",
                "/bin/worker",
            ),
            "",
        ),
        &[],
    );
}

#[test]
fn the_race_ends_once_the_secret_is_live_or_another_argo_cd_syncs() {
    expect(example(SELF_MANAGED, "--from old.yaml"), &[]);
    expect(
        Project::with(&[
            ("a.yaml", SELF_MANAGED),
            (".wavelint.yaml", "argocd: {self-managed: false}"),
        ])
        .report(""),
        &[],
    );
    expect(
        example(
            &SELF_MANAGED.replace("kind: StatefulSet", "kind: Deployment"),
            "",
        ),
        &[],
    );
}

#[test]
fn a_plain_secret_is_safe_in_the_controllers_wave_and_fatal_after_it() {
    let controller = controller(
        "StatefulSet",
        "",
        "v3.1.0",
        "envFrom: [{secretRef: {name: it}}]",
    );
    expect(lint(&[&controller, &core("Secret/it", "")], ""), &[]);
    expect(
        lint(
            &[
                &controller,
                &workload("Deployment/a", "", &reading("it")),
                &core("Secret/it", "1"),
            ],
            "",
        ),
        LOCKOUT,
    );
}

#[test]
fn no_wave_guards_against_a_producer_with_no_health_check() {
    let vault = object(
        "secrets.hashicorp.com/v1beta1",
        "VaultStaticSecret/it",
        "-1",
        "spec: {destination: {name: it, create: true}}",
    );
    let report = lint(
        &[
            &controller(
                "StatefulSet",
                "",
                "v3.1.0",
                "envFrom: [{secretRef: {name: it}}]",
            ),
            &vault,
        ],
        "",
    );
    assert_eq!(report["findings"][0]["fixable"], false);
    let help = string(&report["findings"][0]["help"]);
    assert!(help.contains("no health check for VaultStaticSecret"));
    expect(report, LOCKOUT);
}

#[test]
fn a_live_policy_cuts_the_producer_off_until_it_is_replaced() {
    let policy = |at, types: &str| {
        object(
            "networking.k8s.io/v1",
            "NetworkPolicy/p",
            at,
            &format!("spec: {{podSelector: {{}}, policyTypes: [{types}]}}"),
        )
    };
    let maker = workload(
        "Deployment/redis",
        "-1",
        &running("argocd admin redis-initial-password"),
    );
    expect(
        upgrade(&[&policy("", "Egress")], &[&policy("", "Ingress"), &maker]),
        &["warning producer-cut-off Deployment/redis"],
    );
    expect(
        upgrade(
            &[&policy("", "Egress")],
            &[&policy("-1", "Ingress"), &maker],
        ),
        &[],
    );
}

#[test]
fn the_releases_whose_policy_blocks_redis_are_named() {
    let blocked = SELF_MANAGED.replace("policyTypes: [Ingress]", "policyTypes: [Ingress, Egress]");
    let help = |version: &str| {
        let report = example(&blocked, &format!("--argocd-version {version}"));
        report["findings"][1]["help"].to_string()
    };
    let affected = help("v2.11.1");
    assert!(affected.contains("Upgrade to v2.11.2"), "{affected}");
    let unaffected = help("v2.11.2");
    assert!(unaffected.contains("Allow egress"), "{unaffected}");
    assert!(!unaffected.contains("Upgrade"), "{unaffected}");
}

#[test]
fn restarts() {
    let server = workload(
        "Deployment/argocd-server",
        "",
        "containers: [{args: [argocd-server]}]",
    );
    let with = |at, command| {
        lint(
            &[
                &controller("StatefulSet", "", "v3.1.0", ""),
                &server,
                &workload("Job/x", at, &running(command)),
            ],
            "",
        )
    };
    let reported = &["warning restart-during-sync Job/x"];
    expect(
        with("PostSync", "kubectl rollout restart deploy argocd-server"),
        reported,
    );
    expect(
        with("", "kubectl rollout restart deploy argocd-server"),
        &[],
    );
    expect(
        with(
            "",
            "kubectl delete pod -l app=argocd-application-controller",
        ),
        reported,
    );
    expect(
        with(
            "PostSync",
            "kubectl -n other rollout restart deploy argocd-server",
        ),
        &[],
    );
    expect(
        with(
            "PostSync",
            "kubectl get deploy argocd-server -o yaml | kubectl replace --force -f -",
        ),
        reported,
    );
    expect(
        with(
            "",
            "kubectl scale sts/argocd-application-controller --replicas=0",
        ),
        &["error restart-during-sync Job/x"],
    );
}

/// An application controller with this many replicas. `more` holds any further fields of its container.
fn replicated(kind: &str, replicas: u8, version: &str, more: &str) -> String {
    with_spec(
        &controller(kind, "", version, more),
        &format!("replicas: {replicas}"),
    )
}

/// Asserts that an error or a warning about the documents has `wanted` in its message.
#[track_caller]
fn expect_message(documents: &[&str], wanted: &str) {
    let report = lint(documents, "");
    let is_reported = items(&report["findings"])
        .iter()
        .filter(|finding| finding["severity"] != "note")
        .any(|finding| string(&finding["message"]).contains(wanted));
    assert!(is_reported, "{:#}", report["findings"]);
}

#[test]
fn sharding() {
    const PROBE: &str = "readinessProbe: {httpGet: {path: /healthz}}";
    const DYNAMIC: &str =
        "env: [{name: ARGOCD_ENABLE_DYNAMIC_CLUSTER_DISTRIBUTION, value: 'true'}]";
    let sound = format!("{DYNAMIC}, {PROBE}");
    let from_params = "env: [{name: ARGOCD_CONTROLLER_REPLICAS, valueFrom: {configMapKeyRef: {name: params, key: shards}}}]";
    let dynamic = replicated("Deployment", 2, "v3.0.0", &sound);
    let counted = replicated("StatefulSet", 2, "v3.0.0", from_params);

    for harmless in [
        &dynamic,
        &counted,
        &replicated("Deployment", 1, "v2.14.9", &sound),
        &replicated("Deployment", 2, "latest", &sound),
        &replicated("StatefulSet", 0, "v3.0.0", &sound),
    ] {
        expect(lint(&[harmless], ""), &[]);
    }

    let old_release = replicated("Deployment", 2, "v2.14.9", &sound);
    expect_message(&[&old_release], "known bug");
    let wrong_kind = replicated("StatefulSet", 2, "v3.0.0", &sound);
    expect_message(&[&wrong_kind], "no Deployment named");
    let unprobed = replicated("Deployment", 2, "v3.0.0", DYNAMIC);
    expect_message(&[&unprobed], "no readiness probe");
    let rarely_probed = dynamic.replace("{httpGet", "{periodSeconds: 31, httpGet");
    expect_message(&[&rarely_probed], "loses its shard after 30 s");
    let account = core("ServiceAccount/default", "");
    expect_message(&[&dynamic, &account], "lacks permission to get deployments");
    let claims = core("ConfigMap/argocd-app-controller-shard-cm", "");
    expect_message(&[&dynamic, &claims], "is in Git");
    let not_dynamic = replicated("Deployment", 2, "v3.0.0", "");
    expect_message(&[&not_dynamic], "distribution is off");
    let uncounted = replicated("StatefulSet", 2, "v3.0.0", "");
    expect_message(&[&uncounted], "configured for one shard");
    let params = object("v1", "ConfigMap/params", "", "data: {shards: '3'}");
    expect_message(&[&counted, &params], "configured for 3 shards");
}

#[test]
fn server_side_apply_defeats_waves_in_some_releases() {
    let manifests = [
        &*core("ConfigMap/a", ""),
        &core("ConfigMap/b", "1,sync-options=ServerSideApply=true"),
    ];
    let on = |version: &str| lint(&manifests, &format!("--argocd-version {version}"));
    let defect = &["warning known-defect ConfigMap/b"];
    expect(on("2.9.3"), defect);
    expect(on("2.10.0"), &[]);
    expect(on("2.14.6"), defect);
    expect(on("2.14.7"), &[]);
}

#[test]
fn rolling_sync_steps() {
    let set = |generator: &str, steps: &str| {
        let template = "template: {metadata: {name: '{{stage}}', labels: {stage: '{{stage}}'}}}";
        let fields = format!(
            "spec: {{generators: [{generator}], {template}, strategy: {{type: RollingSync, rollingSync: {{steps: [{steps}]}}}}}}"
        );
        let manifest = object("argoproj.io/v1alpha1", "ApplicationSet/x", "", &fields);
        findings(&lint(&[&manifest], "")).join("")
    };
    let list = "{list: {elements: [{stage: dev}, {stage: prod}]}}";
    let dev = "{matchExpressions: [{key: stage, operator: In, values: [dev]}]}";
    let warning = "warning rolling-sync-steps ApplicationSet/x";
    assert_eq!(set(list, &format!("{dev}, {{}}")), "");
    assert_eq!(set(list, dev), warning);
    assert_eq!(set("{pullRequest: {}}", dev), "");
    assert_eq!(set(list, &format!("{dev}, {dev}, {{}}")), warning);
    assert_eq!(
        set(
            "{pullRequest: {}}",
            &dev.replace("key: stage", "key: region")
        ),
        warning
    );
    assert_eq!(set(list, &dev.replace("In", "Exists")), warning);
    assert_eq!(
        set(list, "{maxUpdate: 0}"),
        "note rolling-sync-steps ApplicationSet/x"
    );
}
