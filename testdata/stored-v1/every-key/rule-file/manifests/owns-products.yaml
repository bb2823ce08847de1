# The Secret is deleted with the hook.
apiVersion: press.example.com/v1
kind: Proof
metadata:
  name: owner
  annotations:
    argocd.argoproj.io/hook: PreSync
    argocd.argoproj.io/hook-delete-policy: HookSucceeded
spec: {approved: true}
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: owned}
spec:
  template:
    spec:
      containers:
        - image: app
          envFrom: [{secretRef: {name: owner}}]
