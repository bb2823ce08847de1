# Progressive syncs are off, and no step selects `east`.
apiVersion: apps/v1
kind: Deployment
metadata: {name: argocd-applicationset-controller}
spec:
  template:
    spec:
      containers:
        - image: quay.io/argoproj/argocd:v2.13.2
          args: [argocd-applicationset-controller]
---
apiVersion: argoproj.io/v1alpha1
kind: ApplicationSet
metadata: {name: branches, namespace: argocd}
spec:
  generators: [{list: {elements: [{part: north}, {part: east}]}}]
  template:
    metadata: {name: "branches-{{part}}", labels: {part: "{{part}}"}}
  strategy:
    type: RollingSync
    rollingSync:
      steps:
        - matchExpressions: [{key: part, operator: In, values: [north]}]
