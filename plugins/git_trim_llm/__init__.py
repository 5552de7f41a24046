"""Models as reviewers: the user's own agent or an endpoint, for `--review` and `--env llm`."""

from collections.abc import Callable
from functools import partial
from pkgutil import resolve_name

from git_trim import hookimpl


def _loader(name: str) -> Callable[[], type]:
    return partial(resolve_name, f"git_trim_llm.{name}")


@hookimpl
def git_trim_environments() -> dict[str, Callable[[], type]]:
    return {"llm": _loader("reviewer:ModelReviewer")}


@hookimpl
def git_trim_review_models() -> dict[str, Callable[[], type]]:
    return {
        "claude": _loader("agents:ClaudeCode"),
        "codex": _loader("agents:Codex"),
        "gemini": _loader("agents:GeminiCli"),
        "llm": _loader("endpoint:Endpoint"),
    }
