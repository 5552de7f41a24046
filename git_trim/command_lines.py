"""Which of the repository's files a test command names."""

from __future__ import annotations

import posixpath
import re

_PATH = re.compile(r"[^\s'\"`;&|<>()=:,]+")
_STARTS_A_SCRIPT = re.compile(
    r"(?:^|[;&|(\n]|\bexec)\s*(?:\w+=\S*\s+)*"
    r"(?:(?:\S*/)?(?:python[\d.]*|node|bash|sh|ruby|perl)\s+(?:-\w+\s+)*|(?=\./))['\"]?([^\s'\";&|)]+)"
)


def named_paths(command: str, subdirectory: str) -> set[str]:
    """Every path, from the root, that a word of the command could mean."""
    words = set(_PATH.findall(command)) | set(re.findall(r"['\"]([^'\"\n]+)['\"]", command))
    words |= {word.replace(".", "/") + ".py" for word in words if re.fullmatch(r"[\w.]+", word)}
    words |= {word.partition(".")[0] + ".py" for word in words}
    return _resolved(words, command, subdirectory)


def started_scripts(command: str, subdirectory: str) -> set[str]:
    """The paths, from the root, that the command runs as programs."""
    return _resolved(set(_STARTS_A_SCRIPT.findall(command)), command, subdirectory)


def _resolved(words: set[str], command: str, subdirectory: str) -> set[str]:
    folders = ["", *re.findall(r"\bcd\s+['\"]?([^\s'\";&|]+)", command)]
    return {
        posixpath.normpath(posixpath.join(subdirectory, folder, word.removeprefix("$PWD/")))
        for folder in folders
        for word in words
    }
