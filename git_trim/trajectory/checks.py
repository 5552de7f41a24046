"""Finding the checks in an agent's command line, and writing them anew to run in any checkout.

A check is a test runner, a script or a snippet of code. Hooks import this, so it stays light.
"""

from __future__ import annotations

import posixpath
import re
import shlex
from collections.abc import Callable, Iterable, Sequence
from functools import cached_property

from git_trim.shell import (
    CHECK_NAMES,
    INTERPRETERS,
    START,
    SimpleCommand,
    Word,
    interpreter_of,
    is_named_like_a_check,
    locate,
    script_position,
    simple_commands,
)
from git_trim.testing.runners import consent, runner_started_by, unwrapped
from git_trim.trajectory.credentials import holds_secret, is_credential
from git_trim.trajectory.side_effects import only_checks

RUNNER, SCRIPT, SNIPPET = "runner", "script", "snippet"
_STANDARD_INPUT = -1

_ONLY_LOOKS = re.compile(
    r"(?:cat|ls|grep|rg|find|head|tail|nl|wc|sed -n|git (?:diff|log|show|status|grep))\b[^;&>\n]*"
)
_NOT_AN_ARGUMENT = re.compile("[\0\ud800-\udfff]")
_REWRITES_EXPECTATIONS = re.compile(r"UPDATE|BLESS|REGEN|OVERWRITE")


def may_check(line: str) -> bool:
    """False for the many command lines that plainly neither check nor edit anything."""
    return not _ONLY_LOOKS.fullmatch(line) or "xargs" in line or "-exec" in line


def invocation_of(command: SimpleCommand) -> Invocation | None:
    words = command.words
    if not words:
        return None
    start = unwrapped(words)
    is_interpreted = bool(interpreter_of(words[start]))
    at = start + script_position(words[start:]) if is_interpreted else start
    word = words[at] if at < len(words) else ""
    if runner_started_by(words[start:]):
        return Invocation(command, RUNNER, start, at if word and word[0] != "-" else start)
    if is_interpreted and command.stdin is not None and word in ("", "-"):
        return Invocation(command, SNIPPET, start, _STANDARD_INPUT)
    if is_interpreted and word in ("-c", "-e") and at + 1 < len(words):
        return Invocation(command, SNIPPET, start, at + 1)
    if (is_interpreted or "/" in word) and posixpath.splitext(word)[1] in INTERPRETERS:
        return Invocation(command, SCRIPT, start, at)
    return None


class Invocation:
    """A simple command that runs tests, a script or a snippet."""

    def __init__(self, command: SimpleCommand, kind: str, start: int, at: int) -> None:
        self.command = command
        self.kind = kind
        self.start = start  # How many of its words are wrappers.
        self.at = at  # Which word is the runner, the script or the code.

    @cached_property
    def script(self) -> str | None:
        """The absolute path of the file that is run, if the command names one."""
        word = self.command.words[self.at]
        is_file = self.kind == SCRIPT or (self.kind == RUNNER and ("/" in word or "." in word))
        return locate(self.command.directory, word) if is_file else None

    @cached_property
    def snippet(self) -> str:
        if self.kind != SNIPPET:
            return ""
        if self.at == _STANDARD_INPUT:
            return self.command.stdin or ""
        return self.command.words[self.at]

    @cached_property
    def is_named_like_a_check(self) -> bool:
        if self.kind != SCRIPT:
            return True
        script, *arguments = self.command.words[self.at :]
        if any(consent.ACTS.fullmatch(argument.lstrip("-")) for argument in arguments):
            return False
        name = posixpath.basename(script).lower()
        has_the_word = any(word in name for word in (*CHECK_NAMES, "spec"))
        return is_named_like_a_check(name) or (has_the_word and not consent.ACTS.search(name))

    @cached_property
    def is_fit(self) -> bool:
        """Whether the command means the same when taken out of its line, and is fit to show."""
        command = self.command
        return not (
            any(word.is_computed for word in command.words)
            or _NOT_AN_ARGUMENT.search("".join((*command.words, self.snippet, command.directory)))
            or command.before in ("|", "|&")
            or any(operator.startswith("<") for operator, _ in command.targets)
            or any(_REWRITES_EXPECTATIONS.search(name) for name in command.variables)
            or holds_secret(" ".join((*command.words, self.snippet)))
            or (self.kind == RUNNER and consent.is_never_taken(command.words[self.start :]))
            or not only_checks(self.snippet or self._arguments_that_could_be_code())
        )

    def _arguments_that_could_be_code(self) -> str:
        words, variables = self.command.words, self.command.variables.values()
        if consent.has_plain_arguments(words[1:]):
            return " ".join(variables)
        return " ".join((*words, *variables))


class Portable:
    """An invocation, written anew to run from the root of any checkout."""

    def __init__(self, invocation: Invocation, place: Callable[[str], str | None]) -> None:
        """`place` maps a path of the agent's machine into the tree; the root is "."."""
        command = invocation.command
        self._place = place
        self._origin = command.directory
        directory = place(command.directory)
        self._directory = directory or "."
        #: False if the command names something that only the agent's machine had.
        self.is_self_contained = True
        #: The paths in the tree that its words may stand for.
        self.paths: list[str] = []
        variables = dict(self._variables(command.variables))
        words = self._words(invocation)
        #: The path in the tree of the file that is run.
        self.script = place(invocation.script) if invocation.script else None
        if directory is None and not self.paths:
            self.is_self_contained = False
        self.known_runner = (
            invocation.kind == RUNNER
            and consent.are_plain_wrappers(words[: invocation.start])
            and consent.has_plain_arguments(words[invocation.start :])
            and all(consent.is_plain_variable(name) for name in variables)
        )
        self.text = self._line(invocation, variables, words)

    def _words(self, invocation: Invocation) -> list[str]:
        first, *rest = invocation.command.words
        words = [self._program(first)]
        for number, word in enumerate(rest, 1):
            if invocation.kind == SNIPPET and number == invocation.at:
                words.append(relocate(word, self._place, self._directory))
            else:
                words.append(self._word(word))
        return words

    def _line(self, invocation: Invocation, variables: dict[str, str], words: Sequence[str]) -> str:
        parts = []
        if self._directory != ".":
            parts.append(f"cd {shlex.quote(_not_an_option(self._directory))} &&")
        parts += [f"{name}={shlex.quote(value)}" for name, value in variables.items()]
        quoted = []
        for text, original in zip(words, invocation.command.words, strict=True):
            is_pattern = not original.is_quoted and re.fullmatch(r"[\w./*?-]+", text)
            quoted.append(text if is_pattern else _quoted(text))
        parts += consent.without_fetching(quoted)
        if invocation.at == _STANDARD_INPUT:
            parts.append(_here_document(relocate(invocation.snippet, self._place, self._directory)))
        return " ".join(parts)

    def _variables(self, variables: dict[str, Word]) -> Iterable[tuple[str, str]]:
        for name, value in variables.items():
            if (
                is_credential(name, value)
                or not name.isidentifier()
                or _NOT_AN_ARGUMENT.search(value)
            ):
                continue
            if name == "PYTHONPATH":
                entries = (e for e in value.split(":") if e and not re.search(r"[$`]", e))
                kept = list(filter(None, map(self._moved, entries)))
                if kept:
                    yield name, ":".join(kept)
            elif not value.is_computed and not value.startswith(("/", "~", "..")):
                yield name, value

    def _program(self, word: str) -> str:
        if "/" not in word:
            return word
        if moved := self._moved(word):
            self.paths.append(posixpath.normpath(posixpath.join(self._directory, moved)))
            return moved if "/" in moved else f"./{moved}"
        # An interpreter or a runner that was installed there is looked up on PATH here.
        self.is_self_contained &= "/bin/" in word
        return word.rpartition("/")[2] if "/bin/" in word else word

    def _word(self, word: str) -> str:
        option, value = "", word
        if found := re.match(r"-[\w.-]+=|-[A-Za-z](?=[/~]|\.\.)", word):
            option, value = found[0], word[found.end() :]
        elif word.startswith("-") or not word:
            return word
        path, colons, test = value.partition("::")
        if (moved := self._moved(path)) is None:
            # From a directory outside the tree, a plain word is no reason to give up.
            self.is_self_contained &= not re.search(r"[/.~]", path) or path == "/dev/null"
            return word
        names = [moved]
        if re.fullmatch(r"[\w.]{1,200}", moved):  # It may name a module, or a test within one.
            parts = moved.split(".")
            names += ["/".join(parts[:end]) + ".py" for end in range(1, len(parts) + 1)]
        self.paths += [posixpath.normpath(posixpath.join(self._directory, n)) for n in names]
        return option + moved + colons + test

    def _moved(self, path: str) -> str | None:
        placed = self._place(locate(self._origin, path))
        if placed is None:
            return None
        if placed == posixpath.normpath(posixpath.join(self._directory, path)):
            return path
        return _not_an_option(posixpath.relpath(f"/{placed}", f"/{self._directory}"))


def relocate(code: str, place: Callable[[str], str | None], directory: str = ".") -> str:
    """Code with the agent's checkout swapped for the one that it is run in."""

    def move(path: re.Match[str]) -> str:
        placed = place(posixpath.normpath(path[0]))
        if placed is None:
            return path[0]
        moved = posixpath.relpath(f"/{placed}", f"/{directory}")
        return f"{moved}/" if path[0].endswith("/") else moved

    return re.sub(r"""(?<=['"\s=])/[\w./@+-]+""", move, code)


def test_part(command: str, root: str = START, directory: str = "") -> str | None:
    """The last check in a command line, alone and fit to run from the repository's root.

    With the repository's absolute `root`, paths under it are made relative. `directory` is where
    the line started, if not there.
    """
    found = _last_check(command, root, directory)
    return found.text if found else None


def is_known_runner(command: str) -> bool:
    """Whether all that a command does is start a known test runner."""
    found = _last_check(command, START, "")
    return found is not None and found.known_runner and found.text == command


def _last_check(line: str, root: str, directory: str) -> Portable | None:
    def place(path: str) -> str | None:
        return (path[len(root) + 1 :] or ".") if f"{path}/".startswith(f"{root}/") else None

    for command in reversed(simple_commands(line, locate(root, directory))):
        invocation = invocation_of(command)
        if invocation and invocation.is_fit and invocation.is_named_like_a_check:
            portable = Portable(invocation, place)
            if portable.is_self_contained:
                return portable
    return None


def _quoted(word: str) -> str:
    """People read these commands before they consent, so the quoting must be plain."""
    return f'"{word}"' if "'" in word and not re.search(r'["$`\\!]', word) else shlex.quote(word)


def _not_an_option(path: str) -> str:
    return f"./{path}" if path.startswith("-") else path


def _here_document(body: str) -> str:
    marker = "EOF"
    while marker in body:
        marker += "_"
    return f"<<'{marker}'\n{body.removesuffix(chr(10))}\n{marker}"
