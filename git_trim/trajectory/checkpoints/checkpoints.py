from git_trim.trajectory.checkpoints.storage import *  # noqa: F403
