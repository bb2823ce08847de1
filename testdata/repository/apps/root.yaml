apiVersion: argoproj.io/v1alpha1
kind: Application
metadata:
  name: root
  namespace: argocd
spec:
  project: default
  source: {repoURL: https://git.example.com/ops.git, path: apps}
  destination: {name: in-cluster, namespace: argocd}
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: argocd-cm
data:
  resource.customizations.health.argoproj.io_Application: |
    return obj.status and obj.status.health or {status = "Progressing"}
