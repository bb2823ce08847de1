# The command keeps trying, although the script ignores its result.
apiVersion: batch/v1
kind: Job
metadata: {name: call}
spec:
  template:
    spec:
      containers:
        - image: app
          command: [sh, -c, "press call office; echo done"]
---
apiVersion: v1
kind: Service
metadata:
  name: office
  annotations:
    argocd.argoproj.io/sync-wave: "1"
spec: {selector: {app: office}}
