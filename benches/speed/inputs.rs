//! Generated manifests for the benchmark.

const EXAMPLE: &str = include_str!("../../testdata/self-managed/argocd.yaml");

/// A file shaped like Argo CD's install: 1.25 MB, 94% of it CRD schemas.
pub fn install() -> String {
    let mut text = EXAMPLE.to_string();
    text += &workloads(70_000);
    for name in ["a", "b", "c"] {
        text += &large_crd(name);
    }
    text
}

pub fn large_crd(name: &str) -> String {
    let mut text = format!(
        "---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: things.{name}.example.com
spec:
  group: {name}.example.com
  names: {{kind: Thing, plural: things}}
  scope: Namespaced
  versions:
  - name: v1
    served: true
    storage: true
    schema:
      openAPIV3Schema:
        type: object
        properties:
"
    );
    let pad = " ".repeat(20);
    for n in 0..2900 {
        text += &format!("{pad}field{n}:\n");
        text += &format!("{pad}  description: What this field is for, in one line.\n");
        text += &format!("{pad}  type: string\n");
    }
    text
}

/// At least `bytes` of Deployments with many settings, each with its Service, account and ConfigMap.
pub fn workloads(bytes: usize) -> String {
    let mut text = String::new();
    let mut n = 0;
    while text.len() < bytes {
        text += &workload(&format!("app-{n}"));
        n += 1;
    }
    text
}

fn workload(name: &str) -> String {
    let metadata = format!(
        "metadata:
  labels:
    app.kubernetes.io/name: {name}
  name: {name}"
    );
    let mut text = format!(
        "---
apiVersion: v1
kind: ServiceAccount
{metadata}
---
apiVersion: v1
kind: ConfigMap
{metadata}
data:
  level: info
---
apiVersion: v1
kind: Service
{metadata}
spec:
  ports:
  - port: 80
  selector:
    app: {name}
---
apiVersion: apps/v1
kind: Deployment
{metadata}
spec:
  selector:
    matchLabels:
      app: {name}
  template:
    metadata:
      labels:
        app: {name}
    spec:
      serviceAccountName: {name}
      containers:
      - name: app
        image: registry.example.com/app:1.0.0
        args:
        - /usr/local/bin/app
        env:
"
    );
    for setting in 0..30 {
        text += &format!(
            "        - name: APP_SETTING_NUMBER_{setting}
          valueFrom:
            configMapKeyRef:
              key: app.setting.number.{setting}
              name: {name}
              optional: true
"
        );
    }
    text
}

/// Groups of four objects in one namespace. Ten groups share a wave, each polls the Service of the one before it,
/// and every tenth has its Secret a wave too late.
pub fn crowd(objects: usize) -> String {
    (0..objects / 4).map(crowd_group).collect()
}

fn crowd_group(n: usize) -> String {
    let wave = n / 10;
    let secret_wave = if n % 10 == 9 { wave + 1 } else { wave };
    let metadata = crowd_metadata(n, wave);
    let secret_metadata = crowd_metadata(n, secret_wave);
    let selector = format!("{{part-of: crowd, app: app-{n}}}");
    let previous = n.saturating_sub(1);
    format!(
        "---
apiVersion: v1
kind: Secret
{secret_metadata}
stringData:
  token: example
---
apiVersion: v1
kind: Service
{metadata}
spec:
  selector: {selector}
  ports:
  - port: 80
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
{metadata}
spec:
  podSelector:
    matchLabels: {selector}
  ingress:
  - from: [{{podSelector: {{}}}}]
---
apiVersion: apps/v1
kind: Deployment
{metadata}
spec:
  selector:
    matchLabels: {selector}
  template:
    metadata:
      labels: {selector}
    spec:
      initContainers:
      - name: wait
        image: busybox
        command: [sh, -c, 'until nc -z app-{previous} 80; do sleep 1; done']
      containers:
      - name: app
        image: registry.example.com/app:1.0.0
        envFrom:
        - secretRef:
            name: app-{n}
"
    )
}

fn crowd_metadata(n: usize, wave: usize) -> String {
    format!(
        "metadata:
  name: app-{n}
  namespace: crowd
  annotations:
    argocd.argoproj.io/sync-wave: \"{wave}\""
    )
}

/// The path and text of each file in a repository of a hundred Applications with thirty files each.
pub fn repository(is_kustomized: bool) -> Vec<(String, String)> {
    let crowd = crowd(3000);
    let documents: Vec<&str> = crowd.split("---\n").skip(1).collect();
    let mut files = Vec::new();
    for (app, chunk) in documents.chunks(30).enumerate() {
        let mut names = Vec::new();
        for (n, document) in chunk.iter().enumerate() {
            let name = format!("{n}.yaml");
            files.push((format!("src/{app}/{name}"), document.to_string()));
            names.push(name);
        }
        if is_kustomized {
            let kustomization = format!("resources: [{}]", names.join(", "));
            files.push((format!("src/{app}/kustomization.yaml"), kustomization));
        }
        let source = format!("{{repoURL: https://git.example.com/ops.git, path: src/{app}}}");
        files.push((format!("apps/{app}.yaml"), application(app, &source)));
    }
    files
}

pub fn application(n: usize, source: &str) -> String {
    format!(
        "apiVersion: argoproj.io/v1alpha1
kind: Application
metadata:
  name: app-{n}
spec:
  project: default
  destination: {{name: in-cluster, namespace: default}}
  source: {source}
"
    )
}
