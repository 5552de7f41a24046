"""The languages that git trim parses.

Each is one module here, with a subclass of `base.Language`, and one line in `LANGUAGES`. Its
patterns for the rules lie beside it, in ast-grep rule files of the same name.
"""

from __future__ import annotations

import posixpath

from git_trim.languages.base import Language
from git_trim.languages.bash import Bash
from git_trim.languages.c import C
from git_trim.languages.cpp import Cpp
from git_trim.languages.csharp import CSharp
from git_trim.languages.formats import format_of
from git_trim.languages.go import Go
from git_trim.languages.java import Java
from git_trim.languages.javascript import JavaScript
from git_trim.languages.kotlin import Kotlin
from git_trim.languages.php import Php
from git_trim.languages.python import Python
from git_trim.languages.ruby import Ruby
from git_trim.languages.rust import Rust
from git_trim.languages.typescript import Tsx, TypeScript

LANGUAGES: tuple[Language, ...] = (
    Bash(),
    C(),
    Cpp(),
    CSharp(),
    Go(),
    Java(),
    JavaScript(),
    Kotlin(),
    Php(),
    Python(),
    Ruby(),
    Rust(),
    Tsx(),
    TypeScript(),
)

_BY_EXTENSION = {extension: language for language in LANGUAGES for extension in language.extensions}


def language_of(path: str) -> Language | None:
    return _BY_EXTENSION.get(posixpath.splitext(path)[1])


def syntax_errors(path: str, data: bytes) -> int:
    """A count to compare with another version's, for any text file."""
    return (language_of(path) or format_of(path)).syntax_errors(data)


def parses(path: str, data: bytes) -> bool:
    """True also for a file in no known language."""
    language = language_of(path)
    return language is None or language.syntax_errors(data) == 0
