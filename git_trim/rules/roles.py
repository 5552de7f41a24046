"""What a file is for, by its path."""

from __future__ import annotations

import re
from collections.abc import Iterable
from fnmatch import fnmatchcase

from git_trim.roles import role_of as role_of

TEST_FOLDER = re.compile(
    r"(?i)(^|/)(tests?|testing|specs?|__tests__|__snapshots__|__mocks__|testdata|test[-_]data|"
    r"testsuite|e2e|fixtures|(unit|integration|functional|regression|acceptance)[-_]?tests?)/"
)
TEST_NAME = re.compile(
    r"^(tests?[-_.].*|conftest\.py|.*[-_.](tests?|spec|unittest)\.\w+|\w*[a-z]Tests?\.\w+|"
    r"Test[A-Z]\w*\.\w+|.*\.snap|.*\.bats)$"
)


def matches_any(path: str, globs: Iterable[str]) -> bool:
    """Match as .gitignore would: a folder covers its contents, and a bare name any depth."""
    parts = path.split("/")
    prefixes = ["/".join(parts[:end]) for end in range(1, len(parts) + 1)]
    for glob in globs:
        pattern = glob.removeprefix("./").strip("/")
        names = prefixes if "/" in glob.rstrip("/") else [*parts, path]
        spellings = {pattern, pattern.replace("**/", "")}
        if any(fnmatchcase(name, spelling) for name in names for spelling in spellings):
            return True
    return False
