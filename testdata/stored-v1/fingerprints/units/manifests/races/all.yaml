# One producer shares the wave of its consumers, and nothing waits for the other.
apiVersion: apps/v1
kind: Deployment
metadata: {name: mailer}
spec:
  template:
    spec:
      containers:
        - image: app
          envFrom: [{secretRef: {name: smtp}}]
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: reminders}
spec:
  template:
    spec:
      containers:
        - image: app
          envFrom: [{secretRef: {name: smtp}}]
---
apiVersion: bitnami.com/v1alpha1
kind: SealedSecret
metadata: {name: smtp}
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: scanner}
spec:
  template:
    spec:
      containers:
        - image: app
          envFrom: [{secretRef: {name: barcode-key}}]
---
apiVersion: secrets.hashicorp.com/v1beta1
kind: VaultStaticSecret
metadata:
  name: barcode-key
  annotations:
    argocd.argoproj.io/sync-wave: "-1"
spec: {destination: {name: barcode-key, create: true}}
