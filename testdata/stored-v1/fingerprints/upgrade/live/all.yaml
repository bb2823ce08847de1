# What the cluster has before the sync.
apiVersion: apps/v1
kind: StatefulSet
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
        - image: import:1
---
apiVersion: apps/v1
kind: StatefulSet
metadata: {name: ledger}
spec:
  serviceName: ledger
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
        - image: backup:1
---
apiVersion: v1
kind: PersistentVolumeClaim
metadata: {name: thumbnails}
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: gallery}
spec:
  template:
    spec:
      volumes: [{name: thumbnails, persistentVolumeClaim: {claimName: thumbnails}}]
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
metadata: {name: search}
---
apiVersion: v1
kind: Secret
metadata: {name: tokens}
stringData: {old: example}
