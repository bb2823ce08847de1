# The Job can finish before its Secret is there, so the wave does not protect the controller.
apiVersion: batch/v1
kind: Job
metadata:
  name: server
  annotations:
    argocd.argoproj.io/sync-wave: "-1"
spec:
  template:
    spec:
      containers:
        - image: app
          command: [press, serve]
---
apiVersion: apps/v1
kind: StatefulSet
metadata: {name: background}
spec:
  template:
    spec:
      containers:
        - image: app
          command: [press-cd-controller]
          envFrom: [{secretRef: {name: press-ca}}]
