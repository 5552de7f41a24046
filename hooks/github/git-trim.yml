# Copy to .github/workflows/, and put git trim's repository and a commit for OWNER/REPO and REF.
name: git trim

# Never pull_request_target: this job runs the branch's code. On pull_request a fork's token
# cannot write: it gets annotations and the job summary, and git-trim-forks.yml adds the comment.
on: pull_request

permissions:
  contents: read
  pull-requests: write

concurrency:
  group: git-trim-${{ github.event.pull_request.number }}
  cancel-in-progress: true

jobs:
  trim:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v7
        with:
          persist-credentials: false # Or the tests could read the token in .git/config.

      # Install what the tests need here, as in your test job.

      - uses: OWNER/REPO/hooks/github@REF
        with:
          args: --max-time 900
          suggest: true
