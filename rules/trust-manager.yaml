version: 1
name: trust-manager
controller: {images: [trust-manager], namespace-flag: --trust-namespace}
kinds:
  - group: trust.cert-manager.io
    kinds: [Bundle]
    cluster-scoped: true
    needs:
      - {kind: Secret, name: "{spec.sources[].secret.name}", beside: trust-manager, namespace: cert-manager}
      - {kind: ConfigMap, name: "{spec.sources[].configMap.name}", beside: trust-manager, namespace: cert-manager}
    makes:
      - {kind: ConfigMap, name: "{metadata.name}", namespaces: ".*", when: [spec.target.configMap]}
      - {kind: Secret, name: "{metadata.name}", namespaces: ".*", when: [spec.target.secret]}
