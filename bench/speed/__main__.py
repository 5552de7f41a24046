"""Test runs, wall time and memory beside slopcut.

The cases are scaling-*, synthetic-*, sparse-* and dense-* (each named, status and opaque),
large-check, large-candidates and real.
"""

from __future__ import annotations

import os
from dataclasses import replace

from bench import corpus
from bench.options import Options, opened, parser
from bench.speed import overhead, searches
from bench.tables import Targets


def main() -> int:
    command_line = parser(__doc__, ("git-trim", "slopcut"))
    add = command_line.add_argument
    add("--seed", type=int, default=1, help="chooses which of the 300 edits are needed")
    add("--scattered", action="store_true", help="dense rows: needed edits in any step")
    arguments = command_line.parse_args()
    targets = Targets()
    with opened(arguments, "speed") as options:
        # First, because a child's peak memory starts from this process's.
        if _wants_group(options, "scaling"):
            overhead.measure_scaling(options, targets)
        if _wants_group(options, "synthetic"):
            searches.measure_synthetic(options, targets)
        searches.measure_edits(options, targets, arguments.seed, arguments.scattered)
        if options.wants("large-check"):
            overhead.measure_check(options, targets)
        if options.wants("large-candidates"):
            overhead.measure_candidates(options, targets)
        if options.wants("real"):
            measure_real(options, targets)
    return targets.print()


def measure_real(options: Options, targets: Targets) -> None:
    if not options.cases and "GIT_TRIM_DATA" not in os.environ:
        print("\nThe real cases are skipped: GIT_TRIM_DATA is not set.")
        return
    skip = options.skip | {"aggressive"} | ({"default"} if "git-trim" in options.skip else set())
    every_case = replace(options, cases=(), skip=skip, work=options.work.with_name("corpus"))
    corpus.whole_targets(corpus.measure_whole(every_case, deleted_scripts=False), targets)


def _wants_group(options: Options, group: str) -> bool:
    return options.wants(group) or any(text.startswith(group) for text in options.cases)


if __name__ == "__main__":
    raise SystemExit(main())
