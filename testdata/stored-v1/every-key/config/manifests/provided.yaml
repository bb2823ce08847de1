# `provided` says that the cluster has the Secret and the kind.
apiVersion: apps/v1
kind: Deployment
metadata: {name: provided}
spec:
  template:
    spec:
      containers:
        - image: app
          envFrom: [{secretRef: {name: given}}]
---
apiVersion: operators.coreos.com/v1alpha1
kind: Subscription
metadata: {name: streams}
spec: {name: strimzi-kafka-operator}
---
apiVersion: kafka.strimzi.io/v1beta2
kind: Kafka
metadata:
  name: events
  annotations:
    argocd.argoproj.io/sync-wave: "1"
