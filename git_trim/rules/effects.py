"""Whether evaluating some code could change anything, judged from its text."""

from __future__ import annotations

import re

_LITERAL = re.compile(
    r'''(?P<prefix>\b[a-zA-Z]{1,2})?(?P<text>"""[\s\S]*?"""|"(?:\\.|[^"\\\n])*"|'''
    r"""'(?:\\.|[^'\\\n])*'|`[^`]*`)|(?:(?<=\s)#|(?<=\s)//|^#|^//) .*|/\*[\s\S]*?\*/"""
)
_INTERPOLATION = re.compile(r"{([^{}]*)}")
_CALL = re.compile(r"([\w$]+|[)\]>])!?\s*\(")
_CHANGES_STATE = re.compile(
    r"\+\+|--|<-|:=|[-+*/|&^]=|\b(await|yield|delete|del)\b|\)\?|"
    r"(?i:\b(pop|next|read|recv|send|write|append|push|shift|insert|remove|add|update|put|take|"
    r"save|commit|close|open|run|exec|call|fetch|load|create|clear|acquire|input|poll|setdefault|"
    r"set_?[a-z])\w*\s*\()"
)
_HARMLESS_NAMES = """
    abs all and any bool bytes chr dict dir else enumerate float format frozenset getattr
    hasattr hex id if in int isinstance len list locals max min not object or ord range repr
    return round set sorted str sum tuple type vars zip sizeof strlen typeof void time
    perf_counter monotonic now Now clock nanoTime currentTimeMillis getLogger require compile
    defaultdict OrderedDict Counter deque Map Set Array Date String Number stringify keys values
    items get copy clone count index find join lower upper strip split startswith endswith
    toString toLowerCase toUpperCase trim slice indexOf charAt size length isArray to_string
    to_owned as_str as_bytes is_empty is_some is_none chars iter Some vec new with_capacity
    default make cap Sprintf dumps
"""
_HARMLESS_CALLS = frozenset(_HARMLESS_NAMES.split())


def skeleton(code: str) -> str:
    """The code without comments and literal text. Interpolated expressions stay."""

    def blank(match: re.Match[str]) -> str:
        text = match["text"]
        if text is None:
            return ""
        interpolates = "f" in (match["prefix"] or "").lower() or text.startswith("`")
        return '"' + " ".join(_INTERPOLATION.findall(text) if interpolates else ()) + '"'

    return _LITERAL.sub(blank, code).strip()


def literals(code: str) -> list[str]:
    return [m["text"].strip(m["text"][0]) for m in _LITERAL.finditer(code) if m["text"]]


def may_change_state(bare: str) -> bool:
    """For a skeleton: whether it has an operator or a call that usually does."""
    return bool(_CHANGES_STATE.search(bare))


def is_harmless(bare: str) -> bool:
    """For a skeleton: whether every call in it is known to only compute a value."""
    return not may_change_state(bare) and _HARMLESS_CALLS.issuperset(_CALL.findall(bare))
