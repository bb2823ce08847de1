version: 1
name: Argo Rollouts
controller: {images: [argo-rollouts]}
kinds:
  - group: argoproj.io
    kinds: [Rollout]
    pod: spec.template
    health: {degrades: true}
    never-healthy: [{when: spec.paused, is: paused}]
    needs:
      - {kind: Service, name: "{spec.strategy.blueGreen.activeService}"}
      - {kind: Service, name: "{spec.strategy.blueGreen.previewService}"}
      - {kind: Service, name: "{spec.strategy.canary.stableService}"}
      - {kind: Service, name: "{spec.strategy.canary.canaryService}"}
      - {group: apps, kind: "{spec.workloadRef.kind}", name: "{spec.workloadRef.name}"}
      - {group: argoproj.io, kind: AnalysisTemplate, each: "spec.strategy.**.templates[]", name: "{.templateName}",
        unless: [.clusterScope]}
      - {group: networking.k8s.io, kind: Ingress, name: "{spec.strategy.canary.trafficRouting.nginx.stableIngress}"}
      - {group: networking.k8s.io, kind: Ingress, name: "{spec.strategy.canary.trafficRouting.alb.ingress}"}
  - {group: argoproj.io, kinds: [ClusterAnalysisTemplate], cluster-scoped: true}
  - {group: argoproj.io, kinds: [AnalysisRun, Experiment], health: {since: v1.8.0}}
