"""The user's repository, as the git command describes it."""

from __future__ import annotations

import os
from collections.abc import Callable
from functools import cached_property
from pathlib import Path

from git_trim.errors import TrimError
from git_trim.git.command import LOCATION_VARIABLES, NO_HOOKS, Git

_USUAL_DEFAULT_BRANCHES = ("main", "master", "trunk", "develop")
_LARGE_INDEX_BYTES = 200_000  # Some 2,000 files.


class Repository:
    def __init__(self, start: str | Path | None = None) -> None:
        """Open the repository around `start`. Without one, a hook's variables count too."""
        variables = {k: v for k, v in os.environ.items() if k not in LOCATION_VARIABLES}
        found = Git(start or ".", os.environ if start is None else variables).attempt(
            *("rev-parse", "--path-format=absolute", "--show-toplevel", "--git-dir"),
            *("--git-common-dir", "--git-path", "objects", "--git-path", "index"),
            *("--show-object-format", "--show-prefix"),
        )
        if found.returncode:
            raise TrimError(
                "This is not a git working tree that git will open.",
                "Run git trim inside the checkout that holds the branch.",
                os.fsdecode(found.stderr),
            )
        *places, self.object_format, prefix, _ = os.fsdecode(found.stdout).split("\n")
        self.root, self.git_dir, self.common_dir, self.objects, self.index = map(Path, places)
        self.subdirectory = prefix.rstrip("/")
        variables |= {"GIT_DIR": str(self.git_dir), "GIT_WORK_TREE": str(self.root)}
        # Optional locks would let a mere `git status` rewrite the user's index.
        self.git = Git(self.root, variables | {"GIT_OPTIONAL_LOCKS": "0"})

    @property
    def is_large(self) -> bool:
        return self.index.exists() and self.index.stat().st_size > _LARGE_INDEX_BYTES

    @cached_property
    def is_writable(self) -> bool:
        """An agent's sandbox may make .git read-only. Some kinds show it only to a real write."""
        import tempfile

        try:
            for folder in {self.git_dir, self.objects}:
                tempfile.NamedTemporaryFile(dir=folder, prefix="tmp_trim_").close()
        except OSError:
            return False
        return True

    @cached_property
    def branch(self) -> str | None:
        """The checked-out branch's full name."""
        return self.git.optional("symbolic-ref", "--quiet", "HEAD")

    @cached_property
    def default_branch(self) -> str | None:
        """The remote's default branch if there is one, else the usual local one: a full name."""
        listing = self.git.text(
            "for-each-ref",
            "--format=%(refname) %(symref)",
            *(f"refs/remotes/*/{name}" for name in ("HEAD", *_USUAL_DEFAULT_BRANCHES)),
            *(f"refs/heads/{name}" for name in _USUAL_DEFAULT_BRANCHES),
        )
        targets = dict(line.split(" ") for line in listing.splitlines())
        remotes = {ref.split("/")[2] for ref in targets if ref.startswith("refs/remotes/")}
        for remote in sorted(remotes, key=lambda name: (name != "origin", name)):
            for name in ("HEAD", *_USUAL_DEFAULT_BRANCHES):
                ref = f"refs/remotes/{remote}/{name}"
                if ref in targets:
                    return targets[ref] or ref
        for name in _USUAL_DEFAULT_BRANCHES:
            if f"refs/heads/{name}" in targets:
                return f"refs/heads/{name}"
        return None

    def is_default_branch(self, branch: str) -> bool:
        """Whether `branch`, a full name under refs/heads/, is the default branch."""
        default = self.default_branch or ""
        if default.startswith("refs/remotes/"):
            default = "refs/heads/" + default.split("/", 3)[3]
        return branch == default

    def resolve(self, revision: str) -> str | None:
        return self.git.optional(
            "rev-parse", "--verify", "--quiet", "--end-of-options", f"{revision}^{{commit}}"
        )

    def is_set(self, setting: str) -> bool:
        """Whether a boolean in git's config is true."""
        return self.git.optional("config", "--type=bool", setting) == "true"

    def keep(self, ref: str, commit: str) -> None:
        """Point one of our own refs at a commit. The user's hooks are not for these."""
        self.git.locking.using(*NO_HOOKS).run("update-ref", ref, commit)


def short_name(ref: str) -> str:
    return ref.removeprefix("refs/heads/").removeprefix("refs/remotes/")


def files_as_of(repository: Repository, revision: str) -> Callable[[str | Path], bytes | None]:
    """A reader of the files that would be on disk if `revision` were checked out.

    As in a switch of branches, a file on which the two commits agree stays as it is on disk, so
    that settings which the user has not committed still count.
    """
    commit = repository.resolve(revision)
    if commit is None:
        raise TrimError(f"'{revision}' names no commit in this repository.", "Check the spelling.")
    git = repository.git

    def read(path: str | Path) -> bytes | None:
        file = repository.root / path
        name = file.relative_to(repository.root).as_posix()
        blob = git.optional("rev-parse", "--verify", "--quiet", f"{commit}:{name}")
        if blob == git.optional("rev-parse", "--verify", "--quiet", f"HEAD:{name}"):
            return file.read_bytes() if file.is_file() else None
        return git.run("cat-file", "blob", blob) if blob else None

    return read
