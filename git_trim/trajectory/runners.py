"""Telling test runners, scripts and snippets from all other commands."""

from __future__ import annotations

import re
from collections.abc import Sequence

RUNNER, SCRIPT, SNIPPET = "runner", "script", "snippet"
#: Live-kBench's test. It exists only in that benchmark's containers.
KERNEL_RUNNER = "run_kernel"

_WRAPPER = re.compile(
    r"(?:(?:uv|poetry|pdm|pipenv|hatch|pixi|rye) run(?: --(?:frozen|locked|no-sync|quiet)| -q)*"
    r"|bundle exec|(?:pnpm|yarn) exec|npx(?: --no-install)?) "
)
_PYTHON = r"(?:python|pypy)[\d.]*(?: -[BbuIsO]+| -[WX] ?\S+)*"
_INTERPRETER = re.compile(
    rf"(?:{_PYTHON}|node|tsx|ts-node|bun|ruby|perl|php|lua|Rscript|(?:ba|z)?sh(?: -[eux]+)?) "
)
_TASK = r"(?:test|tests)(?:[:_-][\w:-]+)?"
_MAKE_OPTION = r"(?:-j ?\d*|-[sk]|-C \S+)"
_JAVA_OPTION = r"(?>(?:-pl|--tests) \S+|-\S+)"
_RUNNER_FORMS = (
    rf"{_PYTHON} -m (?:coverage run -m )?(?:pytest|unittest|doctest|nose2?|django test)",
    r"coverage run -m (?:pytest|unittest)|py\.?test|nosetests|nose2|trial|django-admin test",
    rf"(?:{_PYTHON} -m )?tox(?!.* (?:exec|e|devenv|d) )",
    r"cargo(?: \+\S+)? (?:test|nextest run)|gotestsum|ctest|bats|prove|rspec|phpunit|pest",
    r"(?:go|deno|bun|dotnet|swift|mix|dart|flutter|meson|bazel|zig build|rails|stack|cabal) test",
    r"(?:pnpm |yarn )?(?:jest|vitest|mocha|ava|playwright test)|node --test",
    rf"(?:npm|pnpm|yarn|bun)(?: run)? {_TASK}",
    # These take any number of tasks, so the whole command must match.
    rf"(?:just|task|rake|mise(?: run)?) {_TASK}(?= $)",
    rf"g?make(?: {_MAKE_OPTION})*(?: (?:{_TASK}|check))+(?: {_MAKE_OPTION})*(?= $)",
    rf"(?:mvnw?|gradlew?)(?: {_JAVA_OPTION})* (?:[\w:-]*:)?test(?: {_JAVA_OPTION})*(?= $)",
    KERNEL_RUNNER,
)
_RUNNERS = re.compile(f"(?:{'|'.join(_RUNNER_FORMS)}) ")
# A project's own entry to its tests. It counts as a runner unless the agent wrote it.
_PROJECT_RUNNER = re.compile(
    r"(?:\S*/)?(?:run[_-]?tests?(?:\.\w+)?|(?:bin|scripts?)/(?:doc)?tests?(?:\.sh)?"
    r"|manage\.py test) "
)
_SCRIPT_NAME = re.compile(r".+\.(?:py|[cm]?[jt]s|rb|pl|php|lua|R|sh|bash)$")
_ACTS = re.compile(
    r"(?<![a-z])(?:(?:un)?install|deploy|publish|release|push|upload|delete|destroy|clean(?:up)?"
    r"|watch|update|fix|bless|setup)(?![a-z])"
)
# With these a runner rewrites expectations, deletes, uploads or waits for a person.
_NEVER_TAKEN = re.compile(
    r"-u$|--?(?:(?:snapshot-|inline-snapshot|test-)?update|bless|accept|fix$|force-regen|regen"
    r"|watch|looponfail|pdb|trace$|ui$|basetemp|pastebin|help$|version$|collect-?only|co$|list"
    r"|no-run|fuzz|DskipTests)|-h$"
)
# With these it runs a program that the command line chooses, or writes where it is told to.
_NEEDS_CONSENT = re.compile(
    r"--?(?:(?:tool)?exec|vettool|overlay|\w+flags|config|override\S*|tx|require|import|loader"
    r"|eval|script\S*|node-options|init-script|run_under|wrapper|\S*-command|build-\S+|allow-\S+"
    r"|o|Z.*|S|D|I|A|argLine|Dexec\S*|DargLine|Djvm)(?:=|$)"
)
_FILTER_OPTION = re.compile(r"--?(?:[kmtgE]|run|skip|grep|filter|tests|testNamePattern)(?:=|$)")
_PLAIN_ARGUMENT = re.compile(r"[\w./:=,*@+\[\]^-]*")
_ONLY_LOOKS = re.compile(
    r"(?:cat|ls|grep|rg|find|head|tail|nl|wc|sed -n|git (?:diff|log|show|status|grep))\b[^;&>\n]*"
)


def may_check(line: str) -> bool:
    """False for the many command lines that plainly neither check nor edit anything."""
    return not _ONLY_LOOKS.fullmatch(line) or "xargs" in line or "-exec" in line


def classify(words: Sequence[str], has_stdin: bool) -> tuple[str, int] | None:
    """The kind of check, and which word is its program or code; -1 stands for standard input."""
    first = 0
    line = _joined(words)
    if wrapper := _WRAPPER.match(line):
        first = wrapper[0].count(" ")
        line = _joined(words[first:])
    if first == len(words):
        return None
    if runner := _RUNNERS.match(line):
        return None if _ACTS.search(runner[0]) else (RUNNER, first)
    interpreter = _INTERPRETER.match(line)
    at = first + (interpreter[0].count(" ") if interpreter else 0)
    rest = words[at:]
    if interpreter and has_stdin and (not rest or rest[0] == "-"):
        return SNIPPET, -1
    if interpreter and len(rest) > 1 and rest[0] in ("-c", "-e"):
        return SNIPPET, at + 1
    if not rest or (not interpreter and "/" not in rest[0]):
        return None
    if _PROJECT_RUNNER.match(" ".join(rest) + " "):
        return RUNNER, at
    return (SCRIPT, at) if _SCRIPT_NAME.match(rest[0]) else None


def has_plain_arguments(words: Sequence[str]) -> bool:
    """Whether a runner is only told which tests to run, and how to report them."""
    return all(
        not _NEEDS_CONSENT.match(word)
        and (
            _PLAIN_ARGUMENT.fullmatch(word)
            or _FILTER_OPTION.match(word)
            or _FILTER_OPTION.fullmatch(previous)
        )
        for previous, word in zip(("", *words), words, strict=False)
    )


def is_named_like_a_check(script: str, arguments: Sequence[str]) -> bool:
    name = script.rpartition("/")[2].lower()
    if any(_ACTS.fullmatch(argument.lstrip("-")) for argument in arguments):
        return False
    if re.match(r"test|repro|verify|check", name):
        return True
    return bool(re.search(r"test|spec|repro|verify|check", name)) and not _ACTS.search(name)


def is_never_taken(words: Sequence[str]) -> bool:
    """Of a runner's command. Python's own `-u` is harmless."""
    is_python = words[0].rpartition("/")[2].startswith(("python", "pypy"))
    return any(_NEVER_TAKEN.match(word) and not (is_python and word == "-u") for word in words)


def _joined(words: Sequence[str]) -> str:
    """One space after each word and none within, so that a match can be counted in words."""
    names = [word.rpartition("/")[2] for word in words[:1]] + list(words[1:])
    return "".join(name[:200].replace(" ", "\0") + " " for name in names)
