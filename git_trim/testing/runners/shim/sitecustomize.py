"""Starts the probe in each Python that the tests run, then gets out of the way.

This runs in the project's interpreter, which may be very old.
"""

import os
import sys


def _start() -> None:
    if "GIT_TRIM_PYTHON" in os.environ and sys.version_info[:2] >= (3, 8):
        __import__("git_trim_probe").start(os.environ["GIT_TRIM_PYTHON"])
    here = os.path.dirname(__file__)
    sys.path[:] = [path for path in sys.path if path != here]
    this = sys.modules.pop(__name__)
    try:
        __import__("sitecustomize")  # The one that this hides.
    except ImportError:
        sys.modules[__name__] = this


_start()
