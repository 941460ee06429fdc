name: Mocklord
description: Check what AWS would say to a repository's Terraform stacks, offline and without credentials

inputs:
  directory:
    description: The folder of a stack, or of a mocklord.toml that lists several
    default: .
  changed-since:
    description: Verify only the stacks that have changed since this Git reference, as changes from there. It needs fetch-depth 0
    default: ""
  from:
    description: Judge the change from this Git reference, folder, state or plan
    default: ""
  beside:
    description: The states or plans of other stacks, one on each line
    default: ""
  sarif:
    description: Where to write the findings as SARIF
    default: mocklord.sarif
  wheel:
    description: The path or URL of a Mocklord wheel. Without one, the action builds Mocklord once and caches it
    default: ""

runs:
  using: composite
  steps:
    - id: source
      if: inputs.wheel == ''
      shell: bash
      run: |
        cd "$GITHUB_ACTION_PATH"
        digest=$(find Cargo.* catalog crates src python -type f -print0 | sort -z | xargs -0 cat | shasum | cut -c-40)
        echo "digest=$digest" >>"$GITHUB_OUTPUT"
    - id: cache
      if: inputs.wheel == ''
      uses: actions/cache/restore@v4
      with:
        path: ${{ runner.temp }}/mocklord-wheel
        key: mocklord-${{ runner.os }}-${{ runner.arch }}-${{ steps.source.outputs.digest }}
    - if: inputs.wheel == '' && steps.cache.outputs.cache-hit != 'true'
      shell: bash
      run: python3 -m pip wheel --no-deps --wheel-dir "$RUNNER_TEMP/mocklord-wheel" "$GITHUB_ACTION_PATH"
    - if: inputs.wheel == '' && steps.cache.outputs.cache-hit != 'true'
      uses: actions/cache/save@v4
      with:
        path: ${{ runner.temp }}/mocklord-wheel
        key: ${{ steps.cache.outputs.cache-primary-key }}
    - shell: bash
      env:
        WHEEL: ${{ inputs.wheel }}
      run: |
        built=("$RUNNER_TEMP"/mocklord-wheel/*.whl)
        python3 -m venv "$RUNNER_TEMP/mocklord"
        "$RUNNER_TEMP/mocklord/bin/pip" install --quiet -- "${WHEEL:-${built[0]}}"
    - shell: bash
      env:
        DIRECTORY: ${{ inputs.directory }}
        CHANGED_SINCE: ${{ inputs.changed-since }}
        FROM: ${{ inputs.from }}
        BESIDE: ${{ inputs.beside }}
        SARIF: ${{ inputs.sarif }}
      run: |
        flags=(${CHANGED_SINCE:+--changed-since="$CHANGED_SINCE"} ${FROM:+--from="$FROM"})
        while IFS= read -r file; do flags+=(${file:+--beside="$file"}); done <<<"$BESIDE"
        "$RUNNER_TEMP/mocklord/bin/mocklord" verify --annotations --markdown="$GITHUB_STEP_SUMMARY" --sarif="$SARIF" \
          "${flags[@]}" -- "$DIRECTORY"
