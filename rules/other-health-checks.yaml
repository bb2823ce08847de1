# The health checks of Argo CD v3.5.1 for the operators that have no file of their own. Each image is from the
# operator's own manifests or chart. A kind with no controller here is given one by its RBAC.
version: 1
name: other kinds that gate a wave
kinds:
  - {group: argoproj.io, kinds: [Workflow], health: {}}
  - {group: karpenter.sh, kinds: [NodePool], cluster-scoped: true, health: {since: v3.1.0}}
  # v2.0.0 and v2.0.1 have this check too, and the rest of v2.0 does not.
  - {group: kubernetes-client.io, kinds: [ExternalSecret], health: {since: v2.1.0},
    makes: [{kind: Secret, name: "{metadata.name}"}]}
  - {group: serving.knative.dev, kinds: [Service], pod: spec.template, health: {since: v2.6.0}}
  - {group: apps.kruise.io, kinds: [CloneSet, DaemonSet, StatefulSet], pod: spec.template}
  # Nothing reconciles an OCI repository, and current releases take it for Healthy.
  - {group: source.toolkit.fluxcd.io, kinds: [HelmRepository], unless: [spec.type=oci], health: {since: v2.13.0}}
  - group: kubevirt.io
    kinds: [VirtualMachine]
    never-healthy: [{when: spec.running=false, is: stopped}, {when: spec.runStrategy=Halted, is: stopped}]
  - {group: addons.cluster.x-k8s.io, kinds: [ClusterResourceSet], health: {since: v2.14.0}}
  - {group: apps.3scale.net, kinds: [APIManager], health: {since: v3.2.0}}
  - {group: apps.kruise.io, kinds: [AdvancedCronJob, BroadcastJob, CloneSet, DaemonSet, StatefulSet], health: {since:
    v2.10.0}}
  - {group: argoproj.io, kinds: [CronWorkflow], health: {since: v2.4.0, healthy-at-first: true}}
  - {group: argoproj.io, kinds: [EventBus], health: {since: v2.8.0}}
  - {group: astra.netapp.io, kinds: [AppVault, Application, Backup, ExecHooksRun, ResourceBackup, ResticVolumeBackup,
    Snapshot], health: {since: v2.12.0}}
  - {group: astra.netapp.io, kinds: [ExecHook, Schedule], health: {since: v2.12.0, healthy-at-first: true}}
  - {group: camel.apache.org, kinds: [Integration], health: {since: v2.12.0}}
  - {group: capabilities.3scale.net, kinds: [ActiveDoc, Application, ApplicationAuth, Backend, CustomPolicyDefinition,
    DeveloperAccount, DeveloperUser, OpenAPI, Product, ProxyConfigPromote, Tenant], health: {since: v3.2.0}}
  - {group: cassandra.rook.io, kinds: [Cluster], health: {since: v2.2.0}}
  - {group: cdi.kubevirt.io, kinds: [DataVolume], health: {since: v2.2.0}}
  - {group: ceph.rook.io, kinds: [CephCluster, CephObjectStore], health: {since: v3.3.0}}
  - {group: clickhouse-keeper.altinity.com, kinds: [ClickHouseKeeperInstallation], health: {since: v3.2.0}}
  - {group: clickhouse.altinity.com, kinds: [ClickHouseInstallation], health: {since: v3.2.0}}
  - {group: cloudfunctions.cnrm.cloud.google.com, kinds: [CloudFunctionsFunction], health: {since: v2.5.0}}
  - {group: cloudscheduler.cnrm.cloud.google.com, kinds: [CloudSchedulerJob], health: {since: v2.5.0}}
  - {group: cluster.x-k8s.io, kinds: [Cluster, Machine, MachineDeployment], health: {since: v2.1.0}}
  - {group: cluster.x-k8s.io, kinds: [MachineHealthCheck], health: {since: v2.6.0}}
  - {group: cluster.x-k8s.io, kinds: [MachinePool], health: {since: v2.13.0}}
  - {group: compute.cnrm.cloud.google.com, kinds: [ComputeDisk], health: {since: v2.5.0}}
  - {group: controlplane.cluster.x-k8s.io, kinds: [AWSManagedControlPlane], health: {since: v2.12.0}}
  - {group: coralogix.com, kinds: [Alert, RecordingRuleGroupSet], health: {since: v3.2.0}}
  - {group: core.gardener.cloud, kinds: [Shoot], health: {since: v3.5.0}}
  - {group: core.humio.com, kinds: [HumioAction, HumioAlert, HumioCluster, HumioIngestToken, HumioParser,
    HumioRepository, HumioView], health: {since: v2.12.0}}
  - {group: core.spinkube.dev, kinds: [SpinApp], health: {since: v3.1.0}}
  - {group: datadoghq.com, kinds: [DatadogMetric], health: {since: v3.2.0, healthy-at-first: true}}
  - {group: db.atlasgo.io, kinds: [AtlasMigration, AtlasSchema], health: {since: v2.10.0}}
  - {group: flagger.app, kinds: [Canary], health: {since: v1.8.0}}
  - {group: flink.apache.org, kinds: [FlinkDeployment], health: {since: v2.5.0}}
  - {group: game.kruise.io, kinds: [GameServer, GameServerSet], health: {since: v3.2.0}}
  - {group: gateway.solo.io, kinds: [Gateway, MatchableHttpGateway, RouteOption, RouteTable, VirtualHostOption,
    VirtualService], health: {since: v2.14.0}}
  - {group: gloo.solo.io, kinds: [Proxy, Settings, Upstream, UpstreamGroup], health: {since: v2.14.0}}
  - {group: grafana-org-operator.kubitus-project.gitlab.io, kinds: ["*"], health: {since: v3.3.0}}
  - {group: grafana.integreatly.org, kinds: [Grafana, GrafanaDatasource], health: {since: v2.14.0}}
  - {group: grafana.integreatly.org, kinds: [GrafanaDashboard, GrafanaFolder], health: {since: v3.1.0}}
  - {group: helm.toolkit.fluxcd.io, kinds: [HelmRelease], health: {since: v2.13.0}}
  - {group: iam.cnrm.cloud.google.com, kinds: [IAMPartialPolicy, IAMPolicy, IAMServiceAccount], health: {since: v2.5.0}}
  - {group: iam.cnrm.cloud.google.com, kinds: [IAMPolicyMember], health: {since: v2.2.0}}
  - {group: iammanager.keikoproj.io, kinds: [Iamrole], health: {since: v2.10.0}}
  - {group: image.toolkit.fluxcd.io, kinds: [ImagePolicy, ImageRepository, ImageUpdateAutomation], health: {since:
    v2.13.0}}
  - {group: install.istio.io, kinds: [IstioOperator], health: {since: v1.8.0}}
  - {group: jaegertracing.io, kinds: [Jaeger], health: {since: v1.8.0}}
  - {group: k8s.keycloak.org, kinds: [Keycloak], health: {since: v2.14.0}}
  - {group: kafka.banzaicloud.io, kinds: [KafkaCluster], health: {since: v1.8.0}}
  - {group: karpenter.k8s.aws, kinds: [EC2NodeClass], health: {since: v3.1.0}}
  - {group: karpenter.sh, kinds: [NodeClaim], health: {since: v3.5.0}}
  - {group: kiali.io, kinds: [Kiali], health: {since: v1.8.0}}
  - {group: kubevirt.io, kinds: [VirtualMachine, VirtualMachineInstance], health: {since: v2.2.0}}
  - {group: kustomize.toolkit.fluxcd.io, kinds: [Kustomization], health: {since: v2.13.0}}
  - {group: lifecycle.keptn.sh, kinds: [KeptnAppVersion, KeptnEvaluation, KeptnTask, KeptnWorkloadInstance], health:
    {since: v2.6.0}}
  - {group: lifecycle.keptn.sh, kinds: [KeptnWorkloadVersion], health: {since: v2.13.0}}
  - {group: mariadb.mmontes.io, kinds: [MariaDB], health: {since: v2.8.0}}
  - {group: metrics.keptn.sh, kinds: [Analysis, KeptnMetric], health: {since: v2.13.0}}
  - {group: minio.min.io, kinds: [Tenant], health: {since: v2.1.0}}
  - {group: monitoring.coreos.com, kinds: [Prometheus], health: {since: v2.5.0}}
  - {group: networking.gke.io, kinds: [ManagedCertificate], health: {since: v1.8.0}}
  - {group: nmstate.io, kinds: [NodeNetworkConfigurationPolicy], health: {since: v3.4.0}}
  - {group: notification.toolkit.fluxcd.io, kinds: [Receiver], health: {since: v2.13.0}}
  - {group: numaflow.numaproj.io, kinds: [InterStepBufferService, MonoVertex, Pipeline, Vertex], health: {since:
    v2.14.0}}
  - {group: numaplane.numaproj.io, kinds: [ISBServiceRollout, MonoVertexRollout, NumaflowControllerRollout,
    PipelineRollout], health: {since: v2.13.0}}
  - {group: ocs.openshift.io, kinds: [StorageCluster], health: {since: v3.1.0}}
  - {group: openfaas.com, kinds: [Function], health: {since: v2.12.0}}
  - {group: operator.knative.dev, kinds: [KnativeEventing, KnativeServing], health: {since: v1.8.0}}
  - {group: operator.openshift.io, kinds: [IngressController], health: {since: v2.8.0}}
  - {group: operator.victoriametrics.com, kinds: ["*"], health: {since: v3.5.0}}
  - {group: platform.confluent.io, kinds: [Connect, ControlCenter, Kafka, KsqlDB, SchemaRegistry, Zookeeper], health:
    {since: v2.2.0}}
  - {group: platform.confluent.io, kinds: [Connector], health: {since: v2.14.0}}
  - {group: policy.open-cluster-management.io, kinds: [CertificatePolicy, ConfigurationPolicy, OperatorPolicy, Policy],
    health: {since: v2.13.0}}
  - {group: proclaim.dogmatiq.io, kinds: [DNSSDServiceInstance], health: {since: v2.8.0}}
  - {group: projectcontour.io, kinds: [ExtensionService], health: {since: v3.2.0}}
  - {group: projectcontour.io, kinds: [HTTPProxy], health: {since: v3.1.0}}
  - {group: promoter.argoproj.io, kinds: [ArgoCDCommitStatus, ChangeTransferPolicy, CommitStatus, PromotionStrategy,
    PullRequest], health: {since: v3.2.0}}
  - {group: promoter.argoproj.io, kinds: [ClusterScmProvider, GitCommitStatus, GitRepository, ScmProvider,
    TimedCommitStatus, WebRequestCommitStatus], health: {since: v3.5.0}}
  - {group: psmdb.percona.com, kinds: [PerconaServerMongoDB], health: {since: v2.14.0}}
  - {group: pubsub.cnrm.cloud.google.com, kinds: [PubSubSubscription, PubSubTopic], health: {since: v2.5.0}}
  - {group: pxc.percona.com, kinds: [PerconaXtraDBCluster], health: {since: v2.8.0}}
  - {group: rabbitmq.com, kinds: [Binding, Exchange, Permission, Policy, Queue, Shovel, User, Vhost], health: {since:
    v3.1.0}}
  - {group: resourcemanager.cnrm.cloud.google.com, kinds: [Project], health: {since: v2.5.0}}
  - {group: rollouts.kruise.io, kinds: [Rollout], health: {since: v2.10.0}}
  - {group: services.cloud.sap.com, kinds: [ServiceBinding, ServiceInstance], health: {since: v3.3.0}}
  - {group: serving.kserve.io, kinds: [InferenceService], health: {since: v2.8.0}}
  - {group: snapshot.storage.k8s.io, kinds: [VolumeSnapshot, VolumeSnapshotContent], health: {since: v2.8.0}}
  - {group: solr.apache.org, kinds: [SolrCloud], health: {since: v2.14.0}}
  - {group: source.toolkit.fluxcd.io, kinds: [Bucket, GitRepository, HelmChart, OCIRepository], health: {since:
    v2.13.0}}
  - {group: sparkoperator.k8s.io, kinds: [SparkApplication], health: {since: v1.8.0}}
  - {group: spot.io, kinds: [SpotDeployment], health: {since: v2.5.0}}
  - {group: sql.cnrm.cloud.google.com, kinds: [SQLDatabase, SQLInstance], health: {since: v2.5.0}}
  - {group: storage.cnrm.cloud.google.com, kinds: [StorageBucket, StorageBucketAccessControl,
    StorageDefaultObjectAccessControl], health: {since: v2.5.0}}
  - {group: tower.ansible.com, kinds: [AnsibleJob], health: {since: v2.9.0}}
  - {group: trident.netapp.io, kinds: [TridentBackendConfig, TridentOrchestrator], health: {since: v2.1.0}}
  - {group: work.karmada.io, kinds: [ClusterResourceBinding, ResourceBinding], health: {since: v2.6.0}}
  - {group: zookeeper.pravega.io, kinds: [ZookeeperCluster], health: {since: v1.8.0}}
  - {group: "*.cnrm.cloud.google.com", kinds: ["*"], health: {since: v3.3.0}}
controllers:
  - {name: 3scale operator, groups: [apps.3scale.net, capabilities.3scale.net], images: [3scale-operator]}
  - {name: Argo Events, groups: [argoproj.io], kinds: [EventBus], images: [argo-events, eventbus-controller],
    unless-args: [webhook-service]}
  - {name: Argo Workflows, groups: [argoproj.io], kinds: [Workflow], images: [argoproj/workflow-controller,
    argo-workflow-controller]}
  - {name: Atlas operator, groups: [db.atlasgo.io], images: [atlas-operator]}
  - {name: AWX resource operator, groups: [tower.ansible.com], images: [awx-resource-operator]}
  - {name: Camel K, groups: [camel.apache.org], images: [apache/camel-k]}
  - {name: ClickHouse operator, groups: [clickhouse.altinity.com, clickhouse-keeper.altinity.com], images:
    [clickhouse-operator]}
  - {name: Cluster API for AWS, groups: [controlplane.cluster.x-k8s.io], kinds: [AWSManagedControlPlane], images:
    [cluster-api-aws-controller]}
  - {name: Cluster API, groups: [cluster.x-k8s.io, addons.cluster.x-k8s.io], images: [cluster-api-controller]}
  - {name: Contour, groups: [projectcontour.io], images: [contour], args: [serve]}
  - {name: Coralogix operator, groups: [coralogix.com], images: [coralogix-operator]}
  - {name: Flagger, groups: [flagger.app], images: [flagger]}
  - {name: Flink operator, groups: [flink.apache.org], images: [flink-kubernetes-operator]}
  - {name: Flux's Helm controller, groups: [helm.toolkit.fluxcd.io], images: [fluxcd/helm-controller,
    fluxcd-helm-controller]}
  - {name: Flux's image automation, groups: [image.toolkit.fluxcd.io], kinds: [ImageUpdateAutomation], images:
    [image-automation-controller, fluxcd-image-automation-controller]}
  - {name: Flux's image reflector, groups: [image.toolkit.fluxcd.io], kinds: [ImagePolicy, ImageRepository], images:
    [image-reflector-controller, fluxcd-image-reflector-controller]}
  - {name: Flux's kustomize controller, groups: [kustomize.toolkit.fluxcd.io], images: [fluxcd/kustomize-controller,
    fluxcd-kustomize-controller]}
  - {name: Flux's notification controller, groups: [notification.toolkit.fluxcd.io], images:
    [fluxcd/notification-controller, fluxcd-notification-controller]}
  - {name: Flux's source controller, groups: [source.toolkit.fluxcd.io], images: [fluxcd/source-controller,
    fluxcd-source-controller]}
  - {name: GitOps Promoter, groups: [promoter.argoproj.io], images: [gitops-promoter]}
  - {name: Gloo, groups: [gateway.solo.io, gloo.solo.io], images: [solo-io/gloo]}
  - {name: Grafana operator, groups: [grafana.integreatly.org], images: [grafana-operator]}
  - {name: Humio operator, groups: [core.humio.com], images: [humio-operator]}
  - {name: iam-manager, groups: [iammanager.keikoproj.io], images: [keikoproj/iam-manager]}
  - {name: Jaeger operator, groups: [jaegertracing.io], images: [jaeger-operator]}
  - {name: Karpenter, groups: [karpenter.sh, karpenter.k8s.aws], images: [karpenter/controller]}
  - {name: Keptn's lifecycle operator, groups: [lifecycle.keptn.sh], images: [keptn/lifecycle-operator]}
  - {name: Keptn's metrics operator, groups: [metrics.keptn.sh], images: [keptn/metrics-operator]}
  - {name: Keycloak operator, groups: [k8s.keycloak.org], images: [keycloak-operator]}
  - {name: Kiali operator, groups: [kiali.io], images: [kiali-operator]}
  - {name: Knative operator, groups: [operator.knative.dev], images: [operator/cmd/operator]}
  - {name: Knative Serving, groups: [serving.knative.dev], images: [serving/cmd/controller]}
  - {name: Koperator, groups: [kafka.banzaicloud.io], images: [banzaicloud/kafka-operator]}
  - {name: Kruise Rollouts, groups: [rollouts.kruise.io], images: [kruise-rollout]}
  - {name: KServe, groups: [serving.kserve.io], images: [kserve-controller, modelmesh-controller]}
  - {name: kubernetes-external-secrets, groups: [kubernetes-client.io], images: [kubernetes-external-secrets]}
  - {name: KubeVirt's data importer, groups: [cdi.kubevirt.io], images: [cdi-operator, cdi-controller]}
  - {name: KubeVirt, groups: [kubevirt.io], images: [virt-operator]}
  - {name: MariaDB operator, groups: [k8s.mariadb.com, mariadb.mmontes.io], images: [mariadb-operator], unless-args:
    [webhook, cert-controller]}
  - {name: MinIO operator, groups: [minio.min.io], images: [minio/operator, minio-operator]}
  - {name: NMState, groups: [nmstate.io], images: [kubernetes-nmstate-operator, kubernetes-nmstate-handler]}
  - {name: Numaflow, groups: [numaflow.numaproj.io], images: [numaproj/numaflow], args: [controller]}
  - {name: Numaplane, groups: [numaplane.numaproj.io], images: [numaplane-controller]}
  - {name: OCS operator, groups: [ocs.openshift.io], images: [ocs-operator]}
  - {name: OpenFaaS, groups: [openfaas.com], images: [faas-netes, faas-netes-oem, openfaas-operator]}
  - {name: OpenKruise Game, groups: [game.kruise.io], images: [kruise-game-manager, kruise-game-controller-manager]}
  - {name: OpenKruise, groups: [apps.kruise.io], images: [kruise-manager]}
  - {name: Percona operator for MongoDB, groups: [psmdb.percona.com], images: [percona-server-mongodb-operator]}
  - {name: Percona operator for MySQL, groups: [pxc.percona.com], images: [percona-xtradb-cluster-operator]}
  - {name: Proclaim, groups: [proclaim.dogmatiq.io], images: [dogmatiq/proclaim]}
  - {name: Prometheus operator, groups: [monitoring.coreos.com], images: [prometheus-operator]}
  - {name: RabbitMQ topology operator, groups: [rabbitmq.com], kinds: [Binding, Exchange, Permission, Policy, Queue,
    Shovel, User, Vhost], images: [messaging-topology-operator, rmq-messaging-topology-operator]}
  - {name: Rook, groups: [ceph.rook.io], images: [rook/ceph], args: [operator]}
  - {name: SAP BTP operator, groups: [services.cloud.sap.com], images: [sap-btp-service-operator/controller]}
  - {name: snapshot controller, groups: [snapshot.storage.k8s.io], kinds: [VolumeSnapshot], images:
    [snapshot-controller, hardened-snapshot-controller]}
  - {name: Solr operator, groups: [solr.apache.org], images: [solr-operator]}
  - {name: Spark operator, groups: [sparkoperator.k8s.io], images: [spark-operator, spark-operator/controller],
    unless-args: [webhook]}
  - {name: Spin operator, groups: [core.spinkube.dev], images: [spin-operator]}
  - {name: Trident operator, groups: [trident.netapp.io], kinds: [TridentOrchestrator], images: [trident-operator]}
  - {name: VictoriaMetrics operator, groups: [operator.victoriametrics.com], images: [victoriametrics/operator]}
  - {name: ZooKeeper operator, groups: [zookeeper.pravega.io], images: [pravega/zookeeper-operator]}
