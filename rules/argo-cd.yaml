version: 1
name: Argo CD
built-in:
  objects: [AppProject/default]
kinds:
  - group: argoproj.io
    kinds: [Application]
    short-names: {app: Application}
    needs: [{group: argoproj.io, kind: AppProject, name: "{spec.project}"}]
  - {group: argoproj.io, kinds: [ApplicationSet], health: {since: v2.3.0}}
tools:
  - {programs: [argocd-application-controller], component: application-controller}
  - {programs: [argocd-applicationset-controller, applicationset-controller], component: applicationset-controller}
  - {programs: [argocd-repo-server], component: repo-server}
  - {programs: [argocd-dex, argocd-notifications, argocd-commit-server], component: other}
  - programs: [argocd-server]
    component: other
    commands:
      - background: true
        makes:
          - {kind: Secret, name: argocd-initial-admin-secret, keys: [password]}
          - {kind: Secret, name: argocd-secret, state: filled}
  - programs: [argocd]
    flags: [-n, --namespace]
    commands:
      - words: [admin, redis-initial-password]
        api:
          - {verb: create, resource: secrets}
          - {verb: get, resource: secrets, name: argocd-redis}
        makes: [{kind: Secret, name: argocd-redis, namespace: "{-n|--namespace}", keys: [auth]}]
recoveries:
  - secret: argocd-redis
    advice: >-
      Apply the new redis Deployment, Role, RoleBinding and NetworkPolicy with kubectl, or create the Secret with a key
      `auth`.
defects:
  - condition: dynamic-sharding-with-replicas
    affected: [v2.9.0..v2.10.0]
    effect: with dynamic cluster distribution and several replicas the controller exits at startup
    link: https://github.com/argoproj/argo-cd/issues/16349
  - condition: dynamic-sharding-with-replicas
    affected: [v2.10.0..v3.0.0]
    effect: with dynamic cluster distribution a replacement controller pod can take shard -1 and handle no cluster
    link: https://github.com/argoproj/argo-cd/issues/20965
  - condition: rolling-sync
    affected: [v2.6.0..v2.14.3]
    effect: an Application of a RollingSync can stay Pending for good although its sync succeeded
    link: https://github.com/argoproj/argo-cd/issues/12202
  - condition: server-side-apply-with-waves
    affected: [v2.14.0..v2.14.7]
    effect: the dry run really applies every ServerSideApply resource, whatever its wave or phase
    link: https://github.com/argoproj/argo-cd/issues/21858
  - condition: server-side-apply-with-waves
    affected: [v2.5.0..v2.10.0]
    effect: the dry run really applies every ServerSideApply resource, whatever its wave or phase
    link: https://github.com/argoproj/argo-cd/issues/13667
  - condition: producer-cut-off
    affected: [v2.8.19..v2.8.20, v2.9.15..v2.9.16, v2.10.10..v2.10.11, v2.11.1..v2.11.2]
    effect: the stock NetworkPolicy can keep the redis init container from the API server
    link: https://github.com/argoproj/argo-cd/pull/18367
