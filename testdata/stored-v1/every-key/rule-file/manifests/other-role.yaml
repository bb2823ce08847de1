# The webhook from the same image is not the operator.
apiVersion: press.example.com/v1
kind: Edition
metadata: {name: beside-webhook}
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: webhook
  annotations:
    argocd.argoproj.io/sync-wave: "1"
spec:
  template:
    spec:
      containers:
        - image: press-operator
          args: [webhook]
