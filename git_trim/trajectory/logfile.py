from git_trim.trajectory.logs.file import *  # noqa: F403
