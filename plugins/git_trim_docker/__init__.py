"""The `docker` environment: the tests, in any image."""

from collections.abc import Callable

from git_trim import hookimpl


def _load() -> type:
    from git_trim_docker.environment import DockerEnvironment

    return DockerEnvironment


@hookimpl
def git_trim_environments() -> dict[str, Callable[[], type]]:
    return {"docker": _load}
