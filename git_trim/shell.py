"""Reading a command line: its simple commands, and the files that it names or starts.

Nothing is expanded and nothing is run. Lines come from settings, logs and hooks, so any text must
be safe to read, and hooks import this, so it stays light.
"""

from __future__ import annotations

import posixpath
import re
from collections.abc import Iterable, Sequence
from functools import lru_cache

#: Stands for the directory that the agent started in, where a log does not name it.
START = "/(start)"
#: Where `cd` leads when its argument is not plain text.
NOWHERE = "/(unknown)"

#: The program that runs a script, by the script's suffix.
INTERPRETERS = {
    ".py": "python",
    ".js": "node",
    ".mjs": "node",
    ".cjs": "node",
    ".ts": "tsx",
    ".mts": "tsx",
    ".cts": "tsx",
    ".rb": "ruby",
    ".pl": "perl",
    ".php": "php",
    ".lua": "lua",
    ".R": "Rscript",
    ".sh": "sh",
    ".bash": "bash",
}
_OTHER_INTERPRETERS = {"pypy": "python", "ts-node": "tsx", "bun": "tsx", "zsh": "sh"}
_SHELLS = ("sh", "bash", "zsh")
#: How the name of a script that checks something begins, the most telling first.
CHECK_NAMES = ("repro", "test", "verify", "check")

_TOKEN = re.compile(
    r"""(?P<space>(?:[^\S\n]|\\\r?\n)++|\#[^\n]*+)
      | (?P<redirect>[\d&]?(?:<<<|<<-?|>>|[<>]&|>\||[<>]))
      | (?P<operator>&&|\|\||\|&?|[;&\n()])
      | (?P<word>(?:[^\s'"\\;&|<>()`$]++ | \\. | '[^']*+' | "(?:[^"\\]++|\\.)*+" | `[^`]*+`
                  | \$\((?:[^()]++|\([^()]*+\))*+\) | \$(?!\())++)""",
    re.VERBOSE | re.DOTALL,
)
_QUOTING = re.compile(r"""\\(.)|'([^']*+)'|"((?:[^"\\]++|\\.)*+)\"""", re.DOTALL)
_SPECIAL = re.compile(r"""['"\\$`]""")
_EXPANSION = re.compile(r"`|\$[\w{(@*?!#$]")
_CURRENT_DIRECTORY = re.compile(r"\$PWD\b|\$\{PWD\}|\$\(pwd\)|`pwd`")
_ASSIGNMENT = re.compile(r"[A-Za-z_]\w*=")
_LEADING_WORDS = frozenset({"do", "then", "else", "if", "{", "time", "env", "nice", "exec"})
_MAX_NESTING = 3
_MAX_COMMANDS = 500  # A longer line is a program, and is not read.


class Word(str):
    """A word without its quotes."""

    is_quoted = False
    is_computed = False  # The shell would have put something else in its place.
    #: Where it stands in the line. None within another word, as in `bash -c '...'`.
    span: tuple[int, int] | None = None


class SimpleCommand:
    __slots__ = ("after", "before", "directory", "stdin", "targets", "variables", "words")

    def __init__(self, before: str) -> None:
        self.words: list[Word] = []
        self.variables: dict[str, Word] = {}
        self.directory = ""
        self.stdin: str | None = None  # The body of a here-document.
        self.targets: list[tuple[str, Word]] = []  # Other redirections: operator and file.
        self.before = before  # The operators on either side; empty at the ends of the line.
        self.after = ""

    @property
    def program(self) -> str:
        return program_name(self.words[0]) if self.words else ""


def program_name(word: str) -> str:
    return word.rpartition("/")[2]


def interpreter_of(word: str) -> str | None:
    """Which of `INTERPRETERS` a program is or stands in for, whatever its folder and version."""
    name = program_name(word).rstrip("0123456789.")
    return name if name in INTERPRETERS.values() else _OTHER_INTERPRETERS.get(name)


def script_position(words: Sequence[str]) -> int:
    """Where an interpreter's own options end: at its script, or at `-c`, `-e`, `-m` or `-`."""
    is_shell = interpreter_of(words[0]) in _SHELLS
    flags = "-[eux]+" if is_shell else "-[BbuIsSEOw]+|-[WX].+"
    at = 1
    while at < len(words):
        if words[at] in ("-W", "-X"):
            at += 2
        elif re.fullmatch(flags, words[at]):
            at += 1
        else:
            break
    return min(at, len(words))


def is_named_like_a_check(path: str) -> bool:
    return posixpath.basename(path).lower().startswith(CHECK_NAMES)


@lru_cache(maxsize=4096)
def locate(directory: str, path: str) -> str:
    """The absolute path on the agent's machine, with forward slashes."""
    if path[1:3] in (":\\", ":/") or directory[2:3] == ":":
        path = path.replace("\\", "/")
    if path[1:3] == ":/" or path.startswith("~"):
        path = "/" + path
    return posixpath.normpath(posixpath.join(directory, path))


def named_paths(command: str, subdirectory: str) -> set[str]:
    """Every path, from the root, that the command could mean, also in code that it quotes."""
    commands = simple_commands(command, locate(START, subdirectory))
    names = set(re.findall(r"[^\s'\"`;&|<>()=:,]+", command.replace("$PWD/", "")))
    for simple in commands:
        names.update(simple.words)
    for name in list(names):
        if re.fullmatch(r"[\w.]+", name):  # It may be a module, or a test within one.
            names.add(name.replace(".", "/") + ".py")
            names.add(name.partition(".")[0] + ".py")
    directories = {locate(START, subdirectory), *(simple.directory for simple in commands)}
    return _from_the_root(locate(directory, name) for directory in directories for name in names)


def started_scripts(command: str, subdirectory: str) -> set[str]:
    """The paths, from the root, that the command runs as programs."""
    scripts = []
    for simple in simple_commands(command, locate(START, subdirectory)):
        words = simple.words
        if words and "/" in words[0] and not interpreter_of(words[0]):
            scripts.append(locate(simple.directory, words[0]))
        for at, word in enumerate(words):
            if interpreter_of(word):
                rest = words[at + script_position(words[at:]) :]
                if rest and not rest[0].startswith("-"):
                    scripts.append(locate(simple.directory, rest[0]))
                break
    return _from_the_root(scripts)


def _from_the_root(paths: Iterable[str]) -> set[str]:
    inside = (path for path in paths if f"{path}/".startswith(f"{START}/"))
    return {path[len(START) + 1 :] or "." for path in inside}


def simple_commands(line: str, directory: str = START, depth: int = 0) -> list[SimpleCommand]:
    """Each with the directory and variables that `cd` and `export` before it have set."""
    commands: list[SimpleCommand] = []
    exported: dict[str, Word] = {}
    outer_directories: list[str] = []
    for command in _Splitter(line, keeps_spans=depth == 0).split():
        if isinstance(command, str):
            if command == "(":
                outer_directories.append(directory)
            elif outer_directories:
                directory = outer_directories.pop()
            continue
        _strip_prefixes(command)
        command.variables = exported | command.variables
        command.directory = directory
        program, words = command.program, command.words
        if program in ("cd", "pushd", "popd"):
            is_plain = len(words) == 2 and not words[1].is_computed and words[1] != "-"
            directory = locate(directory, words[1]) if is_plain else NOWHERE
        elif program == "export":
            exported = exported | dict(_assignment(word) for word in words if "=" in word)
        elif program in _SHELLS and len(words) == 3 and words[1] in ("-c", "-lc"):
            commands += _inner_commands(command, depth)
        elif words or command.targets:
            commands.append(command)
    return commands


def _inner_commands(shell: SimpleCommand, depth: int) -> list[SimpleCommand]:
    if depth >= _MAX_NESTING:
        return []
    inner = simple_commands(shell.words[2], shell.directory, depth + 1)
    if inner:
        inner[0].before = shell.before
        inner[-1].after = shell.after
    return inner


class _Splitter:
    """Cuts a line into commands and parentheses, up to the first thing that is not valid shell."""

    def __init__(self, line: str, keeps_spans: bool) -> None:
        self._line = line.replace("\r\n", "\n")
        self._keeps_spans = keeps_spans and self._line == line
        self._position = 0
        self._found: list[SimpleCommand | str] = []
        self._command = SimpleCommand("")
        self._previous: SimpleCommand | None = None
        self._redirect = ""
        self._awaiting_body: list[tuple[SimpleCommand, str]] = []

    def split(self) -> list[SimpleCommand | str]:
        while self._position < len(self._line):
            token = _TOKEN.match(self._line, self._position)
            if not token:
                return self._found
            if len(self._found) > _MAX_COMMANDS:
                return []
            self._position = token.end()
            if token.lastgroup == "redirect":
                self._redirect = token[0]
            elif token.lastgroup == "word":
                self._take_word(token)
            elif token.lastgroup == "operator":
                self._take_operator(token[0])
        self._end_command()
        if self._previous and self._previous.after == ";":
            self._previous.after = ""
        return self._found

    def _take_word(self, token: re.Match[str]) -> None:
        word = _unquoted(token[0])
        if self._keeps_spans:
            word.span = token.span()
        if self._redirect in ("<<", "<<-"):
            self._awaiting_body.append((self._command, word))
        elif self._redirect:
            self._command.targets.append((self._redirect, word))
        else:
            self._command.words.append(word)
        self._redirect = ""

    def _take_operator(self, operator: str) -> None:
        self._end_command()
        if operator in ("(", ")"):
            self._found.append(operator)
        elif self._previous and not self._previous.after:
            self._previous.after = self._command.before = operator.replace("\n", ";")
        if operator == "\n":
            self._take_here_documents()

    def _end_command(self) -> None:
        if self._command.words or self._command.targets:
            self._found.append(self._command)
            self._previous = self._command
            self._command = SimpleCommand("")

    def _take_here_documents(self) -> None:
        for command, marker in self._awaiting_body:
            ending = re.compile(rf"^\t*{re.escape(marker)}$|\Z", re.MULTILINE)
            end = ending.search(self._line, self._position)
            assert end
            command.stdin = self._line[self._position : end.start()]
            self._position = end.end()
        self._awaiting_body.clear()


def _unquoted(raw: str) -> Word:
    if not _SPECIAL.search(raw):
        return Word(raw)
    if not _QUOTING.search(raw):
        word = Word(_CURRENT_DIRECTORY.sub(".", raw))
        word.is_computed = bool(_EXPANSION.search(word))
        return word
    word = Word(_QUOTING.sub(_literal_text, raw))
    word.is_quoted = True
    word.is_computed = bool(_EXPANSION.search(_QUOTING.sub(_expanded_text, raw)))
    return word


def _literal_text(part: re.Match[str]) -> str:
    escaped, single_quoted, double_quoted = part.groups()
    if double_quoted is not None:
        return re.sub(r'\\\n|\\([$`"\\])', r"\1", _CURRENT_DIRECTORY.sub(".", double_quoted))
    return single_quoted if escaped is None else escaped.strip("\n")


def _expanded_text(part: re.Match[str]) -> str:
    """What the shell still expands in a quoted part."""
    return _CURRENT_DIRECTORY.sub(".", re.sub(r"\\.", "", part[3] or ""))


def _strip_prefixes(command: SimpleCommand) -> None:
    """Take assignments, keywords and `timeout 9` off the front."""
    words, start = command.words, 0
    while start < len(words):
        following = words[start + 1] if start + 1 < len(words) else ""
        if _ASSIGNMENT.match(words[start]):
            name, value = _assignment(words[start])
            command.variables[name] = value
        elif following.startswith("-"):
            break  # With options it is a wrapper like any other.
        elif words[start] in ("timeout", "gtimeout"):
            start += 1
        elif words[start] not in _LEADING_WORDS:
            break
        start += 1
    del words[:start]


def _assignment(word: Word) -> tuple[str, Word]:
    name, _, text = word.partition("=")
    value = Word(text)
    value.is_computed = word.is_computed
    value.span = word.span
    return name, value
