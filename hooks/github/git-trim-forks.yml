# Comments on pull requests from forks. Copy beside git-trim.yml on the default branch, and
# replace OWNER/REPO and REF. This job may write, so it must never check out or run a fork's code.
name: git trim for forks

on:
  workflow_run:
    workflows: [git trim]
    types: [completed]

permissions:
  actions: read
  pull-requests: write

jobs:
  comment:
    if: >-
      github.event.workflow_run.event == 'pull_request' &&
      github.event.workflow_run.head_repository.full_name != github.repository &&
      (github.event.workflow_run.conclusion == 'success' ||
      github.event.workflow_run.conclusion == 'failure')
    runs-on: ubuntu-latest
    steps:
      - uses: actions/download-artifact@v8
        with:
          name: git-trim
          path: ${{ runner.temp }}/from-the-fork
          run-id: ${{ github.event.workflow_run.id }}
          github-token: ${{ github.token }}

      - uses: OWNER/REPO/hooks/github@REF
        with:
          result: ${{ runner.temp }}/from-the-fork/result.json
          suggest: true
