"""Settings: a file's values, overridden by flags."""

from __future__ import annotations

import posixpath
import re
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

from git_trim.errors import TrimError

if TYPE_CHECKING:
    from git_trim.environment import Plugin

SETTINGS_VERSION = 1
OWN_FILE = ".git-trim.toml"
_SHARED_FILE = "pyproject.toml"
_OUR_NAME = re.compile(r"(?i)git[-_ ]?trim([-_]slop)?")
LEVELS = ("step", "file", "edit", "statement")
FORMATS = ("text", "json", "markdown", "html", "sarif", "github", "gitlab")
COMMIT_FORMS = ("squash", "keep", "cleanup")
RULE_STRENGTHS = ("sure", "suggested", "off")
HOOK_MODES = ("stop", "warn", "apply")
# A file must never make a plain `git trim` write anything, or drop what no rule is sure of.
_FLAGS_ONLY = (
    "apply",
    "branch",
    "output",
    "interactive",
    "drop",
    "drop-from",
    "paths",
    "settings-from",
)

#: Gives the content of a file at the top of the project, or None if there is none.
Reader = Callable[[str], bytes | None]


@dataclass(frozen=True)
class Settings:
    test: tuple[str, ...] = ()
    saved_test: tuple[str, ...] = ()  # The file's commands, even when a flag overrides them.
    setup: str | None = None
    aggressive: bool = False
    check: bool = False
    level: str = "statement"
    format: str = "text"
    jobs: int | None = None
    max_runs: int | None = None
    max_time: float | None = None
    timeout: float | None = None
    env: tuple[str | Plugin, ...] = ("local",)
    env_option: Mapping[str, str] = field(default_factory=dict)  # By KEY or ENVIRONMENT.KEY.
    env_tables: Mapping[str, Mapping[str, str]] = field(default_factory=dict)
    log: str | None = None
    patch: str | None = None
    trust_log: bool = False
    staged: bool = False
    worktree: bool = False
    keep: tuple[str, ...] = ()
    no_cache: bool = False
    hook: str = "stop"
    branches: tuple[str, ...] = ()
    no_sandbox: bool = False
    writable: tuple[str, ...] = ()
    commits: str = "squash"
    formatter: str | None = None
    review: str | None = None
    feedback: bool = True
    coverage: str | None = None
    rules: Mapping[str, str] = field(default_factory=dict)  # A strength, or "off", by rule.
    projects: Mapping[str, tuple[str, ...]] = field(default_factory=dict)  # Commands, by folder.
    # The rest are for one call, so no file may hold them.
    settings_from: str | None = None  # The commit that holds the settings and rules.
    drop: tuple[str, ...] = ()
    drop_from: str | None = None
    paths: tuple[str, ...] = ()  # From the top. If there are any, all else is kept.

    def overridden(self, values: Mapping[str, Any], origin: str) -> Settings:
        """These settings with `values` laid over them. None stands for "not given"."""
        checked = {}
        for key, value in values.items():
            name = key.replace("-", "_")
            if value is None:
                continue
            if name not in _READERS:
                raise _unknown_setting(key, origin)
            try:
                checked[name] = _READERS[name](value)
            except ValueError as error:
                raise TrimError(
                    f"In {origin}, '{key}' must be {error}, not {value!r}.", "Correct that value."
                ) from None
        if checked.pop("json", False):
            checked["format"] = "json"
        if "env_option" in checked:
            checked["env_option"] = {**self.env_option, **checked["env_option"]}
        # One more thing to keep must not unprotect those that were saved.
        for name in checked.keys() & {"keep", "writable"}:
            checked[name] = (*getattr(self, name), *checked[name])
        return replace(self, **checked)

    def options_for(self, kind: type[Plugin]) -> dict[str, str]:
        """A plugin's options: its table, then --env-option KEY, then --env-option NAME.KEY."""
        options = dict(self.env_tables.get(kind.name, {}))
        for option in options:
            if option not in kind.option_names:
                raise unknown_option(option, [kind])
        for prefix in ("", f"{kind.name}."):
            for option in kind.option_names:
                if prefix + option in self.env_option:
                    options[option] = self.env_option[prefix + option]
        return options


def unknown_option(option: str, kinds: Iterable[type[Plugin]]) -> TrimError:
    offers = (f"{one.name} takes {', '.join(sorted(one.option_names)) or 'none'}" for one in kinds)
    return TrimError(
        f"No chosen environment has the option '{option}'.",
        f"Correct it, or choose its environment with --env: {'; '.join(offers)}.",
    )


def load_settings(root: Path, read: Reader | None = None) -> Settings:
    """The settings in the checkout, or those that `read` gives, such as a commit's."""
    path, table = find_settings(root, read)
    _check_version(table.pop("version", SETTINGS_VERSION), path.name)
    values, env_tables = {}, {}
    for key, value in table.items():
        if key.replace("_", "-") in _FLAGS_ONLY:
            instead = "`-- PATH`" if key == "paths" else f"--{key}"
            raise TrimError(
                f"'{key}' cannot be set in {path.name}.", f"Remove it, and pass {instead}."
            )
        if isinstance(value, dict) and not _is_a_setting(key):
            _refuse_misplaced_settings(key, value, path.name)
            env_tables[key] = _options(value)
        else:
            values[key] = value
    settings = Settings(env_tables=env_tables).overridden(values, path.name)
    for table_name in ("env_option", "rules", "projects"):
        # Only `keep` is looked for here: a folder may well be named "test" or "log".
        if "keep" in getattr(settings, table_name):
            raise _misplaced("keep", table_name.replace("_", "-"), path.name)
    return replace(settings, saved_test=settings.test)


def find_settings(root: Path, read: Reader | None = None) -> tuple[Path, dict[str, Any]]:
    """The file that holds the settings, or would, and its values."""
    read = read or partial(_read_file, root)
    own = read(OWN_FILE)
    if own is not None:
        document = _parse(own, OWN_FILE)
        pasted = _our_table(document, OWN_FILE)  # People paste the pyproject form here too.
        if pasted is not None:
            del document["tool"]
        return root / OWN_FILE, document | (pasted or {})
    shared = read(_SHARED_FILE)
    if shared and _OUR_NAME.search(shared.decode(errors="replace")):
        table = _our_table(_parse(shared, _SHARED_FILE), _SHARED_FILE)
        if table is not None:
            return root / _SHARED_FILE, table
    return root / OWN_FILE, {}


def _read_file(root: Path, name: str) -> bytes | None:
    try:
        return (root / name).read_bytes()
    except FileNotFoundError:
        return None


def _parse(data: bytes, file_name: str) -> dict[str, Any]:
    import tomllib

    try:
        return tomllib.loads(data.decode("utf-8-sig"))
    except (tomllib.TOMLDecodeError, UnicodeDecodeError) as error:
        raise TrimError(
            f"{file_name} is not valid TOML: {error}.", "Correct the file and save it as UTF-8."
        ) from None


def _our_table(document: dict[str, Any], file_name: str) -> dict[str, Any] | None:
    """[tool.git-trim]. A near miss is refused, or the files that it keeps would go in silence."""
    tools = document.get("tool")
    if not isinstance(tools, dict):
        tools = {}
    headings = [*document, *(f"tool.{name}" for name in tools)]
    for heading in headings:
        if heading != "tool.git-trim" and _OUR_NAME.fullmatch(heading.removeprefix("tool.")):
            raise TrimError(
                f"{file_name} has a table [{heading}], which git trim does not read.",
                "Rename it to [tool.git-trim].",
            )
    table = tools.get("git-trim")
    return table if isinstance(table, dict) else None


def _check_version(version: object, file_name: str) -> None:
    if version in (SETTINGS_VERSION, str(SETTINGS_VERSION)):
        return
    is_newer = isinstance(version, int) and version > SETTINGS_VERSION
    raise TrimError(
        f"{file_name} has settings version {version!r}; this release reads {SETTINGS_VERSION}.",
        "Upgrade git trim." if is_newer else f"Write `version = {SETTINGS_VERSION}`.",
    )


def _is_a_setting(key: str) -> bool:
    return key.replace("-", "_") in _READERS


def _refuse_misplaced_settings(name: str, table: dict[str, Any], file_name: str) -> None:
    """In TOML, a line that is added at the end of the file belongs to the last table."""
    for key in filter(_is_a_setting, table):
        from git_trim.hookspecs import environment_loaders, review_model_loaders

        load = environment_loaders().get(name) or review_model_loaders().get(name)
        if not load or key not in load().option_names:
            raise _misplaced(key, name, file_name)


def _misplaced(key: str, table: str, file_name: str) -> TrimError:
    return TrimError(
        f"In {file_name}, the setting '{key}' stands under [{table}], where it has no effect.",
        "Move it above that table.",
    )


def _unknown_setting(key: str, origin: str) -> TrimError:
    from difflib import get_close_matches

    known = [name.replace("_", "-") for name in _READERS]
    near = get_close_matches(key, known, n=1)
    return TrimError(
        f"'{key}' in {origin} is not a setting.",
        f"Did you mean '{near[0]}'?" if near else f"The settings are: {', '.join(known)}.",
    )


def _text(value: object) -> str:
    if not isinstance(value, str | Path) or not str(value).strip() or "\0" in str(value):
        raise ValueError("text that is not empty")
    return str(value)


def _texts(value: object) -> tuple[str, ...]:
    return tuple(map(_text, value if isinstance(value, list | tuple) else [value]))


def _flag(value: object) -> bool:
    if not isinstance(value, bool):
        raise ValueError("true or false")
    return value


def _count(value: object) -> int:
    if type(value) is not int or value < 1:
        raise ValueError("a whole number from 1 up")
    return value


def _seconds(value: object) -> float:
    if isinstance(value, bool) or not isinstance(value, int | float) or not 0 < value < 1e9:
        raise ValueError("a number of seconds above 0")
    return float(value)


def _one_of(choices: tuple[str, ...]) -> Callable[[object], object]:
    def read(value: object) -> object:
        if value not in choices:
            raise ValueError("one of " + ", ".join(choices))
        return value

    return read


def _environments(value: object) -> tuple[object, ...]:
    chosen = tuple(value) if isinstance(value, list | tuple) else (value,)
    if not chosen or not all(isinstance(one, str) or hasattr(one, "options") for one in chosen):
        raise ValueError("the name of an environment, or a list of them")
    return chosen


def _options(value: object) -> dict[str, str]:
    if isinstance(value, Mapping):
        return {k: str(v).lower() if isinstance(v, bool) else str(v) for k, v in value.items()}
    pairs = [text.partition("=") for text in _texts(value)]
    if not all(key and equals for key, equals, _ in pairs):
        raise ValueError("of the form KEY=VALUE")
    return {key: option for key, _, option in pairs}


def _rule_strengths(value: object) -> dict[str, str]:
    if not isinstance(value, Mapping) or any(one not in RULE_STRENGTHS for one in value.values()):
        raise ValueError('a table that sets each rule to "sure", "suggested" or "off"')
    return dict(value)


def _commands_by_folder(value: object) -> dict[str, tuple[str, ...]]:
    if not isinstance(value, Mapping):
        raise ValueError("a table that gives each folder its test command")
    return {posixpath.normpath(folder): _texts(commands) for folder, commands in value.items()}


_READERS: dict[str, Callable[[object], Any]] = {
    "test": _texts,
    "setup": _text,
    "aggressive": _flag,
    "check": _flag,
    "level": _one_of(LEVELS),
    "format": _one_of(FORMATS),
    "json": _flag,
    "jobs": _count,
    "max_runs": _count,
    "max_time": _seconds,
    "timeout": _seconds,
    "env": _environments,
    "env_option": _options,
    "log": _text,
    "patch": _text,
    "trust_log": _flag,
    "staged": _flag,
    "worktree": _flag,
    "keep": _texts,
    "no_cache": _flag,
    "hook": _one_of(HOOK_MODES),
    "branches": _texts,
    "no_sandbox": _flag,
    "writable": _texts,
    "commits": _one_of(COMMIT_FORMS),
    "formatter": _text,
    "review": _text,
    "feedback": _flag,
    "coverage": _text,
    "rules": _rule_strengths,
    "projects": _commands_by_folder,
    "drop": _texts,
    "drop_from": _text,
    "paths": _texts,
    "settings_from": _text,
}
