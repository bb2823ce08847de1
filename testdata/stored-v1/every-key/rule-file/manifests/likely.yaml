# The Service is there in time, but its pod is not.
apiVersion: press.example.com/v1
kind: Edition
metadata: {name: unbound}
spec: {bindery: bindery}
---
apiVersion: v1
kind: Service
metadata: {name: bindery}
spec: {selector: {app: bindery}}
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: bindery
  annotations:
    argocd.argoproj.io/sync-wave: "1"
spec:
  template:
    metadata: {labels: {app: bindery}}
    spec:
      containers:
        - image: app
