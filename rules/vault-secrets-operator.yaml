version: 1
name: Vault Secrets Operator
controller: {images: [vault-secrets-operator]}
kinds:
  - group: secrets.hashicorp.com
    kinds: [VaultStaticSecret, VaultDynamicSecret, VaultPKISecret]
    needs:
      - {group: secrets.hashicorp.com, kind: VaultAuth, name: "{spec.vaultAuthRef:after-slash}",
        namespace: "{spec.vaultAuthRef:before-slash}", state: ready}
    makes:
      - {kind: Secret, name: "{spec.destination.name}", when: [spec.destination.create]}
      - {kind: Secret, name: "{spec.destination.name}", unless: [spec.destination.create], state: filled}
  - group: secrets.hashicorp.com
    kinds: [VaultAuth]
    needs:
      - {group: secrets.hashicorp.com, kind: VaultConnection, name: "{spec.vaultConnectionRef:after-slash}",
        namespace: "{spec.vaultConnectionRef:before-slash}"}
      - {kind: Secret, name: "{spec.appRole.secretRef}"}
