# The role allows exactly the request of the first Job.
apiVersion: batch/v1
kind: Job
metadata: {name: permitted}
spec:
  template:
    spec:
      serviceAccountName: printer
      containers:
        - image: app
          command: [sh, -c, "press print --final --name title"]
---
apiVersion: batch/v1
kind: Job
metadata: {name: forbidden}
spec:
  template:
    spec:
      serviceAccountName: printer
      containers:
        - image: app
          command: [sh, -c, "press print --final --name map"]
---
apiVersion: v1
kind: ServiceAccount
metadata: {name: printer}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata: {name: printer, namespace: works}
rules: [{apiGroups: [press.example.com], resources: [plates], resourceNames: [title], verbs: [update]}]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata: {name: printer, namespace: works}
roleRef: {kind: Role, name: printer}
subjects: [{kind: ServiceAccount, name: printer, namespace: library}]
