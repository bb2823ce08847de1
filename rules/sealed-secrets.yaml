version: 1
name: Sealed Secrets
controller: {images: [sealed-secrets-controller, sealed-secrets]}
kinds:
  - group: bitnami.com
    kinds: [SealedSecret]
    health: {since: v2.0.0, degrades: true}
    owns-products: true
    makes: [{kind: Secret, name: "{metadata.name}", keys: ["{spec.encryptedData.~}", "{spec.template.data.~}"]}]
