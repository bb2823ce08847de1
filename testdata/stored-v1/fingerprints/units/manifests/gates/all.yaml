# A paused Deployment, a claim that binds late and a Job that deletes itself each hold a wave.
apiVersion: apps/v1
kind: Deployment
metadata: {name: archive}
spec:
  paused: true
  template:
    spec:
      containers:
        - image: app
---
apiVersion: storage.k8s.io/v1
kind: StorageClass
metadata:
  name: shelf
  annotations:
    argocd.argoproj.io/sync-wave: "-2"
volumeBindingMode: WaitForFirstConsumer
---
apiVersion: v1
kind: PersistentVolumeClaim
metadata: {name: scans}
spec: {storageClassName: shelf}
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: viewer
  annotations:
    argocd.argoproj.io/sync-wave: "1"
spec:
  template:
    spec:
      volumes: [{name: scans, persistentVolumeClaim: {claimName: scans}}]
      containers:
        - image: app
---
apiVersion: batch/v1
kind: Job
metadata:
  name: stocktake
  annotations:
    argocd.argoproj.io/sync-wave: "-1"
spec:
  ttlSecondsAfterFinished: 0
  template:
    spec:
      containers:
        - image: app
