version: 1
name: MariaDB
kinds:
  - group: k8s.mariadb.com
    kinds: [Database, Grant, User, SqlJob, Backup]
    health: {since: v2.12.0}
    needs:
      - {group: k8s.mariadb.com, kind: MariaDB, name: "{spec.mariaDbRef.name}", namespace: "{spec.mariaDbRef.namespace}", state: ready}
      - {kind: Secret, name: "{spec.passwordSecretKeyRef.name}"}
  - group: k8s.mariadb.com
    kinds: [MariaDB]
    health: {since: v2.12.0}
    needs:
      - {each: spec.rootPasswordSecretKeyRef, kind: Secret, name: "{.name}", unless: [.generate]}
      - {each: spec.passwordSecretKeyRef, kind: Secret, name: "{.name}", unless: [.generate]}
    makes:
      - {each: spec.rootPasswordSecretKeyRef, kind: Secret, name: "{.name}", when: [.generate]}
      - {each: spec.passwordSecretKeyRef, kind: Secret, name: "{.name}", when: [.generate]}
  - {group: k8s.mariadb.com, kinds: [Connection], makes: [{kind: Secret, name: "{spec.secretName|metadata.name}"}]}
