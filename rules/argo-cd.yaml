version: 1
name: Argo CD
built-in:
  objects: [AppProject/default]
kinds:
  - group: argoproj.io
    kinds: [Application]
    short-names: {app: Application}
    needs: [{group: argoproj.io, kind: AppProject, name: "{spec.project}"}]
  - group: argoproj.io
    kinds: [ApplicationSet]
    health: {since: v2.3.0, degrades: true}
    needs: [{group: argoproj.io, kind: AppProject, name: "{spec.template.spec.project}", unless: ["spec.template.spec.project=*{{*"]}]
tools:
  - programs: [argocd-application-controller]
    component: application-controller
    flags: [--redis, --repo-server]
    uses:
      - "{--redis|$REDIS_SERVER|'argocd-redis'}"
      - "{--repo-server|$ARGOCD_APPLICATION_CONTROLLER_REPO_SERVER|'argocd-repo-server'}"
  - {programs: [argocd-applicationset-controller, applicationset-controller], component: applicationset-controller}
  - programs: [argocd-repo-server]
    component: repo-server
    flags: [--redis]
    uses: ["{--redis|$REDIS_SERVER|'argocd-redis'}"]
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
labelled-settings: [argocd-cm, argocd-tls-certs-cm, argocd-ssh-known-hosts-cm, argocd-gpg-keys-cm]
# Of the stock exclusions, these are the kinds that people keep in git.
stock-settings:
  since: v3.0.0
  data:
    resource.exclusions: '[{apiGroups: ["", discovery.k8s.io], kinds: [Endpoints, EndpointSlice]}]'
upgrades:
  - since: v2.8.0
    group: argoproj.io
    kind: Application
    fields: [spec.source.plugin.name, "spec.sources[].plugin.name"]
    setting: {key: configManagementPlugins, holds: ["{spec.source.plugin.name|spec.sources[].plugin.name}"]}
    unless-text: ConfigManagementPlugin
    problem: uses a plugin that is defined only in argocd-cm
    effect: Argo CD ignores `configManagementPlugins`, so the Application gets no manifests.
    advice: Run the plugin as a sidecar of the repo-server.
  - since: v3.0.0
    group: argoproj.io
    kind: Application
    fields: [spec.source.repoURL, "spec.sources[].repoURL"]
    setting: {key: repositories, holds: ["{spec.source.repoURL|spec.sources[].repoURL}", Secret]}
    unless-text: "argocd.argoproj.io/secret-type: repo"
    problem: reads a repository whose credentials are named only in argocd-cm
    effect: Argo CD ignores the key `repositories`, so it cannot read a private repository.
    advice: Move the entry to a Secret with the label `argocd.argoproj.io/secret-type` before you upgrade.
  - since: v3.0.0
    group: argoproj.io
    kind: Application
    fields: ["spec.destination.server=https://kubernetes.default.svc", spec.destination.name=in-cluster]
    setting: {key: cluster.inClusterEnabled, holds: ["false"]}
    certain: true
    problem: deploys to Argo CD's own cluster, which `cluster.inClusterEnabled` turns off
    effect: The Application stays Unknown and cannot be synced.
    advice: Remove that key from argocd-cm, or give the Application another destination.
  - since: v3.0.0
    only-on-upgrade: true
    group: argoproj.io
    kind: ApplicationSet
    fields: ["spec.generators[].*.generators[].*.generators[].selector"]
    unless: [spec.applyNestedSelectors]
    problem: has a nested selector that was ignored until now
    effect: The selector starts to filter, and each Application that it no longer matches is deleted.
    advice: Remove the selector before you upgrade, or check that it keeps every Application.
  - since: v3.2.0
    group: argoproj.io
    kind: Application
    fields: [spec.sourceHydrator.syncSource.path=.|/|./]
    certain: true
    problem: hydrates into the root of its repository
    effect: Argo CD refuses the Application.
    advice: Hydrate into a folder.
  - since: v3.3.3
    group: argoproj.io
    kind: ApplicationSet
    fields: ["spec.generators.**.clusters.selector.matchLabels[argocd.argoproj.io/kubernetes-version]=1.*"]
    problem: selects clusters by a Kubernetes version in the old form
    effect: The label now reads like `v1.31.2`, so the selector matches nothing and its Applications are deleted.
    advice: Select on the full version, or on a label of your own.
  - since: v3.5.0
    kind: Secret
    fields: [stringData.insecureOCIForceHttp]
    when: [stringData.insecure, "metadata.labels[argocd.argoproj.io/secret-type]"]
    problem: sets both `insecure` and `insecureOCIForceHttp`
    effect: Helm 4 then connects to the registry over HTTPS, and no chart can be pulled from it.
    advice: Remove `insecure`.
recoveries:
  - secret: argocd-redis
    advice: >-
      Apply the new redis Deployment, Role, RoleBinding and NetworkPolicy with kubectl, or create the Secret with a key
      `auth`.
# The upstream report of each is linked in explain/known-defect.md.
defects:
  - condition: dynamic-sharding-with-replicas
    affected: [v2.9.0..v2.10.0]
    effect: the controller exits at startup when it has dynamic cluster distribution and several replicas
  - condition: dynamic-sharding-with-replicas
    affected: [v2.10.0..v3.0.0]
    effect: a replacement controller pod can take shard -1 under dynamic cluster distribution, and then handles no cluster
  - condition: rolling-sync
    affected: [v2.6.0..v2.14.3]
    effect: an Application of a RollingSync can stay Pending forever although its sync succeeded
  - condition: server-side-apply-with-waves
    affected: [v2.14.0..v2.14.7]
    effect: the dry run really applies every ServerSideApply resource, whatever its wave or phase
  - condition: server-side-apply-with-waves
    affected: [v2.5.0..v2.10.0]
    effect: the dry run really applies every ServerSideApply resource, whatever its wave or phase
  - condition: producer-cut-off
    affected: [v2.8.19..v2.8.20, v2.9.15..v2.9.16, v2.10.10..v2.10.11, v2.11.1..v2.11.2]
    effect: the bundled NetworkPolicy can block the Redis init container from reaching the API server
  - condition: large-object-server-side
    affected: [v3.3.0..v3.3.2]
    effect: >-
      a resource that was once applied with kubectl gets one client-side apply before it moves to server-side apply.
      That fails because its annotation is too large, unless the Application has `ClientSideApplyMigration=false`
  - condition: awaited-disruption-budget
    affected: [v2.13.0..v2.13.1]
    effect: a PodDisruptionBudget is Degraded until enough of its pods are ready, which fails the sync
sources:
  # Bitnami's chart has versions and values of its own.
  - {charts: ["*bitnami*/argo-cd"], argo-cd: {}}
  - urls:
      - github.com/argoproj/argo-cd/manifests/crds
      - "*/argoproj/argo-cd/*/manifests/crds/applicationset-crd.yaml"
    groups: [argoproj.io]
    argo-cd: {crds-only: true}
  - urls:
      - "*/argoproj/argo-cd/*manifests/*namespace-install*"
      - github.com/argoproj/argo-cd/manifests/base
      - github.com/argoproj/argo-cd/manifests/ha/base
    argo-cd: {}
  - urls:
      - "*/argoproj/argo-cd/*/manifests/*install*.yaml"
      - github.com/argoproj/argo-cd/manifests/*-install*
    groups: [argoproj.io]
    argo-cd: {}
  # argoproj/argo-helm: charts/argo-cd
  - charts: [argo-cd]
    groups: [argoproj.io]
    crd-switches: {crds.install: true}
    argo-cd:
      settings: [configs.cm, server.config]
      parameters: [configs.params]
      plugins: configs.cmp.plugins
      image-tag: global.image.tag
      default-parameters: [{charts: 4.9.0..9.0.0, key: applicationsetcontroller.policy, value: sync}]
      large-crd-charts: 9.4.0..9.4.12
      newest-chart: 10.1.1
      chart-versions: {
        4.9.0: v2.4.0, 4.9.5: v2.4.2, 4.9.9: v2.4.3, 4.9.12: v2.4.4, 4.9.13: v2.4.6, 4.9.15: v2.4.7, 4.10.4: v2.4.8,
        4.10.6: v2.4.9, 4.10.7: v2.4.10, 4.10.9: v2.4.11, 5.4.4: v2.4.12, 5.5.8: v2.4.13, 5.5.10: v2.4.14,
        5.6.1: v2.4.15, 5.8.0: v2.5.0, 5.13.1: v2.5.1, 5.13.6: v2.5.2, 5.14.3: v2.5.3, 5.16.2: v2.5.4, 5.16.7: v2.5.5,
        5.17.1: v2.5.6, 5.17.2: v2.5.7, 5.19.7: v2.5.8, 5.19.11: v2.5.9, 5.19.14: v2.5.10, 5.20.0: v2.6.0,
        5.20.3: v2.6.1, 5.21.1: v2.6.2, 5.23.3: v2.6.3, 5.24.2: v2.6.4, 5.26.1: v2.6.5, 5.27.1: v2.6.6, 5.27.2: v2.6.7,
        5.30.0: v2.7.0, 5.31.1: v2.7.1, 5.33.2: v2.7.2, 5.34.5: v2.7.3, 5.35.1: v2.7.4, 5.36.2: v2.7.5, 5.36.5: v2.7.6,
        5.37.1: v2.7.7, 5.41.1: v2.7.8, 5.41.2: v2.7.9, 5.42.1: v2.7.10, 5.42.3: v2.7.11, 5.43.0: v2.8.0,
        5.43.5: v2.8.1, 5.43.6: v2.8.2, 5.45.3: v2.8.3, 5.46.3: v2.8.4, 5.48.0: v2.8.5, 5.50.0: v2.8.6, 5.51.0: v2.9.0,
        5.51.2: v2.9.1, 5.51.4: v2.9.2, 5.51.6: v2.9.3, 5.53.1: v2.9.4, 5.53.2: v2.9.5, 5.53.13: v2.9.6,
        5.55.0: v2.10.0, 6.0.14: v2.10.1, 6.5.1: v2.10.2, 6.7.2: v2.10.3, 6.7.3: v2.10.4, 6.7.4: v2.10.5,
        6.7.10: v2.10.6, 6.7.12: v2.10.7, 6.7.16: v2.10.8, 6.7.18: v2.10.9, 6.8.0: v2.11.0, 6.10.0: v2.11.1,
        6.11.1: v2.11.2, 7.1.2: v2.11.3, 7.3.4: v2.11.4, 7.3.7: v2.11.5, 7.3.10: v2.11.6, 7.3.11: v2.11.7,
        7.4.0: v2.12.0, 7.4.4: v2.12.1, 7.4.5: v2.12.2, 7.4.7: v2.12.3, 7.6.5: v2.12.4, 7.6.11: v2.12.5,
        7.6.12: v2.12.6, 7.7.0: v2.13.0, 7.7.4: v2.13.1, 7.7.10: v2.13.2, 7.7.13: v2.13.3, 7.7.22: v2.13.4,
        7.8.0: v2.14.1, 7.8.1: v2.14.2, 7.8.6: v2.14.3, 7.8.8: v2.14.4, 7.8.10: v2.14.5, 7.8.12: v2.14.6,
        7.8.13: v2.14.7, 7.8.14: v2.14.8, 7.8.22: v2.14.9, 7.8.25: v2.14.10, 7.8.28: v2.14.11, 8.0.0: v3.0.0,
        8.0.2: v3.0.1, 8.0.5: v3.0.2, 8.0.7: v3.0.3, 8.0.11: v3.0.4, 8.0.13: v3.0.5, 8.0.17: v3.0.6, 8.1.3: v3.0.11,
        8.2.2: v3.0.12, 8.3.0: v3.1.0, 8.3.1: v3.1.1, 8.3.4: v3.1.3, 8.3.5: v3.1.4, 8.3.6: v3.1.5, 8.5.2: v3.1.6,
        8.5.5: v3.1.7, 8.5.8: v3.1.8, 9.0.1: v3.1.9, 9.1.0: v3.2.0, 9.1.5: v3.2.1, 9.1.9: v3.2.2, 9.2.1: v3.2.3,
        9.3.1: v3.2.4, 9.3.4: v3.2.5, 9.3.5: v3.2.6, 9.4.0: v3.3.0, 9.4.3: v3.3.1, 9.4.4: v3.3.2, 9.4.10: v3.3.3,
        9.4.11: v3.3.4, 9.4.16: v3.3.5, 9.4.17: v3.3.6, 9.5.2: v3.3.7, 9.5.3: v3.3.8, 9.5.11: v3.3.9, 9.5.12: v3.4.1,
        9.5.14: v3.4.2, 9.5.16: v3.4.3, 9.5.22: v3.4.4}
