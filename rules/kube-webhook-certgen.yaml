version: 1
name: kube-webhook-certgen
tools:
  - programs: [kube-webhook-certgen]
    images: [kube-webhook-certgen]
    flags: [--secret-name, --namespace, --webhook-name, --apiservice-name, --host, --cert-name, --key-name]
    commands:
      - words: [create]
        api: [{verb: create, resource: secrets, namespace: "{--namespace}"}]
        makes:
          - kind: Secret
            name: "{--secret-name}"
            namespace: "{--namespace}"
            keys: ["{--ca-name|'ca'}", "{--cert-name|'cert'}", "{--key-name|'key'}"]
      - words: [patch]
        needs:
          - {kind: Secret, name: "{--secret-name}", namespace: "{--namespace}"}
          - {group: admissionregistration.k8s.io, kind: ValidatingWebhookConfiguration, name: "{--webhook-name}",
            unless: [--patch-validating=false]}
          - {group: admissionregistration.k8s.io, kind: MutatingWebhookConfiguration, name: "{--webhook-name}",
            unless: [--patch-mutating=false]}
        makes:
          - {group: admissionregistration.k8s.io, kind: ValidatingWebhookConfiguration, name: "{--webhook-name}",
            unless: [--patch-validating=false], state: trusted}
          - {group: admissionregistration.k8s.io, kind: MutatingWebhookConfiguration, name: "{--webhook-name}",
            unless: [--patch-mutating=false], state: trusted}
