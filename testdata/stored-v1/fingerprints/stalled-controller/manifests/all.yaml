# The controller and the repo-server each need a Secret of a later wave.
apiVersion: apps/v1
kind: StatefulSet
metadata: {name: argocd-application-controller}
spec:
  template:
    spec:
      containers:
        - image: quay.io/argoproj/argocd:v2.14.5
          args: [argocd-application-controller]
          envFrom: [{secretRef: {name: cache-login}}]
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: exporter}
spec:
  template:
    spec:
      containers:
        - image: app
          envFrom: [{secretRef: {name: cache-login}}]
---
apiVersion: v1
kind: Secret
metadata:
  name: cache-login
  annotations:
    argocd.argoproj.io/sync-wave: "1"
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: argocd-repo-server}
spec:
  strategy: {type: Recreate}
  template:
    spec:
      containers:
        - image: quay.io/argoproj/argocd:v2.14.5
          args: [argocd-repo-server]
          envFrom: [{secretRef: {name: deploy-key}}]
---
apiVersion: v1
kind: Secret
metadata:
  name: deploy-key
  annotations:
    argocd.argoproj.io/sync-wave: "2"
    argocd.argoproj.io/sync-options: ServerSideApply=true
