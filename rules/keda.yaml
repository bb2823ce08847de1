version: 1
name: KEDA
controller: {images: [kedacore/keda]}
kinds:
  - group: keda.sh
    kinds: [ScaledObject]
    health: {since: v2.12.0, degrades: true}
    scales:
      min: "{metadata.annotations[autoscaling.keda.sh/paused-replicas]|spec.minReplicaCount|'0'}"
      max: "{metadata.annotations[autoscaling.keda.sh/paused-replicas]|spec.maxReplicaCount|'100'}"
    needs:
      - group: "{spec.scaleTargetRef.apiVersion|'apps/v1':before-slash}"
        kind: "{spec.scaleTargetRef.kind|'Deployment'}"
        name: "{spec.scaleTargetRef.name}"
    never-healthy:
      - {when: "metadata.annotations[autoscaling.keda.sh/paused]=true", is: paused}
      - {when: "metadata.annotations[autoscaling.keda.sh/paused-replicas]", is: paused}
      - {when: "metadata.annotations[autoscaling.keda.sh/paused-scale-in]=true", is: paused}
      - {when: "metadata.annotations[autoscaling.keda.sh/paused-scale-out]=true", is: paused}
  - group: keda.sh
    kinds: [ScaledJob]
    health: {since: v3.3.0, degrades: true}
    never-healthy: [{when: "metadata.annotations[autoscaling.keda.sh/paused]=true", is: paused}]
tools:
  - images: [kedacore/keda]
    commands:
      - background: true
        when: [--enable-cert-rotation]
        makes: [{kind: Secret, name: "{--cert-secret-name|'kedaorg-certs'}"}]
