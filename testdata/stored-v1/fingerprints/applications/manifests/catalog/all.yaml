# A later Application holds the Secret, and also this ConfigMap.
apiVersion: apps/v1
kind: Deployment
metadata: {name: catalog}
spec:
  template:
    spec:
      containers:
        - image: app
          envFrom: [{secretRef: {name: catalog-db}}]
---
apiVersion: v1
kind: ConfigMap
metadata: {name: opening-hours}
