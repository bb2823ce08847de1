version: 1
name: Kyverno
controller: {images: [kyverno/background-controller]}
controllers: [{name: Kyverno's admission controller, groups: [kyverno.io], images: [kyverno/kyverno]}]
kinds:
  - {group: kyverno.io, kinds: [ClusterPolicy], cluster-scoped: true}
  - {group: kyverno.io, kinds: [Policy], health: {since: v3.1.0}}
  - group: kyverno.io
    kinds: [ClusterPolicy, Policy]
    makes:
      - {each: "spec.rules[].generate", group: "{.apiVersion:before-slash}", kind: "{.kind}", name: "{.name}",
        namespaces: "{.namespace}"}
tools:
  - images: [kyverno/kyverno]
    commands:
      - {background: true, makes: [{kind: Secret, name: "{--caSecretName}"}, {kind: Secret, name: "{--tlsSecretName}"}]}
