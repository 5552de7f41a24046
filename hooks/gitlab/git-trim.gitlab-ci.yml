# Copy into your project, and `include` it from .gitlab-ci.yml. Variables:
#   GIT_TRIM_SOURCE  What pip installs: the address of git trim's repository or of a wheel.
#   GIT_TRIM_TOKEN   A project access token (Reporter, scope api). Mask it, and give it the
#                    environment scope git-trim, so that no job that runs tests receives it.
#   GIT_TRIM_ARGS    Optional flags for the search, split at white space.
#   GIT_TRIM_CHECK   Optional. With "true", slop fails the pipeline.

.git-trim:
  stage: test
  interruptible: true
  rules:
    - if: $CI_PIPELINE_SOURCE == "merge_request_event"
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
  script:
    - unset GIT_TRIM_TOKEN
    - !reference [.git-trim, script]
    - '"$trim_home/bin/git-trim-slop" comment --fetch-only'
    # The runner leaves the job's token in the remote's address.
    - git remote set-url origin "$CI_PROJECT_URL.git"
    - rm -rf git-trim-result
    # A saved failure is for the next job to report.
    - |
      set -f
      "$trim_home/bin/git-trim-slop" comment --save git-trim-result ${GIT_TRIM_ARGS:-} ||
        test -f git-trim-result/result.json
  artifacts:
    expose_as: git trim report
    paths: [git-trim-result/]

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
    GIT_STRATEGY: none
  script:
    - !reference [.git-trim, script]
    - |
      if [ "${GIT_TRIM_CHECK:-}" = true ]; then set -- --check; else set --; fi
      "$trim_home/bin/git-trim-slop" comment --result git-trim-result/result.json "$@"
  allow_failure:
    exit_codes: 2 # No answer is a warning.
