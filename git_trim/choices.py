"""From what a reviewer names to findings: --drop, --drop-from, and a model's picks.

Lines are named before the change is cut, so that pieces can end where they do. Ids and rules can
be looked up only afterwards.
"""

from __future__ import annotations

import posixpath
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

from git_trim.branch import Branch
from git_trim.change.model import LineRange, Piece
from git_trim.errors import TrimError
from git_trim.picks import Pick, read_picks
from git_trim.plan import Plan, make_plan
from git_trim.report.wording import first_few
from git_trim.result import Reason, Strength
from git_trim.rules.finding import Finding
from git_trim.settings import Settings
from git_trim.suite import Suite

#: The name of a model's pick, in the place of a rule's.
REVIEW = "review"
ALL_SUGGESTED = "suggested"
_LINES = re.compile(r"(?s)(?P<path>.+):(?P<ranges>\d{1,9}(-\d{1,9})?(,\d{1,9}(-\d{1,9})?)*)")
_SURE_PICK_RANK, _PICK_RANK = 0.9, 0.5


@dataclass(frozen=True)
class Choices:
    picks: Sequence[Pick] = ()
    names: Sequence[str] = ()  # Ids, rules and paths.


def plan_with_choices(branch: Branch, settings: Settings, suite: Suite) -> Plan:
    choices = _read_choices(branch, settings)
    plan = make_plan(branch, settings, suite, _ranges(choices.picks))
    picks = []
    if settings.review:
        from git_trim.review.reviewing import review

        picks = review(branch, plan, settings)
        plan = make_plan(branch, settings, suite, _ranges([*choices.picks, *picks]))
    return _with_choices(branch, plan, choices, picks)


def picks_in(branch: Branch, word: str) -> list[Pick]:
    """The lines that PATH:FROM-TO names. Empty for a word of another form."""
    lines = _LINES.fullmatch(word)
    if not lines or _changed_path(branch, word):
        return []
    picks = []
    for span in lines["ranges"].split(","):
        first, _, last = span.partition("-")
        picks.append(_checked(branch, Pick(lines["path"], int(first), int(last or first))))
    return picks


def _read_choices(branch: Branch, settings: Settings) -> Choices:
    picks, names = [], []
    for word in settings.drop:
        lines = picks_in(branch, word)
        picks += lines
        if not lines:
            names.append(word)
    if settings.drop_from:
        picks += [_checked(branch, pick) for pick in read_picks(settings.drop_from)]
    return Choices(picks, names)


def _ranges(picks: Iterable[Pick]) -> list[LineRange]:
    return [LineRange(pick.path, pick.first, pick.last) for pick in picks]


def _with_choices(branch: Branch, plan: Plan, choices: Choices, review: Sequence[Pick]) -> Plan:
    """The plan, with the review's picks as suggestions, and with the choices first."""
    reviewed = _findings_at(plan, review, Strength.SUGGESTED)
    reviewed.sort(key=lambda finding: -finding.rank)
    sure = [finding for finding in plan.findings if finding.strength is Strength.SURE]
    findings = [*_not_within(reviewed, sure), *plan.findings]
    chosen = _findings_at(plan, choices.picks, Strength.CHOSEN)
    for name in dict.fromkeys(choices.names):
        chosen += _findings_named(branch, plan, findings, name)
    chosen = _without_overlap(chosen)
    # What is sure still goes if the choice around it is refused. A suggestion is made only once.
    ruled = _not_within(plan.findings, [*chosen, *reviewed])
    return replace(plan, findings=[*chosen, *_not_within(reviewed, [*chosen, *ruled]), *ruled])


def _not_within(findings: Sequence[Finding], others: Sequence[Finding]) -> list[Finding]:
    """Without the suggestions whose pieces are all in `others`."""
    taken = {piece for finding in others for piece in finding.pieces}
    return [
        finding
        for finding in findings
        if finding.strength is Strength.SURE or not taken.issuperset(finding.pieces)
    ]


def as_choice(finding: Finding) -> Finding:
    return replace(finding, strength=Strength.CHOSEN)


def sure_pieces(findings: Iterable[Finding]) -> set[Piece]:
    return {piece for one in findings if one.strength is Strength.SURE for piece in one.pieces}


def is_a_whole_file(finding: Finding) -> bool:
    file = finding.pieces[0].file
    return len(finding.pieces) == len(file.pieces) and set(finding.pieces) == set(file.pieces)


def is_a_pick(finding: Finding) -> bool:
    return finding.rule.partition(":")[0] == REVIEW


def name_of(finding: Finding) -> str:
    """What names it to --drop and --keep in another call."""
    first = finding.pieces[0]
    if len(finding.pieces) > 1 and is_a_whole_file(finding):
        return first.file.id
    # Without the pick, another call might not cut these very pieces.
    if (is_a_pick(finding) or not finding.rule) and first.added:
        return place_of(finding)
    return first.id


def place_of(finding: Finding) -> str:
    """Such as "calc.py:2-4,9": its lines in its first file."""
    file = finding.pieces[0].file
    lines = sorted(line for piece in finding.pieces if piece.file is file for line in piece.added)
    spans: list[list[int]] = []
    for line in lines:
        between = file.change.new_lines[spans[-1][1] + 1 : line] if spans else None
        if between is not None and not b"".join(between).strip():
            spans[-1][1] = line
        else:
            spans.append([line, line])
    names = [f"{first + 1}-{last + 1}" for first, last in spans]
    return f"{file.change.path}:{','.join(names)}" if names else file.change.path


def _from_here(branch: Branch, path: str) -> list[str]:
    """A path may be given from the top, as reports give it, or from where the user stands."""
    repository = branch.repository
    path = path.removeprefix(f"{repository.root}/")
    return [
        posixpath.normpath(posixpath.join(folder, path)) for folder in ("", repository.subdirectory)
    ]


def _changed_path(branch: Branch, path: str) -> str | None:
    return next((one for one in _from_here(branch, path) if one in branch.changes_by_path), None)


def _checked(branch: Branch, pick: Pick) -> Pick:
    path = _changed_path(branch, pick.path)
    if not path:
        raise TrimError(
            f"{pick.path} is not among the changed files.",
            f"Name one of them: {first_few(list(branch.changes_by_path), 5)}.",
        )
    change = branch.changes_by_path[path]
    added = [hunk.new for hunk in change.hunks if hunk.new]
    places = (_with_slack(lines, change.new_lines) for lines in added)
    overlaps = any(lines.start < pick.last and pick.first <= lines.stop for lines in places)
    if not overlaps or pick.first > pick.last:
        spans = first_few([f"{lines.start + 1}-{lines.stop}" for lines in added], 8)
        raise TrimError(
            f"{path}:{pick.first}-{pick.last} holds no line that the change adds.",
            f"Count lines in the tip, where it adds {spans}." if added else "Name the whole file.",
        )
    return pick._replace(path=path)


def _with_slack(added: range, text: Sequence[bytes]) -> range:
    """Where lines repeat, another diff may show the same insertion higher or lower."""
    up = down = 0
    while up < added.start and text[added.start - up - 1] == text[added.stop - up - 1]:
        up += 1
    while added.stop + down < len(text) and text[added.start + down] == text[added.stop + down]:
        down += 1
    return range(added.start - up, added.stop + down)


def _findings_at(plan: Plan, picks: Sequence[Pick], strength: Strength) -> list[Finding]:
    findings = []
    for pick in sorted(picks):
        pieces = tuple(plan.change.select(LineRange(pick.path, pick.first, pick.last)))
        if not pieces:
            continue  # Blank lines go or stay with their neighbours.
        if strength is Strength.CHOSEN:
            findings.append(Finding("", strength, Reason.CHOSEN, pick.why, pieces))
        else:
            rule = f"{REVIEW}:{pick.kind}" if pick.kind else REVIEW
            why = pick.why or "The review picked it."
            rank = _SURE_PICK_RANK if pick.sure else _PICK_RANK
            findings.append(Finding(rule, strength, Reason.CHOSEN, why, pieces, rank=rank))
    return _without_overlap(findings)


def _findings_named(
    branch: Branch, plan: Plan, findings: Sequence[Finding], name: str
) -> list[Finding]:
    if name == ALL_SUGGESTED:
        return [as_choice(one) for one in findings if one.strength is Strength.SUGGESTED]
    if name.partition(":")[0] == REVIEW or any(rule.id == name for rule in plan.rules):
        return [
            as_choice(one) for one in findings if name in (one.rule, one.rule.partition(":")[0])
        ]
    for finding in findings:
        if name == name_of(finding):
            return [as_choice(finding)]
    pieces = plan.change.find(name)
    if pieces:
        return [Finding("", Strength.CHOSEN, Reason.CHOSEN, "", tuple(pieces))]
    for path in _from_here(branch, name):
        files = [one for one in plan.change.files if f"{one.change.path}/".startswith(f"{path}/")]
        if files:
            return [
                Finding("", Strength.CHOSEN, Reason.CHOSEN, "", tuple(one.pieces)) for one in files
            ]
    raise TrimError(
        f"--drop {name} names nothing in this change.",
        "Give an id from the report, a rule from `git trim rules`, a changed PATH or "
        f"PATH:FROM-TO, or `{ALL_SUGGESTED}`.",
    )


def _without_overlap(findings: Sequence[Finding]) -> list[Finding]:
    """A piece stays with the first finding that has it, or that has the block around it."""
    pieces_of: dict[Finding, list[Piece]] = {finding: [] for finding in findings}
    owners: dict[Piece | None, Finding] = {}
    for finding in findings:
        for piece in finding.pieces:
            if piece not in owners:
                owners[piece] = owners.get(piece.outer, finding)
                pieces_of[owners[piece]].append(piece)
    return [replace(one, pieces=tuple(pieces)) for one, pieces in pieces_of.items() if pieces]
