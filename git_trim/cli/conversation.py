"""Progress and questions, on standard error."""

from __future__ import annotations

import sys
import threading
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING

from git_trim.dialogue import Dialogue, Offer
from git_trim.report.terminal import BOLD, DIM, Painter, diff_lines
from git_trim.report.wording import count, visible
from git_trim.secrets import Secrets

if TYPE_CHECKING:
    from rich.progress import Progress

_QUIET_SECONDS = 0.4  # A quicker call shows no bar, and never imports one.
_CHOICES = """\
y - remove this
n - keep this
a - remove this and all later ones
q - keep this and all later ones
k - go back to the previous one"""


class Conversation(Dialogue):
    def __init__(self, is_interactive: bool) -> None:
        self.is_interactive = is_interactive
        self.declined: list[str] = []  # What was answered with no, as `keep` names it.
        self._paint = Painter(sys.stderr)
        self._bar: Progress | None = None
        self._timer: threading.Timer | None = None
        self._latest = ("", 0, 1, 0)
        self._lock = threading.RLock()

    def announce(self, base: str, head: str, tests: Sequence[str], origin: str) -> None:
        for test in tests:
            if not self._paint.is_terminal:  # A CI job's log is there for anyone to read.
                test = Secrets(commands=tests).mask_command(test)
            _say(self._paint(f"Test ({origin}): {visible(test)}", DIM))

    def progress(self, stage: str, done: int, total: int, runs: int) -> None:
        with self._lock:
            self._latest = (stage, done, total, runs)
            if self._bar:
                task = self._bar.task_ids[0]
                self._bar.update(task, description=stage, completed=done, total=total, runs=runs)
            elif self._paint.is_terminal and not self._timer:
                self._timer = threading.Timer(_QUIET_SECONDS, self._show_bar)
                self._timer.start()

    def _show_bar(self) -> None:
        from rich.console import Console
        from rich.progress import BarColumn, Progress, SpinnerColumn, TimeElapsedColumn

        with self._lock:
            if self._timer:
                columns = "{task.description}", BarColumn(), "{task.fields[runs]} runs"
                self._bar = Progress(
                    *(SpinnerColumn(), *columns, TimeElapsedColumn()),
                    console=Console(stderr=True),
                    transient=True,
                    redirect_stdout=False,
                )
                self._bar.add_task("", runs=0)
                self.progress(*self._latest)
                self._bar.start()

    def hide_progress(self) -> None:
        with self._lock:
            if self._timer:
                self._timer.cancel()
            if self._bar:
                self._bar.stop()
            self._bar = self._timer = None

    def may_run(self, commands: Sequence[str], scripts: Mapping[str, bytes]) -> bool:
        if not (sys.stdin.isatty() and sys.stderr.isatty()):
            return False
        texts = {f"{path}:": text.decode(errors="replace") for path, text in scripts.items()}
        texts["The agent checked its work with code of its own:"] = "\n".join(commands)
        for title, text in texts.items():
            _say(self._paint(visible(title), BOLD))
            _say("\n".join(f"  {visible(line)}" for line in text.splitlines()))
        return _ask("Run these on this machine, as tests [y/N]? ") == "y"

    def choose(self, offers: Sequence[Offer]) -> list[bool]:
        self.hide_progress()
        answers: list[str] = []
        while len(answers) < len(offers):
            self._show(offers[len(answers)])
            answer = _ask(f"({len(answers) + 1}/{len(offers)}) Remove this [y,n,a,q,k,?]? ")
            if answer in ("y", "n"):
                answers.append(answer)
            elif answer in ("a", "q"):
                answers += [answer] * (len(offers) - len(answers))
            elif answer == "k":
                del answers[-1:]
            else:
                _say(_CHOICES)
        self.declined = [one.name for one, word in zip(offers, answers, strict=True) if word == "n"]
        return [answer in ("y", "a") for answer in answers]

    def _show(self, offer: Offer) -> None:
        title = visible(f"{offer.place}: {offer.kind}. {offer.why}")
        _say("\n".join(("", self._paint(title, BOLD), *diff_lines(offer.patch, self._paint))))

    def may_save_answers(self) -> bool:
        if not self.declined:
            return False
        answers = count(len(self.declined), "answer")
        return _ask(f"Save the {answers} of no, so that they are not asked again [y/N]? ") == "y"


def _say(text: str) -> None:
    print(text, file=sys.stderr)


def _ask(question: str) -> str:
    """The answer's first letter; the end of input is "q"."""
    print(question, end="", file=sys.stderr, flush=True)
    line = sys.stdin.readline()
    return line.strip().lower()[:1] if line else "q"
