name: git trim
description: Find the slop in a pull request, mark its lines, and keep one comment up to date.

inputs:
  test:
    description: Test commands, one a line. By default the project's settings, or its usual runner.
    default: ""
  review:
    description: Who reads the diff and suggests more (claude, codex, gemini or llm). Sends it out.
    default: ""
  args:
    description: More flags for git trim, split at white space, such as --max-time 600.
    default: ""
  annotate:
    description: With true, mark the findings on their lines. This needs no right to write.
    default: "true"
  suggest:
    description: With true, also post the findings as review suggestions.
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
    description: The name of the artifact that holds the result, the reports and the patch.
    default: git-trim

outputs:
  sarif:
    description: The path of the findings as SARIF, for upload-sarif or reviewdog.
    value: ${{ runner.temp }}/git-trim-result/trim.sarif

runs:
  using: composite
  steps:
    - id: python
      uses: actions/setup-python@v7
      with:
        python-version: "3.12"
        update-environment: false # The tests keep the job's own Python.

    # Outside GitHub's own machines, that Python finds its library only through LD_LIBRARY_PATH. No
    # later step of the job gets that, and it is set last, so that the job's libraries come first.
    - name: Install git trim
      shell: bash
      env:
        PYTHON: ${{ steps.python.outputs.python-path }}
      run: |
        home=$RUNNER_TEMP/git-trim
        libraries=${PYTHON%/bin/*}/lib
        export LD_LIBRARY_PATH=${LD_LIBRARY_PATH:+$LD_LIBRARY_PATH:}$libraries
        if [ ! -x "$home/bin/git-trim-slop" ]; then
          "$PYTHON" -I -m venv "$home" # With -I, no module comes from the pull request's checkout.
          "$home/bin/pip" install --quiet "$GITHUB_ACTION_PATH/../.."
        fi
        printf '#!/usr/bin/env bash\nLD_LIBRARY_PATH=%q exec %q comment "$@"\n' \
          "$LD_LIBRARY_PATH" "$home/bin/git-trim-slop" > "$RUNNER_TEMP/git-trim-comment"
        chmod +x "$RUNNER_TEMP/git-trim-comment"

    - name: Fetch the pull request's history
      if: inputs.result == ''
      shell: bash
      env:
        GIT_TRIM_TOKEN: ${{ inputs.token }}
      run: |
        "$RUNNER_TEMP/git-trim-comment" --fetch-only

    - name: Trim
      if: inputs.result == ''
      shell: bash
      env:
        TRIM_TESTS: ${{ inputs.test }}
        TRIM_REVIEW: ${{ inputs.review }}
        TRIM_ARGS: ${{ inputs.args }}
        TRIM_ANNOTATE: ${{ inputs.annotate }}
      # A saved failure is for the next step to report.
      run: |
        flags=(--save "$RUNNER_TEMP/git-trim-result")
        while read -r command; do
          if [ -n "$command" ]; then flags+=(--test "$command"); fi
        done <<< "$TRIM_TESTS"
        if [ -n "$TRIM_REVIEW" ]; then flags+=(--review "$TRIM_REVIEW"); fi
        if [ "$TRIM_ANNOTATE" = true ]; then flags+=(--format github); fi
        read -ra more <<< "${TRIM_ARGS//$'\n'/ }"
        rm -rf "$RUNNER_TEMP/git-trim-result"
        "$RUNNER_TEMP/git-trim-comment" "${flags[@]}" "${more[@]}" ||
          [ -f "$RUNNER_TEMP/git-trim-result/result.json" ]

    # Enterprise Server does not take this upload, and storage can run out. Neither may stop the
    # comment.
    - if: inputs.result == ''
      uses: actions/upload-artifact@v7
      continue-on-error: true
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
        "$RUNNER_TEMP/git-trim-comment" "${flags[@]}"
