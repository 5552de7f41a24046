"""The pluggy hooks, and the manager that finds plugins by their entry points."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from functools import cache
from importlib import import_module
from typing import TYPE_CHECKING

import pluggy

if TYPE_CHECKING:
    from git_trim.environment import Environment, Reviewer
    from git_trim.review.model import ReviewModel
    from git_trim.rules.rule import Rule
    from git_trim.trajectory.logs.events import LogReader

hookspec = pluggy.HookspecMarker("git_trim")
hookimpl = pluggy.HookimplMarker("git_trim")


class Hooks:
    @hookspec
    def git_trim_environments(
        self,
    ) -> Mapping[str, Callable[[], type[Environment] | type[Reviewer]]]:
        """Map each name for `--env` to a function that imports and returns its class."""
        raise NotImplementedError

    @hookspec
    def git_trim_log_readers(self) -> Sequence[LogReader]:
        """Return readers for agents' logs."""
        raise NotImplementedError

    @hookspec
    def git_trim_rules(self) -> Sequence[Rule]:
        """Return more rules."""
        raise NotImplementedError

    @hookspec
    def git_trim_review_models(self) -> Mapping[str, Callable[[], type[ReviewModel]]]:
        """Map each name for `--review` to a function that imports and returns its class."""
        raise NotImplementedError


@cache
def plugin_manager(only: str | None = None) -> pluggy.PluginManager:
    """With every installed plugin, or `only` one module: finding them all takes a while."""
    manager = pluggy.PluginManager("git_trim")
    manager.add_hookspecs(Hooks)
    if only:
        manager.register(import_module(only))
    else:
        manager.load_setuptools_entrypoints("git_trim")
    manager.check_pending()
    return manager


def environment_loaders(
    only: str | None = None,
) -> dict[str, Callable[[], type[Environment] | type[Reviewer]]]:
    """For each name that `--env` takes, a function that imports its class."""
    loaders = {}
    for offered in plugin_manager(only).hook.git_trim_environments():
        loaders.update(offered)
    return loaders


def review_model_loaders() -> dict[str, Callable[[], type[ReviewModel]]]:
    """For each name that `--review` takes, a function that imports its class."""
    loaders = {}
    for offered in plugin_manager().hook.git_trim_review_models():
        loaders.update(offered)
    return loaders
