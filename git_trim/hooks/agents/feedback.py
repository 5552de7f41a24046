"""What an agent is told at the end of a turn: its own slop, and the command that removes it.

Only the rules run, so it takes about a second. The command that it offers runs the tests.
"""

from __future__ import annotations

import os
import shlex
import shutil
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from git_trim.diffs import read_diff
from git_trim.git.repository import Repository
from git_trim.git.span import read_commits
from git_trim.hooks.launcher import own_path
from git_trim.hooks.rival import PROGRAM
from git_trim.report.wording import location, shorten, visible
from git_trim.result import FindingResult, PieceResult, Result, Strength
from git_trim.settings import load_settings
from git_trim.trajectory.checkpoints.history import written_at
from git_trim.trajectory.checkpoints.storage import Checkpoint

_STRONG_RANK = 0.6
_MOST_SURE, _MOST_SUGGESTED = 6, 4
_LINE_WIDTH = 200
_TELLING_LENGTH = 8  # Shorter lines, such as a brace, recur by chance.


def feedback_on(turn: Sequence[Checkpoint], root: str, directory: str) -> list[str]:
    """The lines of the message; none for a clean turn. The agent's shell is in `directory`."""
    repository = Repository(Path(root))
    settings = load_settings(repository.root)
    if not settings.feedback:
        return []
    from git_trim.branch import NothingToTrim  # Loading the rules takes most of the time.
    from git_trim.preview import preview

    base = _base_of(turn[0], repository)
    try:
        result = preview(repository, base, replace(settings, worktree=True, staged=False, log=None))
    except NothingToTrim:
        return []

    work = _TurnsWork(result, _lines_written(turn, repository))
    if not (work.sure or work.suggested):
        return []
    command = shlex.join([_program(), *_arguments(work, base), *_test_option(result, turn)])
    if work.others_sure:
        command += " -- " + shlex.join(work.paths)
    if not os.path.samefile(directory, root):
        command = f"cd {shlex.quote(root)} && {command}"
    return [
        *work.listing("Left over from your work:", work.sure, _MOST_SURE),
        *work.listing("Perhaps not needed (you judge):", work.suggested, _MOST_SUGGESTED),
        "This takes them out of the working tree if the tests still pass. "
        "If the task or the user calls for one, change its --drop to --keep. "
        "If they call for all, do not run it.",
        command,
    ]


class _TurnsWork:
    """The findings, sorted into those that lie wholly in the turn's own lines and the others."""

    def __init__(self, result: Result, written: dict[str, set[int]]) -> None:
        self._pieces = {piece.id: piece for piece in result.pieces}
        self._written = written
        own = [finding for finding in result.findings if self._is_own(finding)]
        self.sure = [finding for finding in own if finding.strength is Strength.SURE]
        self.suggested = [
            finding
            for finding in own
            if finding.strength is Strength.SUGGESTED and finding.rank >= _STRONG_RANK
        ][:_MOST_SUGGESTED]
        self.others_sure = [
            finding
            for finding in result.findings
            if finding.strength is Strength.SURE and not self._is_own(finding)
        ]
        told = [*self.sure, *self.suggested]
        self.paths = sorted({piece.path for finding in told for piece in self.pieces_of(finding)})

    def pieces_of(self, finding: FindingResult) -> list[PieceResult]:
        return [self._pieces[name] for name in (*finding.pieces, *finding.along)]

    def listing(self, heading: str, findings: list[FindingResult], most: int) -> list[str]:
        lines = []
        for finding in findings[:most]:
            pieces = self.pieces_of(finding)
            place = location([piece for piece in pieces if piece.path == pieces[0].path])
            lines.append(visible(shorten(f"- {finding.drop} {place}: {finding.why}", _LINE_WIDTH)))
        if len(findings) > most:
            lines.append(f"- and {len(findings) - most} more")
        return [heading, *lines] if lines else []

    def _is_own(self, finding: FindingResult) -> bool:
        for piece in self.pieces_of(finding):
            only_deletes = piece.deleted and not piece.added
            if piece.path not in self._written or only_deletes:
                return False
            if not self._written[piece.path].issuperset(piece.added):
                return False
        return True


def _base_of(start: Checkpoint, repository: Repository) -> str | None:
    """Where the turn began, if it only committed since. A pull or checkout brings others' work."""
    if not start.head or repository.git.optional("merge-base", start.head, "HEAD") != start.head:
        return None
    commits = read_commits(repository, f"{start.head}..HEAD")
    are_own = all(len(c.parents) == 1 and written_at(c) >= start.time for c in commits)
    return start.head[:12] if commits and are_own else None


def _lines_written(turn: Sequence[Checkpoint], repository: Repository) -> dict[str, set[int]]:
    """By path, the lines that the turn added, from 1. A line that it only moved is not its own."""
    diff = repository.git.run("diff-tree", "-r", "-M", "-U0", turn[0].tree, turn[-1].tree)
    lines = {
        file.path: [line for hunk in file.hunks for line in hunk.lines] for file in read_diff(diff)
    }
    deleted = {line.text.strip() for file in lines.values() for line in file if line.sign == "-"}
    moved = {text for text in deleted if len(text) >= _TELLING_LENGTH}
    return {
        path: {line.new for line in file if line.sign == "+" and line.text.strip() not in moved}
        for path, file in lines.items()
    }


def _program() -> str:
    return PROGRAM if shutil.which(PROGRAM) else own_path() or PROGRAM


def _arguments(work: _TurnsWork, base: str | None) -> list[str]:
    arguments = [base] if base else []
    arguments += ["--worktree", "--apply"]
    for finding in [*work.sure[:_MOST_SURE], *work.suggested]:
        arguments += ["--drop", finding.drop]
    # Every sure finding goes by default, also the user's own breakpoint.
    for finding in work.others_sure:
        if any(piece.path in work.paths for piece in work.pieces_of(finding)):
            arguments += ["--keep", finding.drop]
    return arguments


def _test_option(result: Result, turn: Sequence[Checkpoint]) -> list[str]:
    """Where git trim would find no test by itself: the last check that the agent saw pass."""
    passed = [checkpoint.command for checkpoint in turn if checkpoint.passed]
    if result.tests:
        return []
    return ["--test", passed[-1] if passed else "YOUR_TEST_COMMAND"]
