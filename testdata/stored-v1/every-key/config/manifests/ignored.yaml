# `ignore` names only the first of these.
apiVersion: v1
kind: ConfigMap
metadata:
  name: ignored
  annotations:
    argocd.argoproj.io/syncwave: "1"
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: other-name
  annotations:
    argocd.argoproj.io/syncwave: "1"
