apiVersion: v1
kind: ConfigMap
metadata:
  name: baselined
  annotations:
    argocd.argoproj.io/syncwave: "1"
