"""What a rule is. Ours, a plugin's and a project's all have this one shape.

A rule reads the facts of a change and yields hits. It runs no test and removes nothing: the
plan turns hits into findings, and the search tries them.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, NamedTuple

from git_trim.result import Reason, Strength

if TYPE_CHECKING:
    from git_trim.change.model import Piece
    from git_trim.rules.facts import Facts


@dataclass(frozen=True)
class Hit:
    pieces: Sequence[Piece]  # All of one thing, such as a definition, a comment or a file.
    why: str  # One sentence for a reviewer.
    #: A sentence on what a sure rule cannot tell. The hit is then only suggested.
    doubt: str = ""
    #: From 0 to 1: how likely a reviewer is to delete it. The default is the rule's.
    rank: float | None = None
    is_inert: bool = False  # These two are explained in `Finding`.
    prints: tuple[str, ...] = ()


class Twin(NamedTuple):
    """A small edit to an example, after which the rule must leave it alone."""

    why: str
    old: str  # Replaced throughout the example: in paths, texts and the message.
    new: str


@dataclass(frozen=True)
class Example:
    """A change of one commit.

    Each line of a text starts with a sign: `.` is unchanged, `+` added and `-` deleted. The rule
    must find exactly the lines marked `!`, which are added, and `~`, which are deleted.
    """

    files: Mapping[str, str]
    kept_if: Sequence[Twin] = ()
    message: str = "wip"


@dataclass(frozen=True)
class Rule:
    id: str
    strength: Strength
    sentence: str  # What it finds.
    find: Callable[[Facts], Iterable[Hit]]
    examples: Sequence[Example] = field(default=(), repr=False)
    reason: Reason = Reason.SCRATCH  # The kind of slop that reports show for a sure hit.
    rank: float = 0.5
    #: Whether it is only suggested where its hits are all that a commit with a purpose holds.
    yields_to_the_author: bool = False
    #: The kinds of protected piece of which it may still be sure.
    may_take: tuple[Reason, ...] = ()
