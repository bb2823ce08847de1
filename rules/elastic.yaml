version: 1
name: Elastic Cloud on Kubernetes
controller: {images: [eck-operator, eck-operator-ubi, eck-operator-fips, eck-operator-ubi-fips]}
kinds:
  - group: elasticsearch.k8s.elastic.co
    kinds: [Elasticsearch]
    health: {since: v2.1.0}
    needs: [{kind: Secret, name: "{spec.secureSettings[].secretName}"}]
    makes:
      - {kind: Secret, name: "{metadata.name}-es-elastic-user", keys: [elastic]}
      - {kind: Secret, name: "{metadata.name}-es-http-certs-public"}
      - {kind: Service, name: "{metadata.name}-es-http", state: serving}
  - {group: beat.k8s.elastic.co, kinds: [Beat], health: {since: v2.11.0}}
  - {group: logstash.k8s.elastic.co, kinds: [Logstash], health: {since: v3.1.0}}
