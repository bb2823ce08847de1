# The namespaces do not tell these apart.
apiVersion: press.example.com/v1
kind: Imprint
metadata:
  name: house
  namespace: one
  annotations:
    argocd.argoproj.io/hook: PreSync
---
apiVersion: press.example.com/v1
kind: Imprint
metadata: {name: house, namespace: two}
