"""Moved to git_trim.shell."""

from git_trim.shell import named_paths as named_paths
from git_trim.shell import started_scripts as started_scripts
