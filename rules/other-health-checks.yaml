version: 1
name: other kinds that gate a wave
kinds:
  - {group: argoproj.io, kinds: [Workflow], health: {}}
  - {group: monitoring.coreos.com, kinds: [Prometheus], health: {since: v2.5.0}}
  - {group: k8s.mariadb.com, kinds: [MariaDB], health: {since: v2.12.0}}
  - {group: k8s.keycloak.org, kinds: [Keycloak], health: {since: v2.14.0}}
  - {group: karpenter.sh, kinds: [NodePool], cluster-scoped: true, health: {since: v3.1.0}}
  - {group: "*.cnrm.cloud.google.com", kinds: ["*"], health: {since: v3.3.0}}
  - {group: kubernetes-client.io, kinds: [ExternalSecret], health: {since: v2.1.0},
    makes: [{kind: Secret, name: "{metadata.name}"}]}
