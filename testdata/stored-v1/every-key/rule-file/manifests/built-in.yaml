# The cluster has this account, and neither group comes from the package.
apiVersion: apps/v1
kind: Deployment
metadata: {name: built-in}
spec:
  template:
    spec:
      serviceAccountName: press
      containers:
        - image: app
---
apiVersion: v1
kind: ServiceAccount
metadata:
  name: press
  annotations:
    argocd.argoproj.io/sync-wave: "1"
---
apiVersion: operators.coreos.com/v1alpha1
kind: Subscription
metadata: {name: tools}
spec: {name: tools}
---
apiVersion: native.example.com/v1
kind: Shelf
metadata:
  name: native
  annotations:
    argocd.argoproj.io/sync-wave: "1"
---
apiVersion: common.example.com/v1
kind: Shelf
metadata:
  name: common
  annotations:
    argocd.argoproj.io/sync-wave: "1"
