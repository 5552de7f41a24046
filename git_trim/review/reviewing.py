"""Asking a model for picks, one part of the change at a time."""

from __future__ import annotations

import hashlib
from contextlib import closing, suppress
from pathlib import Path

from git_trim.branch import Branch
from git_trim.errors import TrimError
from git_trim.folders import use_cache_for
from git_trim.hookspecs import review_model_loaders
from git_trim.picks import Pick
from git_trim.plan import Plan
from git_trim.review.answers import read_answer
from git_trim.review.model import ReviewModel
from git_trim.review.prompt import Part, instructions, write_parts
from git_trim.secrets import Secrets
from git_trim.settings import Settings

MOST_PARTS = 50
SHORTEST_MESSAGE = 2000


def review(branch: Branch, plan: Plan, settings: Settings) -> list[Pick]:
    """The picks of the model that `settings.review` names. Each starts and ends on added lines."""
    with closing(_load_model(settings)) as model, use_cache_for(branch.repository.root) as cache:
        if model.max_chars < SHORTEST_MESSAGE:
            raise model.bad_option("max_chars", f"at least {SHORTEST_MESSAGE}")
        secrets = Secrets(branch.repository.root, [*settings.test, settings.setup])
        parts = write_parts(branch, plan, secrets, model.max_chars)
        if len(parts) > MOST_PARTS:
            raise TrimError(
                f"A review would take {len(parts)} requests, and the limit is {MOST_PARTS}.",
                "Review a shorter range or some paths, or raise the option 'max_chars'.",
            )
        picks = []
        for part in parts:
            picks += _picks_in(part, model, cache / "reviews", settings.no_cache)
        return picks


def _load_model(settings: Settings) -> ReviewModel:
    loaders = review_model_loaders()
    if settings.review not in loaders:
        raise TrimError(
            f"There is no reviewer named '{settings.review}'.",
            f"Choose from {', '.join(sorted(loaders))}, or install the package that provides it.",
        )
    kind = loaders[settings.review]()
    return kind(settings.options_for(kind))


def _picks_in(part: Part, model: ReviewModel, folder: Path, ask_again: bool) -> list[Pick]:
    """Each part's answer is saved at once, so that a rate limit loses none of them."""
    question = ascii((model.identity(), instructions(), part.message))
    saved = folder / hashlib.sha256(question.encode()).hexdigest()
    if not ask_again:
        with suppress(OSError, UnicodeError, TrimError):  # Missing or damaged.
            return read_answer(saved.read_text(encoding="utf-8"), part, model.name)
    answer = model.ask(instructions(), part.message)
    picks = read_answer(answer, part, model.name)
    folder.mkdir(exist_ok=True)
    saved.write_text(answer, encoding="utf-8", errors="replace")
    return picks
