"""An outcome on its way from the job that ran the tests to the job that holds the token."""

from __future__ import annotations

import json
import shlex
from dataclasses import replace
from pathlib import Path

from git_trim.errors import TrimError
from git_trim.report.document import error_document, from_document, to_document
from git_trim.report.wording import visible
from git_trim.result import Reason, Result, Verdict

MAX_BYTES = 100 << 20
# What to say instead, where the search quotes the tests' output. A CI service masks secrets in
# its logs, but not in comments or artifacts.
_PLAIN_EVIDENCE = {
    Reason.TESTS_FAIL: "The tests fail without it.",
    Reason.OUTPUT_DIFFERS: "A check prints something else without it.",
    Reason.UNDECIDED: "The tests give no answer without it.",
}
_PLAIN_NOTES = {
    "undecided": "With the change reverted, the tests give no answer.",
    "unconfirmed": "A smaller result did not survive the final check.",
}


def save(outcome: Result | TrimError, folder: Path) -> None:
    from git_trim.report.html import render_html

    folder.mkdir(parents=True, exist_ok=True)
    page, patch = folder / "report.html", folder / "trim.patch"
    for earlier in (page, patch):
        earlier.unlink(missing_ok=True)
    if isinstance(outcome, TrimError):
        document = error_document(TrimError(outcome.cause, outcome.next_step))
    else:
        outcome = portable(outcome)
        document = to_document(outcome)
        page.write_text(render_html(outcome), encoding="utf-8")
        if outcome.removal_patch:
            patch.write_bytes(outcome.removal_patch)
    (folder / "result.json").write_text(json.dumps(document), encoding="utf-8")


def load(path: Path) -> Result | TrimError:
    """The file may be a fork's work, so it is data and nothing more."""
    with path.open("rb") as file:
        data = file.read(MAX_BYTES + 1)
    if len(data) > MAX_BYTES:
        raise TrimError(
            f"{path} is larger than {MAX_BYTES >> 20} MB, the most that git trim posts.",
            "Trim a shorter range.",
        )
    try:
        document = json.loads(data)
    except (ValueError, RecursionError):
        raise TrimError(
            f"{path} is not JSON.", "Make it with `git trim --json` or `git trim comment --save`."
        ) from None
    try:
        return from_document(document)
    except TrimError as error:
        # On one line, the file's words cannot pose as a command to the CI runner.
        failure = TrimError(visible(f"{error.cause} {error.next_step}"))
        if isinstance(document, dict) and document.get("status") == "error":
            return failure
        raise failure from None


def portable(result: Result) -> Result:
    """The result as it may leave the CI machine: no test output, and no need of its commit."""
    words = ["git-trim-slop", result.base[:12]]
    for test in result.tests:
        words += ["--test", test]
    if any(piece.verdict is Verdict.UNTESTED for piece in result.removed):
        words.append("--aggressive")
    command = shlex.join([*words, "--apply"]) if result.removed else None
    pieces = (replace(p, evidence=_PLAIN_EVIDENCE.get(p.reason, p.evidence)) for p in result.pieces)
    notes = (replace(note, text=_PLAIN_NOTES.get(note.kind, note.text)) for note in result.notes)
    return replace(
        result, pieces=tuple(pieces), notes=tuple(notes), applied_to=None, next_command=command
    )
