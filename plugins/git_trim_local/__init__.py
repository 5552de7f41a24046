"""The `local` environment: the tests, on this machine, in private copies of the checkout."""

from __future__ import annotations

from collections.abc import Callable

import git_trim


def _load() -> type[git_trim.Environment]:
    from git_trim_local.environment import LocalEnvironment

    return LocalEnvironment


@git_trim.hookimpl
def git_trim_environments() -> dict[str, Callable[[], type[git_trim.Environment]]]:
    return {"local": _load}
