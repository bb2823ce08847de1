version: 1
name: Reflector
controller: {images: [kubernetes-reflector]}
kinds:
  - kinds: [Secret, ConfigMap]
    when: ["metadata.annotations[reflector.v1.k8s.emberstack.com/reflection-auto-enabled]"]
    makes:
      - kind: "{kind}"
        name: "{metadata.name}"
        namespaces: "{metadata.annotations[reflector.v1.k8s.emberstack.com/reflection-auto-namespaces]|metadata.annotations[reflector.v1.k8s.emberstack.com/reflection-allowed-namespaces]|'.*'}"
  - group: "*.*"
    kinds: [Certificate, ExternalSecret, SealedSecret]
    when: ["spec.**.annotations[reflector.v1.k8s.emberstack.com/reflection-auto-enabled]"]
    makes:
      - kind: Secret
        name: "{spec.secretName|spec.target.name|metadata.name}"
        namespaces: "{spec.**.annotations[reflector.v1.k8s.emberstack.com/reflection-auto-namespaces]|spec.**.annotations[reflector.v1.k8s.emberstack.com/reflection-allowed-namespaces]|'.*'}"
  - kinds: [Secret, ConfigMap]
    when: ["metadata.annotations[reflector.v1.k8s.emberstack.com/reflects]"]
    needs:
      - kind: "{kind}"
        name: "{metadata.annotations[reflector.v1.k8s.emberstack.com/reflects]:after-slash}"
        namespace: "{metadata.annotations[reflector.v1.k8s.emberstack.com/reflects]:before-slash}"
    makes: [{kind: "{kind}", name: "{metadata.name}", state: filled}]
