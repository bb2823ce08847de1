version: 1
name: External Secrets
controller: {images: [external-secrets], unless-args: [webhook, certcontroller]}
kinds:
  - group: external-secrets.io
    kinds: [ExternalSecret]
    short-names: {es: ExternalSecret}
    health: {since: v2.3.0, degrades: true}
    needs:
      - {each: spec.secretStoreRef, group: external-secrets.io, kind: "{.kind|'SecretStore'}", name: "{.name}", state: ready}
      - {each: "spec.*[].sourceRef.storeRef", group: external-secrets.io, kind: "{.kind|'SecretStore'}", name: "{.name}",
        state: ready}
      - {each: "spec.dataFrom[].sourceRef.generatorRef", group: generators.external-secrets.io, kind: "{.kind}",
        name: "{.name}"}
      - {kind: ConfigMap, name: "{spec.target.template.templateFrom[].configMap.name}"}
    makes:
      - kind: "{spec.target.manifest.kind|'Secret'}"
        name: "{spec.target.name|metadata.name}"
        unless: [spec.target.creationPolicy=Merge|None, spec.dataFrom, spec.target.template.templateFrom,
          spec.target.template.mergePolicy=Merge]
        keys: ["{spec.target.template.data.~|spec.data[].secretKey}"]
      - kind: "{spec.target.manifest.kind|'Secret'}"
        name: "{spec.target.name|metadata.name}"
        when: ["spec.**.~=dataFrom|templateFrom"]
        unless: [spec.target.creationPolicy=Merge|None]
      - kind: Secret
        name: "{spec.target.name|metadata.name}"
        when: [spec.target.template.mergePolicy=Merge]
        unless: [spec.target.creationPolicy=Merge|None]
        keys: ["{spec.target.template.data.~}", "{spec.data[].secretKey}"]
      - {kind: Secret, name: "{spec.target.name|metadata.name}", when: [spec.target.creationPolicy=Merge], state: filled}
  - {group: external-secrets.io, kinds: [ExternalSecret], unless: [spec.target.creationPolicy=Orphan|*Merge],
    owns-products: true}
  - {group: external-secrets.io, kinds: [ClusterSecretStore], cluster-scoped: true, health: {since: v2.8.0, degrades: true}}
  - group: external-secrets.io
    kinds: [SecretStore, ClusterSecretStore]
    health: {since: v2.6.0, degrades: true}
    needs:
      # Every provider names its credentials in its own way, but always by a name and a key.
      - {each: "spec.provider.**", when: [.name, .key], unless: [.type], kind: Secret, name: "{.name}",
        namespace: "{.namespace}"}
      - {each: "spec.provider.**.serviceAccountRef", kind: ServiceAccount, name: "{.name}", namespace: "{.namespace}"}
  - group: external-secrets.io
    kinds: [ClusterExternalSecret]
    cluster-scoped: true
    health: {since: v2.8.0}
    needs:
      - {each: spec.externalSecretSpec.secretStoreRef, when: [.kind=ClusterSecretStore], group: external-secrets.io,
        kind: ClusterSecretStore, name: "{.name}", state: ready, likely: true}
    makes:
      - kind: Secret
        name: "{spec.externalSecretSpec.target.name|spec.externalSecretName|metadata.name}"
        namespaces: "{spec.namespaces[]|'.*'}"
  - {group: external-secrets.io, kinds: [PushSecret], health: {since: v2.9.0, degrades: true},
    needs: [{kind: Secret, name: "{spec.selector.secret.name}"}]}
tools:
  - images: [external-secrets]
    commands:
      - words: [certcontroller]
        background: true
        makes: [{kind: Secret, name: "{--secret-name}", namespace: "{--secret-namespace}", state: filled}]
