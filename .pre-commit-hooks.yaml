- id: git-trim
  name: git trim
  description: Stop a commit whose staged changes hold slop.
  entry: git-trim-slop hook pre-commit
  language: python
  stages: [pre-commit]
  pass_filenames: false
  always_run: true
  require_serial: true
  verbose: true # A hook that passes may still have a warning to show.
  minimum_pre_commit_version: "3.2.0"

- id: git-trim-push
  name: git trim
  description: Stop a push whose new commits hold slop.
  entry: git-trim-slop hook pre-push
  language: python
  stages: [pre-push]
  pass_filenames: false
  always_run: true
  require_serial: true
  verbose: true
  minimum_pre_commit_version: "3.2.0"
