# Nothing in view provides these.
apiVersion: apps/v1
kind: Deployment
metadata: {name: covers}
spec:
  template:
    spec:
      containers:
        - image: app
          envFrom: [{secretRef: {name: isbn-api}}, {secretRef: {name: image-cache}}]
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: reviews}
spec:
  template:
    spec:
      containers:
        - image: app
          envFrom: [{secretRef: {name: isbn-api}}]
