"""All that can be said of a change before any test runs: its pieces, which of them are
protected, and what the rules find."""

from __future__ import annotations

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property

from git_trim.branch import Branch
from git_trim.change.building import Change
from git_trim.change.cutting import cut_change
from git_trim.change.model import CutFile, LineRange, Piece
from git_trim.result import Note, Strength
from git_trim.roles import has_a_tests_name, is_lock_file, is_scratch_name
from git_trim.rules.applying import apply_rules
from git_trim.rules.attempts import ABANDONED, find_attempts
from git_trim.rules.catalog import all_rules, with_strengths
from git_trim.rules.facts import Facts
from git_trim.rules.finding import Finding
from git_trim.rules.keeping import kept_pieces
from git_trim.rules.mentions import Mentions
from git_trim.rules.protection import SAVED_TEST, Protection, protect_pieces, protect_whole_files
from git_trim.rules.rule import Rule
from git_trim.rules.scratch import SCRATCH
from git_trim.settings import Settings
from git_trim.shell import named_paths, started_scripts
from git_trim.suite import Suite, with_their_helpers


@dataclass(frozen=True)
class Plan:
    change: Change
    #: The search leaves these alone. A finding may hold one, unless the user said to keep it.
    protected: Mapping[Piece, Protection]
    findings: Sequence[Finding]  # The strongest first. No piece is in two sure ones.
    #: Scratch scripts that the tests run: every candidate has them, and the result does not.
    scratch_checks: Sequence[Piece]
    rules: Sequence[Rule]  # Those that are switched on.
    notes: Sequence[Note]
    _facts: Facts = field(repr=False)

    @cached_property
    def attempts(self) -> Mapping[Piece, Strength]:
        """Pieces that may be called abandoned, and how strongly at most, given a failing test."""
        strengths = {rule.id: rule.strength for rule in self.rules}
        if ABANDONED.id not in strengths:
            return {}
        attempts = find_attempts(self._facts)
        if strengths[ABANDONED.id] is Strength.SUGGESTED:
            return dict.fromkeys(attempts, Strength.SUGGESTED)
        return attempts


def make_plan(
    branch: Branch, settings: Settings, suite: Suite, ranges: Sequence[LineRange] = ()
) -> Plan:
    """`ranges` will be chosen or suggested, so pieces should end where they do."""
    rules = with_strengths(all_rules(branch.repository, settings.settings_from), settings.rules)
    here = suite.subdirectory
    named = {path for command in suite.commands for path in named_paths(command, here)}
    started = {path for command in suite.commands for path in started_scripts(command, here)}
    saved = {path for command in settings.saved_test for path in named_paths(command, "")}

    mentions = Mentions(branch.store, branch.span.base, branch.span.head)
    protected_files = protect_whole_files(branch, saved)
    whole = _whole_files(branch, mentions, started) - {lines.path for lines in ranges}
    whole.update(path for path, why in protected_files.items() if why is not SAVED_TEST)
    change = cut_change(branch, ranges, whole)

    checks = started.union(filter(is_scratch_name, named))
    protected = protect_pieces(branch, change, protected_files, checks)
    kept, notes = kept_pieces(change, settings, mentions)
    protected.update(kept)

    facts = Facts(branch, change, protected, mentions, started)
    findings = apply_rules(rules, facts)
    scratch = {piece.file for piece, finding in facts.sure.items() if finding.rule == SCRATCH.id}
    protected = {piece: why for piece, why in protected.items() if piece.file not in scratch}
    return Plan(change, protected, findings, _scratch_checks(scratch, named), rules, notes, facts)


def _whole_files(branch: Branch, mentions: Mentions, started: Collection[str]) -> set[str]:
    """Lock files and scratch files go or stay whole, so there is no point in cutting them."""
    paths = {change.path for change in branch.changes}
    uncut = Facts(branch, cut_change(branch, whole=paths), {}, mentions, started)
    scratch = {hit.pieces[0].path for hit in SCRATCH.find(uncut) if not hit.doubt}
    return scratch.union(filter(is_lock_file, paths))


def _scratch_checks(scratch: Collection[CutFile], named: Collection[str]) -> list[Piece]:
    """Of the files that a command names or a runner would collect, and of what those use."""
    files = {file.change.path: file for file in scratch}
    run = [path for path in sorted(files) if path in named or has_a_tests_name(path)]
    texts = {path: b"".join(file.change.new_lines) for path, file in files.items()}
    return [piece for path in with_their_helpers(run, texts) for piece in files[path].pieces]
