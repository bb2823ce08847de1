# Written by wavelint (5037d17454e0). Once edited, it is never overwritten.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources:
- input.yaml
components:
- component
