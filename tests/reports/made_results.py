"""Results with real commits and patches, but with the verdicts chosen by the test."""

import os
import subprocess
from dataclasses import replace

from git_trim.result import (
    FindingResult,
    PieceResult,
    Reason,
    Result,
    Status,
    StepResult,
    Strength,
    Verdict,
)
from support import BROKEN, FIXED, SLOPPY


def piece(path="calc.py", added=(2,), deleted=(), verdict="slop", reason="debug", **fields):
    values = {"step": 1, "evidence": "It prints.", "removed": verdict == "slop", "summary": "x"}
    return PieceResult(
        path,
        tuple(added),
        tuple(deleted),
        verdict=Verdict(verdict),
        reason=Reason(reason),
        **values | fields,
    )


def finding(*ids, rule="narration", strength="suggested", **fields):
    values = {"drop": ids[0], "why": "It restates the code.", "along": (), "evidence": ""}
    values["removed"] = False
    return FindingResult(rule=rule, strength=Strength(strength), pieces=ids, **values | fields)


def bare_result(**fields):
    pieces = fields.pop("pieces", [piece()])
    result = Result(
        status=Status.TRIMMED,
        base="a" * 40,
        head="b" * 40,
        commit="c" * 40,
        lines_before=sum(p.lines for p in pieces),
        lines_after=sum(p.lines for p in pieces if not p.removed),
        runs=4,
        seconds=1.5,
        tests=("python check.py",),
        environments=("local",),
        pieces=tuple(pieces),
        steps=(StepResult("Fix add", "b" * 40, True),),
        notes=(),
        original_patch=b"",
        patch=b"",
        removal_patch=b"",
    )
    return replace(result, **fields)


def committed_result(repo, base, tip, trimmed, **fields):
    """Commits three sets of edits in turn, and leaves the tip checked out."""
    ids = [repo.commit(files) for files in (base, tip, trimmed)]
    repo.git("reset", "-q", "--hard", ids[1])

    def patch(old, new):
        argv = ["git", "diff-tree", "-p", "-M", "--binary", ids[old], ids[new]]
        return subprocess.check_output(argv, cwd=repo.path)

    return bare_result(
        **dict(zip(("base", "head", "commit"), ids, strict=True)),
        original_patch=patch(0, 1),
        patch=patch(0, 2),
        removal_patch=patch(1, 2),
        **fields,
    )


def sloppy_result(repo, **fields):
    return committed_result(
        repo,
        {"calc.py": BROKEN},
        {"calc.py": SLOPPY, "repro.py": "import calc\n"},
        {"calc.py": FIXED, "repro.py": None},
        pieces=[
            piece(evidence="It prints `a` for debugging.", summary='print("DEBUG add", a, b)'),
            piece("calc.py", [3], [2], "needed", "tests-fail", evidence="check.py fails."),
            piece("repro.py", [1], reason="scratch", evidence="Nothing refers to it."),
        ],
        **fields,
    )


CART = """\
import sys
class Cart:
    def total(self):
        print("DEBUG", file=sys.stderr)
        # Add up the prices
        total = sum(self.prices)
        assert total >= 0
        self.seen = True
        self.count += 1
        return total
"""


def without_lines(text, *numbers):
    lines = enumerate(text.splitlines(keepends=True), 1)
    return "".join(line for number, line in lines if number not in numbers)


def mixed_result(repo, **fields):
    """One of each: a removal with a piece along, a suggestion, a refusal and an untested row."""

    def line(number, *judgement, **more):
        summary = CART.splitlines()[number - 1].strip()
        within = "Cart.total" if number > 3 else None
        values = {"id": f"id{number}", "summary": summary, "within": within} | more
        return piece("cart.py", [number], [], *judgement, **values)

    base, tip = {"cart.py": "class Cart:\n"}, {"cart.py": CART}
    suggestion = committed_result(repo, base, tip, {"cart.py": without_lines(CART, 5)})
    passes = "The tests pass without it."
    refusal = "Without it, `test_negative` fails: AssertionError: printed-by-the-test"
    pieces = [
        line(1, "slop", "dead"),
        line(3, "untested", "not-tried", evidence="Not tried."),
        line(4, "slop", "debug", rule="debug-print"),
        line(5, "needed", "structure", suggested=True, rule="narration"),
        line(6, "untested", "blind"),
        line(7, "needed", "tests-fail", evidence=refusal),
        line(8, "untested", "tests-pass", evidence=passes),
        line(9, "untested", "tests-pass", evidence=passes),
    ]
    sure = {"rule": "debug-print", "strength": "sure", "why": "Debug output.", "removed": True}
    findings = (
        finding("id4", along=("id1",), **sure),
        finding("id7", drop="cart.py:7-7", rule=None, strength="chosen", why="", evidence=refusal),
        finding("id5", patch=suggestion.removal_patch),
    )
    trimmed = {"cart.py": without_lines(CART, 1, 4)}
    values = {"pieces": pieces, "findings": findings, "command": "git trim main"} | fields
    return committed_result(repo, base, tip, trimmed, **values)


def large_result(files=200):
    """Ten one-line pieces a file, no two neighbours alike."""
    kinds = [("slop", "dead"), ("untested", "tests-pass"), ("needed", "tests-fail")]
    pieces, findings, patch = [], [], ""
    for path in (f"pkg/módulo_{number:04}.py" for number in range(files)):
        patch += f"diff --git a/{path} b/{path}\n@@ -0,0 +1,10 @@\n"
        for line in range(1, 11):
            name = f"id{len(pieces)}"
            pieces.append(piece(path, [line], [], *kinds[line % 3], id=name))
            if line == 2:
                findings.append(finding(name, rule=f"rule-{len(findings) % 7}"))
            patch += f"+value_{line} = compute('{path}')\n"
    data = os.fsencode(patch)
    return bare_result(
        pieces=pieces, findings=tuple(findings), original_patch=data, removal_patch=data
    )
