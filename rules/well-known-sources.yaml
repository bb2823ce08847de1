# Well-known remote Helm charts and URLs, with the API groups and the controller that each installs.
# wavelint assumes this of a source that has not been downloaded; the first matching entry counts.
version: 1
name: Well-known sources
sources:
  # 1Password/connect-helm-charts: charts/connect
  - charts: ["*1password*/connect"]
    groups: [onepassword.com]
    crd-folder: true

  # actions/actions-runner-controller: charts
  - charts: [actions-runner-controller]
    urls: ["github.com/actions/actions-runner-controller/releases/*/actions-runner-controller.yaml"]
    groups: [actions.summerwind.dev]
    crd-folder: true
    ships:
      - {group: cert-manager.io, kind: Certificate, switches: {certManagerEnabled: true}}
      - {group: monitoring.coreos.com, kind: ServiceMonitor, switches: {metrics.serviceMonitor.enable: false}}
  - charts: [gha-runner-scale-set-controller]
    groups: [actions.github.com]
    crd-folder: true

  # argoproj/argo-helm: charts/argo-events; argoproj/argo-events: manifests
  - charts: [argo-events]
    urls: ["raw.githubusercontent.com/argoproj/argo-events/*/manifests/install.yaml",
           "github.com/argoproj/argo-events/raw/*/manifests/install.yaml",
           "raw.githubusercontent.com/argoproj/argo-events/*/manifests/namespace-install.yaml",
           "github.com/argoproj/argo-events/raw/*/manifests/namespace-install.yaml",
           "github.com/argoproj/argo-events/manifests/cluster-install"]
    groups: [argoproj.io]
    kinds: [EventBus, EventSource, Sensor]
    crd-switches: {crds.install: true}

  # argoproj/argo-helm: charts/argo-rollouts; argoproj/argo-rollouts: manifests
  - charts: [argo-rollouts]
    urls: ["github.com/argoproj/argo-rollouts/releases/*/install.yaml",
           "raw.githubusercontent.com/argoproj/argo-rollouts/*/manifests/install.yaml",
           "github.com/argoproj/argo-rollouts/raw/*/manifests/install.yaml",
           "github.com/argoproj/argo-rollouts/manifests/cluster-install"]
    groups: [argoproj.io]
    kinds: [Rollout, AnalysisRun, AnalysisTemplate, ClusterAnalysisTemplate, Experiment]
    controller: Argo Rollouts
    crd-switches: {installCRDs: true}
    ships:
      - {group: monitoring.coreos.com, kind: ServiceMonitor, switches: {controller.metrics.enabled: false,
         controller.metrics.serviceMonitor.enabled: false}}
  - urls: ["github.com/argoproj/argo-rollouts/manifests/crds"]
    groups: [argoproj.io]
    kinds: [Rollout, AnalysisRun, AnalysisTemplate, ClusterAnalysisTemplate, Experiment]
  - urls: ["raw.githubusercontent.com/argoproj/argo-rollouts/*/manifests/namespace-install.yaml",
           "github.com/argoproj/argo-rollouts/raw/*/manifests/namespace-install.yaml"]
    controller: Argo Rollouts

  # argoproj/argo-helm: charts/argo-workflows; bitnami/charts: bitnami/argo-workflows
  - charts: ["*bitnami*/argo-workflows"]
    groups: [argoproj.io]
    kinds: [Workflow, WorkflowTemplate, ClusterWorkflowTemplate, CronWorkflow, WorkflowEventBinding,
            WorkflowTaskResult, WorkflowTaskSet, WorkflowArtifactGCTask]
    crd-folder: true
  - charts: [argo-workflows]
    urls: ["github.com/argoproj/argo-workflows/releases/*/install.yaml",
           "github.com/argoproj/argo-workflows/releases/*/quick-start-minimal.yaml"]
    groups: [argoproj.io]
    kinds: [Workflow, WorkflowTemplate, ClusterWorkflowTemplate, CronWorkflow, WorkflowEventBinding,
            WorkflowTaskResult, WorkflowTaskSet, WorkflowArtifactGCTask]
    crd-switches: {crds.install: true}

  # aws/eks-charts: stable/aws-load-balancer-controller
  - charts: [aws-load-balancer-controller]
    groups: [elbv2.k8s.aws, gateway.k8s.aws, aga.k8s.aws]
    controller: AWS Load Balancer Controller
    crd-folder: true
    ships:
      - {group: monitoring.coreos.com, kind: ServiceMonitor, switches: {serviceMonitor.enabled: false}}
      - {group: cert-manager.io, kind: Certificate, switches: {enableCertManager: false}}

  # cloudnative-pg/charts: charts/plugin-barman-cloud
  - charts: [plugin-barman-cloud]
    urls: ["github.com/cloudnative-pg/plugin-barman-cloud/releases/*/manifest.yaml"]
    groups: [barmancloud.cnpg.io]
    crd-switches: {crds.create: true}
    ships:
      - {group: cert-manager.io, kind: Certificate, switches: {certificate.createServerCertificate: true}}

  # projectcalico/calico: charts/crd.projectcalico.org.v1, manifests
  - charts: [crd.projectcalico.org.v1]
    urls: ["raw.githubusercontent.com/projectcalico/calico/*/manifests/operator-crds.yaml",
           "github.com/projectcalico/calico/raw/*/manifests/operator-crds.yaml"]
    groups: [operator.tigera.io, crd.projectcalico.org]
  - urls: ["raw.githubusercontent.com/projectcalico/calico/*/manifests/calico.yaml",
           "github.com/projectcalico/calico/raw/*/manifests/calico.yaml"]
    groups: [crd.projectcalico.org]

  # cert-manager/cert-manager: deploy/charts/cert-manager
  - charts: [cert-manager]
    urls: ["github.com/cert-manager/cert-manager/releases/*/cert-manager.yaml"]
    groups: [cert-manager.io, acme.cert-manager.io]
    controller: cert-manager
    dropped: [{api: cert-manager.io/v1alpha2, since: 1.6.0}, {api: cert-manager.io/v1alpha3, since: 1.6.0},
              {api: cert-manager.io/v1beta1, since: 1.6.0}]
    crd-switches: {crds.enabled: false, installCRDs: false}
    ships:
      - {group: monitoring.coreos.com, kind: ServiceMonitor, switches: {prometheus.enabled: true,
         prometheus.servicemonitor.enabled: false}}
      - {group: monitoring.coreos.com, kind: PodMonitor, switches: {prometheus.enabled: true,
         prometheus.podmonitor.enabled: false}}
  - urls: ["github.com/cert-manager/cert-manager/releases/*/cert-manager.crds.yaml"]
    groups: [cert-manager.io, acme.cert-manager.io]

  # cilium/cilium: pkg/k8s/apis/cilium.io
  - charts: [cilium]
    groups: [cilium.io]

  # cloudnative-pg/charts: charts/cloudnative-pg; bitnami/charts: bitnami/cloudnative-pg
  - charts: ["*bitnami*/cloudnative-pg"]
    groups: [postgresql.cnpg.io]
    controller: CloudNativePG
    crd-folder: true
  - charts: [cloudnative-pg]
    large-crds: {since: 0.20.0, address: "*cloudnative-pg*/cloudnative-pg",
      names: [poolers.postgresql.cnpg.io]}
    urls: ["github.com/cloudnative-pg/cloudnative-pg/releases/*/cnpg-*.yaml",
           "raw.githubusercontent.com/cloudnative-pg/cloudnative-pg/*/releases/cnpg-*.yaml",
           "github.com/cloudnative-pg/cloudnative-pg/raw/*/releases/cnpg-*.yaml"]
    groups: [postgresql.cnpg.io]
    controller: CloudNativePG
    crd-switches: {crds.create: true}
    ships:
      - {group: monitoring.coreos.com, kind: PodMonitor, switches: {monitoring.podMonitorEnabled: false}}

  # crossplane/crossplane: cluster
  - charts: [crossplane]
    groups: [apiextensions.crossplane.io, pkg.crossplane.io]
    controller: Crossplane
    registers-crds: true

  # CrunchyData/postgres-operator-examples: helm/install; CrunchyData/postgres-operator: config
  - charts: [pgo]
    urls: ["github.com/crunchydata/postgres-operator/config/default",
           "github.com/crunchydata/postgres-operator-examples/kustomize/install/default"]
    groups: [postgres-operator.crunchydata.com]
    controller: Crunchy Postgres operator
    crd-folder: true

  # dragonflydb/dragonfly-operator: charts/dragonfly-operator, manifests
  - charts: [dragonfly-operator]
    urls: ["raw.githubusercontent.com/dragonflydb/dragonfly-operator/*/manifests/dragonfly-operator.yaml",
           "github.com/dragonflydb/dragonfly-operator/raw/*/manifests/dragonfly-operator.yaml",
           "raw.githubusercontent.com/dragonflydb/dragonfly-operator/*/manifests/crd.yaml",
           "github.com/dragonflydb/dragonfly-operator/raw/*/manifests/crd.yaml"]
    groups: [dragonflydb.io]
    crd-switches: {crds.install: true}

  # elastic/cloud-on-k8s: deploy/eck-operator
  - charts: [eck-operator]
    groups: [agent.k8s.elastic.co, apm.k8s.elastic.co, autoscaling.k8s.elastic.co, beat.k8s.elastic.co,
             elasticsearch.k8s.elastic.co, enterprisesearch.k8s.elastic.co, kibana.k8s.elastic.co,
             logstash.k8s.elastic.co, maps.k8s.elastic.co, stackconfigpolicy.k8s.elastic.co]
    controller: Elastic Cloud on Kubernetes
    crd-switches: {installCRDs: true}
  - charts: [eck-operator-crds]
    urls: ["download.elastic.co/downloads/eck/*/crds.yaml"]
    groups: [agent.k8s.elastic.co, apm.k8s.elastic.co, autoscaling.k8s.elastic.co, beat.k8s.elastic.co,
             elasticsearch.k8s.elastic.co, enterprisesearch.k8s.elastic.co, kibana.k8s.elastic.co,
             logstash.k8s.elastic.co, maps.k8s.elastic.co, stackconfigpolicy.k8s.elastic.co]
  - urls: ["download.elastic.co/downloads/eck/*/operator.yaml"]
    controller: Elastic Cloud on Kubernetes

  # envoyproxy/gateway: charts
  - charts: [gateway-helm]
    urls: ["github.com/envoyproxy/gateway/releases/*/install.yaml"]
    groups: [gateway.envoyproxy.io, gateway.networking.k8s.io]
    crd-switches: {crds.enabled: true}
    crd-folder: true
  - charts: [gateway-crds-helm]
    urls: ["github.com/envoyproxy/gateway/releases/*/envoy-gateway-crds.yaml"]
    groups: [gateway.envoyproxy.io]
    crd-switches: {crds.envoyGateway.enabled: false}

  # kubernetes-sigs/external-dns: charts/external-dns; bitnami/charts: bitnami/external-dns
  - charts: ["*bitnami*/external-dns"]
    groups: [externaldns.k8s.io]
    crd-switches: {crd.create: false}
  - charts: ["*kubernetes-sigs*/external-dns"]
    groups: [externaldns.k8s.io]
    crd-folder: true
    ships:
      - {group: monitoring.coreos.com, kind: ServiceMonitor, switches: {serviceMonitor.enabled: false}}

  # external-secrets/external-secrets: deploy
  - charts: [external-secrets]
    large-crds: {since: 0.19.0, address: "*external-secrets*/external-secrets",
      names: [secretstores.external-secrets.io, clustersecretstores.external-secrets.io]}
    urls: ["github.com/external-secrets/external-secrets/releases/*/external-secrets.yaml"]
    groups: [external-secrets.io, generators.external-secrets.io]
    controller: External Secrets
    dropped: [{api: external-secrets.io/v1beta1, since: 0.17.0, unless: crds.unsafeServeV1Beta1}]
    added: [{api: external-secrets.io/v1, since: 0.16.0, address: "*external-secrets*/external-secrets*"}]
    crd-switches: {installCRDs: true}
    ships:
      - {group: cert-manager.io, kind: Certificate, switches: {webhook.create: true, webhook.certManager.enabled: false,
         webhook.certManager.cert.create: true}}
  - urls: ["raw.githubusercontent.com/external-secrets/external-secrets/*/deploy/crds/bundle.yaml",
           "github.com/external-secrets/external-secrets/raw/*/deploy/crds/bundle.yaml"]
    groups: [external-secrets.io, generators.external-secrets.io]

  # fluxcd-community/helm-charts: charts/flux2; fluxcd/flux2: manifests/install
  - charts: [flux2]
    urls: ["github.com/fluxcd/flux2/releases/*/install.yaml", "github.com/fluxcd/flux2/manifests/install"]
    groups: [source.toolkit.fluxcd.io, kustomize.toolkit.fluxcd.io, helm.toolkit.fluxcd.io,
             notification.toolkit.fluxcd.io, image.toolkit.fluxcd.io]
    crd-switches: {installCRDs: true}

  # open-policy-agent/gatekeeper: charts/gatekeeper, deploy
  - charts: ["*open-policy-agent*/gatekeeper"]
    urls: ["raw.githubusercontent.com/open-policy-agent/gatekeeper/*/deploy/gatekeeper.yaml",
           "github.com/open-policy-agent/gatekeeper/raw/*/deploy/gatekeeper.yaml"]
    groups: [config.gatekeeper.sh, expansion.gatekeeper.sh, externaldata.gatekeeper.sh, mutations.gatekeeper.sh,
             status.gatekeeper.sh, syncset.gatekeeper.sh, templates.gatekeeper.sh]
    controller: Gatekeeper
    crd-folder: true

  # kubernetes-sigs/gateway-api: config/crd
  - urls: ["github.com/kubernetes-sigs/gateway-api/releases/*/standard-install.yaml",
           "github.com/kubernetes-sigs/gateway-api/releases/*/experimental-install.yaml",
           "github.com/kubernetes-sigs/gateway-api/config/crd",
           "github.com/kubernetes-sigs/gateway-api/config/crd/standard",
           "github.com/kubernetes-sigs/gateway-api/config/crd/experimental"]
    groups: [gateway.networking.k8s.io]
    added: [{api: gateway.networking.k8s.io/v1, since: 1.0.0, address: "*"}]

  # grafana/grafana-operator: deploy/helm/grafana-operator
  - charts: [grafana-operator]
    urls: ["github.com/grafana/grafana-operator/releases/*/kustomize-*_scoped.yaml",
           "github.com/grafana/grafana-operator/releases/*/crds.yaml"]
    groups: [grafana.integreatly.org]
    crd-folder: true

  # kubernetes/ingress-nginx: deploy/static/provider
  - charts: [ingress-nginx]
    urls: ["raw.githubusercontent.com/kubernetes/ingress-nginx/*/deploy/static/provider/*/deploy.yaml",
           "github.com/kubernetes/ingress-nginx/raw/*/deploy/static/provider/*/deploy.yaml"]
    controller: ingress-nginx
    ships:
      - {group: monitoring.coreos.com, kind: ServiceMonitor, switches: {controller.metrics.enabled: false,
         controller.metrics.serviceMonitor.enabled: false}}
      - {group: cert-manager.io, kind: Certificate, switches: {controller.admissionWebhooks.enabled: true,
         controller.admissionWebhooks.certManager.enabled: false}}

  # istio/istio: manifests/charts
  - charts: [istiod]
    controller: Istio
  - charts: ["*istio*/base"]
    urls: ["raw.githubusercontent.com/istio/istio/*/manifests/charts/base/files/crd-all.gen.yaml",
           "github.com/istio/istio/raw/*/manifests/charts/base/files/crd-all.gen.yaml"]
    groups: [networking.istio.io, security.istio.io, telemetry.istio.io, extensions.istio.io]
    crd-switches: {base.enableCRDTemplates: true}

  # aws/karpenter-provider-aws: charts
  - charts: ["*aws/karpenter/karpenter"]
    controller: Karpenter
    dropped: [{api: karpenter.sh/v1beta1, since: 1.1.0}, {api: karpenter.k8s.aws/v1beta1, since: 1.1.0}]
    groups: [karpenter.sh, karpenter.k8s.aws]
    crd-folder: true
  - charts: ["*aws/karpenter/karpenter-crd"]
    groups: [karpenter.sh, karpenter.k8s.aws]

  # kedacore/charts: keda; kedacore/keda: config
  - urls: ["github.com/kedacore/keda/releases/*/keda-*-crds.yaml"]
    groups: [keda.sh, eventing.keda.sh]
  - charts: [keda]
    large-crds: {since: 2.17.0, address: "*kedacore*/keda",
      names: [scaledjobs.keda.sh]}
    urls: ["github.com/kedacore/keda/releases/*/keda-*.yaml"]
    groups: [keda.sh, eventing.keda.sh]
    controller: KEDA
    crd-switches: {crds.install: true}
    ships:
      - {group: monitoring.coreos.com, kind: ServiceMonitor, switches: {prometheus.operator.enabled: false,
         prometheus.operator.serviceMonitor.enabled: false}}
      - {group: monitoring.coreos.com, kind: ServiceMonitor, switches: {prometheus.metricServer.enabled: false,
         prometheus.metricServer.serviceMonitor.enabled: false}}
      - {group: monitoring.coreos.com, kind: PodMonitor, switches: {prometheus.operator.enabled: false,
         prometheus.operator.podMonitor.enabled: false}}
      - {group: cert-manager.io, kind: Certificate, switches: {certificates.certManager.enabled: false}}

  # knative/operator: cmd/operator/kodata/knative-eventing
  - urls: ["github.com/knative/eventing/releases/*/eventing-core.yaml",
           "github.com/knative/eventing/releases/*/eventing-crds.yaml"]
    groups: [eventing.knative.dev, flows.knative.dev]

  # knative/operator: config/charts/knative-operator
  - charts: [knative-operator]
    controller: Knative operator
    groups: [operator.knative.dev]

  # knative/operator: cmd/operator/kodata/knative-serving
  - urls: ["github.com/knative/serving/releases/*/serving-core.yaml",
           "github.com/knative/serving/releases/*/serving-crds.yaml"]
    groups: [serving.knative.dev, autoscaling.internal.knative.dev, caching.internal.knative.dev,
             networking.internal.knative.dev]

  # Kong/charts: charts/kong, charts/ingress
  - charts: [kong, "*konghq*/ingress"]
    groups: [configuration.konghq.com]
    crd-folder: true

  # mittwald/kubernetes-replicator: deploy/helm-chart/kubernetes-replicator
  - charts: [kubernetes-replicator]
    controller: kubernetes-replicator

  # kyverno/kyverno: charts/kyverno
  - charts: [kyverno]
    large-crds: {since: 3.0.0, address: "*kyverno*/kyverno",
      names: [policies.kyverno.io, clusterpolicies.kyverno.io]}
    urls: ["github.com/kyverno/kyverno/releases/*/install.yaml"]
    groups: [kyverno.io, policies.kyverno.io, reports.kyverno.io, wgpolicyk8s.io]
    controller: Kyverno
    crd-switches: {crds.install: true}
    ships:
      - {group: monitoring.coreos.com, kind: ServiceMonitor,
         switches: {admissionController.serviceMonitor.enabled: false}}

  # linkerd/linkerd2: charts/linkerd-crds
  - charts: [linkerd-crds]
    groups: [linkerd.io, policy.linkerd.io]

  # longhorn/longhorn: chart, deploy
  - charts: [longhorn]
    urls: ["raw.githubusercontent.com/longhorn/longhorn/*/deploy/longhorn.yaml",
           "github.com/longhorn/longhorn/raw/*/deploy/longhorn.yaml"]
    groups: [longhorn.io]
    ships:
      - {group: monitoring.coreos.com, kind: ServiceMonitor, switches: {metrics.serviceMonitor.enabled: false}}

  # mariadb-operator/mariadb-operator: deploy/charts
  - charts: [mariadb-operator]
    controller: MariaDB operator
    groups: [k8s.mariadb.com]
    crd-switches: {crds.enabled: false}
    ships:
      - {group: monitoring.coreos.com, kind: ServiceMonitor, switches: {metrics.enabled: false,
         metrics.serviceMonitor.enabled: true}}
      - {group: cert-manager.io, kind: Certificate, switches: {webhook.enabled: true,
         webhook.cert.certManager.enabled: false, "!currentNamespaceOnly": false}}
  - charts: [mariadb-operator-crds]
    groups: [k8s.mariadb.com]

  # metallb/metallb: charts/metallb, config; bitnami/charts: bitnami/metallb
  - charts: ["*bitnami*/metallb"]
    groups: [metallb.io]
    crd-switches: {installCRDs: true}
  - charts: [metallb]
    urls: ["raw.githubusercontent.com/metallb/metallb/*/config/manifests/metallb-native*.yaml",
           "github.com/metallb/metallb/raw/*/config/manifests/metallb-native*.yaml",
           "raw.githubusercontent.com/metallb/metallb/*/config/manifests/metallb-frr.yaml",
           "github.com/metallb/metallb/raw/*/config/manifests/metallb-frr.yaml",
           "github.com/metallb/metallb/config/native", "github.com/metallb/metallb/config/frr"]
    groups: [metallb.io, frrk8s.metallb.io]
    crd-switches: {crds.enabled: true}
    ships:
      - {group: monitoring.coreos.com, kind: ServiceMonitor, switches: {prometheus.serviceMonitor.enabled: false}}
      - {group: monitoring.coreos.com, kind: PodMonitor, switches: {prometheus.podMonitor.enabled: false}}
      - {group: monitoring.coreos.com, kind: PrometheusRule, switches: {prometheus.prometheusRule.enabled: false}}
  - urls: ["raw.githubusercontent.com/metallb/metallb/*/config/manifests/metallb-frr-k8s.yaml",
           "github.com/metallb/metallb/raw/*/config/manifests/metallb-frr-k8s.yaml"]
    groups: [metallb.io, frrk8s.metallb.io]

  # minio/operator: helm/operator, resources
  - charts: ["*min.io/operator"]
    urls: ["github.com/minio/operator"]
    groups: [minio.min.io, sts.min.io]

  # kubernetes-sigs/node-feature-discovery: deployment
  - charts: [node-feature-discovery]
    urls: ["github.com/kubernetes-sigs/node-feature-discovery/deployment/overlays/default"]
    groups: [nfd.k8s-sigs.io]
    crd-folder: true
    ships:
      - {group: monitoring.coreos.com, kind: PodMonitor, switches: {prometheus.enable: false}}

  # NVIDIA/gpu-operator: deployments/gpu-operator
  - charts: ["*nvidia*/gpu-operator"]
    groups: [nvidia.com]
    crd-folder: true

  # open-telemetry/opentelemetry-helm-charts: charts/opentelemetry-operator
  - charts: [opentelemetry-operator]
    groups: [opentelemetry.io]
    controller: OpenTelemetry operator
    crd-switches: {crds.create: true}
    ships:
      - {group: cert-manager.io, kind: Certificate, switches: {admissionWebhooks.create: true,
         admissionWebhooks.certManager.enabled: true}}
      - {group: monitoring.coreos.com, kind: ServiceMonitor, switches: {manager.serviceMonitor.enabled: false}}

  # prometheus-community/helm-charts: charts; prometheus-operator/prometheus-operator: bundle.yaml
  - charts: [kube-prometheus-stack]
    large-crds: {since: 30.0.0, address: "*prometheus-community*/kube-prometheus-stack",
      names: [prometheuses.monitoring.coreos.com]}
    controller: Prometheus operator
    groups: [monitoring.coreos.com]
    crd-switches: {crds.enabled: true}
    crd-folder: true
  - charts: [prometheus-operator-crds]
    urls: ["github.com/prometheus-operator/prometheus-operator/releases/*/stripped-down-crds.yaml",
           "github.com/prometheus-operator/prometheus-operator/releases/*/bundle.yaml",
           "raw.githubusercontent.com/prometheus-operator/prometheus-operator/*/bundle.yaml",
           "github.com/prometheus-operator/prometheus-operator/raw/*/bundle.yaml",
           "github.com/prometheus-operator/prometheus-operator"]
    groups: [monitoring.coreos.com]

  # rabbitmq/cluster-operator: config/crd
  - urls: ["github.com/rabbitmq/cluster-operator/releases/*/cluster-operator*.yml"]
    groups: [rabbitmq.com]
    kinds: [RabbitmqCluster]
    controller: RabbitMQ cluster operator

  # OT-CONTAINER-KIT/redis-operator: charts/redis-operator
  - charts: ["*ot-container-kit*/redis-operator"]
    groups: [redis.redis.opstreelabs.in]
    crd-folder: true

  # emberstack/kubernetes-reflector: src/helm/reflector
  - charts: [reflector]
    urls: ["github.com/emberstack/kubernetes-reflector/releases/*/reflector.yaml"]
    controller: Reflector

  # rook/rook: deploy/charts/rook-ceph, deploy/examples
  - charts: [rook-ceph]
    urls: ["raw.githubusercontent.com/rook/rook/*/deploy/examples/crds.yaml",
           "github.com/rook/rook/raw/*/deploy/examples/crds.yaml"]
    groups: [ceph.rook.io, objectbucket.io, csi.ceph.io]
    crd-switches: {crds.enabled: true}

  # bitnami-labs/sealed-secrets: helm/sealed-secrets
  - charts: [sealed-secrets]
    urls: ["github.com/bitnami-labs/sealed-secrets/releases/*/controller.yaml"]
    groups: [bitnami.com]
    kinds: [SealedSecret]
    controller: Sealed Secrets
    crd-folder: true
    ships:
      - {group: monitoring.coreos.com, kind: ServiceMonitor, switches: {metrics.serviceMonitor.enabled: false}}

  # kubernetes-sigs/secrets-store-csi-driver: charts/secrets-store-csi-driver
  - charts: [secrets-store-csi-driver]
    groups: [secrets-store.csi.x-k8s.io]
    crd-folder: true

  # kubernetes-csi/external-snapshotter: client/config/crd; piraeusdatastore/helm-charts: charts/snapshot-controller
  - charts: ["*piraeus*/snapshot-controller"]
    urls: ["github.com/kubernetes-csi/external-snapshotter/client/config/crd"]
    groups: [snapshot.storage.k8s.io, groupsnapshot.storage.k8s.io]
    crd-switches: {installCRDs: true}

  # isindir/sops-secrets-operator: chart/helm4/sops-secrets-operator
  - charts: [sops-secrets-operator]
    groups: [isindir.github.com]
    controller: SOPS secrets operator
    crd-folder: true

  # strimzi/strimzi-kafka-operator: helm-charts/helm3/strimzi-kafka-operator
  - charts: [strimzi-kafka-operator]
    urls: ["github.com/strimzi/strimzi-kafka-operator/releases/*/strimzi-cluster-operator-*.yaml"]
    groups: [kafka.strimzi.io, core.strimzi.io]
    controller: Strimzi
    dropped: [{api: kafka.strimzi.io/v1beta2, since: 1.0.0}]
    crd-folder: true
  - urls: ["github.com/strimzi/strimzi-kafka-operator/releases/*/strimzi-crds-*.yaml"]
    groups: [kafka.strimzi.io, core.strimzi.io]

  # rancher/system-upgrade-controller: pkg/crds
  - urls: ["github.com/rancher/system-upgrade-controller/releases/*/crd.yaml"]
    groups: [upgrade.cattle.io]
  - urls: ["github.com/rancher/system-upgrade-controller/releases/*/system-upgrade-controller.yaml",
           "github.com/rancher/system-upgrade-controller"]
    groups: [upgrade.cattle.io]
    registers-crds: true

  # tailscale/tailscale: cmd/k8s-operator/deploy
  - charts: [tailscale-operator]
    urls: ["raw.githubusercontent.com/tailscale/tailscale/*/cmd/k8s-operator/deploy/manifests/operator.yaml",
           "github.com/tailscale/tailscale/raw/*/cmd/k8s-operator/deploy/manifests/operator.yaml"]
    groups: [tailscale.com]
    crd-switches: {installCRDs: true}

  # tektoncd/pipeline: config/300-crds
  - urls: ["storage.googleapis.com/tekton-releases/pipeline/*/release*.yaml",
           "infra.tekton.dev/tekton-releases/pipeline/*/release*.yaml"]
    groups: [tekton.dev, resolution.tekton.dev]

  # traefik/traefik-helm-chart: traefik, traefik-crds
  - charts: [traefik]
    groups: [traefik.io, hub.traefik.io, traefik.containo.us]
    controller: Traefik
    crd-folder: true
    ships:
      - {group: monitoring.coreos.com, kind: ServiceMonitor,
         switches: {metrics.prometheus.serviceMonitor.enabled: false}}
  - charts: [traefik-crds]
    groups: [traefik.io]
    crd-switches: {traefik: true}

  # aquasecurity/trivy-operator: deploy
  - charts: [trivy-operator]
    urls: ["raw.githubusercontent.com/aquasecurity/trivy-operator/*/deploy/static/trivy-operator.yaml",
           "github.com/aquasecurity/trivy-operator/raw/*/deploy/static/trivy-operator.yaml"]
    groups: [aquasecurity.github.io]
    crd-folder: true

  # cert-manager/trust-manager: deploy/charts/trust-manager
  - charts: [trust-manager]
    groups: [trust.cert-manager.io]
    controller: trust-manager
    crd-switches: {crds.enabled: true}
    ships:
      - {group: cert-manager.io, kind: Certificate, switches: {"!app.webhook.tls.helmCert.enabled": false}}
      - {group: monitoring.coreos.com, kind: ServiceMonitor, switches: {app.metrics.service.enabled: true,
         app.metrics.service.servicemonitor.enabled: false}}

  # hashicorp/vault-secrets-operator: chart
  - charts: ["*hashicorp*/vault-secrets-operator"]
    groups: [secrets.hashicorp.com]
    controller: Vault Secrets Operator
    crd-folder: true

  # vmware-tanzu/helm-charts: charts/velero
  - charts: [velero]
    groups: [velero.io]
    crd-folder: true

  # FairwindsOps/charts: stable/vpa; kubernetes/autoscaler: vertical-pod-autoscaler/charts
  - charts: ["*fairwinds*/vpa", "*kubernetes*/autoscaler/vertical-pod-autoscaler"]
    groups: [autoscaling.k8s.io]
    crd-folder: true

  # VictoriaMetrics/helm-charts: charts
  - charts: [victoria-metrics-operator]
    controller: VictoriaMetrics operator
    groups: [operator.victoriametrics.com]
    crd-switches: {crds.enabled: true}
  - charts: [victoria-metrics-k8s-stack]
    groups: [operator.victoriametrics.com]
    crd-switches: {victoria-metrics-operator.enabled: true}
    crd-folder: true
  - charts: [victoria-metrics-operator-crds]
    groups: [operator.victoriametrics.com]

  # backube/volsync: helm/volsync
  - charts: [volsync]
    groups: [volsync.backube]
    crd-switches: {manageCRDs: true}

  # zalando/postgres-operator: charts/postgres-operator, manifests
  - charts: ["*zalando*/postgres-operator"]
    urls: ["github.com/zalando/postgres-operator/manifests"]
    groups: [acid.zalan.do]
    controller: Zalando Postgres operator
    crd-folder: true
