"""The `swebench` environment: the tests, in the image of a SWE-bench instance."""

from collections.abc import Callable

from git_trim import hookimpl


def _load() -> type:
    from git_trim_swebench.environment import SweBenchEnvironment

    return SweBenchEnvironment


@hookimpl
def git_trim_environments() -> dict[str, Callable[[], type]]:
    return {"swebench": _load}
