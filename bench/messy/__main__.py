"""git trim beside slopcut on generated messy branches in Python, JavaScript, Rust and C."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterator

from bench.messy.branches import MessyBranch
from bench.messy.draft import SLOP, UNTESTED
from bench.options import Options, opened, parser
from bench.tables import Table, Targets
from bench.tools import tools_for
from bench.totals import COST_COLUMNS, Figures, cost, cost_cells

CALLS = ("default", "aggressive", "slopcut")
LIBRARIES = {
    "python": ("inflection", "python-semver"),
    "javascript": ("node-semver", "bytes"),
    "rust": ("strsim",),
    "c": ("sds", "zlib"),
}
LENGTHS = (20, 24, 28, 32, 40, 50, 72, 100)
# Whole scratch files hold most of the lines and are the easiest slop to find.
IN_CODE = tuple(label for label in SLOP if label != "scratch")
_PARTS = (" gone", " found", "")


def main() -> int:
    command_line = parser(__doc__, CALLS)
    command_line.add_argument("--seed", type=int, default=1, help="another seed, another set")
    arguments = command_line.parse_args()
    table = Table(
        "Messy branches, generated and model-labelled: lines of slop, gone/also suggested/present",
        case=-26,
        steps=5,
        call=-10,
        **dict.fromkeys(SLOP, 14),
        lost=4,
        broken=6,
        **COST_COLUMNS,
    )

    def show(name: str, call: str, figures: Figures, error: str = "") -> None:
        slop = ["/".join(str(figures[label + part]) for part in _PARTS) for label in SLOP]
        lost = {key: n for key, n in figures.items() if key.startswith("lost ")}
        note = error or ", ".join(f"{key} {n}" for key, n in sorted(lost.items()))
        scores = (sum(lost.values()), figures["broken"])
        table.row(name, figures["steps"], call, *slop, *scores, *cost_cells(figures), note)

    totals: dict[str, Figures] = defaultdict(Figures)
    with opened(arguments, "messy") as options:
        for messy in chosen_branches(options, arguments.seed):
            with tools_for(messy.branch, options.save) as tools:
                for call in (call for call in CALLS if call not in options.skip):
                    flags = ["--aggressive"] if call == "aggressive" else []
                    outcome = tools.slopcut() if call == "slopcut" else tools.git_trim(call, *flags)
                    figures = cost(outcome)
                    figures.add(score(messy, outcome.result))
                    found = messy.found(outcome.result, outcome.document.get("pieces", ()))
                    figures.add(Figures(_renamed(found, "{} found")))
                    show(messy.branch.name, call, figures, outcome.error)
                    totals[call].add(figures)
    for call, total in totals.items():
        show(f"total of {total['cases']}", call, total)
    return targets_for(totals).print()


def chosen_branches(options: Options, seed: int) -> Iterator[MessyBranch]:
    for language, libraries in LIBRARIES.items():
        for number, length in enumerate(LENGTHS):
            library = libraries[number % len(libraries)]
            name = f"{language}-{number + 1}-{library}"
            if options.wants(name):
                yield MessyBranch(name, library, seed, length, options.work)


def score(messy: MessyBranch, result: str) -> Figures:
    gone, lost = messy.removed(result)
    figures = Figures(messy.slop(), steps=messy.steps, broken=int(not messy.passes(result)))
    return Figures(figures | _renamed(gone, "{} gone") | _renamed(lost, "lost {}"))


def targets_for(totals: dict[str, Figures]) -> Targets:
    targets = Targets()
    for call, may_lose in (("default", ()), ("aggressive", UNTESTED)):
        if total := totals.get(call):
            targets.at_most(f"{call}: calls with no answer", total["errors"], 0)
            targets.at_most(f"{call}: fixes broken", total["broken"], 0)
            gone, found, present = (
                sum(total[label + part] for label in IN_CODE) for part in _PARTS
            )
            targets.share(f"{call}: slop in source files gone", gone, present, 0.7)
            targets.share(f"{call}: the same, gone or suggested", found, present, 0.97)
            scratch = (total["scratch found"], total["scratch"])
            targets.share(f"{call}: scratch gone or suggested", *scratch, 0.95)
            lost = sum(
                lines
                for key, lines in total.items()
                if key.startswith("lost ") and key.removeprefix("lost ") not in may_lose
            )
            what = "lines of fixes, tests and docs" if may_lose else "deliberate lines"
            targets.at_most(f"{call}: {what} lost", lost, 0)
    return targets


def _renamed(lines: Counter[str], form: str) -> dict[str, float]:
    return {form.format(label): count for label, count in lines.items()}


if __name__ == "__main__":
    raise SystemExit(main())
