# This goes to another cluster, which is part of each fingerprint.
apiVersion: apps/v1
kind: Deployment
metadata: {name: terminal}
spec:
  template:
    spec:
      containers:
        - image: app
          envFrom: [{secretRef: {name: terminal}}]
---
apiVersion: v1
kind: Secret
metadata:
  name: terminal
  annotations:
    argocd.argoproj.io/sync-wave: "1"
