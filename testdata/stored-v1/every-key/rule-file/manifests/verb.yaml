# The role that allows `get` is in a later wave.
apiVersion: batch/v1
kind: Job
metadata: {name: verb}
spec:
  template:
    spec:
      serviceAccountName: reader
      containers:
        - image: app
          command: [sh, -c, "press await ed/current"]
---
apiVersion: press.example.com/v1
kind: Edition
metadata: {name: current}
---
apiVersion: v1
kind: ServiceAccount
metadata: {name: reader}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: reader
  annotations:
    argocd.argoproj.io/sync-wave: "1"
rules: [{apiGroups: [press.example.com], resources: [editions], verbs: [get]}]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata: {name: reader}
roleRef: {kind: Role, name: reader}
subjects: [{kind: ServiceAccount, name: reader, namespace: library}]
