# The name must resolve.
apiVersion: batch/v1
kind: Job
metadata: {name: find}
spec:
  template:
    spec:
      containers:
        - image: app
          command: [sh, -c, "press find store"]
---
apiVersion: v1
kind: Service
metadata:
  name: store
  annotations:
    argocd.argoproj.io/sync-wave: "1"
spec: {selector: {app: store}}
