"""The last stage: a clean, uncached run on the very tree that would be committed."""

from __future__ import annotations

from contextlib import suppress
from dataclasses import replace

from git_trim.change.model import numbers
from git_trim.change.needs import Pieces
from git_trim.result import Reason, Status, Strength
from git_trim.search.call import Call
from git_trim.search.found import Found
from git_trim.search.judge import PieceJudge
from git_trim.search.removing import chosen_pieces
from git_trim.search.state import Ruling
from git_trim.shell import named_paths
from git_trim.testing.budget import OutOfBudget
from git_trim.testing.observation import Failure
from git_trim.testing.tester import Trial

# A test that passes by luck is unlikely to do so every time.
_MOST_REPEATS, _REPEAT_SECONDS = 5, 2.5
_UNCONFIRMED = "The final check did not confirm that it can go."


def confirm(call: Call, found: Found) -> Found:
    """Keep the most that survives: all that was found, or else what does not rest on the tests."""
    judge = PieceJudge(call, "Confirming", chosen=chosen_pieces(found.findings, found.removed))
    found, scripts = _with_the_agents_scripts(call, found, judge)
    results = (found.removed | scripts, found.removed, found.firm | scripts, found.firm)
    for removed in filter(None, dict.fromkeys(results)):
        is_firm = removed <= found.firm | scripts
        if call.tester.is_flaky and not is_firm:
            continue
        call.dialogue.progress(judge.stage, 0, 1, call.budget.runs)
        try:
            repeats = call.settings.aggressive and not is_firm
            failure = _final_check(call, judge, removed, repeats)
        except OutOfBudget:
            return _settled(call, replace(found, status=Status.PARTIAL), scripts, frozenset())
        if failure:
            text = f"A smaller result did not survive the final check: {failure}"
            found = found.with_note("unconfirmed", text)
        elif is_firm or not call.tester.is_flaky:
            return _settled(call, found, scripts, removed)
    return _settled(call, found, scripts, frozenset())


def _with_the_agents_scripts(call: Call, found: Found, judge: PieceJudge) -> tuple[Found, Pieces]:
    """They have served as checks, and can now go."""
    checks = set(call.plan.scratch_checks)
    findings = [
        finding
        for finding in found.findings
        if finding.strength is not Strength.SUGGESTED and checks.issuperset(finding.pieces)
    ]
    if not findings:
        return found, frozenset()
    scripts = numbers(piece for finding in findings for piece in finding.pieces)
    ruling = judge.review(found.removed, found.removed | scripts)
    found = replace(found, on_findings={**found.on_findings, **dict.fromkeys(findings, ruling)})
    return found, scripts if ruling.passed else frozenset()


def _final_check(call: Call, judge: PieceJudge, removed: Pieces, repeats: bool) -> Failure | None:
    """A command that runs one of the agent's scripts gets the tree that still has them."""
    tester, candidates = call.tester, call.candidates
    scripts = call.plan.scratch_checks
    missing = candidates.borrowed_paths - {one.path for one in scripts if one.number not in removed}
    checks = list(tester.on_tip)
    own = [one for one in checks if not named_paths(one.line, call.suite.subdirectory) & missing]
    searched = removed - numbers(scripts)
    with_scripts = judge.trial(searched)
    allowances = with_scripts.allowances
    allowances = allowances._replace(tests={*allowances.tests, *candidates.borrowed_modules})
    failure = tester.confirm(Trial(candidates.exactly(candidates.tree(removed)), allowances), own)
    if searched and own != checks and not failure:
        failure = tester.confirm(with_scripts, checks)
    if repeats:
        affordable = int(_REPEAT_SECONDS / max(tester.suite_seconds, 0.01))
        with suppress(OutOfBudget):
            for _ in range(min(max(affordable, 1), _MOST_REPEATS)):
                failure = failure or tester.confirm(with_scripts, checks, fresh=False)
    return failure


def _settled(call: Call, found: Found, scripts: Pieces, removed: Pieces) -> Found:
    """With `removed` as the result, and no claim left that the rest can go."""
    withdrawn = (found.removed | scripts) - removed
    if found.status is Status.PARTIAL:
        ruling = Ruling(Reason.NOT_TRIED, "The budget ran out before the final check.")
    else:
        ruling = Ruling(Reason.FLAKY if call.tester.is_flaky else Reason.UNDECIDED, _UNCONFIRMED)
    on_findings = dict(found.on_findings)
    for finding in found.on_findings:
        if finding.pieces[0].number in withdrawn:
            on_findings[finding] = ruling
    return replace(
        found,
        removed=removed,
        tree=call.candidates.tree(removed) if removed else None,
        on_findings=on_findings,
        on_pieces={**found.on_pieces, **dict.fromkeys(withdrawn, ruling)},
    )
