# One fault for each point of `wavelint triage`. The tests mend each in turn to get a sound dump.
apiVersion: v1
kind: List
items:
  - apiVersion: argoproj.io/v1alpha1
    kind: Application
    metadata: {name: shop, namespace: argocd}
    spec:
      destination: {server: https://kubernetes.default.svc, namespace: shop}
    status:
      reconciledAt: "2025-03-01T10:00:05Z"
      health: {status: Progressing}
      sync: {status: OutOfSync}
      resources:
        - {group: apps, version: v1, kind: Deployment, namespace: shop, name: scaler, status: Synced,
          health: {status: Progressing, message: "Waiting for rollout to finish: observed deployment generation less than desired generation"}}
        - {group: apps, version: v1, kind: Deployment, namespace: shop, name: web, status: Synced, health: {status: Progressing}}
        - {version: v1, kind: Secret, namespace: shop, name: db, status: OutOfSync, syncWave: 1, health: {status: Missing}}
      operationState:
        phase: Running
        message: waiting for healthy state of apps/Deployment/web
        syncResult:
          resources:
            - {group: apps, version: v1, kind: Deployment, namespace: shop, name: web, status: Synced, hookPhase: Running, syncPhase: Sync}
  - apiVersion: apps/v1
    kind: Deployment
    metadata: {name: scaler, namespace: shop, generation: 7}
    spec: {replicas: 2}
    status:
      observedGeneration: 7
      replicas: 2
      updatedReplicas: 2
      availableReplicas: 2
      conditions:
        - {type: Progressing, status: "True", reason: NewReplicaSetAvailable}
        - {type: Available, status: "True", reason: MinimumReplicasAvailable}
  - apiVersion: apps/v1
    kind: Deployment
    metadata: {name: web, namespace: shop, generation: 1}
    spec:
      template:
        spec:
          containers:
            - name: web
              envFrom: [{secretRef: {name: db}}]
    status: {observedGeneration: 1, replicas: 1, updatedReplicas: 1, unavailableReplicas: 1}
  - apiVersion: apps/v1
    kind: Deployment
    metadata: {name: argocd-application-controller, namespace: argocd, generation: 3}
    spec:
      replicas: 2
      template:
        spec:
          containers:
            - args: [/usr/local/bin/argocd-application-controller]
              env: [{name: ARGOCD_ENABLE_DYNAMIC_CLUSTER_DISTRIBUTION, value: "true"}]
    status: {observedGeneration: 3}
  - apiVersion: v1
    kind: Pod
    metadata: {name: controller-a, namespace: argocd}
    spec:
      containers: [{args: [/usr/local/bin/argocd-application-controller]}]
    status: {phase: Running}
  - apiVersion: v1
    kind: Pod
    metadata: {name: controller-b, namespace: argocd}
    spec:
      containers: [{args: [/usr/local/bin/argocd-application-controller]}]
    status:
      containerStatuses:
        - name: application-controller
          state:
            waiting: {reason: CreateContainerConfigError, message: secret "argocd-redis" not found}
  - apiVersion: v1
    kind: ConfigMap
    metadata: {name: argocd-app-controller-shard-cm, namespace: argocd}
    data:
      shardControllerMapping: >-
        [{"ShardNumber":0,"ControllerName":"controller-a","HeartbeatTime":"2025-03-01T10:00:00Z"},
        {"ShardNumber":1,"ControllerName":"controller-old","HeartbeatTime":"2025-03-01T09:59:58Z"}]
  - apiVersion: argoproj.io/v1alpha1
    kind: ApplicationSet
    metadata: {name: regions, namespace: argocd}
    status:
      applicationStatus:
        - {application: north, status: Pending, step: "1", lastTransitionTime: "2025-03-01T09:00:00Z"}
        - {application: south, status: Waiting, step: "2", lastTransitionTime: "2025-03-01T09:00:00Z"}
  - apiVersion: argoproj.io/v1alpha1
    kind: Application
    metadata: {name: north, namespace: argocd}
    status:
      health: {status: Healthy}
      sync: {status: Synced}
      operationState: {phase: Succeeded, startedAt: "2025-03-01T09:00:00Z", finishedAt: "2025-03-01T09:00:02Z"}
