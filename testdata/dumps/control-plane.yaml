# From kubectl, on a Kubernetes 1.34 control plane without nodes. Only the status of the Applications was written by hand.
apiVersion: v1
items:
- apiVersion: argoproj.io/v1alpha1
  kind: Application
  metadata:
    creationTimestamp: "2026-12-31T10:45:29Z"
    generation: 1
    name: blog
    namespace: default
    resourceVersion: "251"
    uid: ffd3456d-37aa-4027-8542-d8859ac75578
  spec:
    destination:
      name: in-cluster
      namespace: blog
    project: default
    source:
      path: blog
      repoURL: https://git.example.com/ops.git
  status:
    health:
      status: Degraded
    resources:
    - group: apps
      kind: Deployment
      name: pages
      namespace: blog
      status: Synced
      version: v1
- apiVersion: argoproj.io/v1alpha1
  kind: Application
  metadata:
    creationTimestamp: "2026-12-31T10:45:29Z"
    generation: 1
    name: shop
    namespace: default
    resourceVersion: "249"
    uid: 9a0aa622-fb36-4a49-947d-51509f6b3ac6
  spec:
    destination:
      name: in-cluster
      namespace: shop
    project: default
    source:
      path: shop
      repoURL: https://git.example.com/ops.git
  status:
    health:
      status: Progressing
    resources:
    - group: apps
      kind: Deployment
      name: web
      namespace: shop
      status: Synced
      version: v1
- apiVersion: v1
  kind: Pod
  metadata:
    creationTimestamp: "2026-12-31T10:45:29Z"
    generateName: web-bff86bbfb-
    generation: 1
    labels:
      app: web
      pod-template-hash: bff86bbfb
    name: web-bff86bbfb-k5x4x
    namespace: shop
    ownerReferences:
    - apiVersion: apps/v1
      blockOwnerDeletion: true
      controller: true
      kind: ReplicaSet
      name: web-bff86bbfb
      uid: a2691e89-078d-4b98-9702-716cd10c9f65
    resourceVersion: "235"
    uid: 9989f082-af6d-409b-875e-40e5d1cece98
  spec:
    containers:
    - image: registry.example.com/web
      imagePullPolicy: Always
      name: main
      resources: {}
      terminationMessagePath: /dev/termination-log
      terminationMessagePolicy: File
      volumeMounts:
      - mountPath: /var/run/secrets/kubernetes.io/serviceaccount
        name: kube-api-access-jk9ht
        readOnly: true
    dnsPolicy: ClusterFirst
    enableServiceLinks: true
    preemptionPolicy: PreemptLowerPriority
    priority: 0
    restartPolicy: Always
    schedulerName: default-scheduler
    securityContext: {}
    serviceAccount: default
    serviceAccountName: default
    terminationGracePeriodSeconds: 30
    tolerations:
    - effect: NoExecute
      key: node.kubernetes.io/not-ready
      operator: Exists
      tolerationSeconds: 300
    - effect: NoExecute
      key: node.kubernetes.io/unreachable
      operator: Exists
      tolerationSeconds: 300
    volumes:
    - name: kube-api-access-jk9ht
      projected:
        defaultMode: 420
        sources:
        - serviceAccountToken:
            expirationSeconds: 3607
            path: token
        - configMap:
            items:
            - key: ca.crt
              path: ca.crt
            name: kube-root-ca.crt
        - downwardAPI:
            items:
            - fieldRef:
                apiVersion: v1
                fieldPath: metadata.namespace
              path: namespace
  status:
    conditions:
    - lastProbeTime: null
      lastTransitionTime: "2026-12-31T10:45:29Z"
      message: no nodes available to schedule pods
      observedGeneration: 1
      reason: Unschedulable
      status: "False"
      type: PodScheduled
    phase: Pending
    qosClass: BestEffort
- apiVersion: apps/v1
  kind: Deployment
  metadata:
    annotations:
      deployment.kubernetes.io/revision: "1"
    creationTimestamp: "2026-12-31T10:45:29Z"
    generation: 1
    name: pages
    namespace: blog
    resourceVersion: "244"
    uid: 7f606031-4b6f-4e15-a182-031abb81a58e
  spec:
    progressDeadlineSeconds: 600
    replicas: 1
    revisionHistoryLimit: 10
    selector:
      matchLabels:
        app: pages
    strategy:
      rollingUpdate:
        maxSurge: 25%
        maxUnavailable: 25%
      type: RollingUpdate
    template:
      metadata:
        labels:
          app: pages
      spec:
        containers:
        - image: registry.example.com/pages
          imagePullPolicy: Always
          name: main
          resources: {}
          terminationMessagePath: /dev/termination-log
          terminationMessagePolicy: File
        dnsPolicy: ClusterFirst
        restartPolicy: Always
        schedulerName: default-scheduler
        securityContext: {}
        terminationGracePeriodSeconds: 30
  status:
    conditions:
    - lastTransitionTime: "2026-12-31T10:45:29Z"
      lastUpdateTime: "2026-12-31T10:45:29Z"
      message: Created new replica set "pages-c756799f6"
      reason: NewReplicaSetCreated
      status: "True"
      type: Progressing
    - lastTransitionTime: "2026-12-31T10:45:29Z"
      lastUpdateTime: "2026-12-31T10:45:29Z"
      message: Deployment does not have minimum availability.
      reason: MinimumReplicasUnavailable
      status: "False"
      type: Available
    - lastTransitionTime: "2026-12-31T10:45:29Z"
      lastUpdateTime: "2026-12-31T10:45:29Z"
      message: 'pods "pages-c756799f6-2chz8" is forbidden: violates PodSecurity "restricted:latest":
        allowPrivilegeEscalation != false (container "main" must set securityContext.allowPrivilegeEscalation=false),
        unrestricted capabilities (container "main" must set securityContext.capabilities.drop=["ALL"]),
        runAsNonRoot != true (pod or container "main" must set securityContext.runAsNonRoot=true),
        seccompProfile (pod or container "main" must set securityContext.seccompProfile.type
        to "RuntimeDefault" or "Localhost")'
      reason: FailedCreate
      status: "True"
      type: ReplicaFailure
    observedGeneration: 1
    unavailableReplicas: 1
- apiVersion: apps/v1
  kind: Deployment
  metadata:
    annotations:
      deployment.kubernetes.io/revision: "1"
    creationTimestamp: "2026-12-31T10:45:29Z"
    generation: 1
    name: web
    namespace: shop
    resourceVersion: "236"
    uid: 2c4fff78-892e-4de2-8e5c-c1426780bc08
  spec:
    progressDeadlineSeconds: 600
    replicas: 1
    revisionHistoryLimit: 10
    selector:
      matchLabels:
        app: web
    strategy:
      rollingUpdate:
        maxSurge: 25%
        maxUnavailable: 25%
      type: RollingUpdate
    template:
      metadata:
        labels:
          app: web
      spec:
        containers:
        - image: registry.example.com/web
          imagePullPolicy: Always
          name: main
          resources: {}
          terminationMessagePath: /dev/termination-log
          terminationMessagePolicy: File
        dnsPolicy: ClusterFirst
        restartPolicy: Always
        schedulerName: default-scheduler
        securityContext: {}
        terminationGracePeriodSeconds: 30
  status:
    conditions:
    - lastTransitionTime: "2026-12-31T10:45:29Z"
      lastUpdateTime: "2026-12-31T10:45:29Z"
      message: Deployment does not have minimum availability.
      reason: MinimumReplicasUnavailable
      status: "False"
      type: Available
    - lastTransitionTime: "2026-12-31T10:45:29Z"
      lastUpdateTime: "2026-12-31T10:45:29Z"
      message: ReplicaSet "web-bff86bbfb" is progressing.
      reason: ReplicaSetUpdated
      status: "True"
      type: Progressing
    observedGeneration: 1
    replicas: 1
    unavailableReplicas: 1
    updatedReplicas: 1
kind: List
metadata:
  resourceVersion: ""
