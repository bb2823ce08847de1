# The controller races for one Secret, lacks another, and counts more shards than it has pods.
apiVersion: apps/v1
kind: StatefulSet
metadata: {name: argocd-application-controller}
spec:
  replicas: 2
  template:
    spec:
      containers:
        - image: quay.io/argoproj/argocd:v2.13.2
          args: [argocd-application-controller]
          envFrom: [{secretRef: {name: cache-login}}, {secretRef: {name: telemetry}}]
          env: [{name: ARGOCD_CONTROLLER_REPLICAS, value: "4"}]
---
apiVersion: external-secrets.io/v1
kind: ExternalSecret
metadata: {name: cache-login}
---
apiVersion: batch/v1
kind: Job
metadata: {name: kick}
spec:
  template:
    spec:
      containers:
        - image: app
          command: [sh, -c, "kubectl rollout restart statefulset/argocd-application-controller"]
