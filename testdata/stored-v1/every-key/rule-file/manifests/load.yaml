# The Job applies a Secret from its standard input.
apiVersion: apps/v1
kind: Deployment
metadata: {name: loaded}
spec:
  template:
    spec:
      containers:
        - image: app
          envFrom: [{secretRef: {name: loaded}}]
---
apiVersion: batch/v1
kind: Job
metadata:
  name: load
  annotations:
    argocd.argoproj.io/sync-wave: "1"
spec:
  template:
    spec:
      containers:
        - image: app
          command:
            - sh
            - -c
            - |
              press load <<EOF
              apiVersion: v1
              kind: Secret
              metadata:
                name: loaded
              EOF
