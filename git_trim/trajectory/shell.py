"""A command line cut into simple commands. Nothing is expanded and nothing is run."""

from __future__ import annotations

import posixpath
import re
from functools import lru_cache

_TOKEN = re.compile(
    r"""(?P<space>(?:[^\S\n]|\\\n)++|\#[^\n]*+)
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

#: Stands for the directory that the agent started in, where a log does not name it.
START = "/(start)"
#: Where `cd` leads when its argument is not plain text.
_NOWHERE = "/(unknown)"


class Word(str):
    """A word without its quotes."""

    is_quoted = False
    is_computed = False  # The shell would have put something else in its place.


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
        return self.words[0].rpartition("/")[2] if self.words else ""


@lru_cache(maxsize=4096)
def locate(directory: str, path: str) -> str:
    """The absolute path on the agent's machine, with forward slashes."""
    if path[1:3] in (":\\", ":/") or directory[2:3] == ":":
        path = path.replace("\\", "/")
    if path[1:3] == ":/" or path.startswith("~"):
        path = "/" + path
    return posixpath.normpath(posixpath.join(directory, path))


def simple_commands(line: str, directory: str = START, depth: int = 0) -> list[SimpleCommand]:
    """Each with the directory and variables that `cd` and `export` before it have set."""
    commands: list[SimpleCommand] = []
    exported: dict[str, Word] = {}
    outer: list[str] = []
    for command in _split(line.replace("\r\n", "\n")):
        if isinstance(command, str):
            if command == "(":
                outer.append(directory)
            elif outer:
                directory = outer.pop()
            continue
        _strip_prefixes(command)
        command.variables = exported | command.variables
        command.directory = directory
        program, words = command.program, command.words
        if program in ("cd", "pushd", "popd"):
            is_plain = len(words) == 2 and not words[1].is_computed and words[1] != "-"
            directory = locate(directory, words[1]) if is_plain else _NOWHERE
        elif program == "export":
            exported = exported | dict(_assignment(word) for word in words if "=" in word)
        elif program in ("bash", "sh", "zsh") and len(words) == 3 and words[1] in ("-c", "-lc"):
            inner = simple_commands(words[2], directory, depth + 1) if depth < _MAX_NESTING else []
            if inner:
                inner[0].before, inner[-1].after = command.before, command.after
            commands += inner
        elif words or command.targets:
            commands.append(command)
    return commands


def _split(line: str) -> list[SimpleCommand | str]:
    """Commands and parentheses, up to the first thing that is not valid shell."""
    found: list[SimpleCommand | str] = []
    command, last = SimpleCommand(""), None
    awaiting_body: list[tuple[SimpleCommand, str]] = []
    position, redirect = 0, ""
    while position < len(line):
        if not (token := _TOKEN.match(line, position)):
            return found
        if len(found) > _MAX_COMMANDS:
            return []
        position, text = token.end(), token[0]
        if token.lastgroup == "redirect":
            redirect = text
        elif token.lastgroup == "word":
            if redirect in ("<<", "<<-"):
                awaiting_body.append((command, _word(text)))
            elif redirect:
                command.targets.append((redirect, _word(text)))
            else:
                command.words.append(_word(text))
            redirect = ""
        elif token.lastgroup == "operator":
            if command.words or command.targets:
                found.append(command)
                command, last = SimpleCommand(""), command
            if text in "()":
                found.append(text)
            elif last and not last.after:
                last.after = command.before = ";" if text == "\n" else text
            while text == "\n" and awaiting_body:
                owner, marker = awaiting_body.pop(0)
                end = re.compile(rf"^\t*{re.escape(marker)}$", re.M).search(line, position)
                owner.stdin = line[position : end.start() if end else None]
                position = end.end() if end else len(line)
    if command.words or command.targets:
        found.append(command)
    elif last and last.after == ";":
        last.after = ""
    return found


def _word(raw: str) -> Word:
    if not _SPECIAL.search(raw):
        return Word(raw)

    def unquote(part: re.Match[str]) -> str:
        if part[3] is not None:
            return re.sub(r'\\\n|\\([$`"\\])', r"\1", _CURRENT_DIRECTORY.sub(".", part[3]))
        return part[2] if part[1] is None else part[1].strip("\n")

    is_quoted = bool(_QUOTING.search(raw))
    word = Word(_QUOTING.sub(unquote, raw) if is_quoted else _CURRENT_DIRECTORY.sub(".", raw))
    live = _QUOTING.sub(
        lambda part: _CURRENT_DIRECTORY.sub(".", re.sub(r"\\.", "", part[3] or "")), raw
    )
    word.is_quoted = is_quoted
    word.is_computed = bool(_EXPANSION.search(live if is_quoted else word))
    return word


def _strip_prefixes(command: SimpleCommand) -> None:
    words, start = command.words, 0
    while start < len(words):
        if _ASSIGNMENT.match(words[start]):
            command.variables.update([_assignment(words[start])])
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
    return name, value
