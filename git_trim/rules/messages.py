"""What the author's commit messages say. Their word wins over any rule's.

A purpose can be stated in any words, so these lists name the other side: the messages that say
nothing, and those that call the work a trial. Every other message has a purpose.
"""

from __future__ import annotations

import re
from collections.abc import Iterable
from functools import cache

_SAYS_NOTHING = """
    a again agent an and another apply approach at attempt auto autosave back before behavior
    behaviour bug bugs case cases change changes check checkpoint chore clean cleanup code commit
    continue edge edit edits fail failing failure feat first fix fixed fixes fixing fixup for get
    going green handle idea in it iteration keep last little make maybe minor misc more next not of
    on one oops other out pass passing progress revert round save second small snapshot some
    something step still stuff t temp test tests that the things third this tmp to touch turn tweak
    tweaks undo up update updates v verify wip with work working works
"""
_FILLER = frozenset(_SAYS_NOTHING.split())
_TRAILER = re.compile(r"(?im)^([a-z]+(-[a-z]+)*-(by|id|checkpoint)): .*$|^.*generated with .*$")
_KIND = re.compile(r"(?i)^(fix|chore|feat|wip|test)(\(.*?\))?!?: *")
ISSUE = re.compile(r"#\d|\b[A-Z]{2,}-\d")
# "Try the mirror when the host is down" is about the program, and "Try a mirror" about its author.
_TRIAL = re.compile(
    r"(?i)(try|trying|attempt|experiment|maybe|guess|see (if|whether))\b"
    r"(?!.*\b(when|if|before|after|until|unless|on failure|times)\b)"
)
_DEBUGGING = re.compile(
    r"(?i)(debug(ging)?(:|$| the\b| why\b| fail| test)|debug\(|investigat|see (what|why)|"
    r"(add )?(some |more |temp(orary)? )*(debug(ging)?|temp(orary)?) (print|statement|output$))"
)
_REPRODUCTION = re.compile(
    r"(?i)((add|write|create) (an? |the )?(\w+ )?)?(repro\b|reproduc(tion|er)( script| for|$)|"
    r"(scratch|debug|temporary|throw-?away) (script|file)s?( to (repro|verif|check)|$))|"
    r"reproduce (the )?(bug|issue|failure|crash|problem)"
)
_SECOND_CLAUSE = re.compile(r"[;,+&] | and ")
_AN_ASIDE = re.compile(r"(?i)\b(?:also|while (?:here|there|at it)|in addition)\b[^.]*")
_NOT_ABOUT_CODE = re.compile(r"(?i)\b(tests?|docs|readme|changelog)\b")
_WORDS_OF_A_NAME = re.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])")
_STEM_LENGTH = 4


@cache
def states_a_purpose(message: str) -> bool:
    text = _TRAILER.sub("", message)
    if _opens_with(_TRIAL, message) or _opens_with(_REPRODUCTION, message) or is_debugging(message):
        return False
    if ISSUE.search(text):
        return True
    return not _FILLER.issuperset(re.findall(r"[^\W\d_]+", text.lower()))


def is_debugging(message: str) -> bool:
    """Whether the author says that the commit is there to look into a failure."""
    return _opens_with(_DEBUGGING, message)


@cache
def count_purposes(message: str) -> int:
    """The clauses of its subject, and its body's "Also ...", less those about tests and docs."""
    subject, _, body = message.partition("\n")
    clauses = _SECOND_CLAUSE.split(_KIND.sub("", subject))
    clauses += _AN_ASIDE.findall(body)
    clauses = [clause.strip() for clause in clauses if not _NOT_ABOUT_CODE.search(clause)]
    return len(list(filter(states_a_purpose, clauses)))


def _opens_with(opening: re.Pattern[str], message: str) -> bool:
    subject = _KIND.sub("", message.partition("\n")[0])
    return bool(opening.match(subject)) and not _SECOND_CLAUSE.search(subject)


def speaks_of(message: str, names: Iterable[str]) -> bool:
    """Whether it shares a word with a name, as "Parse durations" does with `parse_duration`."""
    said = _stems(message)
    return any(not said.isdisjoint(_stems(name)) for name in names)


@cache
def _stems(text: str) -> frozenset[str]:
    words = [word.lower() for word in _WORDS_OF_A_NAME.findall(_TRAILER.sub("", text))]
    return frozenset(word[:_STEM_LENGTH] for word in words if len(word) > 2 and word not in _FILLER)
