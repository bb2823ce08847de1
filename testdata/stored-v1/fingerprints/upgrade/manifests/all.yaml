# The upgrade changes immutable fields, prunes what is in use, and adds a key that a hook needs.
apiVersion: apps/v1
kind: Deployment
metadata: {name: argocd-application-controller}
spec:
  template:
    spec:
      containers:
        - image: quay.io/argoproj/argocd:v3.1.0
          args: [argocd-application-controller]
---
apiVersion: batch/v1
kind: Job
metadata: {name: import}
spec:
  template:
    spec:
      containers:
        - image: import:2
---
apiVersion: apps/v1
kind: StatefulSet
metadata: {name: ledger}
spec:
  serviceName: accounts
  template:
    spec:
      containers:
        - image: app
---
apiVersion: batch/v1
kind: Job
metadata:
  name: backup
  annotations:
    argocd.argoproj.io/hook: PreSync
    argocd.argoproj.io/hook-delete-policy: HookFailed
spec:
  template:
    spec:
      containers:
        - image: backup:2
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: gallery
  annotations:
    argocd.argoproj.io/sync-wave: "1"
spec:
  template:
    spec:
      containers:
        - image: app
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: search}
spec:
  template:
    spec:
      containers:
        - image: app
          envFrom: [{secretRef: {name: search}}]
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: suggest}
spec:
  template:
    spec:
      containers:
        - image: app
          envFrom: [{secretRef: {name: search}}]
---
apiVersion: v1
kind: Secret
metadata: {name: tokens}
stringData: {old: example, new: example}
---
apiVersion: batch/v1
kind: Job
metadata:
  name: rotate
  annotations:
    argocd.argoproj.io/hook: PreSync
spec:
  template:
    spec:
      containers:
        - image: app
          env: [{name: TOKEN, valueFrom: {secretKeyRef: {name: tokens, key: new}}}]
