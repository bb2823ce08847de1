# `repositories` says where this source is.
apiVersion: argoproj.io/v1alpha1
kind: Application
metadata: {name: mapped, namespace: argocd}
spec:
  source: {repoURL: https://git.example.com/other.git, path: deploy}
  destination: {namespace: library}
  syncPolicy: {syncOptions: [CreateNamespace=true]}
