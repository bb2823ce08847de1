version: 1
name: what holds data
# The first entry whose conditions hold counts. `unless` names the settings with which the data is kept.
kinds:
  - kinds: [PersistentVolumeClaim]
    holds-data: {size: "{spec.resources.requests.storage}", storage-class: "{spec.storageClassName}"}
  - kinds: [PersistentVolume]
    when: [spec.persistentVolumeReclaimPolicy=Delete]
    holds-data: {size: "{spec.capacity.storage}"}
  - group: apps
    kinds: [StatefulSet]
    when: ["spec.volumeClaimTemplates[]", spec.persistentVolumeClaimRetentionPolicy.whenDeleted=Delete]
    holds-data:
      size: "{spec.volumeClaimTemplates[].spec.resources.requests.storage}"
      storage-class: "{spec.volumeClaimTemplates[].spec.storageClassName}"
  - group: apps
    kinds: [StatefulSet]
    when: ["spec.volumeClaimTemplates[]"]
    holds-data:
      size: "{spec.volumeClaimTemplates[].spec.resources.requests.storage}"
      storage-class: "{spec.volumeClaimTemplates[].spec.storageClassName}"
      leaves-claims: true

  # Databases
  - group: postgresql.cnpg.io
    kinds: [Cluster]
    holds-data: {size: "{spec.storage.size}", storage-class: "{spec.storage.storageClass|spec.storage.pvcTemplate.storageClassName}"}
  - {group: postgresql.cnpg.io, kinds: [Database], when: [spec.databaseReclaimPolicy=delete], holds-data: {}}
  - {group: acid.zalan.do, kinds: [postgresql], holds-data: {size: "{spec.volume.size}", storage-class: "{spec.volume.storageClass}"}}
  - group: postgres-operator.crunchydata.com
    kinds: [PostgresCluster]
    holds-data:
      size: "{spec.instances[].dataVolumeClaimSpec.resources.requests.storage}"
      storage-class: "{spec.instances[].dataVolumeClaimSpec.storageClassName}"
  - {group: "*.percona.com", kinds: &percona [PerconaXtraDBCluster, PerconaServerMongoDB, PerconaServerMySQL, PerconaPGCluster],
    when: ["metadata.finalizers[]=*delete*pvc"], holds-data: {}}
  - {group: "*.percona.com", kinds: *percona, holds-data: {leaves-claims: true}}
  - {group: k8s.mariadb.com, kinds: [MariaDB], holds-data: {size: "{spec.storage.size}", leaves-claims: true}}
  - {group: k8s.mariadb.com, kinds: [Database], unless: [spec.cleanupPolicy=Skip], holds-data: {}}
  - {group: mongodbcommunity.mongodb.com, kinds: [MongoDBCommunity], holds-data: {leaves-claims: true}}
  - group: clickhouse.altinity.com
    kinds: [ClickHouseInstallation]
    when: ["spec.templates.volumeClaimTemplates[]"]
    unless: [spec.**.reclaimPolicy=Retain]
    holds-data: {size: "{spec.templates.volumeClaimTemplates[].spec.resources.requests.storage}"}
  - {group: cassandra.datastax.com, kinds: [CassandraDatacenter], holds-data: {}}
  - {group: k8ssandra.io, kinds: [K8ssandraCluster], holds-data: {}}
  - group: elasticsearch.k8s.elastic.co
    kinds: [Elasticsearch]
    unless: [spec.volumeClaimDeletePolicy=DeleteOnScaledownOnly]
    holds-data:
      size: "{spec.nodeSets[].volumeClaimTemplates[].spec.resources.requests.storage}"
      storage-class: "{spec.nodeSets[].volumeClaimTemplates[].spec.storageClassName}"
  - {group: elasticsearch.k8s.elastic.co, kinds: [Elasticsearch], holds-data: {leaves-claims: true}}
  - {group: minio.min.io, kinds: [Tenant], holds-data: {leaves-claims: true}}

  # Queues
  - {group: kafka.strimzi.io, kinds: [Kafka, KafkaNodePool], when: [spec.**.deleteClaim], holds-data: {size: "{spec.**.size}"}}
  - {group: kafka.strimzi.io, kinds: [Kafka, KafkaNodePool], when: [spec.**.type=persistent-claim], holds-data: {leaves-claims: true}}
  - {group: kafka.strimzi.io, kinds: [KafkaTopic], unless: ["metadata.annotations[strimzi.io/managed]=false"], holds-data: {}}
  - group: rabbitmq.com
    kinds: [RabbitmqCluster]
    unless: [spec.persistence.storage=0|0Gi]
    holds-data: {size: "{spec.persistence.storage}", storage-class: "{spec.persistence.storageClassName}"}
  - {group: rabbitmq.com, kinds: [Queue, Vhost], unless: [spec.deletionPolicy=retain], holds-data: {}}
  - {group: jetstream.nats.io, kinds: [Stream, KeyValue, ObjectStore], unless: [spec.preventDelete], holds-data: {}}

  # Volumes and buckets
  - {group: objectbucket.io, kinds: [ObjectBucketClaim], holds-data: {storage-class: "{spec.storageClassName}"}}
  - {group: ceph.rook.io, kinds: [CephBlockPool], holds-data: {}}
  - group: ceph.rook.io
    kinds: [CephFilesystem, CephObjectStore]
    unless: [spec.preservePoolsOnDelete, spec.preserveFilesystemOnDelete]
    holds-data: {}
  - {group: longhorn.io, kinds: [Volume], holds-data: {}}
  - {group: cdi.kubevirt.io, kinds: [DataVolume], holds-data: {size: "{spec.*.resources.requests.storage}"}}
  - group: kubevirt.io
    kinds: [VirtualMachine]
    when: ["spec.dataVolumeTemplates[]"]
    holds-data: {size: "{spec.dataVolumeTemplates[].spec.*.resources.requests.storage}"}

  # Cloud resources
  - group: "*.services.k8s.aws"
    kinds: [Bucket, DBInstance, DBCluster, Table, FileSystem, Repository, Queue, Stream]
    unless: ["metadata.annotations[services.k8s.aws/deletion-policy]=retain"]
    holds-data: {}
  - group: "*.cnrm.cloud.google.com"
    kinds: [StorageBucket, SQLInstance, SQLDatabase, BigQueryDataset, BigQueryTable, BigtableInstance, SpannerInstance,
      SpannerDatabase, FilestoreInstance, ComputeDisk, AlloyDBCluster]
    unless: ["metadata.annotations[cnrm.cloud.google.com/deletion-policy]=abandon"]
    holds-data: {}
  - group: "*.azure.com"
    kinds: [ResourceGroup, StorageAccount, StorageAccountsBlobServicesContainer, FlexibleServer, FlexibleServersDatabase,
      DatabaseAccount]
    unless: ["metadata.annotations[serviceoperator.azure.com/reconcile-policy]=skip|detach-on-delete"]
    holds-data: {}
  # Crossplane's managed resources come in any group. A list of policies has Observe, unless it is just `*`.
  - group: "*.*"
    kinds: ["*"]
    when: [spec.forProvider]
    unless: [spec.deletionPolicy=Orphan, "spec.managementPolicies[]=Observe"]
    holds-data: {}
  - group: "*.*"
    kinds: ["*"]
    when: [spec.forProvider, "spec.managementPolicies[]=Delete"]
    unless: [spec.deletionPolicy=Orphan]
    holds-data: {}
