# The pod needs a Certificate, which needs an Issuer, which needs a late Secret.
apiVersion: apps/v1
kind: Deployment
metadata: {name: catalog}
spec:
  template:
    spec:
      containers:
        - image: app
          envFrom: [{secretRef: {name: catalog-tls}}]
---
apiVersion: cert-manager.io/v1
kind: Certificate
metadata: {name: catalog}
spec: {secretName: catalog-tls, issuerRef: {name: house}}
---
apiVersion: cert-manager.io/v1
kind: Issuer
metadata: {name: house}
spec: {ca: {secretName: house-ca}}
---
apiVersion: v1
kind: Secret
metadata:
  name: house-ca
  annotations:
    argocd.argoproj.io/sync-wave: "2"
