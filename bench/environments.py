"""The cost of a Docker candidate, the gain from a second batch worker, and a graded batch.

Needs Docker, the swebench package and, to build the image the first time, root and debootstrap.
"""

from __future__ import annotations

import io
import json
import os
import statistics
import sys
import tarfile
import tempfile
import time
from pathlib import Path

import docker

import git_trim
from bench.environments_image import case_images
from bench.options import data_folder, opened, parser
from bench.processes import git, measure
from bench.tables import Table, Targets
from git_trim_docker.worker import DockerWorker
from git_trim_swebench.environment import SweBenchEnvironment

# Those of Django's cases whose patch holds scratch files.
CASES = tuple(f"django__django-{number}--claude-code" for number in (13401, 14238, 14672, 16255))
EDITS = 20
BRANCHES = 12


class TimedWorker(DockerWorker):
    """Notes each candidate's patch, and the seconds spent on it."""

    def load(self, candidate, fresh):
        self._environment.timings.append([candidate.patch(), 0.0])
        self._timed(super().load, candidate, fresh)

    def run(self, command):
        return self._timed(super().run, command)

    def close(self):
        self._timed(super().close)

    def _timed(self, call, *arguments):
        timing, started = self._environment.timings[-1], time.perf_counter()
        before, result = timing[1], call(*arguments)
        timing[1] = before + time.perf_counter() - started
        return result


class TimedEnvironment(SweBenchEnvironment):
    def worker(self):
        self.timings = []
        return TimedWorker(self)


def candidate_cost(repo: Path, instance: str, scratch: Path, targets: Targets) -> None:
    """A search whose test takes no time, and then its candidates in a fresh container each."""
    paths = git(repo, "ls-files", "django/utils/[a-z]*.py", "django/db/[a-z]*.py").split()[:EDITS]
    for path in paths:
        with (repo / path).open("a") as file:
            file.write("EDITED = True\n")
    (scratch / "edits.diff").write_text(git(repo, "diff"))
    git(repo, "checkout", "--quiet", "--", *paths)
    test = f'test -z "$(grep -L EDITED {" ".join(paths[::2])})"'
    environment = TimedEnvironment({"instance": instance})
    search = {"aggressive": True, "jobs": 1, "no_cache": True}
    git_trim.trim(repo, env=[environment], patch=scratch / "edits.diff", test=[test], **search)

    ours = [seconds for _, seconds in environment.timings]
    client, image = docker.from_env(), environment.image["Id"]
    theirs = [_fresh_container(client, image, patch, test) for patch, _ in environment.timings]
    table = Table(f"Seconds for each of {len(ours)} candidates", way=-30, median=8, mean=8)
    table.row("git trim", f"{statistics.median(ours):.3f}", f"{statistics.mean(ours):.3f}")
    table.row(
        "fresh container", f"{statistics.median(theirs):.3f}", f"{statistics.mean(theirs):.3f}"
    )
    targets.ratio("Docker candidate, median", *map(statistics.median, (ours, theirs)), 0.2)
    targets.ratio("Docker candidates, with start-up", sum(ours), sum(theirs), 0.2)


def _fresh_container(client: docker.DockerClient, image: str, patch: bytes, test: str) -> float:
    """TRIM's way, less its `pip install`."""
    archive, member = io.BytesIO(), tarfile.TarInfo("patch.diff")
    member.size = len(patch)
    with tarfile.open(fileobj=archive, mode="w") as tar:
        tar.addfile(member, io.BytesIO(patch))
    started = time.perf_counter()
    container = client.containers.run(image, "tail -f /dev/null", detach=True, network_mode="none")
    try:
        container.put_archive("/tmp", archive.getvalue())
        applied = container.exec_run("git apply --allow-empty /tmp/patch.diff", workdir="/testbed")
        assert applied.exit_code == 0, applied.output
        container.exec_run(["bash", "-c", test], workdir="/testbed")
    finally:
        container.remove(force=True)
    return time.perf_counter() - started


def batch(folder: Path, scratch: Path, name: str, *flags: str) -> tuple[float, dict]:
    argv = ["git-trim", "batch", folder, "--env", "swebench", "--output", scratch / name, *flags]
    done = measure(argv, scratch, {"GIT_TRIM_CACHE": str(scratch / f"{name}-cache")})
    print(f"\ngit trim batch {' '.join(flags)}: {done.seconds:.1f} s\n{done.stdout}")
    if done.status:
        raise SystemExit(done.stderr)
    return done.seconds, json.loads((scratch / name / "summary.json").read_text())


def branch_batches(repo: Path) -> list[float]:
    """Seconds with one worker and with two, for small branches whose test keeps a core busy."""
    repo.mkdir()
    git(repo, "init", "--quiet", "--initial-branch=main")
    names = [f"fix-{number}" for number in range(BRANCHES)]
    for name in ("main", *names):
        body = "return a - b" if name == "main" else f'print("DEBUG {name}", a)\n    return a + b'
        git(repo, "checkout", "--quiet", "-B", name, *([] if name == "main" else ["main"]))
        (repo / "calc.py").write_text(f"def add(a, b):\n    {body}\n")
        git(repo, "add", "calc.py")
        git(repo, "commit", "--quiet", "--message", name)
    test = "python -c 'import calc; sum(range(10**7)); assert calc.add(2, 3) == 5'"
    seconds = []
    for workers in "12":
        flags = ["--test", test, "--no-cache", "--workers", workers, "--output", f"out-{workers}"]
        done = measure(["git-trim", "batch", *names, *flags], repo)
        if done.status:
            raise SystemExit(done.stdout + done.stderr)
        seconds.append(done.seconds)
    return seconds


def add_gain(targets: Targets, figure: str, one: float, two: float) -> None:
    targets.add(
        figure, f"{one:.1f} / {two:.1f} = {one / two:.2f}", "at least 1.7", one >= 1.7 * two
    )


def main() -> int:
    arguments = parser(__doc__, ["candidate", "workers", "branches", "grade"]).parse_args()
    targets = Targets()
    with opened(arguments, "environments") as options, tempfile.TemporaryDirectory() as temporary:
        scratch, cases = Path(temporary), sorted((data_folder("corpus") / "cases").iterdir())
        os.environ["GIT_TRIM_CACHE"] = str(scratch / "cache")
        chosen = [c for c in cases if (options.wants(c.name) if options.cases else c.name in CASES)]
        sources = list({source.name.rpartition("--")[0]: source for source in chosen}.values())
        with case_images(sources, options.work) as folder:
            if "candidate" not in options.skip:
                repo = options.work / sources[0].name / "repo"
                candidate_cost(repo, sources[0].name.rpartition("--")[0], scratch, targets)
            if "workers" not in options.skip:
                seconds = [batch(folder, scratch, n, "--workers", n)[0] for n in "12"]
                add_gain(targets, "Two batch workers against one, in Docker", *seconds)
            if "branches" not in options.skip:
                seconds = branch_batches(scratch / "branches")
                add_gain(targets, "Two batch workers against one, local", *seconds)
            if "grade" not in options.skip:
                dataset = f"--env-option=dataset={folder / 'dataset.json'}"
                resolved = batch(folder, scratch, "graded", "--grade", dataset)[1]["resolved"]
                targets.share("Resolved after trimming", resolved["after"], len(sources), 1)
    return targets.print()


if __name__ == "__main__":
    sys.exit(main())
