# ConfigMap/twice has two findings of one rule, which only their count tells apart.
apiVersion: v1
kind: ConfigMap
metadata:
  name: unquoted
  annotations:
    argocd.argoproj.io/sync-wave: 3
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: fraction
  annotations:
    argocd.argoproj.io/sync-wave: "2.5"
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: twice
  annotations:
    argocd.argoproj.io/syncwave: "1"
    argocd.argoproj.io/sync-option: Prune=false
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: label
  labels: {argocd.argoproj.io/sync-wave: "4"}
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: option
  annotations:
    argocd.argoproj.io/sync-options: prune=false
---
apiVersion: batch/v1
kind: Job
metadata:
  name: lowercase
  annotations:
    argocd.argoproj.io/hook: postsync
spec:
  template:
    spec:
      containers:
        - image: app
