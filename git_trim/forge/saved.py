"""An outcome on its way from the job that ran the tests to the job that holds the token.

A CI service masks secrets in its logs, but not in comments or artifacts. So all that is saved or
posted goes through `portable` first.
"""

from __future__ import annotations

import json
import re
import shlex
from dataclasses import replace
from pathlib import Path

from git_trim.errors import TrimError
from git_trim.report import render
from git_trim.report.document import error_document, from_document
from git_trim.report.wording import visible
from git_trim.result import FindingResult, PieceResult, Reason, Result, Strength, Verdict
from git_trim.secrets import MASK, Secrets

MAX_BYTES = 100 << 20
_RESULT_FILE = "result.json"
_PATCH_FILE = "trim.patch"
_FORMAT_BY_FILE = {
    _RESULT_FILE: "json",
    "report.html": "html",
    "trim.sarif": "sarif",
    "code-quality.json": "gitlab",
}
# Each way in which evidence quotes the tests' output, which always ends the sentence.
_QUOTED_OUTPUT = {
    r"(no longer |also )?prints `.*": "prints something else.",
    r"gives no answer\..*": "gives no answer.",
    r": (?!without both, ).*": ".",
}
_REASONS_WITH_OUTPUT = (Reason.TESTS_FAIL, Reason.OUTPUT_DIFFERS, Reason.UNDECIDED, Reason.FLAKY)
_NOTES_WITH_OUTPUT = ("undecided", "unconfirmed")
# These speak of the CI machine's clone, which no reader has.
_NOTES_ABOUT_THE_CHECKOUT = ("base", "history", "stack", "published", "not-kept")


def save(outcome: Result | TrimError, folder: Path) -> None:
    """`outcome` must be portable."""
    folder.mkdir(parents=True, exist_ok=True)
    for name in (*_FORMAT_BY_FILE, _PATCH_FILE):
        (folder / name).unlink(missing_ok=True)
    if isinstance(outcome, TrimError):
        (folder / _RESULT_FILE).write_text(json.dumps(error_document(outcome)), encoding="utf-8")
        return
    for name, format in _FORMAT_BY_FILE.items():
        with (folder / name).open("w", encoding="utf-8") as file:
            render(outcome, format, file)
    if outcome.removal_patch:
        (folder / _PATCH_FILE).write_bytes(outcome.removal_patch)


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


def portable(outcome: Result | TrimError, secrets: Secrets) -> Result | TrimError:
    """The outcome as it may leave the CI machine: no secret, no output, no need of its commit."""
    if isinstance(outcome, TrimError):
        return secrets.mask_error(TrimError(outcome.cause, outcome.next_step))
    result = secrets.mask_result(outcome)
    notes = []
    for note in result.notes:
        if note.kind in _NOTES_WITH_OUTPUT:
            notes.append(replace(note, text=_without_output(note.text)))
        elif note.kind not in _NOTES_ABOUT_THE_CHECKOUT:
            notes.append(note)
    words = _command_for_the_reader(result)
    choices = []
    for finding in result.findings:
        if finding.removed and finding.strength is Strength.CHOSEN:
            choices += ["--drop", finding.drop]
    return replace(
        result,
        pieces=tuple(map(_portable_piece, result.pieces)),
        findings=tuple(map(_portable_finding, result.findings)),
        notes=tuple(notes),
        applied_to=None,
        command=shlex.join(words),
        next_command=shlex.join(words + choices) if result.removed else None,
    )


def _command_for_the_reader(result: Result) -> list[str]:
    """Trims the branch again on another machine. A stored document's own command is not trusted."""
    words = ["git-trim-slop", result.base[:12]]
    # A masked command cannot run, and the other commands alone would test too little.
    if not any(MASK in test for test in result.tests):
        for test in result.tests:
            words += ["--test", test]
    unchosen = (piece for piece in result.removed if piece.reason is not Reason.CHOSEN)
    if any(piece.verdict is Verdict.UNTESTED for piece in unchosen):
        words.append("--aggressive")
    return [*words, "--commits", "cleanup", "--apply"]


def _portable_piece(piece: PieceResult) -> PieceResult:
    if piece.reason not in _REASONS_WITH_OUTPUT:
        return piece
    return replace(piece, evidence=_without_output(piece.evidence))


def _portable_finding(finding: FindingResult) -> FindingResult:
    return replace(finding, evidence=_without_output(finding.evidence))


def _without_output(sentence: str) -> str:
    for quotation, ending in _QUOTED_OUTPUT.items():
        sentence = re.sub(quotation, ending, sentence, count=1, flags=re.DOTALL)
    return sentence
