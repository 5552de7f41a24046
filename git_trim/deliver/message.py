"""The messages of the commits that a trim makes: a squash, or a clean-up on top."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Collection, Sequence

from git_trim.git.span import Commit
from git_trim.report.sections import Entry
from git_trim.report.wording import count
from git_trim.result import Result, Verdict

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
_CONVENTIONAL = re.compile(r"(feat|fix|chore|docs|test|refactor|perf|build|ci|style)(\(.*\))?!?: ")
_CHANGE_ID = "change-id:"
# Such a trailer names the review or a person. Any other may say what the commit does.
_OUTLASTS_THE_WORK = re.compile(r"(?i)change-id:|[\w-]+-by:")
_WEIGHT_OF_A_NEEDED_LINE = 1000
_MOST_LISTED = 50


def squash_message(commits: Sequence[Commit], result: Result, emptied: Collection[str]) -> str:
    """Led by the commit that wrote most of what is needed. The `emptied` ones have no say."""
    if len(commits) == 1:
        return commits[0].message
    texts = _texts_by_rank([commit for commit in commits if commit.id not in emptied], result)
    if not texts:
        kept = [piece for piece in result.pieces if not piece.removed]
        needed_first = sorted(kept or result.pieces, key=lambda p: p.verdict is not Verdict.NEEDED)
        texts = [f"Update {_files([piece.path for piece in needed_first])}"]
    others = "\n".join("* " + text.replace("\n", "\n  ") for text in texts[1:])
    paragraphs = (texts[0], others, "\n".join(_trailers(commits, emptied)))
    lines = "\n\n".join(filter(None, paragraphs)).split("\n")
    return "".join(line.rstrip(" ") + "\n" for line in lines)


def makes_a_claim(commit: Commit) -> bool:
    """Whether its message may close an issue, or has a trailer about its work."""
    lines = commit.trailers.splitlines()
    return "#" in commit.message or not all(map(_OUTLASTS_THE_WORK.match, lines))


def cleanup_message(commits: Sequence[Commit], paths: Sequence[str], removed: list[Entry]) -> str:
    """It quotes no code, since a forge would act on a `#12` or an `@name` in it."""
    subject = f"Clean up {_files(paths)}"
    if any(_CONVENTIONAL.match(commit.message) for commit in commits):
        subject = f"chore: clean up {_files(paths)}"
    if not removed:
        return f"{subject}\n"
    lines = [subject, "", "Remove:"]
    for entry in removed[:_MOST_LISTED]:
        place = f"{entry.location} in {entry.within}" if entry.within else entry.location
        lines.append(f"- {place} ({entry.kind})")
    if len(removed) > _MOST_LISTED:
        lines.append(f"- and {len(removed) - _MOST_LISTED:,} more")
    return "\n".join(lines) + "\n"


def _texts_by_rank(commits: Sequence[Commit], result: Result) -> list[str]:
    """The messages that say something of what stays: the best, then the others in their order."""
    weights = _weights(result)
    telling = [c for c in commits if not _SAYS_NOTHING.match(c.message.partition("\n")[0])]
    if any(commit.id in weights for commit in commits):  # A log's steps are not commits.
        telling = [commit for commit in telling if weights[commit.id]]
    if not telling:
        return []
    lead = max(telling, key=lambda c: (not _ABOUT_THE_STRUGGLE.match(c.message), weights[c.id]))
    return list(dict.fromkeys(_text(commit) for commit in (lead, *telling)))


def _weights(result: Result) -> Counter[str | None]:
    weights: Counter[str | None] = Counter()
    for piece in result.pieces:
        if piece.step and not piece.removed:
            weight = piece.lines or 1
            if piece.verdict is Verdict.NEEDED:
                weight *= _WEIGHT_OF_A_NEEDED_LINE
            weights[result.steps[piece.step - 1].commit] += weight
    return weights


def _text(commit: Commit) -> str:
    return commit.message.strip().removesuffix(commit.trailers.strip()).strip()


def _trailers(commits: Sequence[Commit], emptied: Collection[str]) -> list[str]:
    trailers = []
    for commit in commits:
        for trailer in re.split(r"\n(?!\s)", commit.trailers.strip()):
            if commit.id not in emptied or _OUTLASTS_THE_WORK.match(trailer):
                trailers.append(trailer)
    authors = [f"{c.author_name} <{c.author_email}>" for c in commits if len(c.parents) == 1]
    trailers += [f"Co-authored-by: {author}" for author in authors if author != authors[0]]
    distinct: dict[str, str] = {}
    for trailer in filter(None, trailers):
        key = trailer.lower()
        distinct.setdefault(_CHANGE_ID if key.startswith(_CHANGE_ID) else key, trailer)
    return list(distinct.values())


def _files(paths: Sequence[str]) -> str:
    first, *others = dict.fromkeys(paths)
    name = " ".join(first.split())
    return f"{name} and {count(len(others), 'other file')}" if others else name
