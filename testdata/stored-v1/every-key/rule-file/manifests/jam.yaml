# The Job disrupts a workload that the rule file calls Argo CD's controller.
apiVersion: apps/v1
kind: StatefulSet
metadata: {name: controller}
spec:
  template:
    spec:
      containers:
        - image: app
          command: [press-cd-controller]
---
apiVersion: batch/v1
kind: Job
metadata: {name: jam}
spec:
  template:
    spec:
      containers:
        - image: app
          command: [sh, -c, "press jam statefulset/controller"]
