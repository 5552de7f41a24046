"""All that can be said of a change before any test runs."""

from __future__ import annotations

import posixpath
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import chain

from git_trim.branch import Branch
from git_trim.change.building import Change
from git_trim.change.cutting import cut_changes
from git_trim.change.model import CutFile, Kind, LineRange, Piece, grouped
from git_trim.change.name_needs import name_needs
from git_trim.change.needs import Needs, leaves_with, together
from git_trim.change.signature_needs import signature_needs
from git_trim.change.structure_needs import level_needs, structure_needs
from git_trim.command_lines import named_paths, started_scripts
from git_trim.result import Note, Reason, Strength
from git_trim.rules.applying import apply_rules
from git_trim.rules.blocks import find_empty_blocks
from git_trim.rules.catalog import all_rules, with_strengths
from git_trim.rules.cosmetic import find_converted_endings, find_cosmetic
from git_trim.rules.dead import DeadFinder
from git_trim.rules.debug import DebugFinder
from git_trim.rules.facts import Facts
from git_trim.rules.finding import Finding
from git_trim.rules.marks import Protection, Suspicions
from git_trim.rules.mentions import Mentions
from git_trim.rules.prose import place_prose
from git_trim.rules.protection import protect_by_role, protect_on_request, protect_pieces
from git_trim.rules.roles import TEST_NAME
from git_trim.rules.rule import Rule
from git_trim.rules.scratch import ScratchFinder
from git_trim.settings import Settings
from git_trim.suite import Suite, with_their_helpers
from git_trim.trajectory.model import Authorship


@dataclass
class Plan:
    files: list[CutFile]
    change: Change
    level: str
    protected: dict[Piece, Protection] = field(default_factory=dict)
    suspects: Suspicions = field(default_factory=dict)
    #: Comments and docstrings, with the code whose fate they share.
    leaders: dict[Piece, list[Piece]] = field(default_factory=dict)
    #: Scratch scripts that the tests run: every candidate has them, and the result does not.
    scratch_checks: list[Piece] = field(default_factory=list)
    findings: list[Finding] = field(default_factory=list)
    #: Pieces that may be called abandoned, and how strongly at most, given a failing test.
    attempts: dict[Piece, Strength] = field(default_factory=dict)
    rules: list[Rule] = field(default_factory=list)  # Those that are switched on.
    notes: list[Note] = field(default_factory=list)

    @property
    def pieces(self) -> list[Piece]:
        return self.change.pieces

    def sure_findings(self) -> list[Finding]:
        """The strongest first. No piece is in two sure findings."""
        by_file = grouped(
            (piece.file if piece.kind is Kind.FILE else piece, piece) for piece in self.suspects
        )
        findings = []
        for pieces in by_file:
            found = self.suspects[pieces[0]]
            findings.append(
                Finding(
                    found.reason.value,
                    Strength.SURE,
                    found.reason,
                    found.evidence,
                    tuple(pieces),
                    not found.needs_sight,
                    found.prints,
                )
            )
        return findings

    @cached_property
    def open_pieces(self) -> list[Piece]:
        """Those for the search to decide."""
        fixed = {*self.protected, *self.leaders, *self.scratch_checks}
        return [piece for piece in self.pieces if piece not in fixed]

    @cached_property
    def needs(self) -> Needs:
        scratch = {piece.path for piece in self.suspects if piece.kind is Kind.FILE}
        return Needs(
            chain(
                name_needs(self.files, scratch),
                signature_needs([file for file in self.files if file.new]),
                structure_needs(self.files, {*self.suspects, *self.protected}),
                level_needs(self.files, self.level, {*self.protected, *self.scratch_checks}),
                *map(together, {suspicion.group for suspicion in self.suspects.values()}),
                (
                    leaves_with((leader.number for leader in leaders), [piece.number])
                    for piece, leaders in self.leaders.items()
                ),
            )
        )


def make_plan(
    branch: Branch, settings: Settings, suite: Suite, ranges: Sequence[LineRange] = ()
) -> Plan:
    """`ranges` will be chosen or suggested, so pieces should end where they do."""
    span, trajectory = branch.span, branch.trajectory
    here, tests = suite.subdirectory, suite.commands
    named = {path for command in tests for path in named_paths(command, here)}
    started = {path for command in tests for path in started_scripts(command, here)}
    saved = {path for command in settings.saved_test for path in named_paths(command, "")}
    mentions = Mentions(branch.store, span.base, span.head)

    def authorship(path: str) -> Authorship:
        return trajectory.authorship.get(path) or Authorship()

    whole: dict[str, Protection] = {}
    for change in branch.changes:
        is_the_users = change.path in span.untracked and authorship(change.path).last_step is None
        if protection := protect_on_request(change, settings.keep, saved, is_the_users):
            whole[change.path] = protection
    messages = "\n".join(step.message for step in trajectory.steps)
    scratch = ScratchFinder(branch.changes, mentions, messages, started).find(excluded=whole)
    for change in branch.changes:
        if change.path not in whole and change.path not in scratch:
            if protection := protect_by_role(change, "\n".join(tests), started):
                whole[change.path] = protection

    files = cut_changes(branch.changes, trajectory.authorship, whole.keys() | scratch.keys())
    plan = Plan(files, Change(branch.store, span.head, files), settings.level)
    for file in files:
        path = file.change.path
        if path in whole:
            plan.protected[file.pieces[0]] = whole[path]
        else:
            plan.protected |= protect_pieces(file, authorship(path))
        if path in scratch and file.pieces[0] not in plan.protected:
            plan.suspects[file.pieces[0]] = scratch[path]
    _suspect_code(plan, branch, mentions)
    plan.scratch_checks = _scratch_checks(plan, named)
    facts = Facts(branch, plan.change, plan.protected)
    facts.sure = {piece: found for found in plan.sure_findings() for piece in found.pieces}
    plan.rules = with_strengths(all_rules(branch.repository.root), settings.rules)
    plan.findings = apply_rules(plan.rules, facts)
    return plan


def _suspect_code(plan: Plan, branch: Branch, mentions: Mentions) -> None:
    steps = branch.trajectory.steps

    def add(found: Suspicions) -> None:
        plan.suspects = {p: s for p, s in found.items() if p not in plan.protected} | plan.suspects

    def add_empty_blocks() -> None:
        add({p: s for f in plan.files for p, s in find_empty_blocks(f, plan.suspects).items()})

    found = find_converted_endings(plan.files, branch.store.git)
    for file in plan.files:
        if file.new:
            found |= DebugFinder(file, file.new, steps).find() | find_cosmetic(file, plan.protected)
    add(found)
    add_empty_blocks()
    add(DeadFinder(plan.files, mentions, steps, plan.suspects).find(plan.protected))
    add_empty_blocks()
    settled = {*plan.suspects, *plan.protected}
    if all(piece in settled or piece.is_prose for piece in plan.pieces):
        plan.suspects = {p: s for p, s in plan.suspects.items() if not s.could_be_the_point}
    sure = {piece for piece, suspicion in plan.suspects.items() if not suspicion.needs_sight}
    for file in plan.files:
        prose = place_prose(file, steps, sure, settled)
        plan.suspects |= prose.strays
        plan.protected |= prose.documentation
        plan.leaders |= prose.leaders


def _scratch_checks(plan: Plan, named: set[str]) -> list[Piece]:
    """The scratch files that a command names or a runner would collect, and what those use."""
    files = {
        piece.path: piece
        for piece, suspicion in plan.suspects.items()
        if suspicion.reason is Reason.SCRATCH and piece.kind is Kind.FILE
    }
    run = [path for path in files if path in named or TEST_NAME.match(posixpath.basename(path))]
    texts = {path: b"".join(piece.file.change.new_lines) for path, piece in files.items()}
    return [files[path] for path in with_their_helpers(run, texts)]
