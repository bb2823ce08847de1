version: 1
name: MetalLB
tools:
  - images: [metallb/controller, metallb-controller]
    commands:
      - background: true
        makes:
          - {kind: Secret, name: "{--ml-secret-name|$METALLB_ML_SECRET_NAME}", keys: [secretkey]}
          - {kind: Secret, name: "{--webhook-secret|'metallb-webhook-cert'}", state: filled}
