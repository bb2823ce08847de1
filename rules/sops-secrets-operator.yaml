version: 1
name: SOPS secrets operator
controller: {images: [sops-secrets-operator]}
kinds:
  - {group: isindir.github.com, kinds: [SopsSecret], unless: [spec.suspend],
    makes: [{kind: Secret, name: "{spec.secretTemplates[].name}"}]}
