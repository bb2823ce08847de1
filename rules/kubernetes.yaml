version: 1
name: Kubernetes
built-in:
  groups:
    - admissionregistration.k8s.io
    - apiextensions.k8s.io
    - apiregistration.k8s.io
    - certificates.k8s.io
    - coordination.k8s.io
    - discovery.k8s.io
    - flowcontrol.apiserver.k8s.io
    - networking.k8s.io
    - node.k8s.io
    - rbac.authorization.k8s.io
    - resource.k8s.io
    - scheduling.k8s.io
    - storage.k8s.io
  # The oldest that the newest Argo CD is tested with.
  kubernetes-version: 1.33.0
  apis:
    - {version: v1, kinds: [Binding, ComponentStatus, ConfigMap, Endpoints, Event, LimitRange, Namespace, Node,
        PersistentVolume, PersistentVolumeClaim, Pod, PodTemplate, ReplicationController, ResourceQuota, Secret, Service,
        ServiceAccount]}
    - {version: admissionregistration.k8s.io/v1, kinds: [MutatingWebhookConfiguration, ValidatingWebhookConfiguration]}
    - {version: admissionregistration.k8s.io/v1, kinds: [ValidatingAdmissionPolicy, ValidatingAdmissionPolicyBinding], since: 30}
    - {version: admissionregistration.k8s.io/v1, kinds: [MutatingAdmissionPolicy, MutatingAdmissionPolicyBinding], since: 36}
    - {version: apiextensions.k8s.io/v1, kinds: [CustomResourceDefinition]}
    - {version: apiregistration.k8s.io/v1, kinds: [APIService]}
    - {version: apps/v1, kinds: [ControllerRevision, DaemonSet, Deployment, ReplicaSet, StatefulSet]}
    - {version: authentication.k8s.io/v1, kinds: [TokenReview]}
    - {version: authentication.k8s.io/v1, kinds: [SelfSubjectReview], since: 28}
    - {version: authorization.k8s.io/v1, kinds: [LocalSubjectAccessReview, SelfSubjectAccessReview, SelfSubjectRulesReview,
        SubjectAccessReview]}
    - {version: autoscaling/v1, kinds: [HorizontalPodAutoscaler]}
    - {version: autoscaling/v2, kinds: [HorizontalPodAutoscaler], since: 23}
    - {version: autoscaling/v2beta2, kinds: [HorizontalPodAutoscaler], until: 26}
    - {version: batch/v1, kinds: [Job]}
    - {version: batch/v1, kinds: [CronJob], since: 21}
    - {version: batch/v1beta1, kinds: [CronJob], until: 25}
    - {version: certificates.k8s.io/v1, kinds: [CertificateSigningRequest]}
    - {version: coordination.k8s.io/v1, kinds: [Lease]}
    - {version: discovery.k8s.io/v1, kinds: [EndpointSlice], since: 21}
    - {version: events.k8s.io/v1, kinds: [Event]}
    - {version: flowcontrol.apiserver.k8s.io/v1, kinds: [FlowSchema, PriorityLevelConfiguration], since: 29}
    - {version: networking.k8s.io/v1, kinds: [Ingress, IngressClass, NetworkPolicy]}
    - {version: networking.k8s.io/v1, kinds: [IPAddress, ServiceCIDR], since: 33}
    - {version: networking.k8s.io/v1beta1, kinds: [Ingress, IngressClass], until: 22}
    - {version: node.k8s.io/v1, kinds: [RuntimeClass]}
    - {version: policy/v1, kinds: [PodDisruptionBudget], since: 21}
    - {version: policy/v1beta1, kinds: [PodDisruptionBudget, PodSecurityPolicy], until: 25}
    - {version: rbac.authorization.k8s.io/v1, kinds: [ClusterRole, ClusterRoleBinding, Role, RoleBinding]}
    - {version: resource.k8s.io/v1, kinds: [DeviceClass, ResourceClaim, ResourceClaimTemplate, ResourceSlice], since: 34}
    - {version: scheduling.k8s.io/v1, kinds: [PriorityClass]}
    - {version: storage.k8s.io/v1, kinds: [CSIDriver, CSINode, StorageClass, VolumeAttachment]}
    - {version: storage.k8s.io/v1, kinds: [CSIStorageCapacity], since: 24}
    - {version: storage.k8s.io/v1, kinds: [VolumeAttributesClass], since: 34}
    - {version: admissionregistration.k8s.io/v1beta1, kinds: [MutatingWebhookConfiguration, ValidatingWebhookConfiguration],
        until: 22}
    - {version: apiextensions.k8s.io/v1beta1, kinds: [CustomResourceDefinition], until: 22}
    - {version: apiregistration.k8s.io/v1beta1, kinds: [APIService], until: 22}
    - {version: apps/v1beta1, kinds: [Deployment, StatefulSet], until: 16}
    - {version: apps/v1beta2, kinds: [DaemonSet, Deployment, ReplicaSet, StatefulSet], until: 16}
    - {version: autoscaling/v2beta1, kinds: [HorizontalPodAutoscaler], until: 25}
    - {version: discovery.k8s.io/v1beta1, kinds: [EndpointSlice], until: 25}
    - {version: extensions/v1beta1, kinds: [DaemonSet, Deployment, NetworkPolicy, PodSecurityPolicy, ReplicaSet], until: 16}
    - {version: extensions/v1beta1, kinds: [Ingress], until: 22}
    - {version: flowcontrol.apiserver.k8s.io/v1beta1, kinds: [FlowSchema, PriorityLevelConfiguration], since: 20, until: 26}
    - {version: flowcontrol.apiserver.k8s.io/v1beta2, kinds: [FlowSchema, PriorityLevelConfiguration], since: 23, until: 29}
    - {version: flowcontrol.apiserver.k8s.io/v1beta3, kinds: [FlowSchema, PriorityLevelConfiguration], since: 26, until: 32}
    - {version: node.k8s.io/v1beta1, kinds: [RuntimeClass], until: 25}
    - {version: rbac.authorization.k8s.io/v1beta1, kinds: [ClusterRole, ClusterRoleBinding, Role, RoleBinding], until: 22}
    - {version: scheduling.k8s.io/v1beta1, kinds: [PriorityClass], until: 22}
    - {version: storage.k8s.io/v1beta1, kinds: [CSIDriver, CSINode, StorageClass, VolumeAttachment], until: 22}
  widespread: [monitoring.coreos.com, cert-manager.io, external-secrets.io, bitnami.com, gateway.networking.k8s.io]
  network-plugins: [cilium.io, crd.projectcalico.org, "*.antrea.io", kubeovn.io]
  system-namespaces: [kube-system, kube-public, kube-node-lease]
  shared-groups: [argoproj.io, "*.crossplane.io", "*.upbound.io", "*gatekeeper.sh", cilium.io, "*.cattle.io", "*.openshift.io",
    redhatcop.redhat.io, "*kubevirt.io", "*cluster.x-k8s.io", "*projectcalico.org", "*knative.dev", "*tekton.dev",
    "*open-cluster-management.io", "*.gke.io", rabbitmq.com, trust.cert-manager.io, policy.cert-manager.io]
  unattached-storage: ["*local*", "*hostpath*", "*host-path*", "*lvm*", "*zfs.csi.openebs.io", openebs-zfs*, "*directpv*",
    "*nfs*", "*smb*", "*cephfs*", "*efs*", "*azurefile*", file.csi.azure.com, kubernetes.io/no-provisioner]
  late-binding-storage: [standard, standard-rwo, premium-rwo, gp2, gp3, gp2-csi, gp3-csi, managed-csi, managed-csi-premium, thin-csi,
    local-path, local-storage, openebs-hostpath, microk8s-hostpath, hcloud-volumes, topolvm-provisioner]
  objects:
    - ServiceAccount/default
    - ConfigMap/kube-root-ca.crt
    - Namespace/default
    - Namespace/kube-*
    - PriorityClass/system-*
    - Service/kubernetes
# The annotations of Reloader and of Wave.
reloaded:
  - "**.annotations.~=*reloader.stakater.com/*"
  - "metadata.annotations[wave.pusher.com/update-on-config-change]"
kinds:
  - {kinds: [Namespace, Node, PersistentVolume], cluster-scoped: true, short-names: {ns: Namespace}}
  - {group: rbac.authorization.k8s.io, kinds: [ClusterRole, ClusterRoleBinding], cluster-scoped: true}
  - {group: admissionregistration.k8s.io, kinds: ["*"], cluster-scoped: true}
  - {group: flowcontrol.apiserver.k8s.io, kinds: ["*"], cluster-scoped: true}
  - {group: scheduling.k8s.io, kinds: [PriorityClass], cluster-scoped: true, immutable: [value, preemptionPolicy=PreemptLowerPriority]}
  - {group: node.k8s.io, kinds: [RuntimeClass], cluster-scoped: true, immutable: [handler]}
  - {group: networking.k8s.io, kinds: [IngressClass], cluster-scoped: true, immutable: [spec.controller]}
  - {group: storage.k8s.io, kinds: [CSIDriver], cluster-scoped: true, immutable: [spec.attachRequired=true, spec.volumeLifecycleModes]}
  - {group: storage.k8s.io, kinds: [VolumeAttributesClass], cluster-scoped: true, immutable: [driverName, parameters]}
  - {group: discovery.k8s.io, kinds: [EndpointSlice], immutable: [addressType]}
  - {kinds: [ResourceQuota], immutable: [spec.scopes]}
  - kinds: [PersistentVolume]
    immutable: [spec.volumeMode=Filesystem, spec.csi, spec.nfs, spec.hostPath, spec.local, spec.iscsi]
    mutable: [spec.csi.controllerExpandSecretRef]
  - {group: policy, kinds: [PodSecurityPolicy], cluster-scoped: true}
  - group: storage.k8s.io
    kinds: [StorageClass]
    cluster-scoped: true
    immutable: [provisioner, parameters, reclaimPolicy=Delete, volumeBindingMode=Immediate]
  - group: apiextensions.k8s.io
    kinds: [CustomResourceDefinition]
    cluster-scoped: true
    short-names: {crd: CustomResourceDefinition, crds: CustomResourceDefinition}
    health: {since: v3.0.0}
    immutable: [spec.scope, spec.names.kind]
  - kinds: [Secret, ConfigMap, ServiceAccount]
    short-names: {cm: ConfigMap, sa: ServiceAccount}
  - {kinds: [Secret], immutable: [type=Opaque]}
  - kinds: [Secret]
    when: [type=kubernetes.io/service-account-token]
    needs: [{kind: ServiceAccount, name: "{metadata.annotations[kubernetes.io/service-account.name]}"}]
    makes: [{kind: Secret, name: "{metadata.name}", state: filled, keys: [token, ca.crt, namespace]}]
  - {kinds: [Service], short-names: {svc: Service}, immutable: [spec.clusterIP]}
  - {kinds: [Service], when: [spec.type=LoadBalancer], health: {}, immutable: [spec.loadBalancerClass]}
  - kinds: [PersistentVolumeClaim]
    short-names: {pvc: PersistentVolumeClaim}
    health: {}
    immutable: [spec.storageClassName, spec.accessModes, spec.volumeMode=Filesystem, spec.volumeName, spec.selector]
    needs:
      - {group: storage.k8s.io, kind: StorageClass, name: "{spec.storageClassName}", unless: [spec.volumeName]}
      - {kind: PersistentVolume, name: "{spec.volumeName}"}
  # The server fills in each of these two from the other, so to leave one out changes nothing.
  - {kinds: [PersistentVolumeClaim], when: [spec.dataSource], immutable: [spec.dataSource]}
  - {kinds: [PersistentVolumeClaim], when: [spec.dataSourceRef], immutable: [spec.dataSourceRef]}
  # k8s-wait-for adds -wr ("with retries") or -we ("with errors") to a Pod or a Job.
  - {kinds: [Pod], short-names: {po: Pod, pod-wr: Pod, pod-we: Pod}, pod: "", health: {}}
  - kinds: [Pod]
    immutable: [spec]
    mutable: ["spec.*[].image", spec.activeDeadlineSeconds, spec.terminationGracePeriodSeconds, spec.tolerations, spec.schedulingGates]
  - {group: rbac.authorization.k8s.io, kinds: [RoleBinding, ClusterRoleBinding], immutable: [roleRef]}
  - {kinds: [ReplicationController], pod: spec.template}
  - group: apps
    kinds: [Deployment]
    short-names: {deploy: Deployment}
    pod: spec.template
    health: {}
    never-healthy: [{when: spec.paused, is: paused}]
    immutable: [spec.selector]
  - group: apps
    kinds: [StatefulSet]
    short-names: {sts: StatefulSet}
    pod: spec.template
    health: {}
    immutable: [spec.selector, spec.serviceName, spec.volumeClaimTemplates, spec.podManagementPolicy=OrderedReady]
    # The server drops these.
    mutable: ["spec.volumeClaimTemplates[].kind", "spec.volumeClaimTemplates[].apiVersion"]
    needs: [{group: storage.k8s.io, kind: StorageClass, name: "{spec.volumeClaimTemplates[].spec.storageClassName}"}]
  - group: apps
    kinds: [DaemonSet, ReplicaSet]
    short-names: {ds: DaemonSet, rs: ReplicaSet}
    pod: spec.template
    immutable: [spec.selector]
  # With OnDelete a DaemonSet is Healthy at once, whatever its pods do.
  - {group: apps, kinds: [DaemonSet, ReplicaSet], unless: [spec.updateStrategy.type=OnDelete], health: {}}
  - group: batch
    kinds: [Job]
    short-names: {job-wr: Job, job-we: Job}
    pod: spec.template
    health: {}
    never-healthy: [{when: spec.suspend, since: v2.6.0, is: suspended}]
    immutable: [spec.template, spec.selector, spec.completionMode=NonIndexed, spec.podFailurePolicy,
      spec.successPolicy, spec.backoffLimitPerIndex, spec.managedBy]
  - group: batch
    kinds: [Job]
    when: [spec.suspend]
    mutable: [spec.template.metadata, spec.template.spec.nodeSelector, spec.template.spec.affinity, spec.template.spec.tolerations,
      spec.template.spec.schedulingGates, "spec.template.spec.*[].resources"]
  - {group: batch, kinds: [Job], unless: [spec.completionMode=Indexed], immutable: [spec.completions=1]}
  - {group: batch, kinds: [CronJob], pod: spec.jobTemplate.spec.template, health: {since: v3.2.0}}
  - {group: policy, kinds: [PodDisruptionBudget], health: {since: v2.13.0}}
  - group: autoscaling
    kinds: [HorizontalPodAutoscaler]
    health: {since: v2.0.0, degrades: true}
    scales: {min: "{spec.minReplicas|'1'}", max: "{spec.maxReplicas}"}
    needs:
      - group: "{spec.scaleTargetRef.apiVersion|'apps/v1':before-slash}"
        kind: "{spec.scaleTargetRef.kind}"
        name: "{spec.scaleTargetRef.name}"
  - group: networking.k8s.io
    kinds: [Ingress]
    health: {}
    needs:
      - group: networking.k8s.io
        kind: IngressClass
        name: "{spec.ingressClassName|metadata.annotations[kubernetes.io/ingress.class]|'(default)'}"
        state: ready
  # These controllers give no address until a backend exists.
  - group: networking.k8s.io
    kinds: [Ingress]
    when: ["spec.ingressClassName=tailscale|cloudflare-tunnel"]
    health: {}
    needs: &backends [{kind: Service, name: "{spec.**.service.name}", likely: true}]
  - {group: networking.k8s.io, kinds: [Ingress], when: ["metadata.annotations[kubernetes.io/ingress.class]=gce|gce-internal"],
    health: {}, needs: *backends}
  - group: admissionregistration.k8s.io
    kinds: [MutatingWebhookConfiguration, ValidatingWebhookConfiguration]
    drifts:
      - when: "webhooks[].clientConfig.caBundle=Cg=="
        problem: has a blank `caBundle`, which a controller fills in
        advice: Remove the `caBundle`, or list it under the Application's `ignoreDifferences`.
  - group: apiextensions.k8s.io
    kinds: [CustomResourceDefinition]
    drifts:
      - when: spec.conversion.webhook.clientConfig.caBundle=Cg==
        problem: has a blank `caBundle`, which a controller fills in
        advice: Remove the `caBundle`, or list it under the Application's `ignoreDifferences`.
      - when: spec.preserveUnknownFields=false
        since: v3.0.0
        is-default: true
        problem: "has `preserveUnknownFields: false`, which the API server drops"
        advice: Remove the field, or list `/spec/preserveUnknownFields` under the Application's `ignoreDifferences`.
  - group: batch
    kinds: [Job]
    drifts:
      - when: spec.ttlSecondsAfterFinished
        removes: true
        problem: is no hook, and is deleted by its TTL
        advice: Remove `ttlSecondsAfterFinished`, or make the Job a hook.
  - group: apiregistration.k8s.io
    kinds: [APIService]
    cluster-scoped: true
    health: {}
    needs: [{kind: Service, name: "{spec.service.name}", namespace: "{spec.service.namespace}", state: serving}]
