"""The stages that try findings: what rules are sure of, what was chosen, and a model's picks."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

from git_trim.change.model import numbers
from git_trim.change.needs import Pieces
from git_trim.choices import is_a_pick, place_of, sure_pieces
from git_trim.result import Reason, Strength
from git_trim.rules.finding import Finding
from git_trim.search.call import Call
from git_trim.search.found import Found, until_stopped
from git_trim.search.judge import PieceJudge
from git_trim.search.passes import find_partner, remove_likely
from git_trim.search.state import Ruling, Search
from git_trim.search.structure import Removal, prepare_removal

_MOST_DOUBTED = 3
_FLAKY = Ruling(Reason.FLAKY, "The tests both passed and failed without it.")
_EXPOSED = Ruling(Reason.NOT_TRIED, "Not tried, as the tests would run outside a sandbox.")


def remove_findings(call: Call, found: Found, is_last: bool = False) -> Found:
    """Try all that is sure or chosen in one run. If that fails, find those at fault.

    If `is_last`, no later stage removes more, so that run can also be the final check.
    """
    # The agent's own scripts serve as checks until the end.
    checks = set(call.plan.scratch_checks)
    wanted = [
        finding
        for finding in found.findings
        if finding.strength is not Strength.SUGGESTED and not checks.issuperset(finding.pieces)
    ]
    unsafe = [one for one in wanted if call.exposure and not _cannot_change_behaviour(call, one)]
    removal = prepare_removal(call.plan, [one for one in wanted if one not in unsafe])
    judge = PieceJudge(call, "Removing slop", chosen=removal.chosen)
    search = removal.search(judge, call.gone_from_the_start)
    units = range(len(removal.findings))
    if is_last and units:
        judge.likely_result = search.removed | (search.closure(units) or frozenset())
    status = until_stopped(partial(remove_likely, search, units))
    rulings = removal.rulings(search) | dict.fromkeys(unsafe, _EXPOSED)
    if not status:
        status = until_stopped(partial(_explain_refusals, removal, search, judge, rulings))
    # A choice that the structure refused in part has become two findings.
    tried = {*wanted} - {*unsafe}
    others = [finding for finding in found.findings if finding not in tried]
    return replace(
        found,
        findings=(*removal.findings, *removal.refused, *others),
        removed=search.removed,
        firm=search.removed,
        on_findings=rulings,
        status=status or found.status,
    )


def _cannot_change_behaviour(call: Call, finding: Finding) -> bool:
    if finding.is_inert:
        return True
    for piece in finding.pieces:
        protection = call.plan.protected.get(piece)
        if not piece.is_prose and not (protection and protection.reason is Reason.DOCS):
            return False
    return True


def _explain_refusals(
    removal: Removal, search: Search, judge: PieceJudge, rulings: dict[Finding, Ruling]
) -> None:
    """A sure finding that fails may point to flaky tests, and a choice to another choice."""
    units = range(len(removal.findings))
    refused = search.remaining(units)
    taken = sorted(set(units) - set(refused))
    for position, unit in enumerate(refused):
        finding, extra = removal.findings[unit], search.closure([unit])
        if not extra or rulings[finding].reason not in (Reason.TESTS_FAIL, Reason.OUTPUT_DIFFERS):
            continue
        if finding.strength is Strength.SURE and position < _MOST_DOUBTED:
            if judge.call.tester.passes_on_repeat(judge.trial(search.removed, extra)):
                rulings[finding] = _FLAKY
                continue
        if finding.strength is Strength.CHOSEN:
            partner = find_partner(
                removal.search(judge, judge.call.gone_from_the_start), unit, taken
            )
            if partner is not None:
                failure = rulings[finding].evidence.removeprefix("Without it, ")
                evidence = (
                    f"It can go, but not together with {place_of(removal.findings[partner])}: "
                    f"without both, {failure}"
                )
                rulings[finding] = rulings[finding]._replace(evidence=evidence)


def try_picks(call: Call, found: Found) -> Found:
    """Test a model's picks as a set, and go on suggesting only those that can go."""
    picks = [one for one in found.findings if one.strength is Strength.SUGGESTED and is_a_pick(one)]
    if not picks or call.exposure:
        return found
    removal = prepare_removal(call.plan, picks)
    chosen = removal.chosen | chosen_pieces(found.findings, found.removed)
    search = removal.search(PieceJudge(call, "Testing the picks", chosen=chosen), found.removed)
    status = until_stopped(partial(remove_likely, search, range(len(removal.findings))))
    rulings = removal.rulings(search)
    refused = [finding for finding, ruling in rulings.items() if not ruling.passed]
    findings = [finding for finding in found.findings if finding not in picks]
    findings += [finding for finding in removal.findings if finding not in refused]
    found = replace(
        found, findings=tuple(findings), on_findings={**found.on_findings, **rulings}, status=status
    )
    for finding in refused:
        text = f"Left out the review's pick {place_of(finding)}. {rulings[finding].evidence}"
        found = found.with_note("refused-picks", text)
    return found


def chosen_pieces(findings: Sequence[Finding], removed: Pieces) -> Pieces:
    """The removed pieces that tests and output may go with: all but the rules' own."""
    if not any(finding.strength is Strength.CHOSEN for finding in findings):
        return frozenset()
    return removed - numbers(sure_pieces(findings))
