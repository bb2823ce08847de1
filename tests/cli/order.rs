//! Hazards inside one Application, each beside a near miss.

use crate::support::manifests::*;
use crate::support::{Project, alarms, expect, findings, lint, upgrade};

const STALLED: &[&str] = &["error need-in-later-wave Deployment/web"];
const MAY_STALL: &[&str] = &["warning need-in-later-wave Deployment/web"];

#[test]
fn every_way_in_which_a_pod_needs_an_object() {
    let mounting = |volume: &str| {
        format!(
            "volumes: [{{name: v, {volume}}}], containers: [{{volumeMounts: [{{name: v, mountPath: /v}}]}}]"
        )
    };
    let ways = [
        (
            "v1",
            "Secret",
            "containers: [{env: [{name: A, valueFrom: {secretKeyRef: {name: it, key: a}}}]}]"
                .to_string(),
        ),
        (
            "v1",
            "ConfigMap",
            format!(
                "initContainers: [{{restartPolicy: Always, envFrom: [{{configMapRef: {{name: it}}}}]}}], {IDLE}"
            ),
        ),
        ("v1", "Secret", mounting("secret: {secretName: it}")),
        (
            "v1",
            "ConfigMap",
            mounting("projected: {sources: [{configMap: {name: it, items: [{key: a}]}}]}"),
        ),
        (
            "v1",
            "PersistentVolumeClaim",
            mounting("persistentVolumeClaim: {claimName: it}"),
        ),
        (
            "v1",
            "ServiceAccount",
            format!("serviceAccountName: it, {IDLE}"),
        ),
        (
            "scheduling.k8s.io/v1",
            "PriorityClass",
            format!("priorityClassName: it, {IDLE}"),
        ),
        (
            "node.k8s.io/v1",
            "RuntimeClass",
            format!("runtimeClassName: it, {IDLE}"),
        ),
    ];
    for (api, kind, pod) in ways {
        let web = workload("Deployment/web", "", &pod);
        let at = |wave| object(api, &format!("{kind}/it"), wave, "");
        expect(lint(&[&web, &at("1")], ""), STALLED);
        expect(
            lint(&[&web, &at("0"), &core("ConfigMap/last", "1")], ""),
            &[],
        );
    }
}

#[test]
fn what_starts_no_pod_or_is_not_required_is_no_need() {
    let secret = core("Secret/it", "1");
    let web = workload("Deployment/web", "", &reading("it"));
    let cron = object(
        "batch/v1",
        "CronJob/web",
        "",
        &format!(
            "spec: {{jobTemplate: {{spec: {{template: {{spec: {{{}}}}}}}}}}}",
            reading("it")
        ),
    );
    let unmounted = workload(
        "Deployment/web",
        "",
        &format!("volumes: [{{name: v, secret: {{secretName: it}}}}], {IDLE}"),
    );
    for harmless in [
        web.replace("name: it}", "name: it, optional: yes}"),
        with_spec(&web, "replicas: 0"),
        cron,
        unmounted,
    ] {
        expect(lint(&[&harmless, &secret], ""), &[]);
    }
    let pulling = workload(
        "Deployment/web",
        "",
        &format!("imagePullSecrets: [{{name: it}}], {IDLE}"),
    );
    expect(lint(&[&pulling, &secret], ""), MAY_STALL);
}

#[test]
fn one_cause_is_one_finding_and_independent_causes_are_all_found() {
    let a = workload("Deployment/a", "", &reading("one"));
    let b = workload("Deployment/b", "", &reading("one"));
    let c = workload("Deployment/c", "", &reading("two"));
    let report = lint(
        &[
            &a,
            &b,
            &c,
            &core("Secret/one", "1"),
            &core("Secret/two", "2"),
        ],
        "",
    );
    assert_eq!(report["findings"][0]["related"][1]["name"], "b");
    expect(
        report,
        &[
            "error need-in-later-wave Deployment/a",
            "error need-in-later-wave Deployment/c",
        ],
    );
}

#[test]
fn a_certain_and_a_likely_lack_of_one_hook_are_one_finding() {
    let hook = workload(
        "Job/x",
        "PreSync",
        &format!("imagePullSecrets: [{{name: pull}}], {}", reading("it")),
    );
    expect(
        lint(
            &[&hook, &core("Secret/it", ""), &core("Secret/pull", "")],
            "",
        ),
        &["error need-in-later-phase Job/x"],
    );
}

#[test]
fn any_one_provider_in_time_is_enough() {
    let maker = |name: &str, at| {
        workload(
            &format!("Job/{name}"),
            at,
            &running("kubectl create secret generic it"),
        )
    };
    let web = workload("Deployment/web", "", &reading("it"));
    expect(lint(&[&web, &maker("late", "1")], ""), STALLED);
    expect(
        lint(&[&web, &maker("late", "1"), &maker("early", "-1")], ""),
        &[],
    );
}

#[test]
fn commands_that_make_objects() {
    let web = workload("Deployment/web", "", &reading("it"));
    let making = [
        "NAME=it; kubectl -n shop create secret tls \"$NAME\" --cert=c --key=k",
        "kubectl create secret generic it --dry-run=client -o yaml | kubectl apply -f -",
        "kubectl get secret it || oc create secret generic it",
        "cat <<EOF | kubectl apply -f -\napiVersion: v1\nkind: Secret\nmetadata:\n  name: it\nEOF",
    ];
    for script in making {
        expect(
            lint(&[&web, &workload("Job/make", "1", &running(script))], ""),
            STALLED,
        );
    }
    for script in [
        "kubectl create secret generic it --dry-run=client",
        "echo kubectl create secret generic it",
        "kubectl -n other create secret generic it",
    ] {
        expect(
            lint(&[&web, &workload("Job/make", "1", &running(script))], ""),
            &[],
        );
    }
}

#[test]
fn waits_in_commands() {
    let service = service("db", "");
    let database = workload("StatefulSet/db", "1", IDLE);
    let scripts = [
        ("until nc -zw 3 db 5432; do sleep 1; done", STALLED),
        (
            "while ! curl -fsS -o /dev/null http://db.shop.svc.cluster.local:80/up; do :; done",
            STALLED,
        ),
        (
            "while [ \"$(curl -s -w '%{http_code}' db.shop)\" != 200 ]; do sleep 1; done",
            STALLED,
        ),
        (
            "while true; do if pg_isready --host=db; then break; fi; done",
            STALLED,
        ),
        (
            "wait_for() { until (echo > /dev/tcp/$1/$2); do sleep 1; done; }\nwait_for db 5432\necho up",
            STALLED,
        ),
        (
            "for host in cache db; do until wget -qO- $host; do sleep 1; done; done",
            STALLED,
        ),
        (
            "timeout 300 kubectl rollout status sts/db; echo done",
            STALLED,
        ),
        ("kubectl wait --for=condition=ready pod -l app=db", STALLED),
        (
            "for i in 1 2 3; do nc -z db 5432 && break; done; exec migrate",
            MAY_STALL,
        ),
        (
            "for i in 1 2 3; do nc -z db 5432 && break; done; echo go",
            &[],
        ),
        ("curl -s db; echo done", &[]),
        ("nc -z db 5432 || true", &[]),
        (
            "# until nc -z db 5432\necho 'until nc -z db 5432; do :; done'",
            &[],
        ),
        ("until nc -z db.example.com 5432; do sleep 1; done", &[]),
        ("until nslookup db; do sleep 1; done", &[]),
    ];
    for (script, wanted) in scripts {
        let web = workload("Deployment/web", "", &running(script));
        let report = lint(&[&web, &service, &database], "");
        assert_eq!(alarms(&report), wanted, "{script}");
    }
}

#[test]
fn a_wait_in_a_mounted_script_with_a_host_from_the_environment() {
    let script = object(
        "v1",
        "ConfigMap/scripts",
        "",
        "data: {wait.sh: 'until redis-cli -h $HOST ping; do sleep 1; done', HOST: db}",
    );
    let init = "command: [/bin/sh, /opt/wait.sh], envFrom: [{configMapRef: {name: scripts}}], volumeMounts: [{name: v, mountPath: /opt}]";
    let web = workload(
        "Deployment/web",
        "",
        &format!(
            "volumes: [{{name: v, configMap: {{name: scripts}}}}], initContainers: [{{{init}}}], {IDLE}"
        ),
    );
    expect(lint(&[&web, &script, &service("db", "1")], ""), STALLED);
    expect(
        lint(
            &[&web, &script, &service("db", ""), &core("Secret/last", "1")],
            "",
        ),
        &[],
    );
}

#[test]
fn a_pod_that_polls_its_own_service_is_no_cycle_but_two_that_poll_each_other_are() {
    let polling = |name: &str, host: &str| {
        workload(
            &format!("Deployment/{name}"),
            "",
            &running(&format!("until nc -z {host} 80; do :; done")),
        )
    };
    expect(lint(&[&polling("a", "a"), &service("a", "")], ""), &[]);
    expect(
        lint(
            &[
                &polling("a", "b"),
                &polling("b", "a"),
                &service("a", ""),
                &service("b", ""),
            ],
            "",
        ),
        &["error dependency-cycle Deployment/a"],
    );
}

#[test]
fn migrations_that_run_after_their_waiter() {
    let web = workload(
        "Deployment/web",
        "",
        &format!("initContainers: [{{name: wait-for-migrations, image: app}}], {IDLE}"),
    );
    expect(
        lint(
            &[
                &web,
                &workload("Job/migrate", "helm.sh/hook=post-install", IDLE),
            ],
            "",
        ),
        &["warning need-in-later-phase Deployment/web"],
    );
    expect(
        lint(&[&web, &workload("Job/migrate", "Sync", IDLE)], ""),
        &[],
    );
}

#[test]
fn operators_make_objects_under_their_own_names() {
    let producers = [
        (
            "external-secrets.io/v1",
            "ExternalSecret/x",
            "spec: {target: {name: made}}",
            "made",
        ),
        ("bitnami.com/v1alpha1", "SealedSecret/x", "", "x"),
        (
            "cert-manager.io/v1",
            "Certificate/x",
            "spec: {secretName: made}",
            "made",
        ),
        ("postgresql.cnpg.io/v1", "Cluster/x", "", "x-app"),
        (
            "kafka.strimzi.io/v1beta2",
            "KafkaUser/x",
            "spec: {authentication: {type: tls}}",
            "x",
        ),
        (
            "acid.zalan.do/v1",
            "postgresql/x",
            "spec: {users: {shop_owner: []}}",
            "shop-owner.x.credentials.postgresql.acid.zalan.do",
        ),
        (
            "postgres-operator.crunchydata.com/v1beta1",
            "PostgresCluster/x",
            "",
            "x-pguser-x",
        ),
        (
            "db.example.com/v1",
            "Claim/x",
            "spec: {writeConnectionSecretToRef: {name: made}}",
            "made",
        ),
        (
            "elasticsearch.k8s.elastic.co/v1",
            "Elasticsearch/x",
            "",
            "x-es-elastic-user",
        ),
    ];
    for (api, id, fields, secret) in producers {
        let producer = object(api, id, "1", fields);
        expect(
            lint(
                &[&producer, &workload("Deployment/web", "", &reading(secret))],
                "",
            ),
            STALLED,
        );
        expect(
            lint(
                &[
                    &producer,
                    &workload("Deployment/web", "", &reading("other")),
                ],
                "",
            ),
            &[],
        );
    }
    let merging = object(
        "external-secrets.io/v1",
        "ExternalSecret/x",
        "1",
        "spec: {target: {creationPolicy: Merge}}",
    );
    expect(
        lint(
            &[&merging, &workload("Deployment/web", "", &reading("x"))],
            "",
        ),
        &[],
    );
}

#[test]
fn a_certificate_needs_its_issuers_solver_credentials() {
    let solver = "spec: {acme: {solvers: [{dns01: {cloudflare: {apiTokenSecretRef: {name: dns, key: token}}}}]}}";
    let issuer = object("cert-manager.io/v1", "Issuer/acme", "-1", solver);
    let certificate = |at| {
        object(
            "cert-manager.io/v1",
            "Certificate/web",
            at,
            "spec: {issuerRef: {name: acme}}",
        )
    };
    expect(
        lint(&[&issuer, &certificate(""), &core("Secret/dns", "1")], ""),
        &["warning need-in-later-wave Certificate/web"],
    );
    expect(
        lint(&[&issuer, &certificate("1"), &core("Secret/dns", "1")], ""),
        &[],
    );
}

#[test]
fn copies_into_other_namespaces() {
    let source = |pattern: &str| {
        core(
            "Secret/it",
            &format!("1,replicator.v1.mittwald.de/replicate-to={pattern}"),
        )
        .replace("name: it", "name: it\n  namespace: hub")
    };
    let web = workload("Deployment/web", "", &reading("it"));
    expect(lint(&[&web, &source("sh.*")], ""), STALLED);
    expect(lint(&[&web, &source("billing")], ""), &[]);
}

#[test]
fn a_kind_gates_only_from_the_version_that_checks_it() {
    let route = object(
        "gateway.networking.k8s.io/v1",
        "HTTPRoute/web",
        "",
        "spec: {rules: [{backendRefs: [{name: web}]}]}",
    );
    expect(
        lint(&[&route, &service("web", "1")], "--argocd-version v3.1.0"),
        &["error need-in-later-wave HTTPRoute/web"],
    );
    expect(
        lint(&[&route, &service("web", "1")], "--argocd-version v3.0.9"),
        &[],
    );
}

#[test]
fn health_checked_objects_ahead_of_their_target() {
    let web = workload("Deployment/web", "1", IDLE);
    let ahead = [
        (
            "autoscaling/v2",
            "HorizontalPodAutoscaler/it",
            "spec: {scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: web}}",
        ),
        (
            "apiregistration.k8s.io/v1",
            "APIService/it",
            "spec: {service: {name: web, namespace: shop}}",
        ),
    ];
    for (api, id, fields) in ahead {
        expect(
            lint(
                &[&object(api, id, "", fields), &web, &service("web", "")],
                "",
            ),
            &[&format!("error need-in-later-wave {id}")],
        );
        expect(
            lint(
                &[&object(api, id, "1", fields), &web, &service("web", "")],
                "",
            ),
            &[],
        );
    }
    let ingress = object(
        "networking.k8s.io/v1",
        "Ingress/it",
        "",
        "spec: {ingressClassName: public}",
    );
    let class = object(
        "networking.k8s.io/v1",
        "IngressClass/public",
        "",
        "spec: {controller: k8s.io/ingress-nginx}",
    );
    let nginx = |at| {
        workload(
            "Deployment/nginx",
            at,
            "containers: [{image: mirror.example.com/ingress-nginx/controller:v1}]",
        )
    };
    expect(
        lint(&[&ingress, &class, &nginx("1")], ""),
        &["error need-in-later-wave Ingress/it"],
    );
    expect(lint(&[&ingress, &class, &nginx("0"), &web], ""), &[]);
}

#[test]
fn a_claim_ahead_of_its_pod_blocks_only_if_it_binds_late() {
    let class = |mode: &str| {
        object(
            "storage.k8s.io/v1",
            "StorageClass/disk",
            "-1",
            &format!("volumeBindingMode: {mode}"),
        )
    };
    let claim = object(
        "v1",
        "PersistentVolumeClaim/data",
        "",
        "spec: {storageClassName: disk}",
    );
    let web = workload(
        "Deployment/web",
        "1",
        &format!("volumes: [{{name: v, persistentVolumeClaim: {{claimName: data}}}}], {IDLE}"),
    );
    expect(
        lint(&[&class("WaitForFirstConsumer"), &claim, &web], ""),
        &["error gate-never-opens PersistentVolumeClaim/data"],
    );
    expect(lint(&[&class("Immediate"), &claim, &web], ""), &[]);
}

#[test]
fn only_an_awaited_step_is_a_gate() {
    let paused = with_spec(&workload("Deployment/web", "", IDLE), "paused: true");
    let blocked = &["error gate-never-opens Deployment/web"];
    expect(lint(&[&paused], ""), &[]);
    expect(lint(&[&paused, &workload("Job/x", "Sync", IDLE)], ""), &[]);
    expect(
        lint(&[&paused, &workload("Job/x", "SyncFail", IDLE)], ""),
        &[],
    );
    expect(
        lint(&[&paused, &workload("Job/x", "PostSync", IDLE)], ""),
        blocked,
    );
    expect(
        lint(
            &[
                &paused,
                &workload("Job/x", "Sync", IDLE),
                &workload("Job/z", "SyncFail", IDLE),
            ],
            "",
        ),
        blocked,
    );
    expect(
        upgrade(&[&paused, &core("ConfigMap/old", "1")], &[&paused]),
        blocked,
    );
}

#[test]
fn helm_hooks_and_weights() {
    let job = |at| workload("Job/x", at, &reading("it"));
    expect(
        lint(
            &[&job("helm.sh/hook=pre-upgrade"), &core("Secret/it", "-5")],
            "",
        ),
        &["error need-in-later-phase Job/x"],
    );
    expect(
        lint(&[&job("helm.sh/hook=test"), &core("Secret/it", "5")], ""),
        &[],
    );
    expect(
        lint(
            &[
                &job("helm.sh/hook=pre-install,Skip"),
                &core("Secret/it", "5"),
            ],
            "",
        ),
        &[],
    );
    expect(
        lint(&[&job(""), &core("Secret/it", "helm.sh/hook-weight=1")], ""),
        &["error need-in-later-wave Job/x"],
    );
    expect(
        lint(
            &[&job(""), &core("Secret/it", "helm.sh/hook-weight=1,0")],
            "",
        ),
        &[],
    );
}

#[test]
fn webhooks_match_by_rule_and_selector() {
    let hook = |more: &str| {
        let rules = "rules: [{apiGroups: [''], resources: [configmaps], operations: [CREATE]}]";
        let fields = format!(
            "webhooks: [{{clientConfig: {{service: {{name: guard, namespace: shop}}}}, {rules}, {more}}}]"
        );
        object(
            "admissionregistration.k8s.io/v1",
            "ValidatingWebhookConfiguration/guard",
            "-1",
            &fields,
        )
    };
    let with = |more: &str, backend_at| {
        lint(
            &[
                &hook(more),
                &service("guard", ""),
                &workload("Deployment/guard", backend_at, IDLE),
                &core("ConfigMap/it", ""),
            ],
            "",
        )
    };
    expect(with("", "1"), &["error webhook-not-ready ConfigMap/it"]);
    expect(
        with("matchConditions: [{expression: x}]", "1"),
        &["warning webhook-not-ready ConfigMap/it"],
    );
    let other_namespace = "namespaceSelector: {matchExpressions: [{key: kubernetes.io/metadata.name, operator: NotIn, values: [shop]}]}";
    for exempt in [
        "failurePolicy: Ignore",
        "objectSelector: {matchLabels: {checked: 'yes'}}",
        other_namespace,
    ] {
        expect(with(exempt, "1"), &[]);
    }
    assert_eq!(
        findings(&with("", "0")),
        ["note webhook-not-ready ConfigMap/it"]
    );
}

#[test]
fn without_a_destination_a_reference_by_namespace_tells_it() {
    let api = object(
        "apiregistration.k8s.io/v1",
        "APIService/it",
        "",
        "spec: {service: {name: web, namespace: metrics}}",
    );
    let report =
        |flags| Project::with(&[("a.yaml", &api), ("b.yaml", &service("web", "1"))]).report(flags);
    expect(report(""), &["error need-in-later-wave APIService/it"]);
    expect(report("-n other"), &[]);
}

#[test]
fn certgen_needs_the_webhook_that_it_patches() {
    let patch = |at| {
        workload(
            "Job/patch",
            at,
            "containers: [{image: kube-webhook-certgen, args: [patch, --webhook-name=guard]}]",
        )
    };
    let webhook = object(
        "admissionregistration.k8s.io/v1",
        "ValidatingWebhookConfiguration/guard",
        "",
        "",
    );
    expect(
        lint(&[&patch("PreSync"), &webhook], ""),
        &["error need-in-later-phase Job/patch"],
    );
    expect(lint(&[&patch("PostSync"), &webhook], ""), &[]);
}

#[test]
fn kinds_from_packages() {
    let package = object(
        "operators.coreos.com/v1alpha1",
        "Subscription/kafka",
        "",
        "spec: {name: strimzi-kafka-operator}",
    );
    let kafka = |at| object("kafka.strimzi.io/v1beta2", "Kafka/main", at, "");
    expect(
        lint(&[&package, &kafka("1")], ""),
        &["error kind-not-served Kafka/main"],
    );
    expect(
        lint(&[&package, &kafka("")], ""),
        &["warning kind-not-served Kafka/main"],
    );
    expect(
        lint(
            &[
                &package,
                &kafka("1,sync-options=SkipDryRunOnMissingResource=true"),
            ],
            "",
        ),
        &[],
    );
    expect(
        lint(
            &[
                &package,
                &object("monitoring.coreos.com/v1", "ServiceMonitor/x", "1", ""),
            ],
            "",
        ),
        &[],
    );
    expect(
        lint(
            &[&package, &object("example.com/v1", "Queue/x", "1", "")],
            "",
        ),
        &["warning kind-not-served Queue/x"],
    );
}

#[test]
fn what_is_live_bites_only_on_a_rebuild_unless_a_key_is_new() {
    let secret = |keys: &str| object("v1", "Secret/it", "", &format!("stringData: {{{keys}}}"));
    let hook = |key: &str| {
        workload(
            "Job/x",
            "PreSync",
            &format!(
                "containers: [{{env: [{{name: A, valueFrom: {{secretKeyRef: {{name: it, key: {key}}}}}}}]}}]"
            ),
        )
    };
    assert_eq!(
        findings(&upgrade(
            &[&secret("a: x")],
            &[&secret("a: x, b: x"), &hook("a")]
        )),
        ["note need-in-later-phase Job/x"]
    );
    expect(
        upgrade(&[&secret("a: x")], &[&secret("a: x, b: x"), &hook("b")]),
        &["error need-in-later-phase Job/x"],
    );
}

#[test]
fn immutable_fields() {
    let set = workload("StatefulSet/it", "", IDLE);
    let changes = [
        (set.clone(), set.replace("app: it", "app: it, tier: db")),
        (
            set.clone(),
            with_spec(&set, "podManagementPolicy: Parallel"),
        ),
        (
            set.clone(),
            with_spec(&set, "volumeClaimTemplates: [{metadata: {name: data}}]"),
        ),
        (
            object("v1", "ConfigMap/it", "", "immutable: true\ndata: {a: x}"),
            object("v1", "ConfigMap/it", "", "immutable: true\ndata: {a: z}"),
        ),
        (
            object(
                "v1",
                "PersistentVolumeClaim/it",
                "",
                "spec: {storageClassName: a}",
            ),
            object(
                "v1",
                "PersistentVolumeClaim/it",
                "",
                "spec: {storageClassName: b}",
            ),
        ),
    ];
    for (old, new) in changes {
        assert!(
            findings(&upgrade(&[&old], &[&new]))[0].starts_with("error immutable-field-changed"),
            "{new}"
        );
        expect(upgrade(&[&new], &[&new]), &[]);
    }
    expect(
        upgrade(
            &[&set],
            &[&with_spec(&set, "podManagementPolicy: OrderedReady")],
        ),
        &[],
    );
}

#[test]
fn a_dump_has_defaults_and_prunes_nothing() {
    let dumped = |text: String| text.replacen("metadata:\n", "metadata:\n  uid: a1\n", 1);
    let job = dumped(workload(
        "Job/it",
        "",
        "dnsPolicy: ClusterFirst, containers: [{name: main, image: app, imagePullPolicy: Always}]",
    ));
    let live = [&*job, &dumped(core("Secret/by-hand", ""))];
    expect(
        upgrade(
            &live,
            &[
                &workload("Job/it", "", IDLE),
                &workload("Deployment/web", "", &reading("by-hand")),
            ],
        ),
        &[],
    );
    expect(
        upgrade(
            &live,
            &[&workload("Job/it", "", &IDLE.replace("app", "app:2"))],
        ),
        &["error immutable-field-changed Job/it"],
    );
}

#[test]
fn hook_namespaces_and_claims_are_recreated_by_default() {
    expect(
        lint(
            &[
                &core("Namespace/shop", "PreSync"),
                &core("ConfigMap/it", ""),
            ],
            "",
        ),
        &["warning hook-deleted-in-use Namespace/shop"],
    );
    expect(
        lint(
            &[
                &core("Namespace/shop", "PreSync,hook-delete-policy=HookFailed"),
                &core("ConfigMap/it", ""),
            ],
            "",
        ),
        &[],
    );
    let web = workload(
        "Deployment/web",
        "",
        &format!("volumes: [{{name: v, persistentVolumeClaim: {{claimName: data}}}}], {IDLE}"),
    );
    expect(
        lint(&[&core("PersistentVolumeClaim/data", "PreSync"), &web], ""),
        &["error hook-deleted-in-use PersistentVolumeClaim/data"],
    );
}

#[test]
fn quantities_and_secret_values_are_compared_by_value() {
    let job = |cpu: &str| {
        workload(
            "Job/it",
            "",
            &format!("containers: [{{resources: {{limits: {{cpu: {cpu}}}}}}}]"),
        )
    };
    let claim = |size: &str| {
        object(
            "v1",
            "PersistentVolumeClaim/it",
            "",
            &format!("spec: {{resources: {{requests: {{storage: {size}}}}}}}"),
        )
    };
    let secret = |data: &str| object("v1", "Secret/it", "", &format!("immutable: true\n{data}"));
    let rows = [
        (job("500m"), job("0.5"), job("1")),
        (claim("1Gi"), claim("2048Mi"), claim("1G")),
        (
            secret("data: {a: eA==}"),
            secret("stringData: {a: x}"),
            secret("stringData: {a: z}"),
        ),
    ];
    for (old, allowed, refused) in rows {
        expect(upgrade(&[&old], &[&allowed]), &[]);
        assert!(
            findings(&upgrade(&[&old], &[&refused]))[0]
                .starts_with("error immutable-field-changed"),
            "{refused}"
        );
    }
}

#[test]
fn a_migration_needs_the_database_in_its_address() {
    let with = |name: &str, container: &str| {
        let hook = workload(
            &format!("Job/{name}"),
            "PreSync",
            &format!("containers: [{{{container}}}]"),
        );
        lint(
            &[
                &hook,
                &service("db", ""),
                &workload("StatefulSet/db", "", IDLE),
            ],
            "",
        )
    };
    let from_variable = "env: [{name: DB_HOST, value: db}]";
    expect(
        with(
            "it",
            "image: flyway, args: ['-url=jdbc:postgresql://db:5432/shop']",
        ),
        &["warning need-in-later-phase Job/it"],
    );
    expect(
        with("migrate", from_variable),
        &["warning need-in-later-phase Job/migrate"],
    );
    expect(with("assets", from_variable), &[]);
}

#[test]
fn a_headless_service_resolves_only_with_a_ready_pod() {
    let web = workload(
        "Deployment/web",
        "",
        &running("until nslookup db; do :; done"),
    );
    let database = workload("StatefulSet/db", "1", IDLE);
    let headless = |more: &str| {
        service("db", "").replace("spec: {", &format!("spec: {{clusterIP: None, {more}"))
    };
    expect(lint(&[&web, &database, &headless("")], ""), STALLED);
    expect(
        lint(
            &[
                &web,
                &database,
                &headless("publishNotReadyAddresses: true, "),
            ],
            "",
        ),
        &[],
    );
}

#[test]
fn a_hook_needs_the_verb_that_this_release_adds() {
    let rbac = |verbs: &str| {
        let role = object(
            "rbac.authorization.k8s.io/v1",
            "Role/it",
            "",
            &format!("rules: [{{apiGroups: [apps], resources: [deployments], verbs: [{verbs}]}}]"),
        );
        let binding = object(
            "rbac.authorization.k8s.io/v1",
            "RoleBinding/it",
            "",
            "roleRef: {kind: Role, name: it}\nsubjects: [{kind: ServiceAccount, name: it}]",
        );
        [role, binding, core("ServiceAccount/it", "")].join("---\n")
    };
    let hook = workload(
        "Job/x",
        "PreSync",
        &format!(
            "serviceAccountName: it, {}",
            running("kubectl patch deploy web -p {}")
        ),
    );
    expect(
        upgrade(&[&rbac("get")], &[&rbac("get, patch"), &hook]),
        &["error need-in-later-phase Job/x"],
    );
    expect(
        upgrade(&[&rbac("patch")], &[&rbac("get, patch"), &hook]),
        &[],
    );
}

#[test]
fn a_hook_takes_the_secret_that_it_owns_with_it() {
    let with = |policy: &str| {
        let fields = format!("spec: {{target: {{creationPolicy: {policy}}}}}");
        let hook = object(
            "external-secrets.io/v1",
            "ExternalSecret/it",
            "PreSync,hook-delete-policy=HookSucceeded",
            &fields,
        );
        lint(
            &[&hook, &workload("Deployment/web", "", &reading("it"))],
            "",
        )
    };
    expect(
        with("Owner"),
        &["warning hook-deleted-in-use ExternalSecret/it"],
    );
    expect(with("Orphan"), &[]);
}

#[test]
fn what_cannot_wait_is_fixed_with_a_strictly_earlier_wave() {
    let pairs = [
        (
            object(
                "v1",
                "Pod/it",
                "0",
                &format!("spec: {{priorityClassName: high, {IDLE}}}"),
            ),
            object("scheduling.k8s.io/v1", "PriorityClass/high", "5", ""),
        ),
        (
            object(
                "external-secrets.io/v1",
                "ExternalSecret/it",
                "0",
                "spec: {secretStoreRef: {name: s}}",
            ),
            object("external-secrets.io/v1", "SecretStore/s", "5", ""),
        ),
    ];
    for (user, supplier) in pairs {
        let report = lint(&[&user, &supplier, &core("ConfigMap/last", "9")], "");
        assert_eq!(report["findings"][0]["waves"][0]["to"], -1, "{user}");
    }
}

#[test]
fn spellings() {
    for key in [
        "argocd.argoproj.io/syncwave",
        "argocd.argproj.io/sync-wave",
        "argoproj.io/sync-wave",
        "argocd.argoproj.io/hook-weight",
        "helm.sh/hook-wieght",
    ] {
        expect(
            lint(&[&core("ConfigMap/it", &format!("{key}=1"))], ""),
            &["warning misspelt-annotation ConfigMap/it"],
        );
    }
    for key in [
        "argocd.argoproj.io/compare-options",
        "helm.sh/hook-output-log-policy",
        "helm.sh/chart",
        "example.com/hook",
        "workflows.argoproj.io/hook",
    ] {
        expect(lint(&[&core("ConfigMap/it", &format!("{key}=1"))], ""), &[]);
    }
    let report = lint(
        &[&core(
            "ConfigMap/it",
            "sync-options=Prune=false+replace = true",
        )],
        "",
    );
    assert_eq!(report["findings"][0]["help"], "Write `Replace=true`.");
}

#[test]
fn a_new_operator_needs_only_a_rule_file() {
    let manifests = [
        object(
            "tokens.example.com/v1",
            "Token/ci",
            "1",
            "spec: {target: ci-token}",
        ),
        workload("Deployment/web", "", &reading("ci-token")),
    ];
    let project = Project::with(&[("app.yaml", &manifests.join("---\n"))]);
    expect(project.report("app.yaml"), &[]);
    project.write(".wavelint.yaml", "rule-files: [tokens.yaml]");
    project.write("tokens.yaml", "version: 1\nname: tokens\nkinds:\n  - group: tokens.example.com\n    kinds: [Token]\n    makes:\n      - {kind: Secret, name: \"{spec.target}\"}\n");
    expect(project.report("app.yaml"), STALLED);

    project.edit("tokens.yaml", "target}", "target");
    let unclosed = project.run("lint app.yaml").screen();
    project.edit("tokens.yaml", "makes", "maks");
    let misspelt = project.run("lint app.yaml").screen();
    insta::assert_snapshot!(format!("{unclosed}\n{misspelt}"));
}

#[test]
fn a_duplicate_is_reported_when_the_note_about_its_stall_is_not() {
    let pod = "containers: [{envFrom: [{secretRef: {name: new}}, {secretRef: {name: old}}]}]";
    let report = upgrade(
        &[&core("Secret/old", "")],
        &[
            &workload("Job/setup", "PreSync", pod),
            &core("Secret/new", "PreSync"),
            &core("Secret/new", ""),
            &core("Secret/old", "PreSync"),
            &core("Secret/old", ""),
        ],
    );
    expect(
        report,
        &[
            "error duplicate-resource Job/setup",
            "warning duplicate-resource Secret/old",
        ],
    );
}

#[test]
fn a_main_container_counts_when_it_is_an_alias_of_an_init_container() {
    let container = "{args: [argocd-application-controller], envFrom: [{secretRef: {name: key}}]}";
    let pod = format!("initContainers: [&both {container}], containers: [*both]");
    expect(
        lint(&[&workload("StatefulSet/argo", "", &pod)], ""),
        &["warning missing-argocd-secret StatefulSet/argo"],
    );
}

#[test]
fn a_role_does_not_grant_a_resource_that_a_rule_file_calls_cluster_scoped() {
    let rbac = "rbac.authorization.k8s.io/v1";
    let documents = [
        core("ServiceAccount/probe", ""),
        object(
            rbac,
            "Role/probe",
            "",
            "rules: [{verbs: [get], apiGroups: [''], resources: [nodes]}]",
        ),
        object(
            rbac,
            "RoleBinding/probe",
            "",
            "roleRef: {kind: Role, name: probe}\nsubjects: [{kind: ServiceAccount, name: probe}]",
        ),
        workload(
            "Job/probe",
            "Sync",
            "serviceAccountName: probe, containers: [{command: [probe]}]",
        ),
    ];
    let rule_file = "version: 1
name: probe
kinds: [{kinds: [nodes], cluster-scoped: true}]
tools: [{programs: [probe], commands: [{api: [{verb: get, resource: nodes}]}]}]";
    let project = Project::with(&[
        ("a.yaml", &documents.join("---\n")),
        ("probe.yaml", rule_file),
        (".wavelint.yaml", "rule-files: [probe.yaml]"),
    ]);
    expect(
        project.report("a.yaml -n shop"),
        &["warning producer-not-permitted Job/probe"],
    );
}
