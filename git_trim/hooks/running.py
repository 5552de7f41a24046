"""Deciding whether a git hook has anything to judge, before anything heavy is imported."""

from __future__ import annotations

import os
import sys
from fnmatch import fnmatchcase

from git_trim.errors import TrimError
from git_trim.git.repository import Repository
from git_trim.hooks.framework import leave_hook_environment
from git_trim.hooks.pushes import Push, read_pushes, unpublished_base

TYPE_CHECKING = False
if TYPE_CHECKING:
    from git_trim.hooks.gate import Gate
    from git_trim.settings import Settings


def say(text: str) -> None:
    print(f"git trim: {text}", file=sys.stderr)


def run_hook(hook: str, arguments: list[str], push_notes: bool) -> bool:
    """Whether git may go on."""
    if hook == "pre-push":
        return _pre_push(arguments, push_notes)
    repository = Repository()
    if any((repository.git_dir / name).exists() for name in ("rebase-merge", "rebase-apply")):
        return True  # Git would wait for us at every commit that it replays.
    if hook == "post-commit":
        _post_commit(repository)
        return True
    return _pre_commit(repository)


def _pre_commit(repository: Repository) -> bool:
    branch = repository.branch
    if branch and repository.is_default_branch(branch):
        return True
    staged = repository.git.using(GIT_INDEX_FILE=str(repository.index))
    # Anything but 1 means no change, or no commit to measure from.
    if staged.attempt("diff-index", "--cached", "--quiet", "HEAD", "--").returncode != 1:
        return True
    settings = _load_settings(repository)
    if not _is_chosen(settings, branch):
        return True
    from git_trim.deliver.refusals import unfinished_operation

    # What a merge or a cherry-pick stages is not new work.
    return bool(unfinished_operation(repository)) or _gate(repository, settings).commit()


def _pre_push(arguments: list[str], push_notes: bool) -> bool:
    pushes = read_pushes(from_git=bool(arguments))
    if not pushes:
        return True
    repository = Repository()
    gate, may_go_on = None, True
    judged = set()
    for push in pushes:
        branch = push.branch(repository)
        if push.commit in judged or repository.is_default_branch(branch or push.remote_ref):
            continue
        try:
            settings = _load_settings(repository)
            if _is_chosen(settings, branch, push.remote_ref) and (
                base := unpublished_base(repository, push)
            ):
                judged.add(push.commit)
                gate = gate or _gate(repository, settings)
                may_go_on &= gate.push(base, push, branch)
        except TrimError as error:  # Slop in another branch must still stop the push.
            say(f"not checked: {error}")
    if may_go_on and push_notes:
        remote = arguments[-1] if arguments else os.environ.get("PRE_COMMIT_REMOTE_URL", "origin")
        _push_notes(repository, remote, pushes)
    return may_go_on


def _post_commit(repository: Repository) -> None:
    from git_trim.trajectory.checkpoints.checkpoints import generation_refs

    if repository.resolve(generation_refs(str(repository.git_dir), str(repository.common_dir))[0]):
        from git_trim.trajectory.checkpoints.sharing import write_notes

        write_notes(repository, ["--no-walk", "HEAD"])


def _push_notes(repository: Repository, remote: str, pushes: list[Push]) -> None:
    from git_trim.trajectory.checkpoints.sharing import push_notes

    old = [f"^{repository.default_branch}"] if repository.default_branch else []
    try:
        push_notes(repository, remote, [*(push.commit for push in pushes), *old])
    except TrimError as error:
        say(f"the notes were not pushed: {error}")


def _load_settings(repository: Repository) -> Settings:
    from git_trim.settings import load_settings

    return load_settings(repository.root)


def _is_chosen(settings: Settings, *refs: str | None) -> bool:
    names = [ref.removeprefix("refs/heads/") for ref in refs if ref]
    return not settings.branches or any(
        fnmatchcase(name, pattern) for name in names for pattern in settings.branches
    )


def _gate(repository: Repository, settings: Settings) -> Gate:
    from git_trim.hooks.gate import Gate

    leave_hook_environment()
    return Gate(repository, settings)
