"""Which runner commands from a log may be repeated, and which of them without asking.

A log is data that anyone may have written. Recognising a runner is generous; running one unasked
is only for the forms that are known to do nothing but run the project's tests.
"""

from __future__ import annotations

import re
from collections.abc import Sequence

from git_trim.shell import interpreter_of, program_name

#: A task, script or argument with one of these words changes something.
ACTS = re.compile(
    r"(?<![a-z])(?:(?:un)?install|deploy|publish|release|push|upload|delete|destroy|clean(?:up)?"
    r"|watch|update|fix|bless|setup)(?![a-z])"
)
# With these a runner rewrites expectations, deletes, uploads or waits for a person.
_NEVER_TAKEN = (
    r"-u$|--?(?:(?:snapshot-|inline-snapshot|test-)?update|bless|accept|fix$|force-regen|regen"
    r"|watch|looponfail|pdb|trace$|ui$|basetemp|pastebin|help$|version$|collect-?only|co$|list"
    r"|no-run|fuzz|DskipTests)|-h$"
)
# With these it runs a program that the command line chooses, or writes where it is told to.
_NEEDS_CONSENT = (
    r"--?(?:(?:tool)?exec|vettool|overlay|\w+flags|config|override\S*|tx|require|import|loader"
    r"|eval|script\S*|node-options|init-script|run_under|wrapper|\S*-command|build-\S+|allow-\S+"
    r"|preload|noxfile|o|Z.*|S|D|I|A|argLine|Dexec\S*|DargLine|Djvm)(?:=|$)"
    r"|[A-Za-z_]\w*=(?!(?:\d+|true|false)$)"  # To make, a variable may name a program.
)
_FILTER_OPTION = r"--?(?:[kmtgE]|run|skip|grep|filter|tests|testNamePattern)(?:=|$)"
_PLAIN_ARGUMENT = r"[\w./:=,*@+\[\]^-]*"
# Others can make a runner load any program: LD_PRELOAD, NODE_OPTIONS, GOFLAGS, PATH.
_PLAIN_VARIABLE = (
    r"PYTHON(?:PATH|HASHSEED|DONTWRITEBYTECODE|UNBUFFERED|IOENCODING|UTF8)|DJANGO_\w+|MPLBACKEND"
    r"|RUST_(?:BACKTRACE|LOG|TEST_THREADS)|(?:NODE|RAILS|RACK|MIX|APP)_ENV|CGO_ENABLED|GOMAXPROCS"
    r"|CI|TZ|LANG|LC_\w+|(?:NO|FORCE)_COLOR|QT_QPA_PLATFORM"
)
# These start only what the project has installed or locked. `uvx` and `dlx` fetch by name.
_PLAIN_WRAPPERS = (
    r"(?:(?:(?:uv|poetry|pdm|pipenv|hatch|pixi|rye|conda|(?:micro)?mamba|coverage) run"
    r"|bundle exec|npx|(?:python|pypy)[\d.]*(?: -[BbuIsO]+| -[WX] ?\S+)*(?= -m)"
    r"|(?:pnpm(?: --filter[ =]\S+| -r)*|yarn(?: workspace \S+)?)(?: exec| run)?)"
    r"(?: --(?:frozen|locked|no-sync|quiet|offline|dev|all-extras|all-groups|no-install|yes"
    r"|no-capture-output)| -[qmy]| --| (?:--(?:extra|group|name|environment)|-[ne])[ =][\w.-]+)* )*"
)
_FETCHING_OPTIONS = ("-y", "--yes", "--no-install")


def is_never_taken(words: Sequence[str]) -> bool:
    """Python's own `-u` is harmless."""
    is_python = interpreter_of(words[0]) == "python"
    return any(re.match(_NEVER_TAKEN, word) for word in words if not (is_python and word == "-u"))


def has_plain_arguments(words: Sequence[str]) -> bool:
    """Whether a runner is only told which tests to run, and how to report them."""
    previous = ""
    for word in words:
        is_a_filter = re.match(_FILTER_OPTION, word) or re.fullmatch(_FILTER_OPTION, previous)
        if re.match(_NEEDS_CONSENT, word):
            return False
        if not is_a_filter and not re.fullmatch(_PLAIN_ARGUMENT, word):
            return False
        previous = word
    return True


def is_plain_variable(name: str) -> bool:
    return bool(re.fullmatch(_PLAIN_VARIABLE, name))


def are_plain_wrappers(words: Sequence[str]) -> bool:
    """Of the words before a runner."""
    names = [*map(program_name, words[:1]), *words[1:]]
    return bool(re.fullmatch(_PLAIN_WRAPPERS, "".join(f"{name} " for name in names)))


def without_fetching(words: Sequence[str]) -> list[str]:
    """`npx` would download a runner that the project lacks."""
    if words[0] != "npx":
        return list(words)
    rest = list(words[1:])
    while rest and rest[0] in _FETCHING_OPTIONS:
        del rest[0]
    return ["npx", "--no-install", *rest]
