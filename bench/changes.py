"""Rules and the review prompt on real changes, in process. None of their code runs.

    python -m bench.changes rules CLONES            what each rule finds, and what it marks
    python -m bench.changes prompts CLONES FOLDER   write each CASE.N.prompt.txt
    python -m bench.changes answers CLONES FOLDER   score each CASE.N.answer.txt beside them

GIT_TRIM_DATA names the folder that holds changes/. CLONES holds each repository as OWNER+NAME.
A share counts added lines that are not blank, and is a mean over the cases. Marking lines at
random finds as large a share of the key as it marks, so a rule's lift is found / marked.
"""

from __future__ import annotations

import argparse
import json
import os
import resource
import tempfile
from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from statistics import mean, median

from bench.options import data_folder
from bench.processes import git
from bench.tables import Table, Targets
from git_trim.branch import Branch, open_branch
from git_trim.change.model import LineRange, Piece
from git_trim.errors import TrimError
from git_trim.git.repository import Repository
from git_trim.plan import Plan, make_plan
from git_trim.result import Strength
from git_trim.review.answers import read_answer
from git_trim.review.model import ReviewModel
from git_trim.review.prompt import Part, instructions, write_parts
from git_trim.secrets import Secrets
from git_trim.settings import Settings
from git_trim.suite import Suite

Lines = set[tuple[str, int]]  # Paths, and lines of the tip from 1.

#: The suggestion rules and the prompt were written without a look at these, but for one case:
#: gh-aw-firewall-131 showed that a pattern for frameworks' names was too wide.
HELD_BACK = (
    "colinhacks/zod",
    "entireio/cli",
    "githubnext/gh-aw-firewall",
    "google/gson",
    "modelcontextprotocol/python-sdk",
    "pytest-dev/pytest",
    "spf13/cobra",
)


@dataclass
class Row:
    """One case, and what was marked in it."""

    case: dict
    added: Lines
    seconds: float = 0
    marks: list[tuple[str, Lines]] = field(default_factory=list)  # By rule, or by kind of pick.
    sure: Lines = field(default_factory=set)

    @property
    def key(self) -> Lines:
        lines = set()
        for path, kinds in self.case.get("key", {}).items():
            for span in ",".join(kinds.values()).split(","):
                ends = [int(number) for number in span.split("-")]
                lines.update((path, line) for line in range(ends[0], ends[-1] + 1))
        return lines

    def marked(self, only: str | None = None) -> Lines:
        return {line for name, lines in self.marks if only in (None, name) for line in lines}

    def mark(self, name: str, pieces: Iterable[Piece], is_sure: bool) -> Lines:
        lines = {(piece.path, line + 1) for piece in pieces for line in piece.added} & self.added
        self.marks.append((name, lines))
        if is_sure:
            self.sure |= lines
        return lines


def share(part: Lines, whole: Lines) -> float:
    return len(part & whole) / len(whole) if whole else 0.0


def found(rows: list[Row], only: str | None = None) -> float:
    return mean(share(row.marked(only), row.key) for row in rows)


def marked(rows: list[Row], only: str | None = None) -> float:
    return mean(share(row.marked(only), row.added) for row in rows)


def cases_in(name: str, arguments: argparse.Namespace) -> Iterator[dict]:
    for case in json.loads((data_folder("changes") / f"{name}.json").read_text()):
        if arguments.tuned and case["repo"] in HELD_BACK:
            continue
        if arguments.recorded and "picks" not in case:
            continue
        if not arguments.only or any(text in case["id"] for text in arguments.only):
            yield case


@contextmanager
def opened(case: dict, clones: Path) -> Iterator[Branch]:
    """In an empty repository that borrows the clone's objects."""
    objects = next((clones / case["repo"].replace("/", "+")).glob("**/objects"))
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        git(folder, "init", "--quiet", "--template=")
        (folder / ".git/objects/info/alternates").write_text(f"{objects.resolve()}\n")
        git(folder, "update-ref", "HEAD", case["tip"])
        with open_branch(Repository(folder), f"{case['base']}..{case['tip']}") as branch:
            yield branch


def plan_for(branch: Branch, ranges: Iterable[LineRange] = ()) -> Plan:
    return make_plan(branch, Settings(), Suite([], "none"), list(ranges))


def added_lines(branch: Branch) -> Lines:
    lines = set()
    for change in branch.changes:
        for hunk in change.hunks:
            lines.update((change.path, n + 1) for n in hunk.new if change.new_lines[n].strip())
    return lines


def processor_seconds() -> float:
    usages = map(resource.getrusage, (resource.RUSAGE_SELF, resource.RUSAGE_CHILDREN))
    return sum(usage.ru_utime + usage.ru_stime for usage in usages)


def apply_rules(case: dict, arguments: argparse.Namespace) -> Row:
    with opened(case, arguments.clones) as branch:
        row = Row(case, added_lines(branch))
        start = processor_seconds()
        plan = plan_for(branch)
        row.seconds = processor_seconds() - start
    key = row.key
    for finding in plan.findings:
        lines = row.mark(finding.rule, finding.pieces, finding.strength is Strength.SURE)
        if lines and {finding.rule, "all"} & set(arguments.show):
            first = finding.pieces[0]
            text = first.file.change.new_lines[first.position].decode(errors="replace").strip()
            place = f"{case['id']} {first.path}:{first.position + 1}"
            print(f"{finding.rule} {len(lines & key)}/{len(lines)} {place} {finding.why} | {text}")
    return row


def print_rows(title: str, rows: list[Row]) -> None:
    table = Table(title, name=-24, hits=5, in_a_key=8, found=7, marked=7, lift=6)
    for name in sorted({name for row in rows for name, _ in row.marks}):
        hits = in_a_key = 0
        for row in rows:
            key = row.key
            own = [lines for other, lines in row.marks if other == name]
            hits += len(own)
            in_a_key += sum(1 for lines in own if lines & key)
        of_key, of_added = found(rows, name), marked(rows, name)
        lift = of_key / of_added if of_added else None
        table.row(name, hits, in_a_key, f"{of_key:.1%}", f"{of_added:.2%}", lift)
    groups = defaultdict(list)
    for row in rows:
        groups["held back" if row.case["repo"] in HELD_BACK else "tuned on"].append(row)
        groups["all"].append(row)
    table = Table("Totals", cases=-18, found=7, marked=7, sure_found=10, sure_marked=11)
    for name, group in sorted(groups.items(), reverse=True):
        sure_found = mean(share(row.sure, row.key) for row in group)
        sure_marked = mean(share(row.sure, row.added) for row in group)
        figures = (found(group), marked(group), sure_found, sure_marked)
        table.row(f"{name} ({len(group)})", *(f"{figure:.1%}" for figure in figures))


def add_targets(targets: Targets, title: str, rows: list[Row], least: float, most: float) -> None:
    if least:
        measured = found(rows)
        targets.add(
            f"{title}: found", f"{measured:.1%}", f"at least {least:.0%}", measured >= least
        )
    measured = marked(rows)
    targets.add(f"{title}: marked", f"{measured:.1%}", f"at most {most:.0%}", measured <= most)


def score_rules(arguments: argparse.Namespace) -> int:
    targets = Targets()
    for name, least, most in (("cleanups", 0.3, 0.1), ("merged", 0, 0.05)):
        if name in arguments.skip:
            continue
        rows = [apply_rules(case, arguments) for case in cases_in(name, arguments)]
        if rows:
            print_rows(f"{name}.json", rows)
            add_targets(targets, name, rows, least, most)
            seconds = [row.seconds for row in rows]
            targets.at_most(f"{name}: median processor seconds", median(seconds), 1)
            slowest = max(rows, key=lambda row: row.seconds)
            print(f"Slowest: {slowest.case['id']}, {slowest.seconds:.1f} s")
    return targets.print()


def parts_of(branch: Branch) -> list[Part]:
    return write_parts(branch, plan_for(branch), Secrets(), ReviewModel.max_chars)


def write_prompts(arguments: argparse.Namespace) -> int:
    arguments.folder.mkdir(parents=True, exist_ok=True)
    for case in cases_in("cleanups", arguments):
        with opened(case, arguments.clones) as branch:
            for number, part in enumerate(parts_of(branch), 1):
                path = arguments.folder / f"{case['id']}.{number}.prompt.txt"
                path.write_text(f"{instructions()}\n{part.message}", encoding="utf-8")
                print(path.name, len(part.message))
    return 0


def apply_answers(case: dict, arguments: argparse.Namespace) -> Row:
    with opened(case, arguments.clones) as branch:
        row = Row(case, added_lines(branch))
        picks = []
        for number, part in enumerate(parts_of(branch), 1):
            path = arguments.folder / f"{case['id']}.{number}.answer.txt"
            try:
                picks += read_answer(path.read_text(encoding="utf-8"), part, path.name)
            except (OSError, TrimError) as error:
                print(f"Counted as finding nothing: {error}")
        ranges = [LineRange(pick.path, pick.first, pick.last) for pick in picks]
        change = plan_for(branch, ranges).change
        for pick, lines in zip(picks, ranges, strict=True):
            row.mark(pick.kind, change.select(lines), pick.sure)
    return row


def score_answers(arguments: argparse.Namespace) -> int:
    rows = []
    for case in cases_in("cleanups", arguments):
        if any(arguments.folder.glob(f"{case['id']}.*.answer.txt")):
            rows.append(apply_answers(case, arguments))
    if not rows:
        raise SystemExit(f"{arguments.folder} holds no answers.")
    print_rows("A model's picks, by its own kinds", rows)
    targets = Targets()
    add_targets(targets, "picks", rows, 0.65, 0.15)
    return targets.print()


def main() -> int:
    actions = {"rules": score_rules, "prompts": write_prompts, "answers": score_answers}
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    add = parser.add_argument
    add("action", choices=actions)
    add("clones", type=Path)
    add("folder", type=Path, nargs="?", default=Path("prompts"))
    add("--only", nargs="+", metavar="TEXT", help="the cases whose id holds one of these")
    add("--tuned", action="store_true", help="leave out the repositories that are held back")
    add("--recorded", action="store_true", help="only the cases that have recorded picks")
    add("--skip", action="append", default=[], choices=["cleanups", "merged"])
    add("--show", nargs="+", default=[], metavar="RULE", help="print each hit; `all` for any rule")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as cache:
        os.environ["GIT_TRIM_CACHE"] = cache
        return actions[arguments.action](arguments)


if __name__ == "__main__":
    raise SystemExit(main())
