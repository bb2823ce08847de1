# `rules` sets the level of each of these findings.
apiVersion: apps/v1
kind: Deployment
metadata: {name: raised}
spec:
  template:
    spec:
      containers:
        - image: app
          envFrom: [{secretRef: {name: absent}}]
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: silenced
  annotations:
    argocd.argoproj.io/sync-wave: soon
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: label
  labels: {argocd.argoproj.io/sync-wave: "1"}
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: lowered
  annotations:
    argocd.argoproj.io/sync-options: prune=false
