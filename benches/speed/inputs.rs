//! Generated manifests for the benchmark.

const EXAMPLE: &str = include_str!("../../testdata/self-managed/argocd.yaml");

/// Shaped like Argo CD's install: 1.25 MB, 94% of it CRD schemas.
pub fn install() -> String {
    let field = |n| {
        format!(
            "{0}field{n}:\n{0}  description: What this field is for, in one line.\n{0}  type: string\n",
            " ".repeat(20)
        )
    };
    let crd = |name: &str| {
        format!(
            "---\napiVersion: apiextensions.k8s.io/v1\nkind: CustomResourceDefinition\nmetadata:\n  name: {name}\nspec:\n  \
             versions:\n  - schema:\n      openAPIV3Schema:\n        properties:\n{}",
            (0..2900).map(field).collect::<String>()
        )
    };
    [
        EXAMPLE.into(),
        workloads(70_000),
        crd("a"),
        crd("b"),
        crd("c"),
    ]
    .concat()
}

/// Deployments with many settings, each with its Service, account and ConfigMap.
pub fn workloads(bytes: usize) -> String {
    let mut text = String::new();
    for n in 0.. {
        let setting = |m| {
            format!(
                "        - name: APP_SETTING_NUMBER_{m}\n          valueFrom:\n            configMapKeyRef:\n              \
                 key: app.setting.number.{m}\n              name: app-{n}\n              optional: true\n"
            )
        };
        let head = |api: &str, kind: &str| {
            format!(
                "---\napiVersion: {api}\nkind: {kind}\nmetadata:\n  labels:\n    app.kubernetes.io/name: app-{n}\n  name: app-{n}\n"
            )
        };
        text += &format!(
            "{}{}data:\n  level: info\n{}spec:\n  ports:\n  - port: 80\n  selector:\n    app: app-{n}\n{}spec:\n  selector:\n    \
             matchLabels:\n      app: app-{n}\n  template:\n    metadata:\n      labels:\n        app: app-{n}\n    spec:\n      \
             serviceAccountName: app-{n}\n      containers:\n      - name: app\n        image: registry.example.com/app:1.0.0\n        \
             args:\n        - /usr/local/bin/app\n        env:\n{}",
            head("v1", "ServiceAccount"),
            head("v1", "ConfigMap"),
            head("v1", "Service"),
            head("apps/v1", "Deployment"),
            (0..30).map(setting).collect::<String>()
        );
        if text.len() >= bytes {
            break;
        }
    }
    text
}

/// Groups of four objects in one namespace. Ten groups share a wave, each polls the Service of the one before it,
/// and every tenth has its Secret a wave too late.
pub fn crowd(objects: usize) -> String {
    let group = |n: usize| {
        let head = |api: &str, kind: &str, wave: usize| {
            format!(
                "---\napiVersion: {api}\nkind: {kind}\nmetadata:\n  name: app-{n}\n  namespace: crowd\n  annotations:\n    \
                 argocd.argoproj.io/sync-wave: \"{wave}\"\n"
            )
        };
        let (wave, selector) = (n / 10, format!("{{part-of: crowd, app: app-{n}}}"));
        format!(
            "{}stringData:\n  token: example\n{}spec:\n  selector: {selector}\n  ports:\n  - port: 80\n{}spec:\n  podSelector:\n    \
             matchLabels: {selector}\n{}spec:\n  selector:\n    matchLabels: {selector}\n  template:\n    metadata:\n      \
             labels: {selector}\n    spec:\n      initContainers:\n      - name: wait\n        image: busybox\n        \
             command: [sh, -c, 'until nc -z app-{} 80; do sleep 1; done']\n      containers:\n      - name: app\n        \
             image: registry.example.com/app:1.0.0\n        envFrom:\n        - secretRef:\n            name: app-{n}\n",
            head("v1", "Secret", wave + usize::from(n % 10 == 9)),
            head("v1", "Service", wave),
            head("networking.k8s.io/v1", "NetworkPolicy", wave),
            head("apps/v1", "Deployment", wave),
            n.saturating_sub(1)
        )
    };
    (0..objects / 4).map(group).collect()
}

/// A hundred Applications of thirty files each.
pub fn repository(is_kustomized: bool) -> Vec<(String, String)> {
    let mut files = Vec::new();
    for (app, chunk) in crowd(3000)
        .split("---\n")
        .skip(1)
        .collect::<Vec<_>>()
        .chunks(30)
        .enumerate()
    {
        let names: Vec<_> = (0..chunk.len()).map(|n| format!("{n}.yaml")).collect();
        files.extend(
            names
                .iter()
                .zip(chunk)
                .map(|(name, text)| (format!("src/{app}/{name}"), text.to_string())),
        );
        files.extend(is_kustomized.then(|| {
            (
                format!("src/{app}/kustomization.yaml"),
                format!("resources: [{}]", names.join(", ")),
            )
        }));
        let spec = format!(
            "spec:\n  source: {{repoURL: https://git.example.com/ops.git, path: src/{app}}}\n"
        );
        files.push((
            format!("apps/{app}.yaml"),
            format!("apiVersion: argoproj.io/v1alpha1\nkind: Application\nmetadata:\n  name: app-{app}\n{spec}"),
        ));
    }
    files
}
