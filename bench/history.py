"""`--commits keep`: its speed beside git's own rebase, and how it fares on real branches.

    python -m bench.history speed
    python -m bench.history real CLONES [TEXT...]

`real` drops each clean-up's key from its branch; none of their code runs. GIT_TRIM_DATA names the
folder that holds changes/, and CLONES holds each repository as OWNER+NAME.
"""

from __future__ import annotations

import argparse
import json
import resource
import sys
import tempfile
import time
from collections import Counter
from collections.abc import Callable
from pathlib import Path
from statistics import median

import git_trim
from bench.options import data_folder
from bench.processes import git, run
from bench.repositories import Commit, create
from bench.tables import Table, Targets
from git_trim.branch import open_branch
from git_trim.deliver import Delivery
from git_trim.deliver.edits import has_words
from git_trim.deliver.handover import deliver
from git_trim.git.changes import read_changes
from git_trim.git.repository import Repository
from git_trim.git.store import FILE, Entry, Store
from git_trim.preview import preview
from git_trim.settings import Settings

_COMMITS = 100
_EDITED_FILES = 20
_SIZES = (200, 5_000, 50_000)
_REPEATS = 3
_DEBUG = '    print("DEBUG", value)\n'


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("part", choices=("speed", "real"))
    parser.add_argument("clones", type=Path, nargs="?")
    parser.add_argument("only", nargs="*", metavar="TEXT", help="only the cases named like this")
    arguments, targets = parser.parse_args(), Targets()
    if arguments.part == "speed":
        _speed(targets)
    elif arguments.clones:
        _real(arguments.clones, arguments.only, targets)
    else:
        parser.error("`real` needs CLONES")
    return targets.print()


def _speed(targets: Targets) -> None:
    title = f"Rewriting {_COMMITS} commits: seconds, median of {_REPEATS}"
    table = Table(title, files=7, keep=7, rebase=7, keep_cpu=8, rebase_cpu=10)
    for size in _SIZES:
        with tempfile.TemporaryDirectory() as folder:
            repo = Path(folder, "repo")
            result = _long_branch(repo, size)
            ours, theirs = [], []
            for _ in range(_REPEATS):
                ours.append(_time_keep(repo, result))
                run("git-trim-slop", "undo", cwd=repo)
                theirs.append(_timed(lambda: git(repo, "rebase", "-q", "--force-rebase", "main")))  # noqa: B023
        (wall, cpu), (their_wall, their_cpu) = _medians(ours), _medians(theirs)
        table.row(size, wall, their_wall, cpu, their_cpu)
        targets.ratio(f"{size:,} files: keep against rebase, CPU", cpu, their_cpu, 0.25)


def _long_branch(repo: Path, size: int) -> dict[str, str]:
    """Every commit adds a function with a debug line. Returns the files without those lines."""
    files = {f"package{n // 100}/module{n}.py": f"VALUE = {n}\n" for n in range(size)}
    edited = list(files)[:: size // _EDITED_FILES]
    for path in edited:
        files[path] = "".join(
            f"def old{n}(value):\n    return value + {n}\n\n\n" for n in range(50)
        )
    base, commits = dict(files), []
    for number in range(_COMMITS):
        path = edited[number % len(edited)]
        files[path] += f"def new{number}(value):\n{_DEBUG}    return value * {number}\n\n\n"
        commits.append(Commit(f"Add new{number}", {path: files[path]}))
    create(repo, base, commits)
    for name, value in (("user.name", "bench"), ("user.email", "bench@example.invalid")):
        git(repo, "config", name, value)
    # Git reads in full any file that is as new as the index.
    run("sh", "-c", "sleep 1 && git update-index --really-refresh", cwd=repo)
    return {path: files[path].replace(_DEBUG, "") for path in edited}


def _time_keep(repo: Path, files: dict[str, str]) -> tuple[float, float]:
    """From the verified tree to the rewritten branch, with its undo record and files."""
    repository, settings = Repository(repo), Settings(commits="keep")
    result = preview(repository, "main", settings)
    with open_branch(repository, "main") as branch:
        store = branch.store
        entries = {p: Entry(FILE, store.write_blob(text.encode())) for p, text in files.items()}
        tree = store.edit_tree(branch.span.head, entries)
        times = _timed(lambda: deliver(branch, result, tree, settings, Delivery(apply=True)))
    patches = git(repo, "log", "--patch", "main..")
    if "DEBUG" in patches or patches.count("\n+def new") != _COMMITS:
        raise SystemExit("The rewrite is wrong.")
    return times


def _timed(work: Callable[[], object]) -> tuple[float, float]:
    def now() -> tuple[float, float]:
        usages = map(resource.getrusage, (resource.RUSAGE_SELF, resource.RUSAGE_CHILDREN))
        return time.perf_counter(), sum(usage.ru_utime + usage.ru_stime for usage in usages)

    start = now()
    work()
    end = now()
    return end[0] - start[0], end[1] - start[1]


def _medians(times: list[tuple[float, float]]) -> tuple[float, float]:
    return median(wall for wall, _ in times), median(cpu for _, cpu in times)


def _real(clones: Path, only: list[str], targets: Targets) -> None:
    columns = {"commits": 7, "after": 5, "removed": 7, "left": 4, "last_commit": 11, "wrong": 5}
    table = Table("Each clean-up's key, dropped", case=-32, **columns)
    totals: Counter[str] = Counter()
    for case in json.loads((data_folder("changes") / "cleanups.json").read_text()):
        if only and not any(text in case["id"] for text in only):
            continue
        with tempfile.TemporaryDirectory() as folder:
            try:
                figures = _keep_without_the_key(case, clones, Path(folder))
            except git_trim.TrimError as error:
                print(f"{case['id']} failed: {error}")
                totals["failed"] += 1
                continue
        table.row(case["id"], *(figures[column] for column in columns))
        totals.update(figures)
    targets.at_most("Cases that fail", totals["failed"], 0)
    targets.at_most("Last trees that are not the result", totals["wrong"], 0)
    trimmed = totals["trimmed"]
    targets.share("Cases with no last commit", trimmed - totals["last_commit"], trimmed, 0.9)
    lines = totals["removed"]
    targets.share("Removed lines that no commit holds", lines - totals["left"], lines, 0.9)


def _keep_without_the_key(case: dict, clones: Path, folder: Path) -> Counter[str]:
    objects = next((clones / case["repo"].replace("/", "+")).glob("**/objects"))
    git(folder, "init", "--quiet", "--template=")
    (folder / ".git/objects/info/alternates").write_text(f"{objects.resolve()}\n")
    git(folder, "update-ref", "HEAD", case["tip"])
    picks = []
    for path, kinds in case["key"].items():
        for span in ",".join(kinds.values()).split(","):
            ends = span.split("-")
            picks.append({"path": path, "from": int(ends[0]), "to": int(ends[-1])})
    (folder / ".git/picks.json").write_text(json.dumps(picks))
    result = git_trim.trim(
        folder,
        f"{case['base']}..{case['tip']}",
        env="dry-run",
        drop_from=folder / ".git/picks.json",
        commits="keep",
    )
    store = Store(Repository(folder), folder / ".git/store")
    commits = git(folder, "rev-list", f"{result.base}..{result.commit}").split()
    figures = Counter(
        commits=int(git(folder, "rev-list", "--count", f"{result.base}..{result.head}")),
        after=len(commits),
    )
    if result.removed:
        figures["trimmed"] = 1
    if any("last commit." in note.text for note in result.notes):
        figures["last_commit"] = 1
    if store.patch(result.head, result.commit) != result.removal_patch:
        figures["wrong"] = 1
    for change in read_changes(store, result.head, result.commit):
        # Only a line that neither the base nor the result has can be looked for.
        gone = {line.strip() for line in change.old_lines if has_words(line)}
        gone -= _lines(store, result.base, change.path) | _lines(store, result.commit, change.path)
        held = set().union(*(_lines(store, commit, change.old_path) for commit in commits))
        figures.update(removed=len(gone), left=len(gone & held))
    return figures


def _lines(store: Store, commit: str, path: str) -> set[bytes]:
    return {line.strip() for line in store.text_of(store.entry(commit, path)).split(b"\n")}


if __name__ == "__main__":
    sys.exit(main())
