# A package of the same sync installs both kinds.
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
---
apiVersion: kafka.strimzi.io/v1beta2
kind: KafkaTopic
metadata:
  name: loans
  annotations:
    argocd.argoproj.io/sync-wave: "2"
