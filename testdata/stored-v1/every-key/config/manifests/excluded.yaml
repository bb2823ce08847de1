apiVersion: v1
kind: ConfigMap
metadata:
  name: excluded
  annotations:
    argocd.argoproj.io/syncwave: "1"
