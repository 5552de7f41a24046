"""Building a repository from the texts of its files, in one call of git however long the branch."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path

from bench.processes import git

Files = Mapping[str, str | None]  # None deletes the file.


@dataclass(frozen=True)
class Commit:
    message: str
    files: Files  # Those that differ from the commit before.


def difference(old: Mapping[str, str], new: Mapping[str, str]) -> Files:
    return {path: new.get(path) for path in {*old, *new} if old.get(path) != new.get(path)}


def create(repo: Path, base: Files, commits: Iterable[Commit]) -> None:
    """`main` holds the base, and `agent`, checked out, the commits."""
    repo.mkdir(parents=True, exist_ok=True)
    git(repo, "init", "--quiet", "--template=", "--initial-branch=main")
    add_branch(repo, "main", [Commit("Start", base)], parent=None)
    add_branch(repo, "agent", commits)
    git(repo, "checkout", "--quiet", "--force", "agent")


def add_branch(
    repo: Path, name: str, commits: Iterable[Commit], parent: str | None = "main"
) -> None:
    stream = []
    for number, commit in enumerate(commits):
        stream.append(f"commit refs/heads/{name}\n")
        stream.append(f"committer bench <bench@example.invalid> {1735689600 + number} +0000\n")
        stream.append(_data(commit.message))
        if parent and number == 0:
            stream.append(f"from refs/heads/{parent}^0\n")
        for path, text in commit.files.items():
            stream.append(f"D {path}\n" if text is None else f"M 644 inline {path}\n{_data(text)}")
    git(repo, "fast-import", "--quiet", "--force", stdin="".join(stream))


def _data(text: str) -> str:
    return f"data {len(text.encode())}\n{text}\n"
