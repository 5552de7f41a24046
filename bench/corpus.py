"""git trim beside slopcut on real agent branches, whole and cut off before the agent's clean-up."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Sequence

from bench.cases import BASE, TIP, Case, chosen_cases
from bench.options import Options, opened, parser
from bench.tables import Table, Targets
from bench.tools import Branch, Outcome, tools_for
from bench.totals import COST_COLUMNS, Figures, cost, cost_cells
from bench.trees import changed_paths, changes, line_counts

CALLS = ("default", "second", "aggressive", "slopcut")
KINDS = ("source", "tests", "docs", "scratch", "deleted")


def main() -> int:
    command_line = parser(__doc__, CALLS)
    command_line.add_argument("--variant", choices=("whole", "cut-off"), help="default: both")
    command_line.add_argument(
        "--deleted-scripts",
        action="store_true",
        help="also give git trim the commands of scripts that the branch added and deleted",
    )
    arguments = command_line.parse_args()
    targets = Targets()
    with opened(arguments, "corpus") as options:
        if arguments.variant != "cut-off":
            whole_targets(measure_whole(options, arguments.deleted_scripts), targets)
        if arguments.variant != "whole":
            cut_off_targets(measure_cut_off(options, arguments.deleted_scripts), targets)
    return targets.print()


def call_tools(
    case: Case, branch: Branch, calls: Sequence[str], options: Options, deleted_scripts: bool
) -> Iterator[tuple[str, Outcome]]:
    extra = case.deleted_script_commands() if deleted_scripts else []
    with tools_for(branch, options.save) as tools:
        for call in calls:
            if call in options.skip or (call == "second" and "default" in options.skip):
                continue
            if call == "slopcut":
                yield call, tools.slopcut()
            else:
                flags = ["--aggressive"] if call == "aggressive" else []
                yield call, tools.git_trim(call, *flags, warm=call == "second", extra_tests=extra)


def measure_whole(options: Options, deleted_scripts: bool) -> dict[str, Figures]:
    table = Table(
        "Whole branches: lines before > after; lost counts lines of tests and docs",
        case=-34,
        call=-10,
        **dict.fromkeys(KINDS, 9),
        lost=4,
        broken=6,
        **COST_COLUMNS,
    )

    def show(name: str, call: str, figures: Figures, error: str = "") -> None:
        lines = (
            f"{figures[kind]}>{figures[f'{kind} after']}" if figures[kind] else None
            for kind in KINDS
        )
        table.row(
            name, call, *lines, figures["lost"], figures["broken"], *cost_cells(figures), error
        )

    totals: dict[str, Figures] = defaultdict(Figures)
    for case in chosen_cases(options):
        for call, outcome in call_tools(case, case.whole(), CALLS, options, deleted_scripts):
            figures = cost(outcome)
            for path, lines in line_counts(case.repo, BASE, TIP).items():
                figures[case.kind(path)] += lines
            for path, lines in line_counts(case.repo, BASE, outcome.result).items():
                figures[f"{case.kind(path)} after"] += lines
            for path, lines in line_counts(case.repo, TIP, outcome.result).items():
                figures["lost"] += lines if case.kind(path) in ("tests", "docs") else 0
            figures["broken"] = int(not case.hidden_tests_pass(outcome.result))
            show(case.name, call, figures, outcome.error)
            totals[call].add(figures)
    for call, total in totals.items():
        show(f"total of {total['cases']}", call, total)
    return dict(totals)


def measure_cut_off(options: Options, deleted_scripts: bool) -> dict[str, Figures]:
    table = Table(
        "Cut-off branches: non-blank lines of the files that the agent went on to delete",
        case=-34,
        call=-10,
        key=5,
        found=5,
        wrong=5,
        broken=6,
        **COST_COLUMNS,
    )

    def show(name: str, call: str, figures: Figures, error: str = "") -> None:
        scores = (figures[score] for score in ("key", "found", "wrong", "broken"))
        table.row(name, call, *scores, *cost_cells(figures), error)

    totals: dict[str, Figures] = defaultdict(Figures)
    for case in chosen_cases(options):
        if branch := case.cut_off():
            calls = ("default", "slopcut")
            for call, outcome in call_tools(case, branch, calls, options, deleted_scripts):
                figures = cost(outcome)
                figures.add(score_cut_off(case, outcome.result))
                show(case.name, call, figures, outcome.error)
                totals[call].add(figures)
    for call, total in totals.items():
        show(f"total of {total['cases']}", call, total)
    return dict(totals)


def score_cut_off(case: Case, result: str) -> Figures:
    """A removal is wrong if the agent's final patch keeps the line, outside a scratch file."""
    later = changes(case.repo, "HEAD", TIP)
    removed = changes(case.repo, "HEAD", result)
    deleted = changed_paths(case.repo, "HEAD", TIP, "--diff-filter=D")
    key_paths = {path for path in deleted if case.kind(path) == "scratch"}
    return Figures(
        key=sum(path in key_paths for path, _, _ in later.elements()),
        found=sum(path in key_paths for path, _, _ in (later & removed).elements()),
        wrong=sum(case.kind(path) != "scratch" for path, _, _ in (removed - later).elements()),
        broken=int(not case.hidden_tests_pass(result) and case.hidden_tests_pass("HEAD")),
    )


def whole_targets(totals: dict[str, Figures], targets: Targets) -> None:
    slopcut_seconds = totals.get("slopcut", Figures())["seconds"]
    if total := totals.get("default"):
        targets.at_most("default: calls with no answer", total["errors"], 0)
        targets.at_most("default: fixes broken", total["broken"], 0)
        targets.at_most("default: lines of tests and docs lost", total["lost"], 0)
        gone = total["scratch"] - total["scratch after"]
        targets.share("default: scratch lines gone", gone, total["scratch"], 0.95)
        targets.ratio("first call: seconds against slopcut", total["seconds"], slopcut_seconds, 0.5)
    if total := totals.get("second"):
        figure = "second call: seconds against slopcut"
        targets.ratio(figure, total["seconds"], slopcut_seconds, 0.25)
    if total := totals.get("aggressive"):
        targets.at_most("aggressive: calls with no answer", total["errors"], 0)
        targets.at_most("aggressive: fixes broken", total["broken"], 1)
        gone = total["source"] - total["source after"]
        targets.share("aggressive: source lines gone", gone, total["source"], 0.15)


def cut_off_targets(totals: dict[str, Figures], targets: Targets) -> None:
    if total := totals.get("default"):
        targets.at_most("cut off: calls with no answer", total["errors"], 0)
        targets.share("cut off: lines of the key found", total["found"], total["key"], 0.95)
        targets.at_most("cut off: lines removed wrongly", total["wrong"], 0)
        targets.at_most("cut off: fixes broken", total["broken"], 0)


if __name__ == "__main__":
    raise SystemExit(main())
