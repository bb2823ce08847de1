apiVersion: v1
kind: Secret
metadata:
  name: pair
  namespace: paired
  annotations:
    argocd.argoproj.io/sync-wave: "1"
