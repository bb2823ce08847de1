# The wrapped command needs a ConfigMap.
apiVersion: batch/v1
kind: Job
metadata: {name: ink}
spec:
  template:
    spec:
      containers:
        - image: app
          command: [sh, -c, "quietly press ink black"]
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: black
  annotations:
    argocd.argoproj.io/sync-wave: "1"
