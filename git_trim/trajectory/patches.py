from git_trim.trajectory.logs.diffs import *  # noqa: F403
