# The Proof makes its Secret without the key `cover`, so only the late Secret has that.
apiVersion: apps/v1
kind: Deployment
metadata: {name: other-key}
spec:
  template:
    spec:
      containers:
        - image: app
          env: [{name: COVER, valueFrom: {secretKeyRef: {name: pages, key: cover}}}]
---
apiVersion: press.example.com/v1
kind: Proof
metadata:
  name: early
  annotations:
    argocd.argoproj.io/sync-wave: "-1"
spec: {approved: true, target: pages}
---
apiVersion: v1
kind: Secret
metadata:
  name: pages
  annotations:
    argocd.argoproj.io/sync-wave: "1"
stringData: {cover: example}
