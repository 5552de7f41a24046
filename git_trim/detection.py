"""Moved to git_trim.testing.runners.projects."""

from git_trim.testing.runners.projects import detect_test as detect_test
