# Every key of version 1 of the config.
version: 1
rules:
  external-need: warning
  invalid-sync-wave: off
  misplaced-annotation: error
  unknown-sync-value: note
fail-on: never
exclude: [manifests/excluded.yaml]
group: file
units:
  - {name: pair, paths: ["manifests/pair-*.yaml"], namespace: paired}
namespace: library
render: {enabled: true, allow-network: false, timeout: 30, cache: false, load-outside-root: true}
argocd: {version: v2.14.5, self-managed: false}
provided:
  objects: [Secret/library/given]
  api-groups: ["*.strimzi.io"]
repositories:
  https://git.example.com/other.git: other
rule-files: [passes.yaml]
ignore:
  - {rule: misspelt-annotation, resource: ConfigMap/ignored*, unit: "*/ignored.yaml", reason: read by a script}
baseline: baseline.json
