# The first pod polls a Service whose own pod is in a later wave.
apiVersion: apps/v1
kind: Deployment
metadata: {name: kiosk}
spec:
  template:
    spec:
      initContainers:
        - image: tools
          command: [sh, -c, "until nc -z index 9200; do sleep 1; done"]
      containers:
        - image: app
---
apiVersion: v1
kind: Service
metadata: {name: index}
spec: {selector: {app: index}}
---
apiVersion: apps/v1
kind: StatefulSet
metadata:
  name: index
  annotations:
    argocd.argoproj.io/sync-wave: "1"
spec:
  template:
    metadata: {labels: {app: index}}
    spec:
      containers:
        - image: app
