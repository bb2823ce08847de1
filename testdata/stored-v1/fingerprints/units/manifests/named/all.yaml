# The config names this unit and gives it a namespace.
apiVersion: apps/v1
kind: Deployment
metadata: {name: lamps}
spec:
  template:
    spec:
      containers:
        - image: app
          envFrom: [{secretRef: {name: switch}}]
---
apiVersion: v1
kind: Secret
metadata:
  name: switch
  annotations:
    argocd.argoproj.io/sync-wave: "1"
