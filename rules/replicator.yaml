version: 1
name: kubernetes-replicator
controller: {images: [kubernetes-replicator]}
kinds:
  - kinds: [Secret, ConfigMap]
    when: ["metadata.annotations.~=replicator.v1.mittwald.de/replicate-to*"]
    makes:
      - {kind: "{kind}", name: "{metadata.name}", namespaces: "{metadata.annotations[replicator.v1.mittwald.de/replicate-to]|'.*'}"}
  - kinds: [Secret, ConfigMap]
    when: ["metadata.annotations[replicator.v1.mittwald.de/replicate-from]"]
    needs:
      - kind: "{kind}"
        name: "{metadata.annotations[replicator.v1.mittwald.de/replicate-from]:after-slash}"
        namespace: "{metadata.annotations[replicator.v1.mittwald.de/replicate-from]:before-slash}"
    makes: [{kind: "{kind}", name: "{metadata.name}", state: filled}]
