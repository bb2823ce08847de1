version: 1
name: Crossplane
controller: {images: [crossplane/crossplane, upbound/crossplane], unless-args: [rbac]}
packages:
  # provider-aws-s3 installs s3.aws.upbound.io, and no other group of AWS.
  strict-prefixes: [provider-]
  filler-words: [provider, family, upbound]
  groups: {provider-kubernetes: [kubernetes.crossplane.io, kubernetes.m.crossplane.io]}
kinds:
  - group: pkg.crossplane.io
    kinds: [Provider]
    cluster-scoped: true
    health: {since: v1.8.0}
    makes: [{state: served, kind: "*", name: "{spec.package:after-slash}"}]
  - group: apiextensions.crossplane.io
    kinds: [CompositeResourceDefinition]
    cluster-scoped: true
    makes:
      - {state: served, group: "{spec.group}", kind: "{spec.names.kind}"}
      - {state: served, group: "{spec.group}", kind: "{spec.claimNames.kind}"}
  - {group: pkg.crossplane.io, kinds: ["*"], cluster-scoped: true}
  - {group: apiextensions.crossplane.io, kinds: [Composition], cluster-scoped: true}
  - {group: cloudfront.aws.crossplane.io, kinds: [Distribution], health: {since: v2.11.0}}
  - {group: iam.aws.crossplane.io, kinds: [Policy, Role, RolePolicyAttachment], health: {since: v2.13.0}}
  - {group: rds.aws.crossplane.io, kinds: [DBCluster, DBInstance], health: {since: v2.13.0}}
  - {group: route53.aws.crossplane.io, kinds: [ResourceRecordSet], health: {since: v2.13.0}}
  - {group: s3.aws.crossplane.io, kinds: [Bucket], health: {since: v2.13.0}}
  - {group: stacks.crossplane.io, kinds: [ClusterStackInstall], health: {since: v1.8.0}}
  - group: pkg.crossplane.io
    kinds: [Provider, Function, Configuration]
    health: {since: v3.1.0, healthy-at-first: true}
    needs: [{kind: Secret, name: "{spec.packagePullSecrets[].name}", beside: Crossplane, namespace: crossplane-system,
      likely: true}]
  # The scripts for all other kinds take an object without a status for Healthy.
  - {group: "*.crossplane.io", kinds: ["*"], health: {since: v3.1.0, healthy-at-first: true}}
  - {group: "*.upbound.io", kinds: ["*"], health: {since: v3.1.0, healthy-at-first: true}}
  # Managed resources and claims come in any group.
  - group: "*.*"
    kinds: ["*"]
    makes:
      - {kind: Secret, name: "{spec.writeConnectionSecretToRef.name}", namespace: "{spec.writeConnectionSecretToRef.namespace}"}
tools:
  - images: [crossplane/crossplane, upbound/crossplane]
    commands:
      - words: [core, init]
        makes:
          - {state: served, group: apiextensions.crossplane.io, kind: "*"}
          - {state: served, group: pkg.crossplane.io, kind: "*"}
