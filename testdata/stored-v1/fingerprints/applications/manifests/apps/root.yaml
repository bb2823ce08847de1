# The parent waits for its children.
apiVersion: argoproj.io/v1alpha1
kind: Application
metadata: {name: root, namespace: argocd}
spec:
  source: {repoURL: https://git.example.com/library.git, path: apps}
  destination: {namespace: argocd}
  syncPolicy: {syncOptions: [CreateNamespace=true]}
---
apiVersion: v1
kind: ConfigMap
metadata: {name: argocd-cm}
data: {resource.customizations.health.argoproj.io_Application: return obj.status.health}
