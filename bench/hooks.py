"""The processor time of a git hook and of a checkpoint, in a small and a large repository."""

from __future__ import annotations

import json
import shlex
import sys
import tempfile
from collections.abc import Callable, Mapping
from pathlib import Path
from statistics import median

from bench.options import opened, parser
from bench.processes import git, measure, run
from bench.repositories import Commit, add_branch, create
from bench.tables import Table, Targets

_SIZES = {"small": 200, "large": 50_000}
_REPEATS = 9
_PROGRAM = "git-trim-slop"
_SETTINGS = 'test = ["sleep 60"]\n'
_RULES_ALONE = (
    "from git_trim.git.repository import Repository; from git_trim.preview import preview; "
    "from git_trim.settings import load_settings; here = Repository(); "
    "assert preview(here, 'main', load_settings(here.root)).removed"
)


def main() -> int:
    targets = Targets()
    with opened(parser(__doc__, ("checkpoint", "hooks")).parse_args(), "hooks") as options:
        for name in filter(options.wants, _SIZES):
            with tempfile.TemporaryDirectory(dir=options.work) as folder:
                repo = _repository(Path(folder, "repo"), _SIZES[name])
                if "hooks" not in options.skip:
                    _measure_hooks(name, repo, targets)
                if "checkpoint" not in options.skip:
                    _measure_checkpoints(name, repo, targets)
    return targets.print()


def _repository(repo: Path, files: int) -> Path:
    base = {f"package{n // 100}/module{n}.py": f"VALUE = {n}\n" for n in range(files)}
    base |= {"calc.py": _calc(0), ".git-trim.toml": _SETTINGS}
    # Whether anything uses the helper can only be told by a search of every file.
    sloppy = _calc(1, 'print("DEBUG", a)') + "\n\ndef _spare(a):\n    return a\n"
    create(repo, base, [Commit("Change the offset", {"calc.py": sloppy})])
    add_branch(repo, "clean", [Commit("Change the offset", {"calc.py": _calc(1)})])
    # Git reads in full any file that is as new as the index.
    run("sh", "-c", "sleep 1 && git update-index --really-refresh", cwd=repo)
    return repo


def _calc(offset: int, *statements: str) -> str:
    body = "".join(f"    {line}\n" for line in (*statements, f"return a + b + {offset}"))
    return f"def add(a, b):\n{body}"


def _medians(
    title: str, repo: Path, commands: Mapping[str, str], before: Callable[[], object]
) -> dict[str, float]:
    """The commands take turns, so that a busy moment weighs on them all."""
    times: dict[str, list[float]] = {name: [] for name in commands}
    for _ in range(_REPEATS):
        for name, command in commands.items():
            before()
            done = measure(
                ["sh", "-c", f"exec {command}"], repo, {"GIT_TRIM_CACHE": f"{repo}-cache"}
            )
            is_stopped = done.status == 1 and "found slop" in done.stderr
            is_silent = done.status == 0 and not done.stderr
            if not (is_stopped if "slop" in name else is_silent):
                raise SystemExit(f"{command} failed:\n{done.stderr}")
            times[name].append(done.cpu_seconds * 1000)
    medians = {name: median(values) for name, values in times.items()}
    table = Table(f"{title}, median of {_REPEATS}", command=-28, cpu_ms=8)
    for row in medians.items():
        table.row(*row)
    return medians


def _measure_hooks(size: str, repo: Path, targets: Targets) -> None:
    for hook in ("pre-push", "pre-commit"):
        run(_PROGRAM, "install", hook, cwd=repo)
    for branch in ("agent", "clean", "main"):
        head = git(repo, "rev-parse", branch).strip()
        line = f"refs/heads/{branch} {head} refs/heads/{branch} {'0' * 40}\n"
        (repo / f".git/push-{branch}").write_text(line)
    with (repo / "calc.py").open("a") as file:
        file.write("\n\ndef _idle(a):\n    return a\n\n\ndef half(a):\n    return a / 2\n")
    git(repo, "add", "calc.py")
    commands = {
        "the rules alone": shlex.join([sys.executable, "-c", _RULES_ALONE]),
        "pre-push, slop": ".git/hooks/pre-push origin url <.git/push-agent",
        "pre-commit, slop": ".git/hooks/pre-commit",
        "pre-push, clean": ".git/hooks/pre-push origin url <.git/push-clean",
        "pre-push, default branch": ".git/hooks/pre-push origin url <.git/push-main",
    }
    ms = _medians(f"Hooks with a 60 s suite, {_SIZES[size]:,} files", repo, commands, tuple)
    for hook in ("pre-push, slop", "pre-commit, slop"):
        targets.ratio(f"{size}: {hook} against the rules", ms[hook], ms["the rules alone"], 1.5)


def _measure_checkpoints(size: str, repo: Path, targets: Targets) -> None:
    offsets = iter(range(10, sys.maxsize))
    recorder = f"{_PROGRAM} checkpoint --agent-event"
    for name, command in (("test", "pytest -q"), ("other", "ls")):
        event = {"hook_event_name": "PostToolUse", "tool_input": {"command": command}}
        (repo / f".git/event-{name}").write_text(json.dumps(event))
    commands = {
        "python": shlex.join([sys.executable, "-c", "pass"]),
        "git status": "git --no-optional-locks status",
        "checkpoint": f"{_PROGRAM} checkpoint",
        "agent hook, a test": f"{recorder} <.git/event-test",
        "agent hook, another command": f"{recorder} <.git/event-other",
    }
    ms = _medians(
        f"Checkpoints of one edit, {_SIZES[size]:,} files",
        repo,
        commands,
        lambda: (repo / "calc.py").write_text(_calc(next(offsets))),
    )
    figure = f"{size}: checkpoint against git status and Python"
    targets.ratio(figure, ms["checkpoint"], ms["git status"] + ms["python"], 3)


if __name__ == "__main__":
    sys.exit(main())
