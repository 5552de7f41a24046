"""The `llm` reviewer: a second opinion from an OpenAI-compatible endpoint."""

from collections.abc import Callable

from git_trim import hookimpl


def _load() -> type:
    from git_trim_llm.reviewer import ModelReviewer

    return ModelReviewer


@hookimpl
def git_trim_environments() -> dict[str, Callable[[], type]]:
    return {"llm": _load}
