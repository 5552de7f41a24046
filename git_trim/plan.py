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
from git_trim.rules.keeping import kept_by_comments, kept_by_settings, kept_outside
from git_trim.rules.protection import Protection, protect_pieces, protect_whole_files
from git_trim.rules.rule import Rule
from git_trim.rules.scratch import SCRATCH, may_be_scratch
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
    rules = with_strengths(all_rules(branch.repository.root), settings.rules)
    here = suite.subdirectory
    named = {path for command in suite.commands for path in named_paths(command, here)}
    started = {path for command in suite.commands for path in started_scripts(command, here)}
    saved = {path for command in settings.saved_test for path in named_paths(command, "")}

    protected_files = protect_whole_files(branch, saved)
    change = cut_change(branch, ranges, _uncut(branch, protected_files, ranges))
    protected: dict[Piece, Protection] = {}
    checks = started | set(filter(is_scratch_name, named))
    for file in change.files:
        if file.change.path in protected_files:
            protected |= dict.fromkeys(file.pieces, protected_files[file.change.path])
        else:
            protected |= protect_pieces(branch, file, change.described, checks)
        protected |= kept_by_comments(file)

    facts = Facts(branch, change, protected, started)
    kept, notes = kept_by_settings(change, settings.keep, facts.mentions)
    protected |= kept_outside(change, settings.paths) | kept
    findings = apply_rules(rules, facts)
    unprotected = _scratch_files(findings)
    protected = {p: why for p, why in protected.items() if p.file not in unprotected}
    return Plan(
        change, protected, findings, _scratch_checks(unprotected, named), rules, notes, facts
    )


def _uncut(branch: Branch, protected: Collection[str], ranges: Sequence[LineRange]) -> set[str]:
    chosen = {lines.path for lines in ranges}
    whole = {c.path for c in branch.changes if may_be_scratch(c) or is_lock_file(c.path)}
    return (whole - chosen).union(protected)


def _scratch_files(findings: Sequence[Finding]) -> dict[CutFile, Finding]:
    return {
        finding.pieces[0].file: finding
        for finding in findings
        if finding.rule == SCRATCH.id and finding.strength is Strength.SURE
    }


def _scratch_checks(scratch: Collection[CutFile], named: Collection[str]) -> list[Piece]:
    """Of the files that a command names or a runner would collect, and of what those use."""
    files = {file.change.path: file for file in scratch}
    run = [path for path in files if path in named or has_a_tests_name(path)]
    texts = {path: b"".join(file.change.new_lines) for path, file in files.items()}
    return [piece for path in with_their_helpers(run, texts) for piece in files[path].pieces]
