version: 1
name: 1Password operator
controller: {images: [onepassword-operator]}
kinds:
  - {group: onepassword.com, kinds: [OnePasswordItem], health: {since: v2.5.0}, makes: [{kind: Secret, name: "{metadata.name}"}]}
  - group: apps
    kinds: [Deployment]
    makes:
      - kind: Secret
        name: "{metadata.annotations[operator.1password.io/item-name]|spec.template.metadata.annotations[operator.1password.io/item-name]}"
