name: git trim
description: Find the slop in a pull request, and keep one comment about it up to date.

inputs:
  test:
    description: Test commands, one a line. By default the project's settings, or its usual runner.
    default: ""
  args:
    description: More flags for git trim, split at white space, such as --max-time 600.
    default: ""
  suggest:
    description: With true, also post the removals as review suggestions.
    default: "false"
  check:
    description: With true, fail if there is slop.
    default: "false"
  token:
    description: Fetches the history and posts the comment. The step that runs tests has none.
    default: ${{ github.token }}
  result:
    description: Post this result.json from another job. Needs no checkout, and runs no test.
    default: ""
  artifact:
    description: The name of the artifact that holds the result, the HTML report and the patch.
    default: git-trim

runs:
  using: composite
  steps:
    - id: python
      uses: actions/setup-python@v5
      with:
        python-version: "3.12"
        update-environment: false # The tests keep the job's own Python.

    - name: Install git trim
      shell: bash
      env:
        PYTHON: ${{ steps.python.outputs.python-path }}
      # With -I, no module comes from the pull request's checkout.
      run: |
        if [ ! -x "$RUNNER_TEMP/git-trim/bin/git-trim-slop" ]; then
          "$PYTHON" -I -m venv "$RUNNER_TEMP/git-trim"
          "$RUNNER_TEMP/git-trim/bin/pip" install --quiet "$GITHUB_ACTION_PATH/../.."
        fi

    - name: Fetch the pull request's history
      if: inputs.result == ''
      shell: bash
      env:
        GIT_TRIM_TOKEN: ${{ inputs.token }}
      run: |
        "$RUNNER_TEMP/git-trim/bin/git-trim-slop" comment --fetch-only

    - name: Trim
      if: inputs.result == ''
      shell: bash
      env:
        TRIM_TESTS: ${{ inputs.test }}
        TRIM_ARGS: ${{ inputs.args }}
      # A saved failure is for the last step to report.
      run: |
        flags=(--save "$RUNNER_TEMP/git-trim-result")
        while read -r command; do
          if [ -n "$command" ]; then flags+=(--test "$command"); fi
        done <<< "$TRIM_TESTS"
        read -ra more <<< "${TRIM_ARGS//$'\n'/ }"
        rm -rf "$RUNNER_TEMP/git-trim-result"
        "$RUNNER_TEMP/git-trim/bin/git-trim-slop" comment "${flags[@]}" "${more[@]}" ||
          [ -f "$RUNNER_TEMP/git-trim-result/result.json" ]

    - if: inputs.result == ''
      uses: actions/upload-artifact@v4
      with:
        name: ${{ inputs.artifact }}
        path: ${{ runner.temp }}/git-trim-result
        overwrite: true

    - name: Comment
      shell: bash
      env:
        GIT_TRIM_TOKEN: ${{ inputs.token }}
        TRIM_RESULT: ${{ inputs.result }}
        TRIM_SUGGEST: ${{ inputs.suggest }}
        TRIM_CHECK: ${{ inputs.check }}
      run: |
        flags=(--result "${TRIM_RESULT:-$RUNNER_TEMP/git-trim-result/result.json}")
        if [ "$TRIM_SUGGEST" = true ]; then flags+=(--suggest); fi
        if [ "$TRIM_CHECK" = true ]; then flags+=(--check); fi
        "$RUNNER_TEMP/git-trim/bin/git-trim-slop" comment "${flags[@]}"
