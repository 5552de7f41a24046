"""Turning the names and options in the settings into environments and reviewers."""

from __future__ import annotations

from contextlib import ExitStack

from git_trim.deliver import Delivery
from git_trim.environment import Environment, Plugin
from git_trim.errors import TrimError
from git_trim.folders import cache_home
from git_trim.git.repository import Repository
from git_trim.hookspecs import environment_loaders
from git_trim.settings import Settings


class Chosen:
    """The plugins of one call."""

    def __init__(self, settings: Settings, delivery: Delivery) -> None:
        self.plugins = load_plugins(settings)
        self._environments = [one for one in self.plugins if isinstance(one, Environment)]
        self._writes_a_branch = delivery.apply or bool(delivery.branch)
        for environment in self._environments:
            if self._writes_a_branch and not environment.tests_behaviour:
                raise TrimError(
                    f"{environment.name} runs no tests, so its result cannot be applied.",
                    "Leave out --apply and --branch, or choose an environment that tests.",
                )

    @property
    def is_isolated(self) -> bool:
        """Whether no command runs on the user's own machine."""
        runners = [one for one in self._environments if one.runs_commands]
        return bool(runners) and all(runner.isolated for runner in runners)

    def supplied_repository(self) -> Repository | None:
        for environment in self._environments:
            # Apart from the repositories' caches, which are evicted while this may be in use.
            folder = cache_home() / "supplied" / environment.name
            folder.mkdir(parents=True, exist_ok=True)
            if checkout := environment.supply_repository(folder):
                if self._writes_a_branch:
                    raise TrimError(
                        f"The {environment.name} environment brings its own repository, not yours.",
                        "Use --output FILE.",
                    )
                return Repository(checkout)
        return None

    def close(self) -> None:
        with ExitStack() as each:
            for plugin in self.plugins:
                each.callback(plugin.close)


def load_plugins(settings: Settings) -> list[Plugin]:
    """Those chosen, with their options checked. Reviewers alone get the local tests too."""
    plugins = [_load(one, settings) if isinstance(one, str) else one for one in settings.env]
    if not any(isinstance(plugin, Environment) for plugin in plugins):
        plugins.insert(0, _load("local", settings))
    known = {key for p in plugins for name in p.option_names for key in (name, f"{p.name}.{name}")}
    if unknown := settings.env_option.keys() - known:
        raise _unknown_option(min(unknown), plugins)
    return plugins


def _load(name: str, settings: Settings) -> Plugin:
    loaders = environment_loaders("git_trim_local" if name == "local" else None)
    if name not in loaders:
        raise TrimError(
            f"There is no environment named '{name}'.",
            f"Choose from {', '.join(sorted(loaders))}, or install the package that provides it.",
        )
    kind: type[Plugin] = loaders[name]()
    options = dict(settings.env_tables.get(name, {}))
    if unknown := options.keys() - kind.option_names:
        raise _unknown_option(min(unknown), [kind])
    for prefix in ("", f"{name}."):
        given = ((option, settings.env_option.get(prefix + option)) for option in kind.option_names)
        options |= {option: value for option, value in given if value is not None}
    return kind(options)


def _unknown_option(option: str, plugins: list[Plugin] | list[type[Plugin]]) -> TrimError:
    offers = (f"{p.name} takes {', '.join(sorted(p.option_names)) or 'none'}" for p in plugins)
    return TrimError(
        f"No chosen environment has the option '{option}'.",
        f"Correct it, or choose its environment with --env: {'; '.join(offers)}.",
    )
