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
    description: The revision to judge the change from. By default it is the base of the pull request.
    default: ""
  config:
    description: A config file to trust in place of .wavelint.yaml.
    default: ""
  render:
    description: Whether to call kustomize and helm, which must be on PATH. By default the config decides.
    default: ""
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
  program:
    description: A wheel or a binary of wavelint to use, so that nothing is compiled.
    default: ""
runs:
  using: composite
  steps:
    - name: Look for wavelint
      id: look
      shell: bash
      env:
        PROGRAM: ${{ inputs.program }}
      run: bash "$GITHUB_ACTION_PATH/.ci/action-install" look
    - name: Keep the build between runs
      if: steps.look.outputs.sources != ''
      uses: actions/cache@v4
      with:
        path: ${{ runner.temp }}/wavelint-program
        key: wavelint-program-${{ runner.os }}-${{ runner.arch }}-${{ steps.look.outputs.sources }}
    - name: Build wavelint
      if: steps.look.outputs.sources != ''
      shell: bash
      run: bash "$GITHUB_ACTION_PATH/.ci/action-install" build
    - name: Keep downloads between runs
      if: inputs.render != 'false' && inputs.fetch == 'true'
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
        CONFIG: ${{ inputs.config }}
        PULL_REQUEST_BASE: ${{ github.event.pull_request.base.sha || github.event.merge_group.base_sha }}
        PULL_REQUEST_HEAD: ${{ github.event.pull_request.head.sha }}
        RENDER: ${{ inputs.render }}
        FETCH: ${{ inputs.fetch }}
        ALLOWED_HOSTS: ${{ inputs.allowed-hosts }}
        FAIL_ON: ${{ inputs.fail-on }}
        FAIL_ON_SKIP: ${{ inputs.fail-on-skip }}
      run: |
        if [ -z "$FROM$FROM_GIT" ] && [ -n "$PULL_REQUEST_BASE" ] && git rev-parse --git-dir >/dev/null 2>&1; then
          # GitHub checks out a merge with the newest base, which may be later than the one in the event.
          read -r first second _ <<<"$(git cat-file commit HEAD | sed -n '/^$/q; s/^parent //p' | xargs)"
          if [ -n "$second" ] && [ "$second" = "$PULL_REQUEST_HEAD" ]; then
            FROM_GIT=$first
          else
            FROM_GIT=$(git merge-base "$PULL_REQUEST_BASE" HEAD 2>/dev/null || echo "$PULL_REQUEST_BASE")
          fi
          # A shallow clone lacks the commit, and a partial one the old content of what differs.
          git cat-file -e "$FROM_GIT" 2>/dev/null || git fetch -q --no-tags --depth=1 origin "$FROM_GIT"
          git diff --stat "$FROM_GIT" >/dev/null
        fi
        shared=(${FROM_GIT:+"--from-git=$FROM_GIT"} ${CONFIG:+"--config=$CONFIG"} ${ALLOWED_HOSTS:+"--allowed-hosts=$ALLOWED_HOSTS"})
        if [ "$RENDER" != false ] && [ "$FETCH" = true ] && [ -d "$TARGET" ]; then
          wavelint fetch "${shared[@]}" -- "$TARGET" || echo "::warning::wavelint could not fetch every remote source"
        fi
        flags=("${shared[@]}" ${FROM:+"--from=$FROM"} ${FAIL_ON:+"--fail-on=$FAIL_ON"})
        if [ "$RENDER" = true ]; then flags+=(--render); fi
        if [ "$RENDER" = false ]; then flags+=(--no-render); fi
        if [ "$FAIL_ON_SKIP" = true ]; then flags+=(--fail-on-skip); fi
        # The second run gives the verdict, from the renders that the first has cached.
        wavelint lint --format=markdown "${flags[@]}" -- "$TARGET" >>"${GITHUB_STEP_SUMMARY:-/dev/null}" 2>/dev/null || true
        wavelint lint --format=github "${flags[@]}" -- "$TARGET"
