# The pod needs a Secret from Vault, whose login needs a late Secret.
apiVersion: apps/v1
kind: Deployment
metadata: {name: fines}
spec:
  template:
    spec:
      containers:
        - image: app
          envFrom: [{secretRef: {name: payments}}]
---
apiVersion: secrets.hashicorp.com/v1beta1
kind: VaultStaticSecret
metadata: {name: payments}
spec: {vaultAuthRef: login, destination: {name: payments, create: true}}
---
apiVersion: secrets.hashicorp.com/v1beta1
kind: VaultAuth
metadata: {name: login}
spec: {appRole: {secretRef: role-id}}
---
apiVersion: v1
kind: Secret
metadata:
  name: role-id
  annotations:
    argocd.argoproj.io/sync-wave: "1"
