"""Results with real commits and patches, but with the verdicts chosen by the test."""

import os
import subprocess
from dataclasses import replace

from git_trim.result import PieceResult, Reason, Result, Status, StepResult, Verdict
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


def large_result(files=200):
    """Ten one-line pieces a file, no two neighbours alike."""
    kinds = [("slop", "dead"), ("untested", "tests-pass"), ("needed", "tests-fail")]
    pieces, patch = [], ""
    for path in (f"pkg/módulo_{number:04}.py" for number in range(files)):
        patch += f"diff --git a/{path} b/{path}\n@@ -0,0 +1,10 @@\n"
        for line in range(1, 11):
            pieces.append(piece(path, [line], [], *kinds[line % 3]))
            patch += f"+value_{line} = compute('{path}')\n"
    data = os.fsencode(patch)
    return bare_result(pieces=pieces, original_patch=data, patch=data, removal_patch=data)
