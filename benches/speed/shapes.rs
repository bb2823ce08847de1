//! Inputs in which many objects are related to many others, so that careless code takes quadratic time.

use crate::inputs::application;

/// The path and text of each file.
type Files = Vec<(String, String)>;

pub struct Shape {
    pub name: &'static str,
    /// Makes the input with so many workloads.
    pub files: fn(usize) -> Files,
}

pub const ALL: [Shape; 9] = [
    Shape {
        name: "Applications that each need a Secret of the next wave",
        files: chained_applications,
    },
    Shape {
        name: "Workloads that each wait for one in the next wave",
        files: |count| one_file(count, |n| waiting_workload(n, n, n + 1)),
    },
    Shape {
        name: "Workloads that wait for each other in one cycle",
        files: |count| one_file(count, |n| waiting_workload(n, 0, (n + 1) % count)),
    },
    Shape {
        name: "A webhook on all workloads for every ten of them",
        files: |count| one_file(count, behind_broad_webhooks),
    },
    Shape {
        name: "A webhook for the namespace of each workload",
        files: |count| one_file(count, behind_own_webhook),
    },
    Shape {
        name: "A NetworkPolicy on all pods for each workload",
        files: |count| one_file(count, with_broad_policy),
    },
    Shape {
        name: "The same, where each workload waits for the one before",
        files: |count| one_file(count, waiting_under_broad_policy),
    },
    Shape {
        name: "The same, where one of the policies blocks the API server",
        files: |count| one_file(count, behind_one_block),
    },
    Shape {
        name: "A webhook on all workloads for every ten, with its backend in the same wave",
        files: |count| {
            one_file(count, |n| {
                behind_broad_webhooks(n).replace("sync-wave: '0'", "sync-wave: '1'")
            })
        },
    },
];

fn one_file(count: usize, part: impl Fn(usize) -> String) -> Files {
    vec![("all.yaml".into(), (0..count).map(part).collect())]
}

fn object(api_version: &str, kind: &str, name: &str, namespace: &str, wave: usize) -> String {
    format!(
        "---
apiVersion: {api_version}
kind: {kind}
metadata:
  name: {name}
  namespace: {namespace}
  annotations: {{argocd.argoproj.io/sync-wave: '{wave}'}}
"
    )
}

/// A Deployment and its Service. `first` holds further fields of its init container.
fn workload(name: &str, namespace: &str, wave: usize, first: &str) -> String {
    let deployment = object("apps/v1", "Deployment", name, namespace, wave);
    let service = object("v1", "Service", name, namespace, wave);
    format!(
        "{deployment}spec:
  selector: {{matchLabels: {{app: {name}}}}}
  template:
    metadata: {{labels: {{app: {name}}}}}
    spec:
      initContainers: [{{name: first, image: tools, {first}}}]
      containers: [{{name: app, image: app}}]
{service}spec: {{selector: {{app: {name}}}, ports: [{{port: 80}}]}}
"
    )
}

fn chained_applications(count: usize) -> Files {
    let source = |path: &str| format!("{{repoURL: https://git.example.com/ops.git, path: {path}}}");
    let settings = object("v1", "ConfigMap", "argocd-cm", "argocd", 0)
        + "data: {resource.customizations.health.argoproj.io_Application: return obj.status.health}\n";
    let mut files = vec![
        ("root.yaml".into(), application(count, &source("apps"))),
        ("apps/settings.yaml".into(), settings),
    ];
    for n in 0..count {
        let name = format!("app-{n}");
        let child = object("argoproj.io/v1alpha1", "Application", &name, "argocd", n);
        let spec = format!(
            "spec: {{project: default, destination: {{name: in-cluster}}, source: {}}}\n",
            source(&name)
        );
        let reads_next = format!("envFrom: [{{secretRef: {{name: app-{}}}}}]", n + 1);
        let content =
            workload(&name, "shop", 0, &reads_next) + &object("v1", "Secret", &name, "shop", 0);
        files.push((format!("apps/{n}.yaml"), child + &spec));
        files.push((format!("{name}/all.yaml"), content));
    }
    files
}

fn waiting_workload(n: usize, wave: usize, awaited: usize) -> String {
    let wait = format!("command: [sh, -c, 'until nc -z app-{awaited} 80; do sleep 1; done']");
    workload(&format!("app-{n}"), "shop", wave, &wait)
}

/// A webhook on Deployments, with its backend in the wave before.
fn webhook(n: usize, namespace_selector: &str) -> String {
    let name = format!("hook-{n}");
    let configuration = object(
        "admissionregistration.k8s.io/v1",
        "ValidatingWebhookConfiguration",
        &name,
        "hooks",
        1,
    );
    let backend = workload(&name, "hooks", 0, "");
    format!(
        "{backend}{configuration}webhooks:
- name: {name}.example.com
  admissionReviewVersions: [v1]
  sideEffects: None
  clientConfig: {{service: {{name: {name}, namespace: hooks}}}}
  namespaceSelector: {namespace_selector}
  rules: [{{operations: [CREATE], apiGroups: [apps], apiVersions: [v1], resources: [deployments]}}]
"
    )
}

fn behind_broad_webhooks(n: usize) -> String {
    let mut text = workload(&format!("app-{n}"), "shop", 2, "");
    if n.is_multiple_of(10) {
        text += &webhook(n, "{}");
    }
    text
}

fn behind_own_webhook(n: usize) -> String {
    let name = format!("app-{n}");
    let selector = format!("{{matchLabels: {{kubernetes.io/metadata.name: {name}}}}}");
    workload(&name, &name, 2, "") + &webhook(n, &selector)
}

fn with_broad_policy(n: usize) -> String {
    let name = format!("app-{n}");
    let calls_api = format!("command: [kubectl, create, secret, generic, {name}]");
    workload(&name, "shop", 0, &calls_api)
        + &object("networking.k8s.io/v1", "NetworkPolicy", &name, "shop", 0)
        + "spec: {podSelector: {}, egress: [{ports: [{port: 6443}]}]}\n"
}

fn behind_one_block(n: usize) -> String {
    let rules = if n == 0 {
        "egress: [{ports: [{port: 53}]}]"
    } else {
        "ingress: []"
    };
    with_broad_policy(n).replace("egress: [{ports: [{port: 6443}]}]", rules)
}

fn waiting_under_broad_policy(n: usize) -> String {
    waiting_workload(n, 0, n.saturating_sub(1))
        + &object(
            "networking.k8s.io/v1",
            "NetworkPolicy",
            &format!("app-{n}"),
            "shop",
            0,
        )
        + "spec: {podSelector: {}, ingress: [{from: [{podSelector: {}}]}]}\n"
}
