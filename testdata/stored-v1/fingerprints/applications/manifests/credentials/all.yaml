apiVersion: v1
kind: Secret
metadata: {name: catalog-db}
---
apiVersion: v1
kind: ConfigMap
metadata: {name: opening-hours}
