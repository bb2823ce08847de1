# The old repo-server is gone before the Secret of the new one is there.
apiVersion: apps/v1
kind: Deployment
metadata: {name: argocd-repo-server}
spec:
  strategy: {type: Recreate}
  template:
    spec:
      containers:
        - image: quay.io/argoproj/argocd:v2.13.2
          args: [argocd-repo-server]
          envFrom: [{secretRef: {name: deploy-key}}]
---
apiVersion: bitnami.com/v1alpha1
kind: SealedSecret
metadata: {name: deploy-key}
