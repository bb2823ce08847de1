# Only the first Proof makes its Secret.
apiVersion: apps/v1
kind: Deployment
metadata: {name: approved}
spec:
  template:
    spec:
      containers:
        - image: app
          envFrom: [{secretRef: {name: approved}}]
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: unapproved}
spec:
  template:
    spec:
      containers:
        - image: app
          envFrom: [{secretRef: {name: unapproved}}]
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: draft}
spec:
  template:
    spec:
      containers:
        - image: app
          envFrom: [{secretRef: {name: draft}}]
---
apiVersion: press.example.com/v1
kind: Proof
metadata:
  name: approved
  annotations:
    argocd.argoproj.io/sync-wave: "1"
spec: {approved: true}
---
apiVersion: press.example.com/v1
kind: Proof
metadata:
  name: unapproved
  annotations:
    argocd.argoproj.io/sync-wave: "1"
---
apiVersion: press.example.com/v1
kind: Proof
metadata:
  name: draft
  annotations:
    argocd.argoproj.io/sync-wave: "1"
spec: {approved: true, draft: true}
