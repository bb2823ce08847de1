# The first step needs a Secret from the second.
apiVersion: argoproj.io/v1alpha1
kind: ApplicationSet
metadata: {name: mobile, namespace: argocd}
spec:
  generators: [{list: {elements: [{part: van}, {part: depot}]}}]
  template:
    metadata: {name: "mobile-{{part}}", labels: {part: "{{part}}"}}
    spec:
      source: {repoURL: https://git.example.com/library.git, path: "mobile/{{part}}"}
      destination: {namespace: mobile}
      syncPolicy: {syncOptions: [CreateNamespace=true]}
  strategy:
    type: RollingSync
    rollingSync:
      steps:
        - matchExpressions: [{key: part, operator: In, values: [van]}]
        - matchExpressions: [{key: part, operator: In, values: [depot]}]
---
apiVersion: argoproj.io/v1alpha1
kind: ApplicationSet
metadata:
  name: branches
  namespace: argocd
  annotations:
    argocd.argoproj.io/sync-wave: "1"
spec:
  generators: [{git: {repoURL: https://git.example.com/library.git, directories: [{path: branches/*}]}}]
  template:
    metadata: {name: "branch-{{path.basename}}"}
    spec:
      source: {repoURL: https://git.example.com/library.git, path: "{{path}}"}
      destination: {server: "https://{{path.basename}}.example.com", namespace: branch}
      syncPolicy: {syncOptions: [CreateNamespace=true]}
