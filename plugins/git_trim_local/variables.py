"""Which of the user's variables could alter a test's answer, and so belong in the cache's key.

A shell has many that cannot, and they come and go. One counts if it steers a common tool, or if a
command or a file of the project names it. Searching the project for every name would be slow, so
the first call notes the variables, and later calls search only for those that differ from then.
"""

from __future__ import annotations

import hashlib
import json
import os
import re
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from git_trim import Context, Git, clean_variables

_NEVER_COUNTS = re.compile(
    r"_|PATH|(OLD)?PWD|SHLVL|COLUMNS|LINES|WINDOWID|PS\d|"
    r"(GIT|SSH|TERM|TMUX|ITERM|KITTY|VSCODE|XDG_SESSION|DBUS|PRE_COMMIT|GITHUB|RUNNER)(_\w+)?|CI_\w+"
)
_ALWAYS_COUNTS = re.compile(
    r"(?i)HOME|LANG|TZ|CI|CC|CXX|\w*(PATH|FLAGS|OPTS|OPTIONS|_ENV|_HOME|_URL|_CONFIG|SETTINGS)\w*|"
    r"(LC_|LD_|DYLD_|PY|UV_|PIP_|CONDA|TOX|DJANGO|HYPOTHESIS|NODE|NPM|PNPM|YARN|BUN|JEST|VITE|"
    r"CARGO|RUST|GO|CGO|JAVA|JDK|MAVEN|GRADLE|MAKE|CMAKE|RUBY|BUNDLE|RAILS|PHP|DOTNET|PG|MYSQL)\w*"
)


def facts_of_variables(context: Context) -> list[object]:
    """Equal for two calls whose tests cannot tell their variables apart."""
    now = {
        name: hashlib.sha256(os.fsencode(f"{name}={value}")).hexdigest()
        for name, value in clean_variables().items()
        if not _NEVER_COUNTS.fullmatch(name)
    }
    first = _first_seen(context.cache / "variables.json", now)
    differing = {name for name in now.keys() | first.keys() if now.get(name) != first.get(name)}
    counting = {name for name in differing if _ALWAYS_COUNTS.fullmatch(name)}
    counting |= _named_by_the_project(context, differing - counting)
    differences = [(name, now.get(name)) for name in sorted(counting)]
    return [sorted(first.items()), differences, *_facts_of_path()]


def _first_seen(file: Path, now: dict[str, str]) -> dict[str, str]:
    with suppress(OSError, ValueError):
        first = json.loads(file.read_bytes())
        if isinstance(first, dict):
            return first
    with suppress(OSError):
        file.write_text(json.dumps(now))
    return now


def _named_by_the_project(context: Context, names: set[str]) -> set[str]:
    if not names:
        return set()
    git = Git(context.root).using(GIT_OBJECT_DIRECTORY=str(context.objects))
    search = ("grep", "-I", "-h", "-o", "-F", "--no-color", "-f", "-", context.base, context.head)
    found = git.attempt(*search, stdin=os.fsencode("\n".join(names)))
    if found.returncode > 1:
        return names
    text = "\n".join([os.fsdecode(found.stdout), *context.commands, context.setup or ""])
    return {name for name in names if name in text}


def _facts_of_path() -> Iterator[object]:
    """The folders of PATH, and when their programs and Python packages last changed."""
    for name in dict.fromkeys(os.environ.get("PATH", "").split(os.pathsep)):
        if "git-core" in name:  # Git puts it first when it starts a subcommand or a hook.
            continue
        for place in Path(name), *Path(name).parent.glob("lib/python3*/site-packages"):
            with suppress(OSError):
                yield str(place), place.stat().st_mtime_ns
