# Only the first command makes its Secret. That Job runs the tool as the entry point of its image.
apiVersion: apps/v1
kind: Deployment
metadata: {name: final}
spec:
  template:
    spec:
      containers:
        - image: app
          envFrom: [{secretRef: {name: final}}]
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: unfinished}
spec:
  template:
    spec:
      containers:
        - image: app
          envFrom: [{secretRef: {name: rough}}]
---
apiVersion: batch/v1
kind: Job
metadata:
  name: final
  annotations:
    argocd.argoproj.io/sync-wave: "1"
spec:
  template:
    spec:
      containers:
        - image: press-cli
          args: [print, --final, --name, final]
---
apiVersion: batch/v1
kind: Job
metadata:
  name: rough
  annotations:
    argocd.argoproj.io/sync-wave: "1"
spec:
  template:
    spec:
      containers:
        - image: app
          command: [sh, -c, "press print --name rough; press print --final --draft --name rough"]
