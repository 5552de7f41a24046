"""Turning the names and options in the settings into environments and reviewers."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager

from git_trim.deliver import Delivery
from git_trim.environment import Plugin, environments_among
from git_trim.errors import TrimError
from git_trim.folders import supplied_folder
from git_trim.git.repository import Repository
from git_trim.hookspecs import environment_loaders, review_model_loaders
from git_trim.settings import Settings, unknown_option


@contextmanager
def open_plugins(settings: Settings, delivery: Delivery) -> Iterator[list[Plugin]]:
    """The plugins of one call, which are closed whatever happens."""
    with ExitStack() as cleanup:
        plugins = load_plugins(settings)
        for plugin in plugins:
            cleanup.callback(plugin.close)
        for environment in environments_among(plugins):
            if (delivery.apply or delivery.branch) and not environment.tests_behaviour:
                raise TrimError(
                    f"{environment.name} runs no tests, so its result cannot be applied.",
                    "Leave out --apply and --branch, or choose an environment that tests.",
                )
        yield plugins


def are_isolated(plugins: Sequence[Plugin]) -> bool:
    """Whether no command runs on the user's own machine."""
    runners = [one for one in environments_among(plugins) if one.runs_commands]
    return bool(runners) and all(runner.isolated for runner in runners)


def supplied_repository(plugins: Sequence[Plugin], delivery: Delivery) -> Repository | None:
    for environment in environments_among(plugins):
        checkout = environment.supply_repository(supplied_folder(environment.name))
        if checkout and (delivery.apply or delivery.branch):
            raise TrimError(
                f"The {environment.name} environment brings its own repository, not yours.",
                "Use --output FILE.",
            )
        if checkout:
            return Repository(checkout)
    return None


def load_plugins(settings: Settings) -> list[Plugin]:
    """Those chosen, with their options checked. Reviewers alone get the local tests too."""
    plugins = [_load(one, settings) if isinstance(one, str) else one for one in settings.env]
    if not environments_among(plugins):
        plugins.insert(0, _load("local", settings))
    _check_options(settings, [type(plugin) for plugin in plugins])
    return plugins


def _load(name: str, settings: Settings) -> Plugin:
    loaders = environment_loaders("git_trim_local" if name == "local" else None)
    if name not in loaders:
        raise TrimError(
            f"There is no environment named '{name}'.",
            f"Choose from {', '.join(sorted(loaders))}, or install the package that provides it.",
        )
    kind = loaders[name]()
    return kind(settings.options_for(kind))


def _check_options(settings: Settings, kinds: list[type[Plugin]]) -> None:
    if settings.review and settings.review in review_model_loaders():
        kinds.append(review_model_loaders()[settings.review]())
    known = set()
    for kind in kinds:
        for option in kind.option_names:
            known |= {option, f"{kind.name}.{option}"}
    for option in settings.env_option:
        if option not in known:
            raise unknown_option(option, kinds)
