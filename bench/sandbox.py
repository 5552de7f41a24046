"""What the local environment costs: the sandbox, shared dependencies, and compiling."""

from __future__ import annotations

import compileall
import json
import os
import statistics
import sys
import tempfile
import time
from pathlib import Path

import rich

import git_trim
from bench.options import opened, parser
from bench.processes import Measured, git, measure
from bench.repositories import Commit, create
from bench.tables import Table, Targets
from git_trim_local.environment import LocalEnvironment

ROUNDS = 100
PACKAGES, FILES_IN_A_PACKAGE, FILE_BYTES = 1000, 100, 20_000  # 2 GB in 100,000 files.
BASE = {
    ".gitignore": "node_modules/\n__pycache__/\n",
    "calc.py": "def add(a, b):\n    return a - b\n",
    "check.py": "from calc import add\n\nassert add(2, 3) == 5\n",
}
FIX = Commit("wip", {"calc.py": 'def add(a, b):\n    print("DEBUG", a)\n    return a + b\n'})
TEST = f"{sys.executable} -S check.py"
# Each of these waits for the guard's answer.
GUARDED_CALLS = {
    "chmod": "os.chmod('calc.py', 0o644)",
    "new server": "s = socket.create_server(('127.0.0.1', 0)); "
    "socket.socket().connect(s.getsockname())",
}
TIMER = """\
import os, socket, time
started = time.perf_counter()
for _ in range(1000): {}
print((time.perf_counter() - started) * 1000)"""


def main() -> int:
    arguments = parser(__doc__, ["runs", "dependencies", "bytecode"]).parse_args()
    targets = Targets()
    with opened(arguments, "sandbox") as options, tempfile.TemporaryDirectory() as name:
        scratch = Path(name).resolve()
        os.environ["GIT_TRIM_CACHE"] = str(scratch / "cache")
        if "runs" not in options.skip:
            cost_of_a_run(scratch, targets)
        if "dependencies" not in options.skip:
            cost_of_dependencies(scratch, targets)
        if "bytecode" not in options.skip:
            gain_from_bytecode(scratch)
    return targets.print()


class TimedEnvironment(LocalEnvironment):
    """Before the search, times some commands in the first workspace that is loaded."""

    def __init__(self) -> None:
        super().__init__()
        self.figures: dict[str, float] = {}

    def worker(self):
        worker = super().worker()
        load = worker.load

        def load_and_time(candidate, fresh):
            load(candidate, fresh)
            if not self.figures:
                self._time(worker)

        worker.load = load_and_time
        return worker

    def _time(self, worker) -> None:
        seconds, cpu_before = [], sum(os.times()[:4])
        for _ in range(ROUNDS):
            started = time.perf_counter()
            worker.run(git_trim.Command("true", 60))
            seconds.append(time.perf_counter() - started)
        self.figures["a run, ms"] = statistics.median(seconds) * 1000
        self.figures["a run, ms of CPU"] = (sum(os.times()[:4]) - cpu_before) * 1000 / ROUNDS
        for name, call in GUARDED_CALLS.items():
            line = f'{sys.executable} -c "{TIMER.format(call)}"'
            self.figures[f"{name}, microseconds"] = float(
                worker.run(git_trim.Command(line, 60)).output
            )


def cost_of_a_run(scratch: Path, targets: Targets) -> None:
    create(scratch / "small", BASE, [FIX])
    inside, outside = TimedEnvironment(), TimedEnvironment()
    for environment in inside, outside:
        settings = {"env": environment, "no_sandbox": environment is outside, "jobs": 1}
        git_trim.trim(scratch / "small", "main..agent", test=TEST, **settings)
    if inside.exposure():
        raise SystemExit(inside.exposure())
    table = Table(
        "The time of a command that does nothing, and of a call", what=-24, inside=8, outside=8
    )
    for name in inside.figures:
        table.row(name, inside.figures[name], outside.figures[name])
    for name in "a run, ms", "a run, ms of CPU":
        added = inside.figures[name] - outside.figures[name]
        targets.at_most(f"What the sandbox adds to {name}", added, 20)


def cost_of_dependencies(scratch: Path, targets: Targets) -> None:
    repo, cache = scratch / "large", scratch / "large-cache"
    create(repo, BASE, [FIX])
    for package in range(PACKAGES):
        folder = repo / f"node_modules/package-{package}/lib"
        folder.mkdir(parents=True)
        for file in range(FILES_IN_A_PACKAGE):
            (folder / f"{file}.js").write_bytes(b"/" * FILE_BYTES)
    table = Table("With 2 GB of dependencies", call=-20, seconds=8, cpu=8, cache_MB=8)
    calls = []
    for name in "first", "after a new file":
        calls.append(trim(repo, cache, TEST))
        table.row(name, calls[-1].seconds, calls[-1].cpu_seconds, disk_usage(cache) / 1e6)
        (repo / "node_modules/package-0/new.js").touch()
    share = disk_usage(cache) / (PACKAGES * FILES_IN_A_PACKAGE * FILE_BYTES)
    targets.at_most("Seconds of the first call, with its tests", calls[0].seconds, 5)
    targets.at_most("Cache, as a percentage of the dependencies", 100 * share, 5)


def gain_from_bytecode(scratch: Path) -> None:
    """The project is a copy of rich, all of which its test imports."""
    repo, source = scratch / "library", Path(rich.__file__).parent
    library = {str(f.relative_to(source.parent)): f.read_text() for f in source.rglob("*.py")}
    create(repo, BASE | library, [FIX])
    test = f"{sys.executable} -c 'import check, rich.markdown, rich.progress, rich.traceback'"
    table = Table("A first call, if the checkout is", checkout=-14, seconds=8, cpu=8)
    for state in "not compiled", "compiled":
        git(repo, "clean", "-qfdx")
        if state == "compiled":
            compileall.compile_dir(repo / "rich", quiet=1)
        calls = [trim(repo, Path(tempfile.mkdtemp(dir=scratch)), test) for _ in range(5)]
        table.row(state, min(c.seconds for c in calls), min(c.cpu_seconds for c in calls))


def trim(repo: Path, cache: Path, test: str) -> Measured:
    argv = ["git-trim-slop", "main..agent", "--json", "--test", test]
    call = measure(argv, repo, {"GIT_TRIM_CACHE": str(cache)})
    if call.status or json.loads(call.stdout)["status"] != "trimmed":
        raise SystemExit(f"The call removed nothing:\n{call.stdout}{call.stderr}")
    return call


def disk_usage(top: Path) -> int:
    blocks = 0
    for folder, children, files in os.walk(top):
        blocks += sum(os.lstat(f"{folder}/{name}").st_blocks for name in (*children, *files))
    return blocks * 512


if __name__ == "__main__":
    sys.exit(main())
