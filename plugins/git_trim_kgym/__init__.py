"""The `kgym` environment: a kernel is built, and a crash reproducer run on it."""

from collections.abc import Callable

from git_trim import hookimpl


def _load() -> type:
    from git_trim_kgym.environment import KGymEnvironment

    return KGymEnvironment


@hookimpl
def git_trim_environments() -> dict[str, Callable[[], type]]:
    return {"kgym": _load}
