version: 1
name: CloudNativePG
controller: {images: [cloudnative-pg]}
kinds:
  - group: postgresql.cnpg.io
    kinds: [Cluster]
    health: {since: v3.1.0}
    never-healthy: [{when: "metadata.annotations[cnpg.io/hibernation]=on|true", is: hibernated}]
    needs:
      - {kind: Secret, name: "{spec.bootstrap.*.secret.name}"}
      - {kind: Secret, name: "{spec.superuserSecret.name}", when: [spec.enableSuperuserAccess]}
      - {kind: Secret, name: "{spec.certificates.*}"}
      - {kind: Secret, name: "{spec.externalClusters[].barmanObjectStore.*.*.name}", when: [spec.bootstrap.recovery]}
      - {group: barmancloud.cnpg.io, kind: ObjectStore, name: "{spec.externalClusters[].plugin.parameters.barmanObjectName}",
        when: [spec.bootstrap.recovery], state: ready}
      - {group: barmancloud.cnpg.io, kind: ObjectStore, name: "{spec.plugins[].parameters.barmanObjectName}", likely: true}
      - {group: postgresql.cnpg.io, kind: "{spec.imageCatalogRef.kind}", name: "{spec.imageCatalogRef.name}"}
      - {group: storage.k8s.io, kind: StorageClass, name: "{spec.storage.storageClass}"}
    makes:
      - {kind: Secret, name: "{metadata.name}-app", unless: [spec.bootstrap.*.secret.name]}
      - {kind: Secret, name: "{metadata.name}-superuser", when: [spec.enableSuperuserAccess], unless: [spec.superuserSecret]}
      - {kind: Secret, name: "{metadata.name}-ca"}
      - {kind: Secret, name: "{metadata.name}-server", unless: [spec.certificates.serverTLSSecret]}
      - {kind: Secret, name: "{metadata.name}-replication", unless: [spec.certificates.replicationTLSSecret]}
      - {kind: Service, name: "{metadata.name}-rw", state: serving}
      - {kind: Service, name: "{metadata.name}-ro", state: serving}
      - {kind: Service, name: "{metadata.name}-r", state: serving}
  - {group: postgresql.cnpg.io, kinds: [ClusterImageCatalog], cluster-scoped: true}
  - {group: barmancloud.cnpg.io, kinds: [ObjectStore], needs: [{kind: Secret, name: "{spec.configuration.*.*.name}"}]}
tools:
  - images: [cloudnative-pg]
    commands: [{background: true, makes: [{kind: Secret, name: cnpg-webhook-cert}, {kind: Secret, name: cnpg-ca-secret}]}]
