# The rule file says that a Pass makes a Secret.
apiVersion: apps/v1
kind: Deployment
metadata: {name: gate}
spec:
  template:
    spec:
      containers:
        - image: app
          envFrom: [{secretRef: {name: visitor}}]
---
apiVersion: library.example.com/v1
kind: Pass
metadata:
  name: visitor
  annotations:
    argocd.argoproj.io/sync-wave: "1"
