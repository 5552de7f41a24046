"""What a shell command appears to do to files, judged by its text alone."""

from __future__ import annotations

import posixpath
import re
from collections.abc import Iterator, Mapping, Sequence

from git_trim.shell import SimpleCommand, locate
from git_trim.trajectory.logs.diffs import file_patches
from git_trim.trajectory.logs.edits import ShellEdit, located
from git_trim.trajectory.logs.events import TextEdit
from git_trim.trajectory.side_effects import edits_files, quoted_paths

_SUBSTITUTION = re.compile(r"(?<![A-Za-z])s([/|#@])((?:\\.|(?!\1)[^\\\n])*+)\1", re.DOTALL)
_ADDRESS = re.compile(r"(?m)^[ \t]*/(?:\\.|[^/\\\n])*+/(?:,/(?:\\.|[^/\\\n])*+/)?")
_LINE_RANGE = re.compile(r"\b(\d{1,9})(?:,(\d{1,9}))? ?[dc](?![a-z])")


def shell_edits(command: SimpleCommand, line: str, known: Mapping[str, str]) -> Iterator[TextEdit]:
    """`known` has the text of the files that the agent wrote. All paths are absolute."""
    yield from _edits_by_program(command, line, known)
    text = _literal_output(command)
    for path, appended in _outputs(command):
        if text is not None:
            yield ShellEdit(path, new=text, whole=not appended, appended=appended)
        else:
            sources = line + _quoted_files(line, command.directory, known)
            yield ShellEdit(path, new=sources, loose=True, fills=not appended)


def _edits_by_program(
    command: SimpleCommand, line: str, known: Mapping[str, str]
) -> Iterator[TextEdit]:
    program, directory = command.program, command.directory
    arguments: list[str] = list(command.words[1:])
    if program == "git":
        if arguments[:1] == ["-C"] and len(arguments) > 2:
            directory = locate(directory, arguments[1])
            del arguments[:2]
        program, arguments = " ".join(["git", *arguments[:1]]), arguments[1:]
    names = _operands(arguments)
    paths = [locate(directory, name) for name in names]

    if program in ("sed", "gsed", "perl") and _is_in_place(arguments):
        yield from _stream_edits(command, names, known)
    elif program in ("rm", "git rm", "unlink") and "--cached" not in arguments:
        yield from (TextEdit(path, deleted=True) for path in paths)
    elif program in ("mv", "git mv", "cp") and len(paths) == 2:
        source, target = paths
        if names[1].endswith("/") or names[1] == ".":
            target = posixpath.join(target, posixpath.basename(source))
        if program != "cp":
            yield TextEdit(source, moved_to=target)
            yield ShellEdit(target, new=line, loose=True)  # The line may have built the source.
        elif source in known:
            yield TextEdit(target, new=known[source], whole=True)
        else:
            yield ShellEdit(target, new=line, loose=True, fills=True)
    elif program == "touch":
        yield from (ShellEdit(path, loose=True) for path in paths)
    elif program in ("git checkout", "git restore") and not {"-b", "--staged"} & set(arguments):
        yield from (ShellEdit(path, restored=True) for path in paths)
    elif program == "git reset" and "--hard" in arguments:
        yield ShellEdit(directory, restored=True)
    elif program in ("patch", "git apply") and not {"--check", "--dry-run", "-R"} & set(arguments):
        for patch in file_patches(command.stdin or _quoted_files(line, directory, known)):
            yield from (located(edit, directory) for edit in patch.edits)


def _outputs(command: SimpleCommand) -> Iterator[tuple[str, bool]]:
    """The files that take what the command prints, and whether it is appended."""
    for operator, name in command.targets:
        if operator.lstrip("1&") in (">", ">>", ">|") and not name.startswith("/dev/"):
            yield locate(command.directory, name), operator.endswith(">>")
    if command.program == "tee":
        for operand in _operands(command.words[1:]):
            yield locate(command.directory, operand), "-a" in command.words


def _operands(arguments: Sequence[str]) -> list[str]:
    return [word for word in arguments if word and not word.startswith("-")]


def code_edits(code: str, command: SimpleCommand, known: Mapping[str, str]) -> Iterator[TextEdit]:
    """The files that a script or snippet may have changed."""
    if edits_files(code):
        given = " ".join(f"'{word}'" for word in command.words[2:] if len(word) < 300)
        text = code + _quoted_files(code + given, command.directory, known)
        for name in quoted_paths(code + given):
            yield ShellEdit(locate(command.directory, name), old=text, new=text, loose=True)


def _is_in_place(arguments: list[str]) -> bool:
    return any(re.match(r"-[0-9Enpr]*i|--in-place", word) for word in arguments)


def _stream_edits(
    command: SimpleCommand, names: list[str], known: Mapping[str, str]
) -> Iterator[TextEdit]:
    files = [name for name in names[1:] if re.fullmatch(r"[\w./~@+ -]+", name)]
    script = "\n".join(name for name in names if name not in files)
    # What a script searches for was there before; only the rest can be new.
    patterns = [found[2] for found in _SUBSTITUTION.finditer(script)]
    old = "\n".join(patterns + _ADDRESS.findall(script))
    new = _SUBSTITUTION.sub("", _ADDRESS.sub("", script))
    new += _quoted_files(script, command.directory, known)
    first, count = None, 0
    if lines := _LINE_RANGE.search(script):
        first = int(lines[1])
        count = int(lines[2] or first) - first + 1
    for name in files:
        path = locate(command.directory, name)
        yield ShellEdit(path, old, new, line=first, replaced_lines=count, loose=True)


def _literal_output(command: SimpleCommand) -> str | None:
    words = command.words
    if command.program == "tee" or (command.program == "cat" and len(words) == 1):
        return command.stdin
    if command.program == "echo" and not any(w.is_computed or w.startswith("-") for w in words):
        return " ".join(words[1:]) + "\n"
    return None


def _quoted_files(text: str, directory: str, known: Mapping[str, str]) -> str:
    """The texts of the agent's own files that `text` names."""
    names = dict.fromkeys(word for word in re.findall(r"[\w./-]+", text) if "." in word)
    paths = [locate(directory, name) for name in names]
    return "".join(f"\n{known[path]}" for path in paths if path in known)
