resources: [web.yaml]
configMapGenerator:
  - name: settings
    literals: [CURRENCY=EUR]
    options:
      annotations: {argocd.argoproj.io/sync-wave: "1"}
