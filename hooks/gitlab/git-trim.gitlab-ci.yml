# Copy into your project, and `include` it from .gitlab-ci.yml. Variables:
#   GIT_TRIM_SOURCE  What pip installs: the address of git trim's repository or of a wheel.
#   GIT_TRIM_TOKEN   Optional, for the comment: an access token (Reporter, scope api). Mask it, and
#                    give it the environment scope git-trim, so that no job that runs tests has it.
#   GIT_TRIM_REVIEW  Optional. Who reads the diff and suggests more: claude, codex, gemini or llm.
#   GIT_TRIM_ARGS    Optional flags for the search, split at white space.
#   GIT_TRIM_CHECK   Optional. With "true", slop fails the pipeline.
#
# These jobs join the pipelines that you have, and start none. A merge request pipeline without
# your tests would alone decide "Pipelines must succeed", and be green when they fail. So every job
# here is in the stage .post: GitLab makes no pipeline that has jobs only there. Keep them in it.
# For the same reason this file sets no `workflow:rules`, which would change where your own jobs
# run. If your .gitlab-ci.yml has some, these jobs follow them.

.git-trim:
  stage: .post
  interruptible: true
  rules:
    - if: $CI_PIPELINE_SOURCE == "merge_request_event"
    - if: >-
        $CI_PIPELINE_SOURCE == "push" && $CI_COMMIT_BRANCH &&
        $CI_COMMIT_BRANCH != $CI_DEFAULT_BRANCH && $CI_COMMIT_REF_PROTECTED != "true"
  script:
    # With -I, no module comes from the merge request's checkout.
    - |
      trim_home=$(mktemp -d)
      python3 -I -m venv "$trim_home"
      "$trim_home/bin/pip" install --quiet "${GIT_TRIM_SOURCE:?Set it to where pip finds git trim.}"

# Runs in your default image, after your default before_script: it needs git, Python 3.11 or
# later, and whatever the tests need.
git-trim:
  extends: .git-trim
  needs: [] # Starts at once, whatever its stage.
  script:
    - unset GIT_TRIM_TOKEN
    - !reference [.git-trim, script]
    - '"$trim_home/bin/git-trim-slop" comment --fetch-only'
    # The runner leaves the job's token in the remote's address.
    - git remote set-url origin "$CI_PROJECT_URL.git"
    - rm -rf git-trim-result
    # A saved failure is for the next job to report.
    - |
      set -f -- --save git-trim-result --format text
      if [ -n "${GIT_TRIM_REVIEW:-}" ]; then set -- "$@" --review "$GIT_TRIM_REVIEW"; fi
      "$trim_home/bin/git-trim-slop" comment "$@" ${GIT_TRIM_ARGS:-} ||
        test -f git-trim-result/result.json
  artifacts:
    expose_as: git trim report
    paths: [git-trim-result/]
    reports:
      codequality: git-trim-result/code-quality.json # Shows the findings, with no token.

# Holds the token, so it checks out nothing and inherits no script or cache.
git-trim-comment:
  extends: .git-trim
  image: python:3.12
  needs: [git-trim]
  inherit:
    default: [tags]
  environment:
    name: git-trim
    action: prepare
  variables:
    GIT_STRATEGY: empty # With "none", an earlier job's files would stay.
  script:
    - !reference [.git-trim, script]
    - |
      if [ "${GIT_TRIM_CHECK:-}" = true ]; then set -- --check; else set --; fi
      "$trim_home/bin/git-trim-slop" comment --result git-trim-result/result.json "$@"
  allow_failure:
    exit_codes: 2 # No answer is a warning.

# A merge request shows Code Quality findings only if its target has a report to compare with.
git-trim-baseline:
  stage: .post
  image: python:3.12
  needs: []
  inherit:
    default: [tags]
  rules:
    - if: $CI_PIPELINE_SOURCE == "push" && $CI_COMMIT_BRANCH == $CI_DEFAULT_BRANCH
  variables:
    GIT_STRATEGY: empty
  script:
    - echo '[]' > git-trim-baseline.json
  artifacts:
    reports:
      codequality: git-trim-baseline.json
  allow_failure: true
