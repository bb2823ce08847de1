# Both kinds have pods, but this release waits only for a Run.
apiVersion: press.example.com/v1
kind: Run
metadata: {name: first}
spec:
  worker:
    spec:
      containers:
        - image: app
          envFrom: [{secretRef: {name: paper}}]
---
apiVersion: press.example.com/v1
kind: Reprint
metadata: {name: second}
spec:
  worker:
    spec:
      containers:
        - image: app
          envFrom: [{secretRef: {name: glue}}]
---
apiVersion: v1
kind: Secret
metadata:
  name: paper
  annotations:
    argocd.argoproj.io/sync-wave: "1"
---
apiVersion: v1
kind: Secret
metadata:
  name: glue
  annotations:
    argocd.argoproj.io/sync-wave: "1"
