# One dropped copy stalls a hook, one does not, and one document lacks its separator.
apiVersion: v1
kind: ServiceAccount
metadata:
  name: binder
  annotations:
    argocd.argoproj.io/hook: PreSync
    argocd.argoproj.io/sync-wave: "-1"
---
apiVersion: v1
kind: ServiceAccount
metadata: {name: binder}
---
apiVersion: batch/v1
kind: Job
metadata:
  name: bind
  annotations:
    argocd.argoproj.io/hook: PreSync
spec:
  template:
    spec:
      serviceAccountName: binder
      containers:
        - image: app
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: labels
  annotations:
    argocd.argoproj.io/hook: PostSync
---
apiVersion: v1
kind: ConfigMap
metadata: {name: labels}
---
apiVersion: v1
kind: ConfigMap
metadata: {name: lost}
apiVersion: v1
kind: Secret
metadata: {name: kept}
