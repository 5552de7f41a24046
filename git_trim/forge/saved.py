"""An outcome on its way from the job that ran the tests to the job that holds the token."""

from __future__ import annotations

import json
import shlex
from dataclasses import replace
from pathlib import Path

from git_trim.errors import TrimError
from git_trim.report.document import error_document, from_document, to_document
from git_trim.report.wording import visible
from git_trim.result import Result, Verdict

MAX_BYTES = 100 << 20


def save(outcome: Result | TrimError, folder: Path) -> None:
    from git_trim.report.html import render_html

    folder.mkdir(parents=True, exist_ok=True)
    page, patch = folder / "report.html", folder / "trim.patch"
    for earlier in (page, patch):
        earlier.unlink(missing_ok=True)
    if isinstance(outcome, TrimError):
        # An artifact is not masked as the log is, so the tests' output stays out of it.
        document = error_document(TrimError(outcome.cause, outcome.next_step))
    else:
        document = to_document(outcome)
        page.write_text(render_html(portable(outcome)), encoding="utf-8")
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
    """The result for a reader on another machine, where the proposal's commit does not exist."""
    words = ["git-trim-slop", result.base[:12]]
    for test in result.tests:
        words += ["--test", test]
    if any(piece.verdict is Verdict.UNTESTED for piece in result.removed):
        words.append("--aggressive")
    command = shlex.join([*words, "--apply"]) if result.removed else None
    return replace(result, applied_to=None, next_command=command)
