name: wavelint
description: Check the order in which Argo CD will sync the manifests.
inputs:
  path:
    description: The file or folder to lint.
    default: .
  from:
    description: A render or dump of what the cluster holds.
    default: ""
  from-git:
    description: A fetched revision that the cluster is taken to hold.
    default: ""
  render:
    description: Whether to call kustomize and helm, which must be on PATH.
    default: "false"
  fail-on:
    description: error, warning or never. By default the config decides.
    default: ""
runs:
  using: composite
  steps:
    - name: Build wavelint
      shell: bash
      run: command -v wavelint || cargo install --locked --path "$GITHUB_ACTION_PATH"
    - name: Lint
      shell: bash
      env:
        TARGET: ${{ inputs.path }}
        FROM: ${{ inputs.from }}
        FROM_GIT: ${{ inputs.from-git }}
        RENDER: ${{ inputs.render }}
        FAIL_ON: ${{ inputs.fail-on }}
      run: |
        flags=(--format=github ${FROM:+"--from=$FROM"} ${FROM_GIT:+"--from-git=$FROM_GIT"} ${FAIL_ON:+"--fail-on=$FAIL_ON"})
        if [ "$RENDER" = true ]; then flags+=(--render); fi
        wavelint lint "${flags[@]}" -- "$TARGET"
