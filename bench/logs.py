"""Real branches read from their logs, and as one turn of an agent; and one very long log."""

from __future__ import annotations

import json
import lzma
import os
import re
import sys
import tempfile
from collections import Counter, defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from bench.cases import BASE, TIP, Case
from bench.options import Options, data_folder, opened, parser
from bench.processes import Measured, environment, git, measure, run
from bench.tables import Table, Targets

CALLS = {"default": (), "trusted": ("--trust-log",)}
FORMATS = ("claude-code", "mini-swe-agent")
PROGRAM = Path(sys.executable).with_name("git-trim-slop")
LONG_LOG_BYTES = 200 * 10**6
BARE_PARSE = "import json, sys\nfor line in open(sys.argv[1], encoding='utf-8'): json.loads(line)"


def main() -> int:
    arguments = parser(__doc__, ("cases", *CALLS, "feedback", "long-log")).parse_args()
    targets = Targets()
    with opened(arguments, "corpus") as options:
        if "cases" not in options.skip:
            measure_cases(options, targets)
        if "feedback" not in options.skip:
            measure_feedback(options, targets)
        if "long-log" not in options.skip:
            measure_long_log(targets)
    return targets.print()


def measure_cases(options: Options, targets: Targets) -> None:
    table = Table(
        "One commit and the agent's log, with no --test",
        case=-34,
        call=-8,
        with_step=9,
        checks=6,
        lines=9,
        runs=4,
        broken=6,
        error=-1,
    )
    totals: dict[str, Counter[str]] = defaultdict(Counter)
    for case, log in logged_cases(options):
        variables = activated(case)
        squashed = git(case.repo, "commit-tree", f"{TIP}^{{tree}}", "-p", BASE, "-m", "Fix").strip()
        git(case.repo, "checkout", "--quiet", "--force", "-B", "squashed", squashed)
        _, shown = call(case, variables, "show", BASE, "--log", log)
        lines, checks = shown["lines"], shown["checks"]
        totals["show"].update(lines, cases=1, with_checks=int(bool(checks)))
        explained = f"{lines['explained']}/{lines['changed']}"
        table.row(case.name, "show", explained, len(checks))
        for name in (name for name in CALLS if name not in options.skip):
            measured, result = call(case, variables, BASE, "--log", log, *CALLS[name])
            if options.save:
                options.save.mkdir(parents=True, exist_ok=True)
                (options.save / f"{case.name}.log-{name}.json").write_text(measured.stdout)
            if "commit" not in result:
                totals[name].update(unanswered=1)
                table.row(case.name, name, *[None] * 5, measured.stderr.strip().split("\n")[0])
                continue
            broken = int(not case.hidden_tests_pass(result["commit"]))
            totals[name].update(result["lines"], broken=broken)
            size = "{before}>{after}".format(**result["lines"])
            table.row(case.name, name, None, len(result["tests"]), size, result["runs"], broken)
    shown = totals.pop("show", Counter())
    targets.share("changed lines with a step", shown["explained"], shown["changed"], 0.95)
    targets.share("cases with checks", shown["with_checks"], shown["cases"], 1)
    for name, total in totals.items():
        print(
            f"{name}: {total['before']} > {total['after']} lines; {total['unanswered']} no answer"
        )
        targets.at_most(f"fixes broken, {name}", total["broken"], 0)


def measure_feedback(options: Options, targets: Targets) -> None:
    table = Table("The hook at the end of a turn", case=-34, lines_told=10, cpu_seconds=11)
    slowest = 0.0
    for case, _ in logged_cases(options):
        git(case.repo, "checkout", "--quiet", "--force", "--detach", BASE)
        fire(case, "UserPromptSubmit")
        git(case.repo, "read-tree", "-m", "-u", BASE, TIP)
        stop = fire(case, "Stop")
        git(case.repo, "checkout", "--quiet", "--force", TIP)
        run(PROGRAM, "checkpoint", "--forget", cwd=case.repo)
        told = json.loads(stop.stdout or "{}").get("reason", "")
        table.row(case.name, len(told.splitlines()), stop.cpu_seconds)
        slowest = max(slowest, stop.cpu_seconds)
    targets.at_most("feedback: processor seconds, slowest", slowest, 1.5)


def fire(case: Case, event: str) -> Measured:
    payload = json.dumps({"hook_event_name": event, "session_id": "bench"})
    hook = 'printf %s "$1" | "$0" checkpoint --agent-event --feedback'
    measured = measure(["sh", "-c", hook, PROGRAM, payload], case.repo)
    if measured.stderr:
        raise SystemExit(measured.stderr)
    return measured


def logged_cases(options: Options) -> Iterator[tuple[Case, Path]]:
    for source in sorted((data_folder("corpus") / "cases").iterdir()):
        log_format = json.loads((source / "case.json").read_text())["format"]
        if log_format in FORMATS and options.wants(source.name):
            yield Case(source, options.work), next(source.glob("trajectory.*"))


def activated(case: Case) -> dict[str, str]:
    """The variables of a user who has the project's virtual environment active."""
    programs = re.findall(r"export PATH=([^:]+):", case.whole().tests[0])[0]
    path = os.pathsep.join([programs, environment()["PATH"]])
    return {"PATH": path, "PYTHONPATH": ".", "DJANGO_TEST_PROCESSES": "1"}


def call(
    case: Case, variables: dict[str, str], *arguments: str | Path
) -> tuple[Measured, dict[str, Any]]:
    with tempfile.TemporaryDirectory(prefix="git-trim-bench-") as cache:
        argv = [PROGRAM, *arguments, "--json"]
        measured = measure(argv, case.repo, variables | {"GIT_TRIM_CACHE": cache})
    return measured, json.loads(measured.stdout or "{}")


def measure_long_log(targets: Targets) -> None:
    """A real session, repeated under new call ids."""
    sample = data_folder("samples") / "claude-code/null-original-2.1.129.jsonl.xz"
    session = lzma.decompress(sample.read_bytes()).rstrip() + b"\n"
    with tempfile.TemporaryDirectory(prefix="git-trim-bench-") as folder:
        log = Path(folder, "long.jsonl")
        with log.open("wb") as stream:
            for copy in range(LONG_LOG_BYTES // len(session) + 1):
                stream.write(session.replace(b"toolu_", b"toolu_%d" % copy))
        bare = measure([sys.executable, "-c", BARE_PARSE, log])
        ours = measure([PROGRAM, "show", "--json", "--log", log], Path(folder))
    if bare.status or ours.status:
        raise SystemExit(bare.stderr + ours.stderr)
    targets.ratio("200 MB log: seconds / bare json.loads", ours.seconds, bare.seconds, 10)
    targets.at_most("200 MB log: megabytes", ours.megabytes, 300)


if __name__ == "__main__":
    sys.exit(main())
