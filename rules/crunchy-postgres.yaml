version: 1
name: Crunchy Postgres operator
controller: {images: [crunchydata/postgres-operator]}
kinds:
  - group: postgres-operator.crunchydata.com
    kinds: [PostgresCluster]
    makes:
      - {kind: Secret, name: "{metadata.name}-pguser-{spec.users[].name|metadata.name}"}
      - {kind: Service, name: "{metadata.name}-primary", state: serving}
