# This would be a lockout if the controller synced itself.
apiVersion: apps/v1
kind: StatefulSet
metadata: {name: argocd-application-controller}
spec:
  template:
    spec:
      containers:
        - image: quay.io/argoproj/argocd:v3.1.0
          args: [argocd-application-controller]
          envFrom: [{secretRef: {name: login}}]
---
apiVersion: bitnami.com/v1alpha1
kind: SealedSecret
metadata: {name: login}
