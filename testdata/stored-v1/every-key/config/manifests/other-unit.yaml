# `ignore` does not name this unit.
apiVersion: v1
kind: ConfigMap
metadata:
  name: ignored-elsewhere
  annotations:
    argocd.argoproj.io/syncwave: "1"
