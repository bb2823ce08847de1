version: 1
name: Gatekeeper
controller: {images: [gatekeeper]}
kinds:
  - group: templates.gatekeeper.sh
    kinds: [ConstraintTemplate]
    cluster-scoped: true
    makes: [{state: served, group: constraints.gatekeeper.sh, kind: "{spec.crd.spec.names.kind}"}]
  - {group: constraints.gatekeeper.sh, kinds: ["*"], cluster-scoped: true}
tools:
  - images: [gatekeeper]
    commands:
      - background: true
        unless: [--disable-cert-rotation]
        makes: [{kind: Secret, name: gatekeeper-webhook-server-cert, state: filled}]
  - images: [gatekeeper-crds]
    flags: [-f]
    commands:
      - words: [apply]
        makes:
          - {state: served, group: templates.gatekeeper.sh, kind: ConstraintTemplate}
          - {state: served, group: config.gatekeeper.sh, kind: Config}
