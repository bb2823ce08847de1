# The policy lets the Job reach only DNS.
apiVersion: batch/v1
kind: Job
metadata: {name: issue-card}
spec:
  template:
    spec:
      containers:
        - image: app
          command: [sh, -c, "kubectl create secret generic card"]
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata: {name: dns-only}
spec: {podSelector: {}, egress: [{ports: [{port: 53}]}]}
