# One late Secret stops three workloads, and one of them also lacks a ConfigMap with a kustomize hash.
apiVersion: apps/v1
kind: Deployment
metadata: {name: loans}
spec:
  template:
    spec:
      containers:
        - image: app
          envFrom: [{secretRef: {name: members}}, {configMapRef: {name: terms-7g2hk9t5bc}}]
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: holds}
spec:
  template:
    spec:
      containers:
        - image: app
          envFrom: [{secretRef: {name: members}}]
---
apiVersion: apps/v1
kind: StatefulSet
metadata: {name: returns}
spec:
  template:
    spec:
      containers:
        - image: app
          envFrom: [{secretRef: {name: members}}]
---
apiVersion: v1
kind: Secret
metadata:
  name: members
  annotations:
    argocd.argoproj.io/sync-wave: "1"
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: terms-7g2hk9t5bc
  annotations:
    argocd.argoproj.io/sync-wave: "2"
