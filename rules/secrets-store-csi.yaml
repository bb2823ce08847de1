version: 1
name: Secrets Store CSI driver
volume-needs:
  - group: secrets-store.csi.x-k8s.io
    kind: SecretProviderClass
    name: "{.csi.volumeAttributes.secretProviderClass}"
kinds:
  # The Secrets appear once a pod mounts the class, and that is usually the pod that reads them.
  - group: secrets-store.csi.x-k8s.io
    kinds: [SecretProviderClass]
    makes: [{kind: Secret, name: "{spec.secretObjects[].secretName}"}]
