"""What a file is for, by its path."""

from __future__ import annotations

import posixpath
import re
from collections.abc import Iterable
from fnmatch import fnmatchcase

from git_trim.result import Reason

TEST_FOLDER = re.compile(
    r"(?i)(^|/)(tests?|testing|specs?|__tests__|__snapshots__|__mocks__|testdata|test[-_]data|"
    r"testsuite|e2e|fixtures|(unit|integration|functional|regression|acceptance)[-_]?tests?)/"
)
TEST_NAME = re.compile(
    r"^(tests?[-_.].*|conftest\.py|.*[-_.](tests?|spec|unittest)\.\w+|\w*[a-z]Tests?\.\w+|"
    r"Test[A-Z]\w*\.\w+|.*\.snap|.*\.bats)$"
)
_CI = re.compile(
    r"^\.(github|gitlab|circleci|buildkite|ci|woodpecker|forgejo|gitea)/|^ci/|(^|/)Jenkinsfile$|"
    r"^\.?(gitlab-ci|travis|appveyor|azure-pipelines|bitbucket-pipelines|cirrus|drone)\.ya?ml$"
)
_MANIFEST = re.compile(
    r"(^|/)(pyproject\.toml|setup\.(py|cfg)|MANIFEST\.in|(tox|pytest|mypy)\.ini|noxfile\.py|"
    r"[\w-]*(requirements|constraints)[\w.-]*\.(txt|in)|requirements/.*|Pipfile|py\.typed|"
    r"(package|composer|deno|[tj]sconfig[\w.]*|npm-shrinkwrap)\.jsonc?|[\w.]+\.config\.[cm]?[jt]s|"
    r".*\.lock[b]?|.*-lock\.(json|yaml)|Cargo\.toml|build\.rs|go\.(mod|sum|work)|pom\.xml|"
    r".*\.gradle(\.kts)?|gradle\.properties|Gemfile|.*\.(gemspec|csproj|cabal|cmake|mk|bazel)|"
    r"(GNU)?[Mm]akefile(\.\w+)?|CMakeLists\.txt|meson\.build|configure(\.ac)?|Kconfig|Kbuild|BUILD|"
    r"[Jj]ustfile|Dockerfile.*|(docker-)?compose\.ya?ml|\.git(ignore|attributes|modules|keep))$|"
    r"^(\.[^/]+(/.*)?|[^/]+\.(toml|cfg|ini))$"
)
_DOCS = re.compile(
    r"(?i:^(docs?|documentation|man|examples?)/|/docs/|\.(md|mdx|markdown|rst|adoc|rdoc|pod)$|"
    r"(^|/)(changelog\.d|changelogs?|newsfragments|releasenotes)/)|^(changes|news)/|\.[1-9]$|"
    r"(^|/)(README|CHANGE(LOG|S)|ChangeLog|NEWS|HISTORY|LICEN[CS]E|COPYING|NOTICE|AUTHORS|"
    r"CONTRIBUT(ING|ORS)|MAINTAINERS|INSTALL)(-\w+)?(\.txt)?$"
)


def role_of(path: str) -> Reason | None:
    """Why the file is protected, or None for source."""
    if _CI.search(path):
        return Reason.CI
    if TEST_FOLDER.search(path):
        return Reason.TEST
    if _MANIFEST.search(path):
        return Reason.MANIFEST
    if _DOCS.search(path):
        return Reason.DOCS
    return Reason.TEST if TEST_NAME.match(posixpath.basename(path)) else None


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
