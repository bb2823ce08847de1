# Both generated Applications have the same fault.
apiVersion: batch/v1
kind: Job
metadata:
  name: open
  annotations:
    argocd.argoproj.io/hook: PreSync
spec:
  template:
    spec:
      containers:
        - image: app
          envFrom: [{secretRef: {name: keys}}]
---
apiVersion: v1
kind: Secret
metadata: {name: keys}
