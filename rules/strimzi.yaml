version: 1
name: Strimzi
controller:
  images: [strimzi/operator]
  unless-args: [/opt/strimzi/bin/topic_operator_run.sh, /opt/strimzi/bin/user_operator_run.sh]
kinds:
  - group: kafka.strimzi.io
    kinds: [Kafka]
    health: {since: v2.0.0}
    makes:
      - {kind: Secret, name: "{metadata.name}-cluster-ca-cert"}
      - {kind: Secret, name: "{metadata.name}-clients-ca-cert"}
      - {kind: Service, name: "{metadata.name}-kafka-bootstrap", state: serving}
  - group: kafka.strimzi.io
    kinds: [KafkaUser, KafkaTopic]
    health: {since: v2.0.0}
    needs: [{group: kafka.strimzi.io, kind: Kafka, name: "{metadata.labels[strimzi.io/cluster]}", state: ready}]
    makes: [{kind: Secret, name: "{metadata.name}", when: [spec.authentication.type=tls|scram-sha-512]}]
  - {group: kafka.strimzi.io, kinds: [KafkaConnect], health: {since: v1.8.0}}
  - {group: kafka.strimzi.io, kinds: [KafkaBridge], health: {since: v2.12.0}}
  - group: kafka.strimzi.io
    kinds: [KafkaConnector]
    health: {since: v2.12.0, degrades: true}
    needs: [{group: kafka.strimzi.io, kind: KafkaConnect, name: "{metadata.labels[strimzi.io/cluster]}", state: ready}]
