# With no health check for Applications, their waves wait for nothing.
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
data: {timeout.reconciliation: 60s}
---
apiVersion: argoproj.io/v1alpha1
kind: Application
metadata: {name: shelves, namespace: argocd}
spec:
  source: {repoURL: https://git.example.com/library.git, path: shelves}
  destination: {namespace: library}
  syncPolicy: {syncOptions: [CreateNamespace=true]}
---
apiVersion: argoproj.io/v1alpha1
kind: Application
metadata:
  name: books
  namespace: argocd
  annotations:
    argocd.argoproj.io/sync-wave: "1"
spec:
  source: {repoURL: https://git.example.com/library.git, path: books}
  destination: {namespace: library}
  syncPolicy: {syncOptions: [CreateNamespace=true]}
