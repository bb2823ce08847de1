# The role lets the Job read Secrets, but not create them.
apiVersion: batch/v1
kind: Job
metadata: {name: issue-pin}
spec:
  template:
    spec:
      serviceAccountName: clerk
      containers:
        - image: app
          command: [sh, -c, "kubectl create secret generic pin"]
---
apiVersion: v1
kind: ServiceAccount
metadata: {name: clerk}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata: {name: clerk}
rules: [{apiGroups: [""], resources: [secrets], verbs: [get]}]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata: {name: clerk}
roleRef: {kind: Role, name: clerk}
subjects: [{kind: ServiceAccount, name: clerk}]
