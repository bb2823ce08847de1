# Only the first state counts in this release.
apiVersion: press.example.com/v1
kind: Edition
metadata: {name: embargoed}
spec: {embargoed: true}
---
apiVersion: press.example.com/v1
kind: Edition
metadata: {name: withdrawn}
spec: {withdrawn: true}
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: last
  annotations:
    argocd.argoproj.io/sync-wave: "1"
