"""When a rewrite must not be tried."""

from __future__ import annotations

import re
from pathlib import Path

from git_trim.errors import TrimError
from git_trim.git.repository import Repository, short_name
from git_trim.git.span import Source, Span, read_commits

_OPERATIONS = {
    "rebase-merge": "rebase",
    "rebase-apply": "rebase",
    "MERGE_HEAD": "merge",
    "CHERRY_PICK_HEAD": "cherry-pick",
    "REVERT_HEAD": "revert",
    "BISECT_LOG": "bisect",
}
_AGENT = re.compile(
    r"(?i)\[bot\]|\(aider\)|noreply@(anthropic|openai)\.com|cursoragent@|@aider\.chat|"
    r"openhands@|\+copilot@|^(claude|codex|copilot|gemini|openhands|swe-agent)( code| cli)? <"
)


def refusal_to_apply(
    repository: Repository, span: Span, form: str, force: bool = False
) -> TrimError | None:
    error = unfinished_operation(repository)
    if error:
        return error
    if span.source is Source.PATCH:
        return TrimError(
            "A submitted patch is on no branch, so there is nothing to rewrite.",
            "Use --branch NAME or --output FILE.",
        )
    if span.source is not Source.WORKTREE and not repository.is_writable:
        return read_only("--apply")
    if span.source is not Source.COMMITS:
        return None
    if span.branch is None and (repository.branch or repository.resolve("HEAD") != span.head):
        return TrimError(
            "The range does not end at a local branch, so there is nothing to rewrite.",
            "End it at a branch, or use --branch NAME.",
        )
    error = checked_out_elsewhere(repository, span.branch or "HEAD")
    if error or force:
        return error
    if span.branch and repository.is_default_branch(span.branch):
        return TrimError(
            f"{short_name(span.branch)} is the default branch.",
            "Pass --force to change it anyway, or use --branch NAME.",
        )
    others = [] if form == "cleanup" else _other_authors(repository, span)
    if others:
        return TrimError(
            f"The range has commits by {', '.join(others[:3])}.",
            "Use --commits cleanup or --branch NAME, or pass --force to rewrite them anyway.",
        )
    return None


def read_only(action: str) -> TrimError:
    return TrimError(
        f"The repository is read-only here, and {action} must write to it.",
        "Run it where .git can be written. Meanwhile --output FILE and --worktree --apply work.",
    )


def unfinished_operation(repository: Repository) -> TrimError | None:
    refs_are_files = not (repository.common_dir / "reftable").exists()
    for marker, operation in _OPERATIONS.items():
        is_a_ref = not refs_are_files and marker.endswith("_HEAD") and repository.resolve(marker)
        if is_a_ref or (repository.git_dir / marker).exists():
            way_out = "reset" if operation == "bisect" else "--abort"
            return TrimError(
                f"A {operation} is in progress.",
                f"Finish it, or run `git {operation} {way_out}`. Meanwhile --branch NAME works.",
            )
    return None


def checked_out_elsewhere(repository: Repository, ref: str) -> TrimError | None:
    if ref in ("HEAD", repository.branch):
        return None
    place = repository.git.text("for-each-ref", "--format=%(worktreepath)", ref)
    if not place or not Path(place).exists():
        return None
    return TrimError(f"{short_name(ref)} is checked out in {place}.", "Run git trim there.")


def _other_authors(repository: Repository, span: Span) -> list[str]:
    identity = repository.git.text("var", "GIT_AUTHOR_IDENT")
    name, _, rest = identity.partition(" <")
    email = rest.partition(">")[0].lower()
    commits = read_commits(repository, "--no-merges", f"{span.base}..{span.head}")
    authors = {
        f"{commit.author_name} <{commit.author_email}>"
        for commit in commits
        if commit.author_email.lower() != email and commit.author_name != name
    }
    return sorted(author for author in authors if not _AGENT.search(author))
