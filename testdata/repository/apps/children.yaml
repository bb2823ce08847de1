apiVersion: argoproj.io/v1alpha1
kind: Application
metadata:
  name: ingress
  annotations:
    argocd.argoproj.io/sync-wave: "1"
spec:
  project: default
  source: {repoURL: https://charts.example.com, chart: ingress, targetRevision: 1.0.0}
  destination: {name: in-cluster, namespace: ingress}
---
apiVersion: argoproj.io/v1alpha1
kind: Application
metadata:
  name: shop
  annotations:
    argocd.argoproj.io/sync-wave: "2"
spec:
  project: default
  source:
    repoURL: https://git.example.com/ops.git
    path: shop/prod
    kustomize: {nameSuffix: -eu}
  destination: {name: in-cluster, namespace: shop}
  syncPolicy: {syncOptions: [CreateNamespace=true]}
---
apiVersion: argoproj.io/v1alpha1
kind: Application
metadata:
  name: wiki
  annotations:
    argocd.argoproj.io/sync-wave: "2"
spec:
  project: default
  sources:
    - repoURL: https://git.example.com/ops.git
      path: charts/wiki
      helm:
        releaseName: handbook
        valueFiles: [$ops/values/wiki.yaml]
        parameters: [{name: settingsWave, value: "1"}]
    - {repoURL: https://git.example.com/ops.git, ref: ops}
  destination: {name: in-cluster, namespace: wiki}
  syncPolicy: {syncOptions: [CreateNamespace=true]}
---
apiVersion: argoproj.io/v1alpha1
kind: ApplicationSet
metadata:
  name: agents
spec:
  generators: [{clusters: {selector: {matchLabels: {role: edge}}}}]
  template:
    metadata: {name: "agent-{{name}}"}
    spec:
      project: default
      source: {repoURL: https://charts.example.com, chart: agent, targetRevision: 1.0.0}
      destination: {server: "{{server}}", namespace: agent}
