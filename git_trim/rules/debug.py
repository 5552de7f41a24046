"""Statements that print for the agent's eyes only."""

from __future__ import annotations

import re
from collections.abc import Sequence
from functools import cached_property

from git_trim.change.model import CutFile, Piece
from git_trim.languages.languages import JUMP
from git_trim.languages.names import WORD
from git_trim.languages.outline import Outline, Statement
from git_trim.result import Reason
from git_trim.rules.effects import literals, may_change_state, skeleton
from git_trim.rules.marks import Suspicion, Suspicions
from git_trim.trajectory.model import Step

_PRINT = re.compile(
    r"(?<![\w.])(?:(?:(?:pprint\.)?p?print|_?sys\.std(?:err|out)\.write|e?print(?:ln)?!|println|"
    r"console\.(?:log|debug|dir|table|error|info|warn)|process\.std(?:err|out)\.write|"
    r"fmt\.F?[Pp]rint(?:ln|f)?|(?:std::)?(?:printf|puts|fprintf(?=\(\s*std(?:err|out)))|"
    r"fputs(?=\(.*std(?:err|out))|System\.(?:out|err)\.print(?:ln|f)?)\s*\(|"
    r"(?:std::)?c(?:out|err)\s*<<)"
)
_LOG = re.compile(r"(?:(?:self\.)?_?log(?:ger|ging)?(?:\.|::)\w+!?|printk|pr_(?:info|err|warn))\(")
_DEBUGGER = re.compile(
    r"breakpoint\(\)|i?pu?db\.set_trace\(\)|debugger$|(let _ = )?dbg!\s*\(|console\.trace\(|ic\(|"
    r"traceback\.print_stack\(|Thread\.dumpStack\(|dump_stack\("
)
_WRITES_ELSEWHERE = re.compile(r"\bfile\s*=(?![^,]*std(err|out))|^fmt\.Fprint\w*\((?!os\.Std)")
_COMPANION = re.compile(r"import [\w, ]+$|fflush\(std(err|out)\)$|sys\.std(err|out)\.flush\(\)$")
_EMPTY_LINE = re.compile(r"(print|e?println!|console\.log|[\w.]+[Pp]rintln)\(\);?")
_SENTENCE = re.compile(r"[A-Z][a-z]*( [\w,'-]+){5,}\.(\\n)?")
_ASKS = re.compile(r"(?<![\w.])(input|getpass)\(")
_COMPLAINS = re.compile(r"console\.(error|warn)\(")
_MARKER = re.compile(
    r"\b(DEBUG|DBG|XXX+|HERE|TRACE)\b|^\W*(>>>|@@@|!!!|\?\?\?)|{[\w.\[\]]+=}|"
    r"^\W*(?i:debug|dbg|trace|(got|reached|i am|in) here|here\W*\d*$)"
    r"(?![a-z])(?! (mode|log|output|level|build|is|enabled))"
)
_THROWAWAY = re.compile(r"^\s*import .*;|\(locals\(\)\)|\b(\w+)={\1!r}")
_LABELLED_VALUE = re.compile(
    r"[:=>]\s*($|{|%|\${)|^\W*(?i:enter|exit|leav|call|in |at |"
    r"inside|reached|got |before|after|about to)"
)
_INSPECTS = re.compile(
    r"\b(repr|type|typeof|locals|vars|inspect|stringify|__LINE__|__func__)\b|!r}|%r|:#?\?}"
)
_FOR_USERS = re.compile(
    r"(?i)error|warn|usage|deprecat|fail|invalid|cannot|can't|could not|unable|please|not found|"
    r"unknown|unsupported|missing|ignor|skipp|fatal|must "
)
_OUTPUT_FUNCTION = re.compile(
    r"(?i)print|show|display|report|log|dump|usage|help|^main$|render|echo|output|emit|warn|error|"
    r"debug|trace|cmd|command|greet|say|notify|banner|summar|progress"
)
_PROGRAM = re.compile(r"(^|[/_.])(cli|main|cmd|bin|scripts?|commands?|tools?|demo|app)([/_.]|$)")
_SWITCH = re.compile(r"(?i)verbos|debug|quiet|trace(?!back)|\blog(?!in|out|ged|ic|o)|dry_?run")
_HANDLER = re.compile(r"\b(except|catch)\b|\bErr\(|err != nil")
_ANNOUNCES_OUTPUT = re.compile(r"(?i)\b(print|output|show|display|report|warn|messag)")
_SAYS_TEMPORARY = re.compile(r"(?i)\b(debug|temp|trac(e|ing)|investigat|instrument|diagnos)")
_PLACEHOLDER = re.compile(r"\$?{[^{}]*}|%[-+ #\d.*]*(?:hh?|ll?|z)?[a-zA-Z]|\\.")
_TRACE_FILE = re.compile(
    r"""\s*with open\(['"]/tmp/[\w./-]*(?:debug|dbg|trace)[\w.-]*['"], ['"][aw]['"]\) as (\w+):"""
)
_BRANCH = re.compile(r"if\b|for\b|else\b")


class DebugFinder:
    """A marked print is debug output anywhere; a plain one only where nothing else prints."""

    def __init__(self, file: CutFile, new: Outline, steps: Sequence[Step]) -> None:
        self._file = file
        self._new = new
        self._steps = steps
        self._found: Suspicions = {}

    def find(self) -> Suspicions:
        inserted = [(piece, found) for piece in self._file.pieces if (found := piece.inserted)]
        for piece, statement in inserted:
            if not statement.is_compound and (suspicion := self._statement(piece, statement)):
                self._found[piece] = suspicion
            elif self._writes_a_trace_file(statement):
                within = self._file.pieces_within(statement)
                self._found |= dict.fromkeys(within, Suspicion(Reason.DEBUG, "Debug output."))
        return self._found

    def _writes_a_trace_file(self, statement: Statement) -> bool:
        """What an agent does when the test runner swallows its prints."""
        if not (opened := _TRACE_FILE.match(self._new.text[statement.lines.start])):
            return False
        writes = re.compile(rf"{opened[1]}\.write\((.*)|print\((.*\bfile={opened[1]}\b.*)")
        body = filter(self._new.is_code, statement.lines[1:])
        calls = [writes.fullmatch(skeleton(self._new.text[line])) for line in body]
        return bool(calls) and all(c and not may_change_state(c[1] or c[2] or "") for c in calls)

    def _statement(self, piece: Piece, statement: Statement) -> Suspicion | None:
        code = self._new.source(statement.lines)
        parts = [part.strip() for part in skeleton(code).split(";") if part.strip()]
        calls = [part for part in parts if not _COMPANION.match(part)]
        if (not calls and "flush" in code) or _EMPTY_LINE.fullmatch(code.strip()):
            above = self._file.adders.get(statement.lines.start - 1)
            return self._found[above]._replace(prints=()) if above in self._found else None
        if len(calls) != 1 or _WRITES_ELSEWHERE.search(calls[0]):
            return None
        call = _DEBUGGER.match(calls[0]) or _PRINT.match(calls[0]) or _LOG.match(calls[0])
        if not call or may_change_state(calls[0][call.end() :]):
            return None
        if any(map(_SWITCH.search, self._conditions(statement))):
            return None
        if call.re is _DEBUGGER:
            return Suspicion(Reason.DEBUG, "A debugging aid.", prints=("",))
        texts, scope = literals(code), self._new.names.scopes[statement.lines.start]
        is_marked = any(map(_MARKER.search, texts)) or _THROWAWAY.search(code)
        if is_marked and not re.search(r"(?i)debug|log", " ".join(scope)):
            return Suspicion(Reason.DEBUG, "Debug output.", prints=_printed_texts(texts))
        return None if call.re is _LOG else self._plain_print(piece, statement, code, texts)

    def _plain_print(
        self, piece: Piece, statement: Statement, code: str, texts: list[str]
    ) -> Suspicion | None:
        new = self._new
        message = "" if piece.step is None else self._steps[piece.step].message
        scope = new.names.scopes[statement.lines.start]
        words = [word for text in texts for word in WORD.findall(_PLACEHOLDER.sub("", text))]
        is_bare = not words and not re.search(r"\.write\(|\bend=|fputs", code)
        dumps_a_value = is_bare or bool(_INSPECTS.search(code))
        if any(map(_FOR_USERS.search, texts)) or any(map(_OUTPUT_FUNCTION.search, scope)):
            return None
        if any(map(_SENTENCE.fullmatch, texts)) and not _SAYS_TEMPORARY.search(message):
            return None
        is_a_complaint = _COMPLAINS.search(code) or self._is_in_a_handler(statement)
        if is_a_complaint and not _INSPECTS.search(code):
            if not any(map(_LABELLED_VALUE.search, texts)):
                return None  # `print(error)` is how a program reports it.
        if self._reports_a_problem(piece, statement) and len(words) > 2 and not dumps_a_value:
            return None
        is_said_temporary = bool(_SAYS_TEMPORARY.search(message))
        if _ANNOUNCES_OUTPUT.search(message) and not (is_said_temporary or _INSPECTS.search(code)):
            return None
        looks_temporary = (
            dumps_a_value
            or is_said_temporary
            or any(map(_LABELLED_VALUE.search, texts))
            or not set(scope).isdisjoint(words)
        )
        # Nothing shows what a new file should print, so that takes a surer sign.
        is_sure = is_said_temporary or bool(_INSPECTS.search(code))
        if looks_temporary if self._file.change.old else is_sure:
            if self._interrupts_quiet_code(statement):
                evidence = "Prints from code that otherwise prints nothing."
                return Suspicion(
                    Reason.DEBUG, evidence, could_be_the_point=True, prints=_printed_texts(texts)
                )
        return None

    @cached_property
    def _prints(self) -> bool:
        """Whether the file is a program, or printed before the change."""
        return bool(_PROGRAM.search(self._file.change.path)) or self._printed_before(
            range(len(self._new.text))
        )

    def _printed_before(self, lines: range) -> bool:
        new, adders = self._new, self._file.adders
        return any(
            _PRINT.search(skeleton(new.text[line]))
            and not new.text[line].lstrip().startswith(">>>")
            for line in lines
            if line not in adders or line in self._file.partners
            if _PRINT.search(new.text[line]) and new.is_code(line)
        )

    def _conditions(self, statement: Statement) -> list[str]:
        """The first lines of the blocks around it, within its function."""
        function = self._new.names.functions[statement.lines.start]
        around = (outer.lines.start for outer in list(statement.lineage())[1:])
        return [self._new.text[line] for line in around if not function or line > function.start]

    def _reports_a_problem(self, piece: Piece, statement: Statement) -> bool:
        """It stands in an error handler, in a new branch, or just before giving up."""
        text, lines = self._new.text, statement.lines
        gives_up = any(map(JUMP.match, text[lines.stop : lines.stop + 1]))
        in_a_new_branch = any(_BRANCH.match(text[p.position].strip()) for p in piece.enclosing[:1])
        is_conditional = bool(self._conditions(statement))
        return self._is_in_a_handler(statement) or in_a_new_branch or (gives_up and is_conditional)

    def _is_in_a_handler(self, statement: Statement) -> bool:
        new, start = self._new, statement.lines.start
        function, depth = new.names.functions[start], new.indent(start)
        for line in reversed(range(function.start if function else 0, start)):
            if new.is_code(line) and new.indent(line) < depth:
                if _HANDLER.search(new.text[line]):
                    return True
                depth = new.indent(line)
        return False

    def _interrupts_quiet_code(self, statement: Statement) -> bool:
        """Whether its function is there to compute something, and printed nothing before."""
        function = self._new.names.functions[statement.lines.start]
        if function is None:
            return not self._prints and self._file.change.old is not None
        if self._printed_before(function) or _ASKS.search(self._new.source(function)):
            return False
        returns_a_value = re.search(r"\breturn [^;\s]|\) -> (?!None)", self._new.source(function))
        adders, text = self._file.adders, self._new.text
        other = [n for n in function if self._new.is_code(n) and not _PRINT.search(text[n])]
        # In a file that prints, new lines may be there to print.
        works = len([n for n in other if not (self._prints and n in adders)]) > 2
        return bool(returns_a_value) or (works and not _PROGRAM.search(self._file.change.path))


def _printed_texts(texts: list[str]) -> tuple[str, ...]:
    """For each printed line, its longest fixed text; or an empty one if there is none."""
    lines = [line for text in texts for line in text.split("\\n")]
    fixed = [max(map(str.strip, _PLACEHOLDER.split(line)), key=len) for line in lines]
    return tuple(text for text in fixed if WORD.search(text) or len(text) > 2) or ("",)
