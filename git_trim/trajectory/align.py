from git_trim.trajectory.logs.align import *  # noqa: F403
