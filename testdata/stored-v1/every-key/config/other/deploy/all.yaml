apiVersion: apps/v1
kind: Deployment
metadata: {name: mapped}
spec:
  template:
    spec:
      containers:
        - image: app
          envFrom: [{secretRef: {name: mapped}}]
---
apiVersion: v1
kind: Secret
metadata:
  name: mapped
  annotations:
    argocd.argoproj.io/sync-wave: "1"
