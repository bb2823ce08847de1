# What Kubernetes checks and fills in beyond its OpenAPI. Each entry is merged into the type of that name in fields.txt.
# src/knowledge/api/schema.rs explains the keys that OpenAPI does not have.

# Metadata and selectors

meta.ObjectMeta:
  settled: true
  properties:
    namespace: &label {is: label}
    labels: &labels {keysAre: qualified-name, additionalProperties: {is: label-value}}
    annotations: {keysAre: annotation-key}
meta.OwnerReference: {needs: [apiVersion, kind, name, uid]}
meta.LabelSelector: {settled: true, properties: {matchLabels: *labels}}
meta.LabelSelectorRequirement:
  needs: [key, operator]
  properties: {key: &qualified {is: qualified-name}, operator: {enum: [In, NotIn, Exists, DoesNotExist]}}
  refuses: &values-fit-operator
    - {without: values, when: [operator=In|NotIn], why: with this operator}
    - {with: values, when: [operator=Exists|DoesNotExist], why: with this operator}

# Pods

core.Pod: &needs-spec {needs: [spec]}
core.PodTemplateSpec: {needs: [spec], settled: true}
core.PodSpec:
  needs: [containers]
  properties:
    containers: &by-name {unique: [[name]]}
    initContainers:
      unique: [[name]]
      items:
        refuses:
          - {with: livenessProbe, unless: [restartPolicy=Always], why: &not-sidecar "for an init container without `restartPolicy: Always`"}
          - {with: readinessProbe, unless: [restartPolicy=Always], why: *not-sidecar}
          - {with: startupProbe, unless: [restartPolicy=Always], why: *not-sidecar}
          - {with: lifecycle, unless: [restartPolicy=Always], why: *not-sidecar}
    volumes: *by-name
    serviceAccountName: &subdomain {is: subdomain}
    priorityClassName: *subdomain
    runtimeClassName: *subdomain
    hostname: *label
    subdomain: *label
    nodeSelector: *labels
    activeDeadlineSeconds: {minimum: 1}
    dnsPolicy: {default: ClusterFirst}
    restartPolicy: {default: Always}
    schedulerName: {default: default-scheduler}
    terminationGracePeriodSeconds: {default: 30}
  refuses:
    - {without: dnsConfig.nameservers, when: [dnsPolicy=None], why: "with `dnsPolicy: None`"}
    - {with: shareProcessNamespace, when: [shareProcessNamespace, hostPID], why: with `hostPID`}
core.Container:
  needs: [name, image]
  properties:
    name: *label
    ports: *by-name
    volumeMounts: {unique: [[mountPath]]}
    terminationMessagePath: {default: /dev/termination-log}
    terminationMessagePolicy: {default: File}
  refuses:
    - {with: livenessProbe.successThreshold, unless: [livenessProbe.successThreshold=1|0], why: unless it is 1}
    - {with: startupProbe.successThreshold, unless: [startupProbe.successThreshold=1|0], why: unless it is 1}
    - {without: securityContext.privileged, when: ["volumeMounts[].mountPropagation=Bidirectional"], why: with a `Bidirectional` mount}
core.ContainerPort:
  needs: [containerPort]
  properties: {name: &port {is: port}, containerPort: &port-number {minimum: 0, maximum: 65535}, hostPort: *port-number}
core.EnvVar:
  needs: [name]
  settled: true
  properties: {name: {is: variable}}
  refuses: [{with: value, when: [valueFrom], why: with `valueFrom`}]
core.EnvVarSource: &one {choice: one}
core.EnvFromSource: *one
core.ConfigMapEnvSource: &reference {needs: [name], properties: {name: *subdomain}}
core.SecretEnvSource: *reference
core.ConfigMapKeySelector: &key-reference {needs: [name, key], properties: {name: *subdomain, key: {is: data-key}}}
core.SecretKeySelector: *key-reference
core.ObjectFieldSelector: {needs: [fieldPath], properties: {apiVersion: {default: v1}, fieldPath: {is: pod-field}}}
core.ResourceFieldSelector: {needs: [resource]}
core.ResourceRequirements: {properties: {limits: &resources {keysAre: resource}, requests: *resources}}
core.Probe:
  choice: one
  properties:
    initialDelaySeconds: &natural {minimum: 0}
    timeoutSeconds: {minimum: 0, default: 1}
    periodSeconds: {minimum: 0, default: 10}
    successThreshold: {minimum: 0, default: 1}
    failureThreshold: {minimum: 0, default: 3}
core.LifecycleHandler: *one
core.ExecAction: {needs: [command]}
core.HTTPGetAction: {needs: [port], properties: {port: *port, path: {default: /}, scheme: {default: HTTP}}}
core.HTTPHeader: &named {needs: [name]}
core.TCPSocketAction: &has-port {needs: [port], properties: {port: *port}}
core.GRPCAction: *has-port
core.SecurityContext:
  properties: {runAsUser: &id {minimum: 0, maximum: 2147483647}, runAsGroup: *id}
  refuses:
    - {with: privileged, when: [privileged, allowPrivilegeEscalation=false], why: "with `allowPrivilegeEscalation: false`"}
    - with: capabilities.add
      when: ["capabilities.add[]=CAP_SYS_ADMIN", allowPrivilegeEscalation=false]
      why: "with CAP_SYS_ADMIN and `allowPrivilegeEscalation: false`"
core.PodSecurityContext: {properties: {runAsUser: *id, runAsGroup: *id, fsGroup: *id, supplementalGroups: {items: *id}}}
core.SeccompProfile: &profile
  needs: [type]
  refuses:
    - {without: localhostProfile, when: [type=Localhost], why: "with `type: Localhost`"}
    - {with: localhostProfile, unless: [type=Localhost], why: unless `type` is Localhost}
core.AppArmorProfile: *profile
core.Sysctl: *named
core.HostAlias: {needs: [ip], properties: {ip: {is: ip}}}
core.PodDNSConfig: {properties: {nameservers: {maxItems: 3, items: {is: ip}}}}
core.Toleration:
  properties: {key: *qualified, value: {is: label-value}}
  refuses:
    - {with: value, when: [operator=Exists], why: "with `operator: Exists`"}
    - {without: key, unless: [operator=Exists], why: unless `operator` is Exists}
    - {with: tolerationSeconds, unless: [effect=NoExecute], why: unless `effect` is NoExecute}
core.NodeSelector: {needs: [nodeSelectorTerms]}
core.NodeSelectorRequirement: {needs: [key, operator], properties: {key: *qualified}, refuses: *values-fit-operator}
core.PreferredSchedulingTerm: {needs: [weight], properties: {weight: &weight {minimum: 1, maximum: 100}}}
core.WeightedPodAffinityTerm: {needs: [weight, podAffinityTerm], properties: {weight: *weight}}
core.PodAffinityTerm: {needs: [topologyKey], properties: {topologyKey: *qualified}}
core.TopologySpreadConstraint: {needs: [maxSkew, topologyKey, whenUnsatisfiable], properties: {maxSkew: {minimum: 1}}}

# Volumes

core.VolumeMount:
  needs: [name, mountPath]
  properties: {subPath: &relative {is: relative-path}}
  refuses: [{with: subPathExpr, when: [subPath], unless: [subPath=|], why: with `subPath`}]
core.Volume: {needs: [name], choice: at-most-one, properties: {name: *label}}
core.VolumeProjection: {choice: at-most-one}
core.KeyToPath: {needs: [key, path], properties: {path: *relative, mode: &mode {minimum: 0, maximum: 511}}}
core.SecretVolumeSource: {needs: [secretName], properties: &files {defaultMode: {minimum: 0, maximum: 511, default: 420}}}
core.ConfigMapVolumeSource: {needs: [name], properties: *files}
core.ProjectedVolumeSource: {properties: *files}
core.DownwardAPIVolumeSource: {properties: *files}
core.DownwardAPIVolumeFile: {needs: [path], choice: one}
core.SecretProjection: *named
core.ConfigMapProjection: *named
core.ServiceAccountTokenProjection: {needs: [path], properties: {expirationSeconds: {minimum: 600, default: 3600}}}
core.HostPathVolumeSource: {needs: [path]}
core.NFSVolumeSource: {needs: [server, path], properties: {path: &absolute {is: absolute-path}}}
core.CSIVolumeSource: {needs: [driver]}
core.CSIPersistentVolumeSource: {needs: [driver, volumeHandle]}
core.EphemeralVolumeSource: {needs: [volumeClaimTemplate]}
core.PersistentVolumeClaimVolumeSource: {needs: [claimName]}
core.PersistentVolumeClaim:
  needs: [spec]
  # As the template of a StatefulSet, it gets these.
  properties: {apiVersion: {default: v1}, kind: {default: PersistentVolumeClaim}}
core.PersistentVolumeClaimSpec:
  needs: [accessModes, resources.requests.storage]
  properties:
    storageClassName: {is: subdomain, assigned: once}
    volumeName: {assigned: once}
    volumeMode: {default: Filesystem}
core.PersistentVolume: *needs-spec
core.PersistentVolumeSpec:
  needs: [accessModes, capacity.storage]
  properties: {storageClassName: *subdomain, volumeMode: {default: Filesystem}}
  refuses: [{without: nodeAffinity, when: [local], why: for a local volume}]
storage.StorageClass: {needs: [provisioner], properties: {reclaimPolicy: {enum: [Delete, Retain]}}}
storage.CSIDriverSpec: {properties: {volumeLifecycleModes: {default: [Persistent]}}}

# Workloads

apps.Deployment: *needs-spec
apps.DeploymentSpec:
  needs: [selector, template]
  properties: {replicas: *natural, minReadySeconds: *natural, revisionHistoryLimit: *natural, progressDeadlineSeconds: {minimum: 1}}
  refuses:
    - &restarts {with: template.spec.restartPolicy, unless: [template.spec.restartPolicy=Always], why: unless it is Always}
    - &runs-on {with: template.spec.activeDeadlineSeconds, why: for pods that keep running}
apps.DeploymentStrategy:
  settled: true
  refuses: [{with: rollingUpdate, when: [type=Recreate], why: "with `type: Recreate`"}]
apps.RollingUpdateDeployment: &rolling
  properties: {maxSurge: &share {is: share}, maxUnavailable: *share}
  refuses: [{with: maxSurge, when: [maxSurge=0|0%, maxUnavailable=0|0%], why: if `maxUnavailable` is 0 too}]
apps.DaemonSet: *needs-spec
apps.DaemonSetSpec:
  needs: [selector, template]
  properties: {minReadySeconds: *natural, revisionHistoryLimit: *natural}
  refuses: [*restarts, *runs-on]
apps.RollingUpdateDaemonSet: *rolling
apps.StatefulSet: *needs-spec
apps.StatefulSetSpec:
  needs: [selector, template]
  properties: {replicas: *natural, minReadySeconds: *natural, serviceName: *label}
  refuses: [*restarts, *runs-on]
apps.StatefulSetUpdateStrategy: {refuses: [{with: rollingUpdate, when: [type=OnDelete], why: "with `type: OnDelete`"}]}
apps.RollingUpdateStatefulSetStrategy: {properties: {partition: *natural}}
apps.StatefulSetPersistentVolumeClaimRetentionPolicy: {properties: {whenDeleted: &retention {enum: [Retain, Delete]}, whenScaled: *retention}}
batch.Job: *needs-spec
batch.JobSpec:
  needs: [template, template.spec.restartPolicy]
  properties:
    parallelism: *natural
    completions: {minimum: 0, assigned: always}
    backoffLimit: *natural
    activeDeadlineSeconds: *natural
    ttlSecondsAfterFinished: *natural
    selector: {assigned: always}
  refuses:
    - {with: template.spec.restartPolicy, when: [template.spec.restartPolicy=Always], why: unless it is Never or OnFailure}
    - {with: podFailurePolicy, when: [template.spec.restartPolicy=OnFailure], why: "with `restartPolicy: OnFailure`"}
batch.CronJob: *needs-spec
batch.CronJobSpec:
  needs: [schedule, jobTemplate.spec]
  properties:
    schedule: {is: schedule}
    startingDeadlineSeconds: *natural
    successfulJobsHistoryLimit: *natural
    failedJobsHistoryLimit: *natural
policy.PodDisruptionBudgetSpec:
  properties: {minAvailable: *share, maxUnavailable: *share}
  refuses: [{with: maxUnavailable, when: [minAvailable], why: with `minAvailable`}]
autoscaling.HorizontalPodAutoscalerSpec: &scaling
  needs: [scaleTargetRef.kind, scaleTargetRef.name, maxReplicas]
  properties: {maxReplicas: {minimum: 1}}
autoscaling.v2.HorizontalPodAutoscalerSpec: *scaling
autoscaling.v2.MetricSpec: {needs: [type], choice: one}
autoscaling.v2.ResourceMetricSource: {needs: [name, target.type]}
autoscaling.v2.HPAScalingPolicy: {needs: [type, value, periodSeconds], properties: {periodSeconds: {maximum: 1800}}}
scheduling.PriorityClass: {properties: {value: {maximum: 2000001000}}}

# Data

core.ConfigMap: {settled: true, properties: {data: &keys {keysAre: data-key}, binaryData: *keys}}
core.Secret:
  settled: true
  properties: {data: *keys, stringData: *keys}
  refuses:
    - {lacking: data, when: [type=kubernetes.io/tls], unless: ["*.~=tls.crt"], why: the key `tls.crt` for this type}
    - {lacking: data, when: [type=kubernetes.io/tls], unless: ["*.~=tls.key"], why: the key `tls.key` for this type}
    - lacking: data
      when: [type=kubernetes.io/dockerconfigjson]
      unless: ["*.~=.dockerconfigjson"]
      why: the key `.dockerconfigjson` for this type
    - {lacking: data, when: [type=kubernetes.io/basic-auth], unless: ["*.~=username|password"], why: the key `username` or `password` for this type}
    - {lacking: data, when: [type=kubernetes.io/ssh-auth], unless: ["*.~=ssh-privatekey"], why: the key `ssh-privatekey` for this type}
    - lacking: metadata.annotations
      when: [type=kubernetes.io/service-account-token]
      unless: ["metadata.annotations.~=kubernetes.io/service-account.name"]
      why: "`kubernetes.io/service-account.name` for this type"
core.ServiceAccount: {settled: true}
core.ScopedResourceSelectorRequirement: {needs: [scopeName, operator], refuses: *values-fit-operator}
core.LimitRangeItem: {needs: [type]}

# Networking

core.Service: *needs-spec
core.ServiceSpec:
  properties:
    ports: {unique: [[name], [port, protocol]]}
    selector: *labels
    clusterIP: {is: cluster-ip, assigned: always}
    loadBalancerClass: {assigned: always}
    externalIPs: {items: {is: ip}}
  refuses:
    - {without: ports, unless: [clusterIP=None, "clusterIPs[]=None", type=ExternalName], why: unless the Service is headless}
    - {without: externalName, when: [type=ExternalName], why: for this type}
    - {with: clusterIP, when: [clusterIP=None, type=NodePort|LoadBalancer], why: as None for this type}
    - {with: ports, when: ["ports[].nodePort"], unless: [type=NodePort|LoadBalancer, "ports[].nodePort=0"], why: with a `nodePort` for the type ClusterIP}
    - {with: externalTrafficPolicy, unless: [type=NodePort|LoadBalancer, "externalIPs[]"], why: for the type ClusterIP}
    - {with: loadBalancerClass, unless: [type=LoadBalancer], why: unless `type` is LoadBalancer}
    - {with: loadBalancerSourceRanges, unless: [type=LoadBalancer], why: unless `type` is LoadBalancer}
    - {with: allocateLoadBalancerNodePorts, unless: [type=LoadBalancer], why: unless `type` is LoadBalancer}
core.ServicePort:
  needs: [port]
  properties: {name: *label, port: *port-number, targetPort: *port, nodePort: {usualRange: [30000, 32767]}, appProtocol: *qualified}
core.EndpointAddress: {needs: [ip], properties: {ip: {is: ip}}}
core.EndpointPort: {needs: [port], properties: {name: *label, port: *port}}
discovery.EndpointSlice: {needs: [addressType]}
networking.Ingress: *needs-spec
networking.IngressSpec:
  properties: {ingressClassName: *subdomain}
  refuses: [{without: rules, unless: [defaultBackend], why: unless there is a `defaultBackend`}]
networking.IngressRule: {properties: {host: &host {is: host}}}
networking.IngressTLS: {properties: {hosts: {items: *host}, secretName: *subdomain}}
networking.HTTPIngressRuleValue: {needs: [paths]}
networking.HTTPIngressPath:
  needs: [pathType, backend]
  properties: {path: *absolute}
  refuses: [{without: path, when: [pathType=Exact|Prefix], why: for this `pathType`}]
networking.IngressBackend: {choice: one, settled: true}
networking.IngressServiceBackend: {needs: [name, port], properties: {name: *label}}
networking.ServiceBackendPort:
  properties: {name: *port, number: *port}
  refuses:
    - {without: number, unless: [name], why: unless the port has a `name`}
    - {with: name, when: [number], unless: [number=0], why: with `number`}
networking.IngressClass: {needs: [spec.controller]}
networking.IngressClassSpec: {properties: {controller: {is: domain-path}}}
networking.NetworkPolicyPort: {properties: {port: *port, endPort: *port}}
networking.NetworkPolicyPeer:
  refuses:
    - {with: ipBlock, when: [podSelector], why: with `podSelector`}
    - {with: ipBlock, when: [namespaceSelector], why: with `namespaceSelector`}
    - {without: podSelector, unless: [namespaceSelector, ipBlock], why: unless there is a `namespaceSelector` or an `ipBlock`}
networking.IPBlock: {needs: [cidr], properties: {cidr: &cidr {is: cidr}, except: {items: *cidr}}}

# Access

rbac.Role:
  settled: true
  refuses: [{with: rules, when: ["rules[].nonResourceURLs[]"], why: with `nonResourceURLs` in a Role}]
rbac.ClusterRole: {settled: true}
rbac.PolicyRule:
  needs: [verbs]
  settled: true
  refuses:
    - {without: apiGroups, unless: ["nonResourceURLs[]"], why: for a rule about resources}
    - {without: resources, unless: ["nonResourceURLs[]"], why: for a rule about resources}
    - {with: resources, when: ["nonResourceURLs[]"], why: with `nonResourceURLs`}
    - {with: apiGroups, when: ["nonResourceURLs[]"], why: with `nonResourceURLs`}
rbac.RoleBinding: {needs: [roleRef], settled: true}
rbac.ClusterRoleBinding:
  needs: [roleRef]
  settled: true
  properties:
    subjects: {items: {refuses: [{without: namespace, when: [kind=ServiceAccount], why: for a ServiceAccount}]}}
  refuses: [{with: roleRef.kind, when: [roleRef.kind=Role], why: unless it is ClusterRole}]
rbac.RoleRef:
  needs: [kind, name]
  settled: true
  properties:
    apiGroup: {enum: [rbac.authorization.k8s.io], default: rbac.authorization.k8s.io}
    kind: {enum: [Role, ClusterRole]}
rbac.Subject:
  needs: [kind, name]
  settled: true
  properties: {kind: {enum: [ServiceAccount, User, Group]}}
  refuses:
    - {with: apiGroup, when: [kind=ServiceAccount], why: for a ServiceAccount}
    - {with: apiGroup, when: [kind=User|Group], unless: [apiGroup=rbac.authorization.k8s.io], why: unless it is rbac.authorization.k8s.io}

# Extensions of the API server

admissionregistration.ValidatingWebhookConfiguration: &webhooks {properties: {webhooks: *by-name}}
admissionregistration.MutatingWebhookConfiguration: *webhooks
admissionregistration.ValidatingWebhook: &webhook
  needs: [name, clientConfig, sideEffects, admissionReviewVersions]
  properties: {timeoutSeconds: {minimum: 1, maximum: 30}}
admissionregistration.MutatingWebhook: *webhook
admissionregistration.RuleWithOperations: {needs: [apiGroups, apiVersions, operations, resources]}
admissionregistration.ServiceReference: {needs: [name, namespace]}
apiextensions.CustomResourceDefinition: *needs-spec
apiextensions.CustomResourceDefinitionSpec:
  needs: [group, names.kind, names.plural, scope, versions]
  properties: {scope: {enum: [Namespaced, Cluster]}, versions: *by-name}
  refuses: [{lacking: versions, when: ["versions[]"], unless: ["versions[].storage"], why: "one that has `storage: true`"}]

# The names of kinds for which a subdomain is not the rule

v1 Namespace: &named-as-label {name: label}
v1 Service: *named-as-label
v1 Event: &named-freely {name: path-segment}
apps/v1 StatefulSet: *named-as-label
batch/v1 Job: {nameLength: 63}
batch/v1 CronJob: {nameLength: 52}
policy/v1 PodDisruptionBudget: *named-freely
rbac.authorization.k8s.io/v1 Role: *named-freely
rbac.authorization.k8s.io/v1 RoleBinding: *named-freely
rbac.authorization.k8s.io/v1 ClusterRole: *named-freely
rbac.authorization.k8s.io/v1 ClusterRoleBinding: *named-freely
apiregistration.k8s.io/v1 APIService: *named-freely
certificates.k8s.io/v1 CertificateSigningRequest: *named-freely
networking.k8s.io/v1 IPAddress: *named-freely
storage.k8s.io/v1 CSIDriver: *named-freely

# Kinds that people patch with a part of a manifest, after something else has created the object

v1 PersistentVolumeClaim: &patched {oftenPatched: true}
v1 PersistentVolume: *patched
v1 Secret: *patched
storage.k8s.io/v1 StorageClass: *patched
