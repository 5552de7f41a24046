"""Moved to git_trim.trajectory.checks."""

from git_trim.trajectory.checks import RUNNER as RUNNER
from git_trim.trajectory.checks import SCRIPT as SCRIPT
from git_trim.trajectory.checks import SNIPPET as SNIPPET
from git_trim.trajectory.checks import may_check as may_check
