# One hook is deleted while pods use it, and another is recreated with everything in it.
apiVersion: v1
kind: ConfigMap
metadata:
  name: hours
  namespace: branch
  annotations:
    argocd.argoproj.io/hook: PreSync
    argocd.argoproj.io/hook-delete-policy: HookSucceeded
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: doors, namespace: branch}
spec:
  template:
    spec:
      containers:
        - image: app
          envFrom: [{configMapRef: {name: hours}}]
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: lights, namespace: branch}
spec:
  template:
    spec:
      containers:
        - image: app
          envFrom: [{configMapRef: {name: hours}}]
---
apiVersion: v1
kind: Namespace
metadata:
  name: branch
  annotations:
    argocd.argoproj.io/hook: PreSync
    argocd.argoproj.io/sync-wave: "-1"
