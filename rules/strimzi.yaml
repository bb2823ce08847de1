version: 1
name: Strimzi
controller: {images: [strimzi/operator]}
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
