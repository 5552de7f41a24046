"""The new statements of a file that only print, log or stop in a debugger."""

from __future__ import annotations

import re
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING

from git_trim.change.model import CutFile, Piece
from git_trim.languages.base import WORD
from git_trim.languages.nodes import line_range
from git_trim.roles import is_a_program
from git_trim.rules.facts import Facts, lines_in
from git_trim.rules.patterns import find_matches

if TYPE_CHECKING:
    from ast_grep_py import SgNode

#: The patterns of common.yml that find output.
KINDS = ("breakpoint", "print", "log", "complaint")
_ESCAPE_OR_PLACEHOLDER = re.compile(r"\\.|%[-+ #\d.*]*(?:hh?|ll?|z)?[a-zA-Z]|{[^{}]*}")
# Other signs, such as brackets and slashes, lay text out for a reader.
_LABELS = re.compile(r"[\w\s:=,.>*#-]*")
_SWITCH = re.compile(r"(?i)debug|verbos|quiet|silent|trac(e(?!back)|ing)|pdb|log_?level|dev_?mode")
_OPTION = re.compile(
    r"(?i)(?<![a-z])(log(s|ging|ger)?|env(iron)?|getenv|flags?|opt(ion)?s|argv|config|settings|"
    r"enabled|level|severity|feature|dev|ifn?def)(?![a-z])"
)
_TESTS_A_FLAG = re.compile(r"(if|unless)[ (]+([$@]?\w+((\.|->)\w+)*)[ ):{]*")
_FOR_OUTPUT = re.compile(
    r"(?i)print|show|display|report|dump|usage|help|^main$|render|echo|output|emit|warn|cmd|"
    r"command|greet|notify|banner|summar|progress|describe|inspect|prompt"
)
_A_LOGGER = re.compile(
    r"(?i:(?<![a-z])log(?!in|out|ic)|debug|dbg|trace(?!back)|console|break|print)|Log(?!in|out|ic)"
)


@dataclass(frozen=True)
class Output:
    kind: str
    node: SgNode
    pieces: list[Piece]
    lines: range
    texts: list[str]  # The fixed parts of its strings, less escapes and placeholders.
    acts: bool  # Whether working out its arguments may have an effect.

    @property
    def code(self) -> str:
        """The call, less its texts."""
        code = self.node.text()
        for text in self.texts:
            code = code.replace(text, " ", 1)
        return code

    @property
    def prints(self) -> tuple[str, ...]:
        """See `Finding.prints`."""
        return tuple(text.strip() for text in self.texts if len(text.strip()) > 2) or ("",)


class FileOutput:
    def __init__(self, facts: Facts, file: CutFile) -> None:
        assert file.new
        self._facts = facts
        self._file = file
        self._outline = file.new

    @cached_property
    def new(self) -> list[Output]:
        """In the order of the file. Output that only moved is not new."""
        facts, file = self._facts, self._file
        found = []
        for node in self._calls:
            line = node.range().start.line
            if line not in file.adders:
                continue
            pieces = facts.new_statement(file, node, self._companions.get(line, []))
            if pieces and not facts.has_moved(pieces[0]):
                kind = next(kind for kind in KINDS if facts.is_a(kind, file, node))
                acts = facts.is_a("output-that-acts", file, node)
                lines = self._outline.owners[line].lines
                pieces += self._flush_at(lines.stop)
                found.append(Output(kind, node, pieces, lines, self._texts(node), acts))
        return found

    @cached_property
    def old_texts(self) -> list[str]:
        """What the output that the base had says."""
        return [text for node in self._old_calls for text in self._texts(node)]

    @cached_property
    def names_levels(self) -> bool:
        """Whether it prints "INFO" too, so that "DEBUG" is a level and no mark."""
        calls = [node.text() for node in self._calls if "INFO" in node.text()]
        return any(re.search(r"['\"`]\W*INFO\b", call) for call in calls)

    @cached_property
    def is_silent(self) -> bool:
        """Whether this is library code that had nothing to say before the change."""
        facts, file = self._facts, self._file
        if is_a_program(file.change.path) or facts.matches(file, "entry-point"):
            return False
        if self._outline.text[0].startswith("#!"):
            return False
        return not self._old_prints

    def is_in_quiet_code(self, output: Output) -> bool:
        """Less than `is_silent`: the file may print elsewhere, but not this function."""
        function = self.function_of(output)
        if self.is_silent or function is None or is_a_program(self._file.change.path):
            return self.is_silent
        return self.is_old_and_returns(function) and not lines_in(self._old_prints, function)

    def is_in_code_for_output(self, output: Output) -> bool:
        function = self._outline.scopes.scopes[output.lines.start][-1:]
        return any(map(_FOR_OUTPUT.search, function)) or self.is_in_a_logger(output)

    def is_in_a_logger(self, output: Output) -> bool:
        """By the name of its function or class."""
        return bool(_A_LOGGER.search(self._outline.scopes.titles[output.lines.start]))

    def is_behind_a_switch(self, output: Output) -> bool:
        """Whether something such as a `verbose` flag may decide if it runs."""
        function = self.function_of(output) or range(0)
        if function and lines_in(self._switch_lines, range(function.start, output.lines.start)):
            return True
        for statement in self._outline.owners[output.lines.start].lineage():
            start = statement.lines.start
            if start <= function.start and function:
                break
            if start < output.node.range().start.line:
                condition = self._code_of(start)
                if _SWITCH.search(condition) or _OPTION.search(condition):
                    return True
                # A new test of a bare name is a flag of any name, unless that is what it prints.
                flag = _TESTS_A_FLAG.fullmatch(condition)
                if flag and start in self._file.adders and flag[2] not in output.code:
                    return True
        return False

    def is_all_that_its_function_does(self, output: Output) -> bool:
        """Whether the function is new, and has no result and no other effect."""
        function = self.function_of(output)
        if function is None or not self._is_new(function):
            return False
        work = [
            *lines_in(self._facts.lines_of(self._file, "result"), function),
            *lines_in(self._facts.lines_of(self._file, "effect"), function),
        ]
        return self._lines_of_output.issuperset(work)

    def function_of(self, output: Output) -> range | None:
        return self._outline.scopes.functions[output.lines.start]

    def is_old_and_returns(self, function: range) -> bool:
        """Whether the base had the function, and it is there for the value that it returns."""
        if self._is_new(function):
            return False
        return bool(lines_in(self._facts.lines_of(self._file, "result"), function))

    def is_in_a_handler(self, output: Output) -> bool:
        """There, printing a bare value is how a program reports an error."""
        return self._facts.is_a("output-in-a-handler", self._file, output.node)

    def only_dumps_values(self, output: Output) -> bool:
        """Whether each word that it prints is only the label of a value, or the function's name."""
        words = {word for text in output.texts for word in WORD.findall(text)}
        code = output.code
        labels = {*WORD.findall(code), *self._outline.scopes.scopes[output.lines.start]}
        has_values = WORD.search(code.partition("(")[2] or code.partition(" ")[2])
        is_plain = all(map(_LABELS.fullmatch, output.texts))
        return bool(has_values) and is_plain and words - {"in", "got", "is"} <= labels

    def _is_new(self, function: range) -> bool:
        header = self._file.adders.get(function.start)
        return bool(header and header.inserted)

    @cached_property
    def _lines_of_output(self) -> set[int]:
        return {line for node in self._calls for line in line_range(node)}

    @cached_property
    def _calls(self) -> list[SgNode]:
        return self._facts.matches(self._file, "output")

    @cached_property
    def _old_calls(self) -> list[SgNode]:
        old = []
        for node in self._calls:
            piece = self._file.adders.get(node.range().start.line)
            if piece is None or piece.deleted_code or self._facts.has_moved(piece):
                old.append(node)
        return old

    @cached_property
    def _old_prints(self) -> list[int]:
        prints = [node for node in self._old_calls if self._facts.is_a("print", self._file, node)]
        return [node.range().start.line for node in prints]

    @cached_property
    def _companions(self) -> dict[int, list[SgNode]]:
        by_line: dict[int, list[SgNode]] = {}
        for node in self._facts.matches(self._file, "companion"):
            by_line.setdefault(node.range().start.line, []).append(node)
        return by_line

    def _flush_at(self, line: int) -> list[Piece]:
        for node in self._companions.get(line, ()):
            if "flush" in node.text():
                return self._facts.new_statement(self._file, node)
        return []

    def _texts(self, node: SgNode) -> list[str]:
        texts = []
        for text in find_matches(node, self._outline.language.name, "text"):
            texts += _ESCAPE_OR_PLACEHOLDER.split(text.text())
        return [text for text in texts if text]

    @cached_property
    def _switch_lines(self) -> list[int]:
        """The lines, other than those of output, whose code has a name such as `verbose`."""
        names = self._outline.names
        lines = {binding.line for binding in names.bindings if _SWITCH.search(binding.name)}
        for name in filter(_SWITCH.search, names.uses):
            lines.update(use.line for use in names.uses[name])
        return sorted(lines - self._lines_of_output)

    def _code_of(self, line: int) -> str:
        """The line, less a comment at its end."""
        code = self._outline.text[line].strip()
        for mark in self._outline.language.comment_marks:
            code = code.partition(f" {mark}")[0]
        return code
