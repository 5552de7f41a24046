"""The earlier names, for the rules that have not yet moved to the language modules."""

from git_trim.languages.base import Language
from git_trim.languages.nodes import find, line_range

__all__ = ["find", "line_range", "shape"]


def shape(language: Language, data: bytes) -> object:
    return language.shape(data)
