version: 1
name: other operators that make Secrets
kinds:
  - group: secrets.infisical.com
    kinds: [InfisicalSecret]
    makes:
      - {each: spec.managedSecretReference, kind: Secret, name: "{.secretName}", namespace: "{.secretNamespace}"}
      - {each: "spec.managedKubeSecretReferences[]", kind: Secret, name: "{.secretName}", namespace: "{.secretNamespace}"}
  - group: secrets.phase.dev
    kinds: [PhaseSecret]
    makes: [{each: "spec.managedSecretReferences[]", kind: Secret, name: "{.secretName}", namespace: "{.secretNamespace}"}]
  - group: secrets.doppler.com
    kinds: [DopplerSecret]
    makes: [{kind: Secret, name: "{spec.managedSecret.name}", namespace: "{spec.managedSecret.namespace}"}]
  - {group: k8s.bitwarden.com, kinds: [BitwardenSecret], makes: [{kind: Secret, name: "{spec.secretName}"}]}
  - {group: redhatcop.redhat.io, kinds: [VaultSecret], makes: [{kind: Secret, name: "{spec.output.name}"}]}
  - {group: spv.no, kinds: [AzureKeyVaultSecret], makes: [{kind: Secret, name: "{spec.output.secret.name}"}]}
  - {group: ricoberger.de, kinds: [VaultSecret], makes: &namesake [{kind: Secret, name: "{metadata.name}"}]}
  - {group: secretgenerator.mittwald.de, kinds: [StringSecret, BasicAuth, SSHKeyPair], makes: *namesake}
  - {group: secretgen.k14s.io, kinds: [Password, Certificate, RSAKey, SSHKey], makes: *namesake}
  - {group: secretgen.carvel.dev, kinds: [SecretImport, SecretTemplate], makes: *namesake}
