"""Statements that print for the agent's eyes only."""

from __future__ import annotations

import re
from collections.abc import Sequence

from git_trim.pieces.model import CutFile, Piece
from git_trim.result import Reason
from git_trim.suspects.effects import is_harmless, literals, may_change_state, skeleton
from git_trim.suspects.marks import Suspicion, Suspicions
from git_trim.syntax.names import WORD
from git_trim.syntax.outline import Outline, Statement
from git_trim.trajectory.model import Step

_PRINT = (
    r"(?:(?:pprint\.)?p?print|sys\.std(?:err|out)\.write|console\.(?:log|debug|dir|error|info|warn)|"
    r"process\.std(?:err|out)\.write|e?print(?:ln)?!|println|fmt\.F?[Pp]rint(?:ln|f)?|"
    r"(?:std::)?(?:printf|puts)|(?:std::)?fprintf(?=\(\s*std(?:err|out))|fputs(?=\(.*std(?:err|out))|"
    r"System\.(?:out|err)\.print(?:ln|f)?)\s*\(|(?:std::)?c(?:out|err)\s*<<"
)
_ANY_PRINT = re.compile(rf"(?<![\w.])(?:{_PRINT})")
_LOG = re.compile(
    r"(?:(?:self\.)?_?log(?:ger|ging)?(?:\.|::)\w+!?|printk|pr_(?:info|err|warn))\s*\("
)
_DEBUGGER = re.compile(
    r"breakpoint\(\)|i?pu?db\.set_trace\(\)|debugger$|dbg!\s*\(|console\.trace\(|ic\(|"
    r"traceback\.print_stack\(|Thread\.dumpStack\(|dump_stack\("
)
_WRITES_ELSEWHERE = re.compile(r"\bfile\s*=(?!\s*(sys\.|stderr))|^fmt\.Fprint\w*\((?!os\.Std)")
_COMPANION = re.compile(r"import [\w, ]+$|fflush\(std(err|out)\)$|sys\.std(err|out)\.flush\(\)$")
_MARKER = re.compile(
    r"\b(DEBUG|DBG|XXX+|HERE|TRACE)\b|"
    r"^\W*(?i:debug|dbg|trace|(got|reached|i am|in) here|here\W*\d*$)"
    r"(?![a-z])(?! (mode|log|output|level|build|is|enabled))|^\W*(>>>|@@@|!!!|\?\?\?)|{[\w.\[\]]+=}"
)
_LABELLED_VALUE = re.compile(r"[:=>]\s*($|{|%|\${)|{:#?\?}|^\W*(?i:enter|exit|leav|call|in )")
_FOR_USERS = re.compile(
    r"(?i)error|warn|usage|deprecat|fail|invalid|cannot|can't|could not|unable|please|not found|"
    r"unknown|unsupported|missing|ignor|skipp|fatal|must "
)
_OUTPUT_FUNCTION = re.compile(
    r"(?i)print|show|display|report|log|dump|usage|help|main|render|echo|output|emit|warn|error|"
    r"debug|trace|cmd|command|greet|say|notify|banner|summar|progress"
)
_PROGRAM = re.compile(
    r"(?i)(^|[/_.])(cli|main|cmd|bin|scripts?|commands?|tools?|demo|app)([/_.]|$)"
)
_SWITCH = re.compile(r"(?i)verbos|debug|quiet|trace|\blog|dry_?run|^\W*(except|catch)\b")
_ANNOUNCES_OUTPUT = re.compile(r"(?i)\b(print|output|show|display|log|report|warn|messag|progress)")
_SAYS_TEMPORARY = re.compile(r"(?i)\b(debug|wip|temp|trac(e|ing)|investigat|instrument|diagnos)")
_PLACEHOLDER = re.compile(r"\$?{[^{}]*}|%[-+ #\d.*]*(?:hh?|ll?|z)?[a-zA-Z]|\\.")
_BRANCH = re.compile(r"if\b|for\b")


def find_debug(file: CutFile, steps: Sequence[Step]) -> Suspicions:
    found: Suspicions = {}
    if not (file.new and file.old):
        return found
    file_prints = bool(
        _ANY_PRINT.search("".join(file.old.text)) or _PROGRAM.search(file.change.path)
    )
    for piece in reversed(file.pieces):  # Inner statements come before the blocks that hold them.
        if not (statement := piece.inserted):
            continue
        if statement.is_compound:
            suspicion = _block_of_debug_code(piece, file.new, statement, found)
        else:
            message = "" if piece.step is None else steps[piece.step].message
            suspicion = _debug_statement(file, file.new, statement, message, file_prints)
        if suspicion:
            found[piece] = suspicion
    return found


def _block_of_debug_code(
    piece: Piece, new: Outline, statement: Statement, found: Suspicions
) -> Suspicion | None:
    header = skeleton(new.source(piece.added_code))
    if not (keyword := _BRANCH.match(header)):
        return None
    inner = [other for other in piece.file.pieces_within(statement) if other is not piece]
    if inner and all(other in found for other in inner) and is_harmless(header[keyword.end() :]):
        return found[inner[0]]._replace(evidence="Holds only debug output.", prints=())
    return None


def _debug_statement(
    file: CutFile, new: Outline, statement: Statement, message: str, file_prints: bool
) -> Suspicion | None:
    code = new.source(statement.lines)
    parts = [part.strip() for part in skeleton(code).split(";") if part.strip()]
    calls = [part for part in parts if not _COMPANION.match(part)]
    if not calls:
        return _flush_after_debug(new, statement, message, file) if "flush" in code else None
    call = _DEBUGGER.match(calls[0]) or _ANY_PRINT.match(calls[0]) or _LOG.match(calls[0])
    if not call or len(calls) > 1 or may_change_state(arguments := calls[0][call.end() :]):
        return None
    if any(_SWITCH.search(new.text[s.lines.start]) for s in _branches_around(new, statement)):
        return None
    texts = literals(code)
    prints = _printed_texts(texts)
    if call.re is _DEBUGGER:
        return Suspicion(Reason.DEBUG, "A debugging aid.", prints=("",))
    if _WRITES_ELSEWHERE.search(calls[0]):
        return None
    scope = new.names.scopes[statement.lines.start]
    serves_output = any(map(_OUTPUT_FUNCTION.search, scope))
    is_debug_facility = any("debug" in name.lower() or "log" in name.lower() for name in scope)
    if any(map(_MARKER.search, texts)) and not is_debug_facility:
        return Suspicion(Reason.DEBUG, "Debug output.", prints=prints)
    if call.re is _LOG or serves_output or any(map(_FOR_USERS.search, texts)):
        return None
    if _ANNOUNCES_OUTPUT.search(message) and not _SAYS_TEMPORARY.search(message):
        return None
    if not _interrupts_quiet_code(file, new, statement, file_prints):
        return None
    has_words = any(WORD.search(_PLACEHOLDER.sub("", text)) for text in texts)
    shows_a_value = not has_words or any(map(_LABELLED_VALUE.search, texts))
    names_the_function = bool(scope) and any(scope[-1] in WORD.findall(text) for text in texts)
    looks_temporary = shows_a_value or names_the_function or _SAYS_TEMPORARY.search(message)
    if not looks_temporary and (file_prints or not is_harmless(arguments)):
        return None
    return Suspicion(
        Reason.DEBUG,
        "Prints from code that otherwise prints nothing.",
        could_be_the_point=True,
        prints=prints if looks_temporary else (),  # A sentence that a check shows is needed.
    )


def _flush_after_debug(
    new: Outline, statement: Statement, message: str, file: CutFile
) -> Suspicion | None:
    above = file.adders.get(statement.lines.start - 1)
    printer = above.inserted if above else None
    found = _debug_statement(file, new, printer, message, True) if printer else None
    return found._replace(prints=()) if found else None


def _branches_around(new: Outline, statement: Statement) -> list[Statement]:
    function = new.names.functions[statement.lines.start]
    start = function.start if function else -1
    return [s for s in list(statement.lineage())[1:] if s.lines.start > start]


def _interrupts_quiet_code(
    file: CutFile, new: Outline, statement: Statement, file_prints: bool
) -> bool:
    """Whether the function is there to compute something, and printed nothing before."""
    function = new.names.functions[statement.lines.start]
    if function is None:
        return not file_prints and file.change.old is not None
    in_the_base = [line for line in function if line not in file.adders and new.is_code(line)]
    if _ANY_PRINT.search(new.source(in_the_base)):
        return False
    handlers = (new.text[n] for n in range(function.start, statement.lines.start)[-2:])
    if any(re.search(r"\b(except|catch)\b", line) for line in handlers):
        return False
    returns_a_value = re.search(r"\breturn [^;\s]|\) -> (?!None)", new.source(function))
    return bool(returns_a_value) or (len(in_the_base) > 2 and not file_prints)


def _printed_texts(texts: list[str]) -> tuple[str, ...]:
    """For each printed line, its longest fixed text. A value may print lines of its own."""
    lines = [line for text in texts for line in text.split("\\n")]
    fixed = [max(map(str.strip, _PLACEHOLDER.split(line)), key=len) for line in lines]
    return tuple(text for text in fixed if WORD.search(text) or len(text) > 2) or ("",)
