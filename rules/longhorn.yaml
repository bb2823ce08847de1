version: 1
name: Longhorn
tools:
  - images: [longhorn-manager]
    commands:
      - {words: [daemon], background: true, makes: [{group: storage.k8s.io, kind: StorageClass, name: longhorn}]}
