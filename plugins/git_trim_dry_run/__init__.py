"""The `dry-run` environment: runs nothing, so only syntax and names judge a removal."""

from __future__ import annotations

from collections.abc import Callable

import git_trim


def _load() -> type[git_trim.Environment]:
    from git_trim_dry_run.environment import DryRunEnvironment

    return DryRunEnvironment


@git_trim.hookimpl
def git_trim_environments() -> dict[str, Callable[[], type[git_trim.Environment]]]:
    return {"dry-run": _load}
