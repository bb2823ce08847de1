version: 1
name: Istio
controller: {images: [istio/pilot, istio-release/pilot, registry.istio.io/release/pilot]}
injector:
  namespace: [labels.istio-injection=enabled, "labels[istio.io/rev]"]
  pod: ["metadata.labels[sidecar.istio.io/inject]=true", "metadata.labels[istio.io/rev]"]
  unless-namespace: [labels.istio-injection=disabled]
  unless-pod: ["metadata.*[sidecar.istio.io/inject]=false", "metadata.annotations[sidecar.istio.io/nativeSidecar]",
    spec.hostNetwork]
  native-since: 1.27.0
  native-word: ENABLE_NATIVE_SIDECARS
  advice: >-
    Give its pods the label `sidecar.istio.io/inject: "false"`, or turn on native sidecars, which are the default from
    Istio 1.27.
tools:
  - images: [istio/pilot, istio-release/pilot, registry.istio.io/release/pilot]
    commands: [{background: true, makes: [{kind: ConfigMap, name: istio-ca-root-cert, namespaces: ".*"}]}]
