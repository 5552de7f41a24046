"""The message of the squashed commit."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Sequence

from git_trim.git.span import Commit
from git_trim.result import PieceResult, StepResult, Verdict

_SAYS_NOTHING = re.compile(
    r"(?i)^\W*(wip|checkpoint|step|snapshot|auto.?(save|commit)|save|update|changes?|fix(es)?|tmp|"
    r"temp|progress|more|attempt|iteration|turn|commit|edit|clean ?up)?[\W\d]*$|"
    r"^(fixup|squash|amend)! |^Merge |^(wip|checkpoint)\W+[\d:T -]+Z?$"
)
# Such a subject tells of the step, not of the change.
_ABOUT_THE_STRUGGLE = re.compile(
    r"(?i)(\w+(\(.*\))?: )?(try|attempt|maybe|another|oops|undo|back out|address review|"
    r"(fix|make) (the |failing )*(tests?|lint|ci|build|typo|it)( pass| work)?(?=\.?(\n|$)))\b"
)
_TRAILER = re.compile(r"[A-Za-z][\w-]*: \S.*|\(cherry picked from .*|\s+\S.*")
_ONE_PER_COMMIT = ("change-id:",)


def squash_message(
    commits: Sequence[Commit], steps: Sequence[StepResult], pieces: Sequence[PieceResult]
) -> str:
    """Led by the commit that wrote most of what is needed; with every trailer."""
    if len(commits) == 1:
        return commits[0].message
    kept = [piece for piece in pieces if not piece.removed]
    weights: Counter[str | None] = Counter()
    for piece in kept:
        commit = steps[piece.step - 1].commit if piece.step else None
        weights[commit] += (piece.lines or 1) * (1000 if piece.verdict is Verdict.NEEDED else 1)
    follows_commits = any(commit.id in weights for commit in commits)
    parts = {commit.id: _split(commit.message) for commit in commits}
    telling = [
        commit.id
        for commit in commits
        if not _SAYS_NOTHING.match(commit.message.partition("\n")[0])
        and (weights[commit.id] or not follows_commits)
    ]
    lead = max(
        telling,
        key=lambda one: (not _ABOUT_THE_STRUGGLE.match(parts[one][0]), weights[one]),
        default=None,
    )
    paragraphs = [parts[lead][0] if lead else _describe(kept or pieces)]
    others = dict.fromkeys(parts[one][0] for one in telling if parts[one][0] != paragraphs[0])
    paragraphs.append("\n".join("* " + text.replace("\n", "\n  ") for text in others))
    trailers = [trailer for _, found in parts.values() for trailer in found]
    authors = [f"{c.author_name} <{c.author_email}>" for c in commits if len(c.parents) == 1]
    trailers += [f"Co-authored-by: {author}" for author in authors if author != authors[0]]
    paragraphs.append("\n".join(_distinct(trailers)))
    return re.sub(r"(?m) +$", "", "\n\n".join(filter(None, paragraphs))) + "\n"


def _split(message: str) -> tuple[str, list[str]]:
    """The text, and the trailers of its last paragraph."""
    text, _, last = message.strip().rpartition("\n\n")
    if text and all(map(_TRAILER.fullmatch, last.splitlines())) and not last[0].isspace():
        return text, re.split(r"\n(?!\s)", last)
    return message.strip(), []


def _distinct(trailers: list[str]) -> list[str]:
    found: dict[str, str] = {}
    for trailer in trailers:
        lowered = trailer.lower()
        found.setdefault(next(filter(lowered.startswith, _ONE_PER_COMMIT), lowered), trailer)
    return list(found.values())


def _describe(pieces: Sequence[PieceResult]) -> str:
    ranked = sorted(pieces, key=lambda piece: piece.verdict is not Verdict.NEEDED)
    first, *others = dict.fromkeys(piece.path for piece in ranked)
    more = f" and {len(others)} other file{'s' * (len(others) > 1)}" if others else ""
    return f"Update {' '.join(first.split())}{more}"
