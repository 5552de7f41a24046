"""The stage that finds attempts which were meant to mend a failing test, and did not.

The rules say which pieces could be attempts: their steps state no purpose of their own. Here we
look for the link. The tests pass without the step's work; a test failed after the step just as
before it; and that test runs the piece, or without a map, the fix changes the piece's function.
Without that last part, the attempt is only suggested.
"""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import partial

from git_trim.branch import Branch
from git_trim.change.model import Piece, grouped, numbers
from git_trim.change.twins import is_twin
from git_trim.choices import ALL_SUGGESTED, sure_pieces
from git_trim.plan import Plan
from git_trim.result import Reason, Strength
from git_trim.rules.finding import Finding
from git_trim.search.call import Call
from git_trim.search.found import Found, until_stopped
from git_trim.search.judge import PieceJudge
from git_trim.search.passes import remove_likely
from git_trim.search.removing import chosen_pieces
from git_trim.search.replaying import StillFailing, still_failing
from git_trim.search.state import UNSOUND, Search
from git_trim.search.structure import open_pieces

RULE = "abandoned"


def possible_attempts(branch: Branch, plan: Plan, may_replay: bool) -> list[Piece]:
    """Attempts whose steps can be shown to have failed, by a record or by replaying them."""
    sure = sure_pieces(plan.findings)
    code = [piece for piece in open_pieces(plan) if piece not in sure]
    # The last step cannot have left the tests failing.
    last_step = max((piece.step or 0 for piece in code), default=0)

    def can_be_shown(step: int) -> bool:
        is_replayable = may_replay and branch.trajectory.steps[step].commit
        return step < last_step and bool(step in branch.failed_steps or is_replayable)

    return [
        piece
        for piece in code
        if piece in plan.attempts and not piece.is_in_a_new_definition
        if piece.steps and all(map(can_be_shown, piece.steps))
    ]


def remove_abandoned(call: Call, found: Found) -> Found:
    attempts = possible_attempts(call.branch, call.plan, may_replay=not call.settings.check)
    attempts = [piece for piece in attempts if piece.number not in found.removed]
    if not attempts or not found.reversal or call.tester.is_flaky:
        return found
    code = [piece for piece in call.open_pieces if piece.number not in found.removed]
    judge = PieceJudge(call, "Replaying steps", chosen=chosen_pieces(found.findings, found.removed))
    attempts = _from_idle_steps(call, found, code, attempts, judge)
    steps = {step for piece in attempts for step in piece.steps}
    failing = still_failing(call, found.reversal, steps)
    findings = _findings(call, found, code, attempts, failing)
    taken = [one for one in findings if one.strength is not Strength.SUGGESTED]
    units = {unit: numbers(finding.pieces) for unit, finding in enumerate(taken)}
    removable = call.comments.union(*units.values())
    search = Search(units, call.search_needs, judge, removable, found.removed)
    if units and not call.dialogue.is_interactive:
        judge.likely_result = found.removed | (search.closure(list(units)) or frozenset())
    status = until_stopped(partial(remove_likely, search, list(units)))
    rulings = dict(found.on_findings)
    for unit, finding in enumerate(taken):
        if not search.remaining([unit]):
            rulings[finding] = search.passed[finding.pieces[0].number]
            continue
        findings.remove(finding)
        if search.rulings.get(unit) is UNSOUND:  # It would take along what is only suggested.
            findings.append(replace(finding, strength=Strength.SUGGESTED))
    return replace(
        found,
        findings=(*found.findings, *findings),
        removed=search.removed,
        on_findings=rulings,
        status=status,
    )


def _from_idle_steps(
    call: Call, found: Found, code: Sequence[Piece], attempts: Sequence[Piece], judge: PieceJudge
) -> list[Piece]:
    """The attempts of steps that wrote nothing needed, helpers aside: the fix may use those."""
    work: dict[int, set[int]] = {step: set() for piece in attempts for step in piece.steps}
    for piece in code:
        if not piece.is_in_a_new_definition:
            for step in piece.steps & work.keys():
                work[step].add(piece.number)
    units = {step: frozenset(pieces) for step, pieces in work.items()}
    search = Search(units, call.search_needs, judge, numbers(code) | call.comments, found.removed)
    search.probe([[step] for step in sorted(units)])
    idle = {step for step, ruling in search.rulings.items() if ruling.passed}
    return [piece for piece in attempts if piece.steps <= idle]


def _findings(
    call: Call,
    found: Found,
    code: Sequence[Piece],
    attempts: Sequence[Piece],
    failing: Mapping[int, StillFailing],
) -> list[Finding]:
    fixes = [piece for piece in code if not piece.steps or not piece.steps <= failing.keys()]
    strengths = {}
    for piece in attempts:
        if piece.step is not None and piece.steps <= failing.keys():
            strength = _strength(call, piece, failing[piece.step], fixes)
            if strength:
                strengths[piece] = strength
    findings = []
    for pieces in grouped(((piece.step, strengths[piece]), piece) for piece in strengths):
        step = pieces[0].step
        assert step is not None
        title = call.branch.trajectory.steps[step].title[:50]
        why = f"After step {step + 1} ({title}), {failing[step].name} still failed as before."
        strength = strengths[pieces[0]]
        if strength is Strength.SUGGESTED and {RULE, ALL_SUGGESTED} & set(call.settings.drop):
            strength = Strength.CHOSEN
        findings.append(Finding(RULE, strength, Reason.ABANDONED, why, tuple(pieces)))
    return _with_their_helpers(call, found, findings, failing)


def _strength(
    call: Call, piece: Piece, failure: StillFailing, fixes: Sequence[Piece]
) -> Strength | None:
    """How sure we are that the piece was meant to mend that failure."""
    # The same repair in a second place is part of the fix, though no test sees it.
    if is_twin(piece, [fix for fix in fixes if not fix.is_in_a_new_definition]):
        return None
    place = piece.file, piece.function
    beside = [fix for fix in fixes if piece.function and (fix.file, fix.function) == place]
    is_mended_later = any((fix.step or 0) > max(piece.steps) for fix in beside)
    tests = {test.name for test in call.reach.tests(piece) if test.check.line == failure.command}
    if failure.tests and any(tests):
        # After earlier work in the function, it may be a follow-up while other tests kept failing.
        is_linked = bool(tests & failure.tests) and (is_mended_later or not beside)
    else:
        # A command that names no tests may run much else, so the map alone shows too little.
        is_linked = is_mended_later and not call.reach.never_runs(piece)
    return call.plan.attempts[piece] if is_linked else Strength.SUGGESTED


def _with_their_helpers(
    call: Call, found: Found, findings: list[Finding], failing: Mapping[int, StillFailing]
) -> list[Finding]:
    """With their comments, and the new definitions that only attempts use."""
    pieces = call.plan.change.pieces
    attempts = {piece for finding in findings for piece in finding.pieces}
    gone, grown = found.removed, []
    for finding in findings:
        extra = call.search_needs.close(gone, numbers(finding.pieces)) or frozenset()
        helpers = [
            piece
            for piece in (pieces[number] for number in sorted(extra))
            if piece not in attempts and piece.is_in_a_new_definition
            if piece.steps and piece.steps <= failing.keys()
            if piece in call.plan.attempts or finding.strength is not Strength.SURE
        ]
        comments = [pieces[number] for number in sorted(extra & call.comments)]
        members = dict.fromkeys((*finding.pieces, *helpers, *comments))
        grown.append(replace(finding, pieces=tuple(members)))
        if finding.strength is not Strength.SUGGESTED:
            gone |= extra
    return grown
