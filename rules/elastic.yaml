version: 1
name: Elastic Cloud on Kubernetes
controller: {images: [eck-operator]}
kinds:
  - group: elasticsearch.k8s.elastic.co
    kinds: [Elasticsearch]
    health: {since: v2.1.0}
    needs: [{kind: Secret, name: "{spec.secureSettings[].secretName}"}]
    makes:
      - {kind: Secret, name: "{metadata.name}-es-elastic-user", keys: [elastic]}
      - {kind: Secret, name: "{metadata.name}-es-http-certs-public"}
      - {kind: Service, name: "{metadata.name}-es-http", state: serving}
