version: 1
name: cert-manager
controller:
  images: [cert-manager-controller, bitnami/cert-manager, bitnamilegacy/cert-manager]
  namespace-flag: --cluster-resource-namespace
kinds:
  - group: cert-manager.io
    kinds: [Certificate]
    short-names: {cert: Certificate}
    health: {}
    needs:
      - group: "{spec.issuerRef.group|'cert-manager.io'}"
        kind: "{spec.issuerRef.kind|'Issuer'}"
        name: "{spec.issuerRef.name}"
        state: ready
      - {group: cert-manager.io, kind: "{spec.issuerRef.kind|'Issuer'}", name: "{spec.issuerRef.name}", state: trusted}
      - {kind: Secret, name: "{spec.keystores.*.passwordSecretRef.name}"}
    makes: [{kind: Secret, name: "{spec.secretName}"}]
  - {group: cert-manager.io, kinds: [Issuer], health: {degrades: true}}
  - {group: cert-manager.io, kinds: [ClusterIssuer], cluster-scoped: true, health: {since: v2.8.0, degrades: true}}
  - {group: certmanager.k8s.io, kinds: [Certificate, Issuer], health: {since: v1.8.0}}
  # A ClusterIssuer keeps its Secrets in the namespace that cert-manager runs in.
  - group: cert-manager.io
    kinds: [Issuer, ClusterIssuer]
    health: {degrades: true}
    needs:
      - {kind: Secret, name: "{spec.ca.secretName}", when: [kind=Issuer]}
      - {kind: Secret, name: "{spec.ca.secretName}", beside: cert-manager, namespace: cert-manager,
        when: [kind=ClusterIssuer]}
      - {kind: Secret, name: "{spec.vault.auth.**.secretRef.name}", when: [kind=Issuer]}
      - {kind: Secret, name: "{spec.acme.externalAccountBinding.keySecretRef.name}", when: [kind=Issuer]}
    makes:
      - {kind: Secret, name: "{spec.acme.privateKeySecretRef.name}", when: [kind=Issuer]}
      - {kind: Secret, name: "{spec.acme.privateKeySecretRef.name}", beside: cert-manager, namespace: cert-manager,
        when: [kind=ClusterIssuer]}
  # An ACME issuer is ready without its solver's credentials, but issues nothing until they are there.
  - group: cert-manager.io
    kinds: [Issuer, ClusterIssuer]
    when: ["spec.acme.solvers[].dns01"]
    needs:
      - {each: "spec.acme.solvers[].dns01.**", when: [.name, .key, kind=Issuer], kind: Secret, name: "{.name}", likely: true}
      - {each: "spec.acme.solvers[].dns01.**", when: [.name, .key, kind=ClusterIssuer], kind: Secret, name: "{.name}",
        beside: cert-manager, namespace: cert-manager, likely: true}
    makes: [{group: cert-manager.io, kind: "{kind}", name: "{metadata.name}", state: trusted}]
  - group: "*networking.k8s.io"
    kinds: [Ingress, Gateway]
    when: ["metadata.annotations.~=cert-manager.io/issuer|cert-manager.io/cluster-issuer|kubernetes.io/tls-acme"]
    needs:
      - {group: cert-manager.io, kind: Issuer, name: "{metadata.annotations[cert-manager.io/issuer]}", state: ready}
      - {group: cert-manager.io, kind: ClusterIssuer, name: "{metadata.annotations[cert-manager.io/cluster-issuer]}",
        state: ready}
    makes: [{kind: Secret, name: "{spec.tls[].secretName|spec.listeners[].tls.certificateRefs[].name}"}]
  - group: admissionregistration.k8s.io
    kinds: ["*WebhookConfiguration"]
    when: ["metadata.annotations[cert-manager.io/inject-ca-from]"]
    needs:
      - group: cert-manager.io
        kind: Certificate
        name: "{metadata.annotations[cert-manager.io/inject-ca-from]:after-slash}"
        namespace: "{metadata.annotations[cert-manager.io/inject-ca-from]:before-slash}"
        state: ready
    makes: [{group: admissionregistration.k8s.io, kind: "{kind}", name: "{metadata.name}", state: trusted}]
tools:
  - images: [cert-manager-webhook]
    commands: [{background: true, makes: [{kind: Secret, name: "{--dynamic-serving-ca-secret-name}"}]}]
