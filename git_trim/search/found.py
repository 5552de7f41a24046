"""What the stages have found so far. Each stage takes one of these, and returns another."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace

from git_trim.change.needs import Pieces
from git_trim.result import Note, Status
from git_trim.rules.finding import Finding
from git_trim.search.state import Ruling
from git_trim.testing.budget import OutOfBudget

TYPE_CHECKING = False
if TYPE_CHECKING:
    from git_trim.testing.observation import Failure


@dataclass(frozen=True)
class Found:
    findings: tuple[Finding, ...]
    removed: Pieces = frozenset()  # A candidate without these has passed the full commands.
    firm: Pieces = frozenset()  # Those of them that a rule or a choice names, not just the tests.
    tree: str | None = None  # The result, if anything came out.
    on_findings: Mapping[Finding, Ruling] = field(default_factory=dict)
    on_pieces: Mapping[int, Ruling] = field(default_factory=dict)
    reached: Pieces = frozenset()  # Those that the tests run, by the map.
    reversal: Failure | None = None  # How the tests fail with every source change reverted.
    is_blind: bool = False  # They do not.
    status: Status | None = None  # Set if the search was cut short.
    notes: tuple[Note, ...] = ()
    tests: tuple[str, ...] = ()  # The commands that judged.

    def with_note(self, kind: str, text: str) -> Found:
        return replace(self, notes=(*self.notes, Note(kind, text)))


def until_stopped(work: Callable[[], object]) -> Status | None:
    """Do the work, and say what cut it short, so that a stage can still return what it has."""
    try:
        work()
    except OutOfBudget:
        return Status.PARTIAL
    except KeyboardInterrupt:
        return Status.INTERRUPTED
    return None
