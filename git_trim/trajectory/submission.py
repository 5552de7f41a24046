from git_trim.trajectory.logs.submission import *  # noqa: F403
