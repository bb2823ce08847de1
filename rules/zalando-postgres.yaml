version: 1
name: Zalando Postgres operator
controller: {images: [zalando/postgres-operator, acid/postgres-operator]}
kinds:
  - group: acid.zalan.do
    kinds: [postgresql]
    health: {since: v2.14.0}
    makes:
      - {kind: Secret, name: "{spec.users.~:dashed}.{metadata.name}.credentials.postgresql.acid.zalan.do"}
      - {kind: Secret, name: "postgres.{metadata.name}.credentials.postgresql.acid.zalan.do"}
      - {kind: Service, name: "{metadata.name}", state: serving}
