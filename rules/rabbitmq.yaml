version: 1
name: RabbitMQ cluster operator
controller: {images: [rabbitmq/cluster-operator, rabbitmqoperator/cluster-operator, rabbitmq-cluster-operator]}
kinds:
  - group: rabbitmq.com
    kinds: [RabbitmqCluster]
    health: {since: v2.14.0}
    makes:
      - {kind: Secret, name: "{metadata.name}-default-user"}
      - {kind: Service, name: "{metadata.name}", state: serving}
