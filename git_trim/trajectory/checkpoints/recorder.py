"""Recording the working tree as a checkpoint, without touching the index or the branch."""

from __future__ import annotations

import os
import stat
import time
from collections import Counter
from contextlib import suppress

from git_trim.errors import TrimError
from git_trim.git.command import LOCATION_VARIABLES, Git
from git_trim.git.snapshot import commit_snapshot, private_index, staged_tree
from git_trim.trajectory.checkpoints.refs import move_ref, private_file
from git_trim.trajectory.checkpoints.storage import (
    AGENT,
    NAMESPACE,
    PERSON,
    START,
    TURN_END,
    UNKNOWN,
    Checkpoint,
    generation_refs,
    read_checkpoints,
)

GENERATION_SIZE = 250
GENERATION_SECONDS = 14 * 24 * 3600
MAX_FILE_BYTES = 4 << 20
MAX_NEW_FILES_IN_A_FOLDER = 1000
_LONGEST_PAUSE_SECONDS = 3600


class Recorder:
    """The worktree around a directory. `Repository` would do, but for what it imports."""

    def __init__(self, directory: str = ".") -> None:
        variables = {k: v for k, v in os.environ.items() if k not in LOCATION_VARIABLES}
        found = Git(directory, variables).attempt(
            *("rev-parse", "--path-format=absolute", "--show-toplevel", "--git-dir"),
            *("--git-common-dir", "--verify", "--quiet", "HEAD"),
        )
        if found.returncode > 1:  # 1: there is no commit yet.
            raise TrimError(
                "There is no working tree here to record.",
                "Run git trim checkpoint inside a checkout.",
                os.fsdecode(found.stderr),
            )
        lines = os.fsdecode(found.stdout).split("\n")
        self.root, self.git_dir, self.common_dir, self.head = lines[:4]
        self.git = Git(self.root, variables | {"GIT_OPTIONAL_LOCKS": "0"})
        self.current, self.previous = generation_refs(self.git_dir, self.common_dir)

    def record(self, checkpoint: Checkpoint) -> bool:
        """Complete and store `checkpoint`. False if it says nothing new."""
        with private_file(self.git_dir, "checkpoint") as index:
            self._snapshot(checkpoint, index)
            while True:  # Only the git of a killed recorder can get in between.
                last = next(iter(read_checkpoints(self.git, "-1", self.current)), None)
                _continue_from(last, checkpoint)
                if _repeats(last, checkpoint):
                    return False
                if self._append(last, checkpoint):
                    break
        if last and last.head and last.head != self.head:
            self._note_commits_since(last.head)
        return True

    def _note_commits_since(self, old_head: str) -> None:
        """This does a post-commit hook's work where there is none."""
        from git_trim.git.repository import Repository
        from git_trim.trajectory.checkpoints.sharing import write_notes

        with suppress(TrimError):  # The checkpoints remain, and a push tries again.
            write_notes(
                Repository(self.root), ["--first-parent", "--max-count=50", "HEAD", f"^{old_head}"]
            )

    def forget(self) -> None:
        with private_file(self.git_dir, "checkpoint"):
            self.git.delete_refs([self.current, self.previous])

    def _snapshot(self, checkpoint: Checkpoint, index: str) -> None:
        git = private_index(self.git, os.path.join(self.git_dir, "index"), index)
        status = git.paths(
            "status", "--porcelain", "-z", "-uall", "--no-renames", "--ignore-submodules=all"
        )
        dirty, left_out = _choose_files(self.root, status)
        # A staged deletion stays one, also if the file is still there and ignored.
        unstaged = {line[3:] for line in status if line[1] != " "}.intersection(dirty)
        if unstaged:
            git.using("-c", "core.safecrlf=false").run(
                *("update-index", "--add", "--remove", "--replace"),
                *("--ignore-skip-worktree-entries", "-z", "--stdin"),
                stdin=os.fsencode("\0".join(sorted(unstaged))),
            )
        checkpoint.dirty, checkpoint.left_out = dirty, left_out
        checkpoint.tree, checkpoint.head = staged_tree(git), self.head
        checkpoint.time = int(time.time())

    def _append(self, last: Checkpoint | None, new: Checkpoint) -> bool:
        if last:
            tip: str | None = last.commit
        else:  # The ref may still hold checkpoints of another version.
            tip = self.git.optional("rev-parse", "--verify", "-q", self.current)
        if last and not _generation_is_over(last, new.time):
            parents = [last.commit]
            new.generation_began = last.generation_began
        else:
            parents = []
            new.generation_began = new.time
            self._retire(tip)
        new.commit = commit_snapshot(self.git, new.tree, new.message(), *parents)
        return move_ref(self.git, self.common_dir, self.current, new.commit, tip)

    def _retire(self, tip: str | None) -> None:
        """Let the oldest generation go, and those of worktrees that were removed."""
        listing = self.git.text("for-each-ref", "--format=%(refname) %(objectname)", NAMESPACE)
        refs = dict(line.split(" ") for line in listing.splitlines())
        if tip:
            move_ref(self.git, self.common_dir, self.previous, tip, refs.get(self.previous))
        orphans = []
        for ref in refs:
            worktree = os.path.dirname(ref.removeprefix(f"{NAMESPACE}/"))
            if worktree != "main" and not os.path.isdir(os.path.join(self.common_dir, worktree)):
                orphans.append(ref)
        self.git.delete_refs(orphans)


def _generation_is_over(last: Checkpoint, now: int) -> bool:
    return last.number % GENERATION_SIZE == 0 or now - last.generation_began >= GENERATION_SECONDS


def _choose_files(root: str, status: list[str]) -> tuple[list[str], list[str]]:
    """What to snapshot and what not: data and dependencies would swell the repository."""
    new_files = Counter(_top_folder(line[3:]) for line in status if line.startswith("??"))
    crowded = {folder for folder, files in new_files.items() if files > MAX_NEW_FILES_IN_A_FOLDER}
    chosen = set()
    left_out = set(crowded)
    for line in status:
        state, path = line[:2], line[3:]
        if state == "??" and _top_folder(path) in crowded:
            continue
        is_conflicted = "U" in state or state in ("AA", "DD")  # Left as it is, it stops write-tree.
        if is_conflicted or _is_fit(os.path.join(root, path)):
            chosen.add(path)
        else:
            left_out.add(path)
    return sorted(chosen), sorted(left_out)


def _top_folder(path: str) -> str:
    return path[: path.find("/") + 1]


def _is_fit(path: str) -> bool:
    if path.endswith("/"):  # Another repository.
        return False
    try:
        about = os.lstat(path)
    except (FileNotFoundError, NotADirectoryError):
        return True  # Its deletion is recorded.
    if stat.S_ISREG(about.st_mode):
        return about.st_size <= MAX_FILE_BYTES and os.access(path, os.R_OK)
    return stat.S_ISLNK(about.st_mode) or stat.S_ISDIR(about.st_mode)


def _continue_from(last: Checkpoint | None, new: Checkpoint) -> None:
    """Decide whose work lies between the two."""
    new.number = last.number + 1 if last else 1
    between_turns = last is not None and last.event == TURN_END
    if new.event == START:
        # An interrupted turn has no end, and other tools may work between sessions.
        same_session = last is not None and new.session and last.session == new.session
        new.by = PERSON if same_session and between_turns else UNKNOWN
        return
    new.by = AGENT
    if last is None:
        return
    paused = new.time - last.time > _LONGEST_PAUSE_SECONDS
    if not (new.session or between_turns or paused):
        new.session = last.session  # The agent itself asks, in the middle of its turn.
    new.first = between_turns or last.session != new.session
    if not new.session and (paused or last.head != new.head):
        new.first = True  # No hook says when the work began.


def _repeats(last: Checkpoint | None, new: Checkpoint) -> bool:
    says_more = new.first or new.command or new.title or new.event in (START, TURN_END)
    return last is not None and not says_more and (last.tree, last.head) == (new.tree, new.head)
