from git_trim.trajectory.logs.events import *  # noqa: F403
