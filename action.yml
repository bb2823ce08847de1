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
  fetch:
    description: Whether a render first downloads remote sources. They are kept between runs.
    default: "true"
  allowed-hosts:
    description: The only hosts to download from, with commas between them. By default the config decides.
    default: ""
  fail-on-skip:
    description: Whether a skip that the config does not allow fails the run.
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
    - name: Keep downloads between runs
      if: inputs.render == 'true' && inputs.fetch == 'true'
      uses: actions/cache@v4
      with:
        # Renders are left out, since they can hold Secrets.
        path: ${{ runner.temp }}/wavelint/downloads
        key: wavelint-${{ runner.os }}-${{ github.job }}-${{ github.sha }}
        restore-keys: wavelint-${{ runner.os }}-
    - name: Lint
      shell: bash
      env:
        WAVELINT_CACHE_DIR: ${{ runner.temp }}/wavelint
        TARGET: ${{ inputs.path }}
        FROM: ${{ inputs.from }}
        FROM_GIT: ${{ inputs.from-git }}
        RENDER: ${{ inputs.render }}
        FETCH: ${{ inputs.fetch }}
        ALLOWED_HOSTS: ${{ inputs.allowed-hosts }}
        FAIL_ON: ${{ inputs.fail-on }}
        FAIL_ON_SKIP: ${{ inputs.fail-on-skip }}
      run: |
        shared=(${FROM_GIT:+"--from-git=$FROM_GIT"} ${ALLOWED_HOSTS:+"--allowed-hosts=$ALLOWED_HOSTS"})
        if [ "$RENDER" = true ] && [ "$FETCH" = true ]; then
          wavelint fetch "${shared[@]}" -- "$TARGET" || echo "::warning::wavelint could not fetch every remote source"
        fi
        flags=(--format=github "${shared[@]}" ${FROM:+"--from=$FROM"} ${FAIL_ON:+"--fail-on=$FAIL_ON"})
        if [ "$RENDER" = true ]; then flags+=(--render); fi
        if [ "$FAIL_ON_SKIP" = true ]; then flags+=(--fail-on-skip); fi
        wavelint lint "${flags[@]}" -- "$TARGET"
