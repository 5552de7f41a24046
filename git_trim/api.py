"""The Python interface."""

from __future__ import annotations

import os
import tempfile
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from git_trim.deliver import Delivery
from git_trim.environment import Answer, Candidate, Command, Environment, Outcome, Worker
from git_trim.errors import TrimError
from git_trim.folders import cache_for, remove_unless_in_use
from git_trim.git.command import NO_HOOKS, Git
from git_trim.git.repository import Repository
from git_trim.git.snapshot import commit_snapshot
from git_trim.git.store import FILE, Entry, Store
from git_trim.result import Result
from git_trim.settings import Settings, load_settings
from git_trim.trim import run_trim

Files = dict[str, str]


def trim(
    repo: str | Path = ".",
    range: str | None = None,
    *,
    apply: bool = False,
    branch: str | None = None,
    output: str | Path | None = None,
    force: bool = False,
    message: str | None = None,
    **settings: Any,
) -> Result:
    """Do what `git trim RANGE` does in `repo`. Other keywords are the settings, by name."""
    repository = Repository(repo)
    chosen = load_settings(repository.root).overridden(settings, "the call to trim()")
    return run_trim(repository, range, chosen, Delivery(apply, branch, output, force, message))


class Edit(NamedTuple):
    """In `path`, `before` became `after`. None stands for a file that is not there."""

    path: str
    before: str | None
    after: str | None


class Minimized(NamedTuple):
    files: Files  # Every file of the result.
    result: Result  # Its commits are gone; its patches and pieces remain.


def minimize(
    steps: Sequence[Sequence[Edit | tuple[str, str | None, str | None]]],
    environment: Environment | str | Callable[[Files], bool | None],
    *,
    files: Mapping[str, str] | None = None,
    **settings: Any,
) -> Minimized:
    """Trim a caller's own edits, with no repository of theirs.

    A file starts as `files` has it, else as its first edit's `before`. The environment may be a
    function of a candidate's files that returns True, False or, if it cannot tell, None.
    """
    edits = [[Edit(*edit) for edit in step] for step in steps]
    first = {edit.path: edit.before for step in edits[::-1] for edit in step[::-1]}
    state = {path: text for path, text in first.items() if text is not None} | dict(files or {})
    with tempfile.TemporaryDirectory() as folder:
        Git(folder).run("init", "--quiet", "--template=", "--object-format=sha1", "work")
        repository = Repository(Path(folder, "work"))
        store = Store(repository, Path(folder, "store"))
        base = head = _commit(store, state, "Base")
        for number, step in enumerate(edits, 1):
            for edit in step:
                _apply(edit, state)
            head = _commit(store, state, f"Step {number}", head)
        store.export(head, store.empty_tree)
        repository.git.using(*NO_HOOKS).run("update-ref", "--no-deref", "HEAD", head)
        if callable(environment):
            environment = _FunctionEnvironment(environment, store.empty_tree)
        chosen = Settings().overridden({**settings, "env": environment}, "the call to minimize()")
        try:
            result = run_trim(repository, f"{base}..{head}", chosen)
        finally:
            remove_unless_in_use(cache_for(repository.root))
        kept = store.differences(store.empty_tree, result.commit)
        return Minimized({p: os.fsdecode(store.read(e.object_id)) for p, _, e in kept if e}, result)


def _apply(edit: Edit, state: Files) -> None:
    if {"", ".", "..", ".git"} & set(edit.path.split("/")):
        raise TrimError(f"'{edit.path}' is not a path inside a project.", "Give a relative path.")
    text = state.pop(edit.path, "")
    if edit.after is None:
        return
    if edit.before is None or edit.before == text:
        state[edit.path] = edit.after
    elif edit.before and text.count(edit.before) == 1:
        state[edit.path] = text.replace(edit.before, edit.after)
    else:
        raise TrimError(
            f"An edit's `before` is in {edit.path} {text.count(edit.before)} times.",
            "Give the whole file, or a part that occurs once.",
        )


def _commit(store: Store, state: Files, message: str, *parents: str) -> str:
    entries = {
        path: Entry(FILE, store.write_blob(os.fsencode(text))) for path, text in state.items()
    }
    return commit_snapshot(store.git, store.edit_tree(store.empty_tree, entries), message, *parents)


class _FunctionEnvironment(Environment, Worker):
    name = "function"
    runs_commands = False
    default_jobs = 1  # A caller's function need not be safe in threads.

    def __init__(self, passes: Callable[[Files], bool | None], empty_tree: str) -> None:
        super().__init__()
        self._passes = passes
        self._empty_tree = empty_tree
        self._files: Files = {}

    def worker(self) -> Worker:
        return _FunctionEnvironment(self._passes, self._empty_tree)

    def load(self, candidate: Candidate, fresh: bool) -> None:
        files = candidate.changes(self._empty_tree)
        self._files = {file.path: os.fsdecode(candidate.read(file)) for file in files}

    def run(self, command: Command) -> Outcome:
        passed = self._passes(self._files)
        return Outcome(
            Answer.UNDECIDED if passed is None else Answer.PASS if passed else Answer.FAIL
        )
