"""The `formatter` setting: tidying what a removal leaves behind, and nothing else.

The command runs in a scratch checkout, where it finds the project's own configuration. It runs on
the tip first, to learn which lines it would have changed anyway. Those stay as they are.
"""

from __future__ import annotations

import os
import shlex
import subprocess
import sys
import threading
from pathlib import Path

from git_trim.branch import Branch
from git_trim.deliver.edits import Lines, Replacement, Step, diff, edited
from git_trim.errors import TrimError
from git_trim.git.command import NO_HOOKS, clean_variables
from git_trim.git.store import Entry, Store, split_lines

_SECONDS = 300
_CANNOT_START = (126, 127)  # The shell's exit statuses.
_INSTALLED_TOOLS = ("node_modules", ".venv", "venv")
_ONE_AT_A_TIME = threading.Lock()  # All candidates of a call share the checkout.


def formatted(branch: Branch, tree: str, command: str) -> str:
    """`tree`, with the files in which it differs from the head passed through `command`."""
    store, head = branch.store, branch.span.head
    files = {}
    for path, old, new in store.differences(head, tree):
        is_as_in_base = new == store.entry(branch.span.base, path)
        if old and new and old.is_file and new.is_file and not is_as_in_base:
            files[path] = old, new
    if not files:
        return tree
    with _ONE_AT_A_TIME:
        checkout = _Checkout(store, store.directory / "formatting", command)
        tidy_tip = checkout.format(head, list(files))
        tidy_result = checkout.format(tree, list(files))
    edits = {}
    for path, (old, new) in files.items():
        versions = (old.object_id, tidy_tip[path], new.object_id, tidy_result[path])
        lines = _only_what_the_removal_caused(*(split_lines(store.read(v)) for v in versions))
        edits[path] = Entry(new.mode, store.write_blob(b"".join(lines)))
    return store.edit_tree(tree, edits)


def _only_what_the_removal_caused(
    tip: Lines, tidy_tip: Lines, result: Lines, tidy_result: Lines
) -> list[bytes]:
    removal = Step(tip, result, set)
    untidy = [hunk.old for hunk in diff(tip, tidy_tip)]
    edits = []
    for hunk in diff(result, tidy_result):
        if hunk.old:
            lines = removal.sources_of(hunk.old)
            was_untidy = any(lines.intersection(place) for place in untidy)
        else:
            position = removal.old_position(hunk.old.start)
            was_untidy = any(place.start <= position <= place.stop for place in untidy)
        if not was_untidy:
            text = tuple(tidy_result[hunk.new.start : hunk.new.stop])
            edits.append(Replacement(hunk.old, text, restores=False))
    return edited(result, edits)


class _Checkout:
    def __init__(self, store: Store, folder: Path, command: str) -> None:
        self._top = folder / "tree"
        self._top.mkdir(parents=True, exist_ok=True)
        self._command = command
        self._users_top = store.repository.root
        settings = ("core.sparseCheckout=false", "core.splitIndex=false", "core.fsmonitor=false")
        options = [word for setting in settings for word in ("-c", setting)]
        self._git = store.git.using(
            *NO_HOOKS,
            *options,
            *("-C", str(self._top)),
            GIT_WORK_TREE=str(self._top),
            GIT_INDEX_FILE=str(folder / "index"),
            GIT_LFS_SKIP_SMUDGE="1",
        )

    def format(self, tree: str, paths: list[str]) -> dict[str, str]:
        """The blob of each path once the command has run."""
        self._git.run("read-tree", "--reset", "-u", "--no-recurse-submodules", tree)
        for name in _INSTALLED_TOOLS:
            if (self._users_top / name).is_dir() and not os.path.lexists(self._top / name):
                (self._top / name).symlink_to(self._users_top / name)
        arguments = [f"./{path}" for path in paths]
        done = self._run(f"{self._command} {shlex.join(arguments)}")
        if done.returncode:
            # Some, such as `cargo fmt`, take no paths; others refuse a file of another language.
            without_paths = self._run(self._command)
            if without_paths.returncode:
                self._complain(done)
        blobs = self._git.text("hash-object", "-w", "--", *arguments).split()
        return dict(zip(paths, blobs, strict=True))

    def _run(self, line: str) -> subprocess.CompletedProcess[bytes]:
        try:
            return subprocess.run(
                ("sh", "-c", line.replace(f"{self._users_top}/", f"{self._top}/")),
                cwd=self._top,
                env=clean_variables(),
                stdin=subprocess.DEVNULL,
                stdout=subprocess.PIPE,
                stderr=subprocess.STDOUT,
                timeout=_SECONDS,
            )
        except subprocess.TimeoutExpired:
            raise TrimError(
                f"The formatter did not end in {_SECONDS} s.",
                "Correct `formatter` in the settings.",
            ) from None

    def _complain(self, done: subprocess.CompletedProcess[bytes]) -> None:
        """One file that it cannot read is no reason to give up the trim, or the other files."""
        output = done.stdout.decode(errors="replace")
        if done.returncode in _CANNOT_START:
            raise TrimError(
                "The formatter could not be started.",
                "Correct `formatter` in the settings.",
                output,
            )
        print(f"git trim: the formatter ended with status {done.returncode}.", file=sys.stderr)
