"""The test part of a command line. Hooks import this, so it stays light."""

from __future__ import annotations

import posixpath
import re
import shlex
from collections.abc import Callable, Iterable
from functools import cached_property

from git_trim.trajectory.credentials import holds_secret, is_credential
from git_trim.trajectory.runners import (
    RUNNER,
    SCRIPT,
    SNIPPET,
    classify,
    has_plain_arguments,
    is_named_like_a_check,
    is_never_taken,
)
from git_trim.trajectory.shell import START, SimpleCommand, Word, locate, simple_commands
from git_trim.trajectory.side_effects import only_checks

# Others can make a runner load any program: LD_PRELOAD, NODE_OPTIONS, GOFLAGS, PATH.
_PLAIN_VARIABLE = re.compile(
    r"PYTHON(?:PATH|HASHSEED|DONTWRITEBYTECODE|UNBUFFERED|IOENCODING|UTF8)|DJANGO_\w+|MPLBACKEND"
    r"|RUST_(?:BACKTRACE|LOG|TEST_THREADS)|(?:NODE|RAILS|RACK|MIX|APP)_ENV|CGO_ENABLED|GOMAXPROCS"
    r"|CI|TZ|LANG|LC_\w+|(?:NO|FORCE)_COLOR|QT_QPA_PLATFORM"
)
_NOT_AN_ARGUMENT = re.compile("[\0\ud800-\udfff]")
_REWRITES_EXPECTATIONS = re.compile(r"UPDATE|BLESS|REGEN|OVERWRITE")


class Invocation:
    """A simple command that runs tests, a script or a snippet."""

    def __init__(self, command: SimpleCommand, kind: str, at: int) -> None:
        self.command = command
        self.kind = kind
        self.at = at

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
        return (self.command.stdin or "") if self.at < 0 else self.command.words[self.at]

    @cached_property
    def is_named_like_a_check(self) -> bool:
        words = self.command.words
        return self.kind != SCRIPT or is_named_like_a_check(words[self.at], words[self.at + 1 :])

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
            or (self.kind == RUNNER and is_never_taken(command.words))
            or not only_checks(self.snippet or self._arguments_that_could_be_code())
        )

    def _arguments_that_could_be_code(self) -> str:
        words, variables = self.command.words, self.command.variables.values()
        return " ".join((*(() if has_plain_arguments(words[1:]) else words), *variables))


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
        words = [self._program(command.words[0])]
        for number, word in enumerate(command.words[1:], 1):
            is_code = invocation.kind == SNIPPET and number == invocation.at
            words.append(relocate(word, place, self._directory) if is_code else self._word(word))
        #: The path in the tree of the file that is run.
        self.script = place(invocation.script) if invocation.script else None
        if directory is None and not self.paths:
            self.is_self_contained = False
        self.known_runner = (
            invocation.kind == RUNNER
            and has_plain_arguments(words)
            and all(_PLAIN_VARIABLE.fullmatch(name) for name in variables)
        )
        parts = [f"{name}={shlex.quote(value)}" for name, value in variables.items()]
        for text, original in zip(words, command.words, strict=True):
            is_pattern = not original.is_quoted and re.fullmatch(r"[\w./*?-]+", text)
            parts.append(text if is_pattern else _quoted(text))
        if words[0] == "npx" and words[1] != "--no-install":
            parts.insert(len(variables) + 1, "--no-install")
        if self._directory != ".":
            parts.insert(0, f"cd {shlex.quote(_not_an_option(self._directory))} &&")
        if invocation.at < 0:
            parts.append(_here_document(relocate(invocation.snippet, place, self._directory)))
        self.text = " ".join(parts)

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
                if kept := [moved for entry in entries if (moved := self._moved(entry))]:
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
        return posixpath.relpath(f"/{placed}", f"/{directory}") + "/" * path[0].endswith("/")

    return re.sub(r"""(?<=['"\s=])/[\w./@+-]+""", move, code)


def invocation_of(command: SimpleCommand) -> Invocation | None:
    found = classify(command.words, command.stdin is not None)
    return Invocation(command, *found) if found else None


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
