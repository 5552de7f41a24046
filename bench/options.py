"""The command line that every benchmark shares."""

from __future__ import annotations

import argparse
import os
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True)
class Options:
    cases: tuple[str, ...]
    skip: frozenset[str]
    work: Path
    save: Path | None

    def wants(self, case: str) -> bool:
        return not self.cases or any(text in case for text in self.cases)


def parser(description: str | None, calls: Sequence[str]) -> argparse.ArgumentParser:
    """`calls` names what the benchmark does to each case, for `--skip`."""
    result = argparse.ArgumentParser(description=description)
    add = result.add_argument
    add("cases", nargs="*", metavar="TEXT", help="only the cases whose name holds one of these")
    add("--skip", action="append", default=[], choices=calls, help="leave out a call; repeatable")
    add("--work", type=Path, metavar="DIR", help="keep built repositories here between runs")
    add("--save", type=Path, metavar="DIR", help="write each result and removal diff here")
    return result


@contextmanager
def opened(arguments: argparse.Namespace, benchmark: str) -> Iterator[Options]:
    with tempfile.TemporaryDirectory(prefix="git-trim-bench-") as temporary:
        work = Path(arguments.work or temporary).resolve() / benchmark
        work.mkdir(parents=True, exist_ok=True)
        save = arguments.save and arguments.save.resolve() / benchmark
        yield Options(tuple(arguments.cases), frozenset(arguments.skip), work, save)


def data_folder(name: str) -> Path:
    """`corpus` or `samples`, which are not distributed with the project."""
    root = os.environ.get("GIT_TRIM_DATA")
    if not root or not Path(root, name).is_dir():
        raise SystemExit(f"Set GIT_TRIM_DATA to the folder that holds {name}/.")
    return Path(root, name).resolve()
