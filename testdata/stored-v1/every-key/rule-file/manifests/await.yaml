# `ed` is short for Edition.
apiVersion: batch/v1
kind: Job
metadata: {name: await}
spec:
  template:
    spec:
      containers:
        - image: app
          command: [sh, -c, "press await ed/next"]
---
apiVersion: press.example.com/v1
kind: Edition
metadata:
  name: next
  annotations:
    argocd.argoproj.io/sync-wave: "1"
