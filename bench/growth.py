"""How the cost of one call grows with the number of pieces. No test runs.

    python -m bench.growth [SHAPE ...] [--size N]

Each shape is made with N and with ten times N parts, and trimmed in the dry-run environment. Ten
times the parts must cost at most twelve times the processor time, in under 300 MB.
"""

from __future__ import annotations

import argparse
import json
import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

from bench.processes import Measured, measure
from bench.repositories import Commit, create
from bench.tables import Table, Targets

_MOST_GROWTH = 12
_MOST_MEGABYTES = 300


class Shape(NamedTuple):
    path: str
    base: str
    tip: str
    picked: range = range(0)  # Lines of the tip, each handed to --drop-from by itself.


def repeated(text: str, count: int) -> str:
    return "".join(text.replace("@", str(number)) for number in range(count))


def in_a_function(body: str) -> Shape:
    return Shape("app.py", "def run(x):\n    return x\n", f"def run(x):\n{body}    return x\n")


def commented(count: int) -> Shape:
    return in_a_function(repeated("    # Apply rule @.\n    x = rule_@(x)\n", count))


def helpers(count: int) -> Shape:
    base = "def run(x):\n    return x\n"
    return Shape(
        "app.py", base, repeated("def _helper_@(x):\n    return x + @\n\n\n", count) + base
    )


def local_names(count: int) -> Shape:
    return in_a_function(repeated("    unused_@ = @\n", count))


def prints(count: int) -> Shape:
    return in_a_function(repeated('    print("DEBUG @", x)\n\n    x += @\n', count))


def nested(count: int) -> Shape:
    """Not indented, or the text itself would grow with the square of the depth."""
    body = repeated("if (x > @) {\n", count) + "step(x);\n" + "}\n" * count
    return Shape("app.js", "function run(x) {\n}\n", f"function run(x) {{\n{body}}}\n")


def edited(count: int) -> Shape:
    base, tip = (repeated(f"limit_@ = scale(@, {factor})\n", count) for factor in (2, 3))
    return Shape("app.py", base, tip)


def picked_entries(count: int) -> Shape:
    entries = repeated('    "key @": @,\n', count)
    return Shape("app.py", "", f"TABLE = {{\n{entries}}}\n", range(2, count, 2))


def picked_prose(count: int) -> Shape:
    return Shape("guide.md", "", repeated("Sentence @.\n", count), range(1, count, 2))


SHAPES: dict[str, Callable[[int], Shape]] = {
    "commented": commented,
    "helpers": helpers,
    "locals": local_names,
    "prints": prints,
    "nested": nested,
    "edited": edited,
    "picked-entries": picked_entries,
    "picked-prose": picked_prose,
}


def trim(shape: Shape) -> Measured:
    with tempfile.TemporaryDirectory() as folder:
        repo = Path(folder, "repo")
        base = {"README": "A project.\n"}
        if shape.base:
            base[shape.path] = shape.base
        create(repo, base, [Commit("wip", {shape.path: shape.tip})])
        command = ["git-trim-slop", "main", "--env", "dry-run", "--json"]
        if shape.picked:
            picks = [{"path": shape.path, "from": line, "to": line} for line in shape.picked]
            Path(folder, "picks.json").write_text(json.dumps(picks))
            command += ["--drop-from", f"{folder}/picks.json"]
        measured = measure(command, repo, {"GIT_TRIM_CACHE": f"{folder}/cache"})
    if measured.status > 1 or not measured.stdout:
        raise SystemExit(measured.stderr or measured.stdout)
    return measured


def main() -> int:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("shapes", nargs="*", metavar="SHAPE", help=", ".join(SHAPES))
    parser.add_argument("--size", type=int, default=200, help="the smaller number of parts")
    args = parser.parse_args()
    for name in set(args.shapes) - SHAPES.keys():
        parser.error(f"there is no shape called {name}")
    title = f"Processor seconds for {args.size} parts, and for ten times as many"
    table = Table(title, shape=-16, small=8, large=8, megabytes=10)
    targets = Targets()
    for name in args.shapes or SHAPES:
        small, large = trim(SHAPES[name](args.size)), trim(SHAPES[name](10 * args.size))
        table.row(name, small.cpu_seconds, large.cpu_seconds, round(large.megabytes))
        targets.ratio(f"{name}: growth", large.cpu_seconds, small.cpu_seconds, _MOST_GROWTH)
        targets.at_most(f"{name}: megabytes", round(large.megabytes), _MOST_MEGABYTES)
    return targets.print()


if __name__ == "__main__":
    raise SystemExit(main())
