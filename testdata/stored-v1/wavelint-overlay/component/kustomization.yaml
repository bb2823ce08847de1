# Written by wavelint (1c6a0bc39105). Once edited, it is never overwritten.
apiVersion: kustomize.config.k8s.io/v1alpha1
kind: Component
patches:
- target:
    kind: StatefulSet
    group: apps
    name: argocd-application-controller
  patch: |
    - op: add
      path: /metadata/annotations/argocd.argoproj.io~1sync-wave
      value: '1'
