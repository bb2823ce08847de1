version: 1
name: Istio
tools:
  - images: [istio/pilot, istio-release/pilot, registry.istio.io/release/pilot]
    commands: [{background: true, makes: [{kind: ConfigMap, name: istio-ca-root-cert, namespaces: ".*"}]}]
