# One hook lacks its account, its ConfigMap and its Secret.
apiVersion: batch/v1
kind: Job
metadata:
  name: reindex
  annotations:
    argocd.argoproj.io/hook: PreSync
spec:
  template:
    spec:
      serviceAccountName: indexer
      containers:
        - image: app
          envFrom: [{configMapRef: {name: shelves}}, {secretRef: {name: indexer}}]
---
apiVersion: v1
kind: ServiceAccount
metadata: {name: indexer}
---
apiVersion: v1
kind: ConfigMap
metadata: {name: shelves}
---
apiVersion: v1
kind: Secret
metadata: {name: indexer}
