apiVersion: argoproj.io/v1alpha1
kind: Application
metadata: {name: catalog, namespace: argocd}
spec:
  source: {repoURL: https://git.example.com/library.git, path: catalog}
  destination: {namespace: library}
  syncPolicy: {syncOptions: [CreateNamespace=true]}
---
apiVersion: argoproj.io/v1alpha1
kind: Application
metadata:
  name: credentials
  namespace: argocd
  annotations:
    argocd.argoproj.io/sync-wave: "1"
spec:
  source: {repoURL: https://git.example.com/library.git, path: credentials}
  destination: {namespace: library}
  syncPolicy: {syncOptions: [CreateNamespace=true]}
---
apiVersion: argoproj.io/v1alpha1
kind: Application
metadata:
  name: schemas
  namespace: argocd
  annotations:
    argocd.argoproj.io/sync-wave: "1"
spec:
  source: {repoURL: https://git.example.com/library.git, path: schemas}
  destination: {namespace: library}
  syncPolicy: {syncOptions: [CreateNamespace=true]}
---
apiVersion: argoproj.io/v1alpha1
kind: Application
metadata:
  name: annex
  namespace: argocd
  annotations:
    argocd.argoproj.io/sync-wave: "1"
spec:
  source: {repoURL: https://git.example.com/library.git, path: annex}
  destination: {name: annex, namespace: reading}
---
apiVersion: argoproj.io/v1alpha1
kind: Application
metadata:
  name: moved
  namespace: argocd
  annotations:
    argocd.argoproj.io/sync-wave: "1"
spec:
  source: {repoURL: https://git.example.com/library.git, path: catalogue}
  destination: {namespace: library}
  syncPolicy: {syncOptions: [CreateNamespace=true]}
---
apiVersion: argoproj.io/v1alpha1
kind: Application
metadata:
  name: exported
  namespace: argocd
  annotations:
    argocd.argoproj.io/sync-wave: "1"
spec:
  source: {repoURL: https://git.example.com/library.git, path: exported}
  destination: {namespace: library}
  syncPolicy: {syncOptions: [CreateNamespace=true]}
status: {sync: {status: Synced}}
