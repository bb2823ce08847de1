version: 1
name: Crossplane
controller: {images: [crossplane/crossplane, upbound/crossplane], unless-args: [rbac]}
packages:
  # provider-aws-s3 installs s3.aws.upbound.io, and no other group of AWS.
  strict-prefixes: [provider-]
  filler-words: [provider, family, upbound]
kinds:
  - group: pkg.crossplane.io
    kinds: [Provider]
    cluster-scoped: true
    health: {since: v1.8.0}
    makes: [{state: served, kind: "*", name: "{spec.package:after-slash}"}]
  - group: apiextensions.crossplane.io
    kinds: [CompositeResourceDefinition]
    cluster-scoped: true
    health: {since: v3.1.0}
    makes:
      - {state: served, group: "{spec.group}", kind: "{spec.names.kind}"}
      - {state: served, group: "{spec.group}", kind: "{spec.claimNames.kind}"}
  - {group: pkg.crossplane.io, kinds: ["*"], cluster-scoped: true}
  - {group: apiextensions.crossplane.io, kinds: [Composition], cluster-scoped: true}
  - {group: "*.crossplane.io", kinds: ["*"], when: [spec.forProvider], health: {since: v3.1.0}}
  - {group: "*.upbound.io", kinds: ["*"], when: [spec.forProvider], health: {since: v3.1.0}}
  # Managed resources and claims come in any group.
  - group: "*.*"
    kinds: ["*"]
    makes:
      - {kind: Secret, name: "{spec.writeConnectionSecretToRef.name}", namespace: "{spec.writeConnectionSecretToRef.namespace}"}
