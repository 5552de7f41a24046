"""Deciding whether a git hook has anything to judge, before anything heavy is imported."""

from __future__ import annotations

import os
from fnmatch import fnmatchcase

from git_trim.errors import TrimError
from git_trim.git.repository import Repository, files_as_of, short_name
from git_trim.hooks import say
from git_trim.hooks.pushes import Push, read_pushes, unpublished_base

TYPE_CHECKING = False
if TYPE_CHECKING:
    from git_trim.settings import Settings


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
    from git_trim.deliver.refusals import unfinished_operation
    from git_trim.settings import load_settings

    settings = load_settings(repository.root)
    # What a merge or a cherry-pick stages is not new work.
    if not _is_chosen(settings, branch) or unfinished_operation(repository):
        return True
    from git_trim.hooks.gate import Gate

    return Gate(repository, "commit").commit(settings)


def _pre_push(arguments: list[str], push_notes: bool) -> bool:
    pushes = read_pushes(from_git=bool(arguments))
    if not pushes:
        return True
    repository = Repository()
    may_go_on = _judge_pushes(repository, pushes)
    if may_go_on and push_notes:
        remote = arguments[-1] if arguments else os.environ.get("PRE_COMMIT_REMOTE_URL", "origin")
        _push_notes(repository, remote, pushes)
    return may_go_on


def _judge_pushes(repository: Repository, pushes: list[Push]) -> bool:
    gate, may_go_on = None, True
    judged = set()
    for push in pushes:
        branch = push.branch(repository)
        if push.commit in judged or repository.is_default_branch(branch or push.remote_ref):
            continue
        try:
            settings = _settings_of(repository, push.commit)
            if not _is_chosen(settings, branch, push.remote_ref):
                continue
            base = unpublished_base(repository, push)
            if base is None:
                continue
            from git_trim.hooks.gate import Gate

            judged.add(push.commit)
            gate = gate or Gate(repository, "push")
            if not gate.push(base, push, settings):
                may_go_on = False
        except TrimError as error:  # Slop in another branch must still stop the push.
            say(f"not checked: {error}")
    return may_go_on


def _settings_of(repository: Repository, commit: str) -> Settings:
    """Someone else's branch may be checked out, and its commands must not run for this one."""
    from dataclasses import replace

    from git_trim.settings import load_settings

    if repository.resolve("HEAD") == commit:
        return load_settings(repository.root)
    settings = load_settings(repository.root, files_as_of(repository, commit))
    return replace(settings, settings_from=commit)


def _post_commit(repository: Repository) -> None:
    from git_trim.trajectory.checkpoints.storage import generation_refs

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


def _is_chosen(settings: Settings, *refs: str | None) -> bool:
    if not settings.branches:
        return True
    names = [short_name(ref) for ref in refs if ref]
    return any(fnmatchcase(name, pattern) for name in names for pattern in settings.branches)
