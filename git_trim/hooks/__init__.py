"""Git hooks and agent hooks: installing them, and what they do when they fire."""

import sys

GIT_HOOKS = ("pre-push", "pre-commit", "post-commit")
#: Not 1, which is also how Python ends when the package is gone or broken.
STOP_STATUS = 3


def say(text: str) -> None:
    print(f"git trim: {text}", file=sys.stderr)
