# Two pods poll each other.
apiVersion: apps/v1
kind: Deployment
metadata: {name: desk}
spec:
  template:
    metadata: {labels: {app: desk}}
    spec:
      initContainers:
        - image: tools
          command: [sh, -c, "until nc -z stacks 80; do sleep 1; done"]
      containers:
        - image: app
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: stacks}
spec:
  template:
    metadata: {labels: {app: stacks}}
    spec:
      initContainers:
        - image: tools
          command: [sh, -c, "until nc -z desk 80; do sleep 1; done"]
      containers:
        - image: app
---
apiVersion: v1
kind: Service
metadata: {name: desk}
spec: {selector: {app: desk}}
---
apiVersion: v1
kind: Service
metadata: {name: stacks}
spec: {selector: {app: stacks}}
