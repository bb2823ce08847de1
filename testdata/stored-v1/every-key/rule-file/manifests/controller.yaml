# An Edition needs the operator.
apiVersion: press.example.com/v1
kind: Edition
metadata: {name: unoperated}
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: operator
  annotations:
    argocd.argoproj.io/sync-wave: "1"
spec:
  template:
    spec:
      containers:
        - image: press-operator
