# The Proof makes a copy in the namespace of the pod.
apiVersion: apps/v1
kind: Deployment
metadata: {name: copied}
spec:
  template:
    spec:
      containers:
        - image: app
          envFrom: [{configMapRef: {name: galley}}]
---
apiVersion: press.example.com/v1
kind: Proof
metadata:
  name: galley
  namespace: works
  annotations:
    argocd.argoproj.io/sync-wave: "1"
spec: {approved: true, copies: "lib.*"}
