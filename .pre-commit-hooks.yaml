# Each hook judges what is staged against HEAD, and reads the whole repository for that in one process.
# `always_run` is for commits that only delete a manifest, which pre-commit would otherwise skip.
# `verbose` shows warnings, and what was not checked, on a commit that passes.
- id: wavelint
  name: wavelint
  description: Check the order in which Argo CD will sync the manifests.
  entry: wavelint hook
  language: rust
  always_run: true
  require_serial: true
  verbose: true

- id: wavelint-render
  name: wavelint (with kustomize and helm)
  description: The same, rendering kustomizations and charts even if the config turns that off.
  entry: wavelint hook --render
  language: rust
  always_run: true
  require_serial: true
  verbose: true

- id: wavelint-system
  name: wavelint
  description: The same with the wavelint on PATH, so that nothing is compiled.
  entry: wavelint hook
  language: system
  always_run: true
  require_serial: true
  verbose: true
