//! What the API server and Argo CD refuse.

use serde_json::Value;

use crate::support::manifests::{IDLE, application, object, with_spec, workload};
use crate::support::{Project, items, lint, string, upgrade};

const SERVER_SIDE: &str = "sync-options=ServerSideApply=true";

/// Each error and warning with its message and help.
fn said(report: Value) -> String {
    let alarms = items(&report["findings"])
        .iter()
        .filter(|finding| finding["severity"] != "note");
    let line = |finding: &Value| {
        ["severity", "message", "help"]
            .map(|field| string(&finding[field]))
            .join(" ")
    };
    alarms.map(line).collect::<Vec<_>>().join("\n")
}

/// `wanted` is a level and a part of the text, or empty for no finding.
#[track_caller]
fn check(report: Value, wanted: &str) {
    let text = said(report);
    let (level, part) = wanted.split_once(' ').unwrap_or_default();
    assert!(
        text.starts_with(level)
            && text.contains(part)
            && text.lines().count() == usize::from(!wanted.is_empty()),
        "wanted: {wanted}\n{text}"
    );
}

fn web(at: &str, container: &str) -> String {
    workload(
        "Deployment/web",
        at,
        &format!("containers: [{{name: main, image: app, {container}}}]"),
    )
}

#[test]
fn a_built_in_kind_is_checked_beyond_its_schema() {
    #[rustfmt::skip]
    let table = [
        ("env: [{name: A, value: 1}]", "error Put the value in quotes"),
        ("env: [{name: A, value: '1'}, {name: B, value: null}]", ""),
        ("envFrom: {secretRef: {name: a}}", "error must be a list, but is a map"),
        ("ports: [{containerPort: 70000}]", "error at most 65535"),
        ("ports: [{containerPort: 80, name: a}, {containerPort: 81, name: a}]", "error has `a` twice"),
        ("ports: [{containerPort: 80}, {containerPort: 80, protocol: UDP}]", ""),
        ("resources: {limits: {memory: 1GB}}", "error must be a quantity"),
        ("resources: {limits: {memory: 1Gi}, requests: {memory: 2e9}}", "error above its limit"),
        ("resources: {limits: {cpu: 1}, requests: {cpu: 1000m}}", ""),
        ("volumeMounts: [{name: data, mountPath: /data}]", "error names no volume"),
        ("livenessProbe: {periodSeconds: 1}", "error needs one of"),
        ("securityContext: {privileged: true, allowPrivilegeEscalation: false}", "error is not allowed with"),
        ("securityContext: {privileged: false, allowPrivilegeEscalation: false}", ""),
        ("livenessProbe: {successThreshold: 0, httpGet: {port: 80.0}}", ""),
("imagePullPolicy: always", "error must be one of"),
        ("imagePullPolicy: Weekly", "warning newer than wavelint"),
        ("resources: {limits: {memory: <path:vault#limit>}}", ""),
    ];
    for (container, wanted) in table {
        check(lint(&[&web("", container)], ""), wanted);
    }
    check(
        lint(&[&web("", "").replacen("app: web", "app: shop", 1)], ""),
        "error must match the labels",
    );
    check(
        lint(&[&web("", "").replace("name: web", "name: Web")], ""),
        "error `metadata.name`",
    );
}

#[test]
fn fields_that_contradict_each_other_are_refused() {
    let pod = |spec: &str| workload("Deployment/web", "", spec);
    let ports = |host| {
        pod(&format!(
            "hostNetwork: true, containers: [{{name: main, image: app, ports: [{{containerPort: 80, hostPort: {host}}}]}}]"
        ))
    };
    let init = |more| {
        pod(&format!(
            "initContainers: [{{name: init, image: app, readinessProbe: {{tcpSocket: {{port: 80}}}}, {more}}}], {IDLE}"
        ))
    };
    let autoscaler = |least| {
        let spec = format!(
            "spec: {{minReplicas: {least}, maxReplicas: 2, scaleTargetRef: {{kind: Deployment, name: web}}}}"
        );
        object("autoscaling/v2", "HorizontalPodAutoscaler/web", "", &spec)
    };
    let ingress = |host, backend| {
        let spec = format!(
            "spec: {{rules: [{{host: {host}, http: {{paths: [{{path: /, pathType: Prefix, backend: {{{backend}}}}}]}}}}]}}"
        );
        object("networking.k8s.io/v1", "Ingress/web", "", &spec)
    };
    let filled = |id, length| {
        object(
            "v1",
            id,
            SERVER_SIDE,
            &format!("data: {{a: {}}}", "a".repeat(length)),
        )
    };
    let backend = "service: {name: web, port: {number: 80}}";
    let secret = |key| {
        object(
            "v1",
            "Secret/login",
            "",
            &format!("type: kubernetes.io/basic-auth\nstringData: {{{key}: a}}"),
        )
    };
    #[rustfmt::skip]
    let table = [
        (web("", "resources: {requests: {example.com/gpu: 1}}"), "error needs a limit that equals it"),
        (web("", "resources: {requests: {example.com/gpu: 1}, limits: {example.com/gpu: 1}}"), ""),
        (ports(81), "error must equal `containerPort`"),
        (ports(80), ""),
        (init(""), "error for an init container"),
        (init("restartPolicy: Always"), ""),
        (autoscaler(3), "error must not be below `minReplicas`"),
        (autoscaler(2), ""),
        (ingress("10.0.0.1", backend), "error not an IP address"),
        (ingress("example.com", "serviceName: web, servicePort: 80"), "error needs one of"),
        (ingress("example.com", backend), ""),
        (secret("user"), "warning `username` or `password`"),
        (secret("username"), ""),
        (filled("ConfigMap/pages", 1 << 20), ""),
        (filled("ConfigMap/pages", (1 << 20) + 4), "error has 1025 KiB"),
        (filled("Secret/pages", (1 << 20) + 4), ""),
        (filled("Secret/pages", 2 << 20), "error has 1536 KiB"),
        (definition("").replace("shelves.example", "shelf.example"), "error `spec.names.plural`"),
    ];
    for (manifest, wanted) in table {
        check(lint(&[&manifest], ""), wanted);
    }
}

#[test]
fn an_update_is_refused_for_what_the_server_keeps_of_the_old_object() {
    let claim = |at, size| {
        let spec = format!(
            "spec: {{storageClassName: disk, accessModes: [ReadWriteOnce], resources: {{requests: {{storage: {size}}}}}}}"
        );
        object("v1", "PersistentVolumeClaim/data", at, &spec)
    };
    let with_class = |size, grows| {
        let fields = format!("provisioner: example.com/disk\nallowVolumeExpansion: {grows}");
        format!(
            "{}---\n{}",
            claim("", size),
            object("storage.k8s.io/v1", "StorageClass/disk", "", &fields)
        )
    };
    let service = |spec| {
        object(
            "v1",
            "Service/db",
            "",
            &format!("spec: {{ports: [{{port: 80}}], {spec}}}"),
        )
    };
    let settings = |value| {
        object(
            "v1",
            "ConfigMap/settings",
            "",
            &format!("immutable: true\ndata: {{a: \"{value}\"}}"),
        )
    };
    let replaced = claim("sync-options=Replace=true", "1Gi");
    let set = |kind, size| {
        let claims = format!(
            "volumeClaimTemplates: [{{kind: {kind}, metadata: {{name: data}}, spec: {{accessModes: [ReadWriteOnce], resources: {{requests: {{storage: {size}}}}}}}}}]"
        );
        with_spec(&workload("StatefulSet/db", "", IDLE), &claims)
    };
    let bound = replaced.replace("spec: {", "spec: {volumeName: disk, ");
    #[rustfmt::skip]
    let table = [
        (with_class("1Gi", false), with_class("2Gi", false), "error allowVolumeExpansion"),
        (with_class("1Gi", false), with_class("2Gi", true), ""),
        (claim("", "1Gi"), claim("", "2Gi"), ""),
        (claim("", "1Gi"), replaced, "warning `spec.volumeName`"),
        (bound.clone(), bound, ""),
        (set("Claim", "1Gi"), set("PersistentVolumeClaim", "1Gi"), ""),
        (set("Claim", "1Gi"), set("Claim", "2Gi"), "error `spec.volumeClaimTemplates`"),
        (service("clusterIP: None"), service("type: LoadBalancer"), "error `spec.clusterIP`"),
        (service(""), service("type: LoadBalancer"), ""),
        (settings("b\\n"), settings("b"), "error `data`"),
        (definition(""), definition("").replace("name: v1", "name: v2"), "error drops v1"),
    ];
    for (old, new, wanted) in table {
        check(upgrade(&[&old], &[&new]), wanted);
    }
}

#[test]
fn an_unknown_field_fails_only_on_the_server_side_and_only_if_it_cannot_be_new() {
    let table = [
        ("", "comand: [a]", "warning Did you mean `command`?"),
        ("", "nodeSelector: {a: b}", "warning one level up"),
        (
            "",
            "resources: {requests: {cpu: 1}}, limits: {cpu: 1}",
            "warning under `resources`",
        ),
        ("", "hibernation: deep", ""),
        (SERVER_SIDE, "comand: [a]", "error Did you mean `command`?"),
        (
            SERVER_SIDE,
            "hibernation: deep",
            "warning newer than wavelint",
        ),
    ];
    for (at, container, wanted) in table {
        check(lint(&[&web(at, container)], ""), wanted);
    }
}

#[test]
fn a_manifest_that_may_only_patch_an_object_need_not_be_whole() {
    let partial = |at| {
        object(
            "apps/v1",
            "Deployment/dns",
            at,
            "spec: {replicas: 3, selector: {matchLabels: {a: b}}}",
        )
    };
    check(
        lint(&[&partial("")], ""),
        "error `spec.template` of Deployment/dns is required",
    );
    check(
        lint(
            &[&partial("sync-options=ServerSideApply=true+Validate=false")],
            "",
        ),
        "",
    );
}

fn definition(spec: &str) -> String {
    let version = format!(
        "{{name: v1, served: true, storage: true, schema: {{openAPIV3Schema: {{type: object, properties: {{spec: {{type: object, {spec}}}}}}}}}}}"
    );
    let fields = format!(
        "spec: {{group: example.com, scope: Namespaced, names: {{kind: Shelf, plural: shelves}}, versions: [{version}]}}"
    );
    object(
        "apiextensions.k8s.io/v1",
        "CustomResourceDefinition/shelves.example.com",
        "",
        &fields,
    )
}

fn shelf(at: &str, spec: &str) -> String {
    object(
        "example.com/v1",
        "Shelf/fruit",
        at,
        &format!("spec: {{{spec}}}"),
    )
}

fn with_rule(rule: &str) -> String {
    definition(&format!(
        "properties: {{low: {{type: integer, default: 1}}, high: {{type: integer}}, namespace: {{type: string}}}}, x-kubernetes-validations: [{{rule: \"{rule}\", message: out of order}}]"
    ))
}

#[test]
fn a_custom_resource_is_checked_against_its_crd() {
    let keyed = "properties: {a: {type: array, x-kubernetes-list-type: map, x-kubernetes-list-map-keys: [id], items: {type: object, properties: {id: {type: string}}}}}";
    let either = "properties: {a: {type: string}, b: {type: string}}, oneOf: [{required: [a]}, {required: [b]}]";
    #[rustfmt::skip]
    let table = [
        (definition("required: [size], properties: {size: {type: integer}}"), "sise: 1", "error `sise` is not how it is spelt"),
        (definition("required: [size], properties: {size: {type: integer, default: 1}}"), "", ""),
        (definition("properties: {a: {type: string, pattern: '^x+$'}}"), "a: xz", "error must match"),
        (definition("properties: {a: {type: number, maximum: 2, exclusiveMaximum: true}}"), "a: 2", "error must be below 2"),
        (definition("properties: {a: {type: array, minItems: 1, items: {type: string}}}"), "a: []", "error at least 1"),
        (definition(keyed), "a: [{id: x}, {id: x}]", "error has `x` twice"),
        (definition(either), "a: x, b: z", "error one of the forms"),
        (definition(either), "b: z", ""),
        (with_rule("self.low <= self.high"), "high: 0", "error out of order"),
        (with_rule("self.low <= self.high"), "high: 1", ""),
        (with_rule("has(self.__namespace__) && self.__namespace__.matches('^a')"), "namespace: a", ""),
        (with_rule("self.__namespace__.matches('^a')"), "namespace: b", "error out of order"),
        (definition("properties: {a: {type: string, nullable: true}}, x-kubernetes-validations: [{rule: '!has(self.a)'}]"), "a: null", ""),
(definition("properties: {a: {type: string, format: byte, x-kubernetes-validations: [{rule: size(self) == 3}]}}"), "a: YWJj", ""),
(with_rule("noSuchFunction(self)"), "high: 1", ""),
    ];
    for (crd, spec, wanted) in table {
        check(lint(&[&crd, &shelf("", spec)], ""), wanted);
    }
}

#[test]
fn a_rule_that_would_take_too_much_is_passed_over() {
    let doubling = format!("size(['x']{}) == 0", ".map(a, a + a)".repeat(60));
    let nested = format!(
        "!{}true{}",
        "[0,1,2,3,4,5,6,7,8,9].all(a, ".repeat(12),
        ")".repeat(12)
    );
    for rule in [
        doubling,
        nested,
        format!("{}false{}", "(".repeat(1_500), ")".repeat(1_500)),
        format!("false{}", "||false".repeat(5_000)),
    ] {
        check(lint(&[&with_rule(&rule), &shelf("", "")], ""), "");
    }
}

#[test]
fn an_update_is_judged_by_the_crd_of_its_step() {
    let frozen = with_rule("self.low == oldSelf.low");
    check(
        upgrade(&[&frozen, &shelf("", "")], &[&frozen, &shelf("", "low: 2")]),
        "error its CRD forbids",
    );
    check(
        upgrade(&[&frozen, &shelf("", "")], &[&frozen, &shelf("", "low: 1")]),
        "",
    );

    let [narrow, wide] = ["", ", b: {type: string}"]
        .map(|more| definition(&format!("properties: {{a: {{type: string}}{more}}}")));
    let [plain, using] = ["a: x", "b: x"].map(|spec| shelf(SERVER_SIDE, spec));
    check(
        upgrade(&[&narrow, &plain], &[&wide, &using]),
        "warning the same sync adds to its CRD",
    );
    check(upgrade(&[&wide, &plain], &[&wide, &using]), "");

    let project = Project::with(&[("crd.yaml", &wide), ("shelf.yaml", &using)]);
    project.commit();
    project.write("crd.yaml", narrow);
    check(
        project.report("--from-git HEAD"),
        "error `spec.b` of Shelf/fruit is not a field",
    );
}

#[test]
fn an_update_is_compared_after_defaulting() {
    let job = |pod: &str| workload("Job/seed", "", pod);
    let suspended =
        |pod: &str| job(pod).replace("spec:\n  template", "spec:\n  suspend: true\n  template");
    let claim = |more: &str| {
        object(
            "v1",
            "PersistentVolumeClaim/data",
            "",
            &format!(
                "spec: {{accessModes: [ReadWriteOnce], resources: {{requests: {{storage: 1Gi}}}}, {more}}}"
            ),
        )
    };
    let set = workload("StatefulSet/db", "", IDLE);
    let placed = format!("nodeSelector: {{a: b}}, {IDLE}");
    let table = [
        (
            job(IDLE),
            job(
                "dnsPolicy: ClusterFirst, containers: [{name: main, image: app, imagePullPolicy: Always}]",
            ),
            "",
        ),
        (job(IDLE), job(&placed), "error `spec.template`"),
        (
            job(&format!("serviceAccountName: default, {IDLE}")),
            job(IDLE),
            "",
        ),
        (
            object("v1", "Service/db", "", "spec: {clusterIP: None}"),
            object("v1", "Service/db", "", "spec: {selector: {a: b}}"),
            "",
        ),
        (suspended(IDLE), suspended(&placed), ""),
        (
            claim("storageClassName: fast"),
            claim(""),
            "error `spec.storageClassName`",
        ),
        (
            claim(""),
            claim("volumeName: pv-1, volumeMode: Filesystem"),
            "",
        ),
        (
            set.clone(),
            set.replace("spec:\n  selector", "spec:\n  serviceName: db\n  selector"),
            "error `spec.serviceName`",
        ),
    ];
    for (old, new, wanted) in table {
        check(upgrade(&[&old], &[&new]), wanted);
    }
}

#[test]
fn argo_cd_refuses_an_application_before_any_download() {
    let chart = |file: &str| {
        format!(
            "{{repoURL: 'https://charts.example.com', chart: a, targetRevision: 1.0.0, helm: {{valueFiles: [{file}]}}}}"
        )
    };
    let lender = |more: &str| format!("{{repoURL: 'https://git.example.com/values.git', {more}}}");
    let table = [
        (
            format!("{}, {}", chart("$values/a.yaml"), lender("ref: values")),
            "",
        ),
        (
            format!("{}, {}", chart("$value/a.yaml"), lender("ref: values")),
            "error no source has that `ref`",
        ),
        (
            format!("{0}, {0}", lender("ref: values")),
            "error the same `ref`",
        ),
        (lender("ref: my.values"), "error other characters"),
        (
            lender("targetRevision: main"),
            "error neither `path` nor `chart`",
        ),
        (lender("path: /shop"), "error is absolute"),
        (
            format!(
                "{}, {}",
                lender("path: a, targetRevision: v1, helm: {valueFiles: [$v/a.yaml]}"),
                lender("ref: v")
            ),
            "warning two revisions",
        ),
    ];
    for (sources, wanted) in table {
        check(
            lint(
                &[&application(
                    "shop",
                    "",
                    "shop",
                    &format!("sources: [{sources}]"),
                )],
                "",
            ),
            wanted,
        );
    }
    let plain = application("shop", "", "shop", "");
    check(
        lint(
            &[&plain.replace("name: in-cluster", "name: a, server: b")],
            "",
        ),
        "error both by `name` and by `server`",
    );
    check(
        lint(&[&plain.replace("name: in-cluster, ", "")], ""),
        "error neither by `name`",
    );
    check(
        lint(
            &[&application(
                "shop",
                "",
                "shop",
                "retry: {limit: 3}, syncPolicy: {automated: {}}",
            )],
            "",
        ),
        "warning under `syncPolicy`",
    );
}
