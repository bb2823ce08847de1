# Written by wavelint (52a664439d74). Once edited, it is never overwritten.
apiVersion: kustomize.config.k8s.io/v1alpha1
kind: Component
patches:
- target:
    kind: Deployment
    group: apps
    name: argocd-redis
  patch: |
    - op: add
      path: /metadata/annotations/argocd.argoproj.io~1sync-wave
      value: '-1'
- target:
    kind: NetworkPolicy
    group: networking\.k8s\.io
    name: argocd-redis
  patch: |
    - op: add
      path: /metadata/annotations/argocd.argoproj.io~1sync-wave
      value: '-1'
- target:
    kind: Role
    group: rbac\.authorization\.k8s\.io
    name: argocd-redis
  patch: |
    - op: add
      path: /metadata/annotations/argocd.argoproj.io~1sync-wave
      value: '-1'
- target:
    kind: RoleBinding
    group: rbac\.authorization\.k8s\.io
    name: argocd-redis
  patch: |
    - op: add
      path: /metadata/annotations/argocd.argoproj.io~1sync-wave
      value: '-1'
- target:
    kind: ServiceAccount
    name: argocd-redis
  patch: |
    - op: add
      path: /metadata/annotations/argocd.argoproj.io~1sync-wave
      value: '-1'
