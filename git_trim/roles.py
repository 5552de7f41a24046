"""What a file is for, going by its path. The whole product asks here, so that all parts agree."""

from __future__ import annotations

import posixpath
import re

from git_trim.result import Reason

_TEST_FOLDER = re.compile(
    r"(?i)(^|/)(([\w.-]+[-_.])?tests?|testing|specs?|__tests__|testsuite|e2e|cypress|"
    r"(unit|integration|functional|regression|acceptance|android)tests?|"
    r"tests?[-_](unit|integration|functional|e2e))/"
)
_TEST_DATA_FOLDER = re.compile(
    r"(?i)(^|/)(_*(fixtures?|snapshots?|mocks)_*|test[-_]?(data|cases|fixtures)|golden)/"
)
_TEST_NAME = re.compile(
    r"tests?[-_.].*|conftest\.py|.*[-_.](tests?|spec|unittest|cy)\.\w+|\w*[a-z]Tests?\.\w+|"
    r"Test[A-Z]\w*\.\w+|.*\.snap|.*\.bats"
)
_CI = re.compile(
    r"^\.(github|gitlab|circleci|buildkite|ci|woodpecker|forgejo|gitea)/|^ci/|(^|/)Jenkinsfile$|"
    r"^\.?(gitlab-ci|travis|appveyor|azure-pipelines|bitbucket-pipelines|cirrus|drone)\.ya?ml$"
)
_LOCK_FILE = re.compile(r"\.lockb?$|-lock\.(json|yaml)$|(^|/)(go\.sum|npm-shrinkwrap\.json)$")
_MANIFEST = re.compile(
    r"(^|/)(pyproject\.toml|setup\.(py|cfg)|MANIFEST\.in|(tox|pytest|mypy)\.ini|noxfile\.py|"
    r"[\w-]*(requirements|constraints)[\w.-]*\.(txt|in)|requirements/.*|Pipfile|py\.typed|"
    r"(package|composer|deno|[tj]sconfig[\w.]*)\.jsonc?|[\w.]+\.config\.[cm]?[jt]s|"
    r"Cargo\.toml|build\.rs|go\.(mod|work)|pom\.xml|(gradlew|mvnw)(\.\w+)?|"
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
_NOT_WRITTEN_HERE = re.compile(
    r"(?i)(^|/)(_?vendor(ed)?|third[-_]?party|3rd[-_]?party|node_modules|site-packages|dist|"
    r"_*generated_*)/|[._](min|pb|pb2|pb2_grpc|gen|generated|designer)\.\w+$"
)
_PROGRAM = re.compile(
    r"(?i)(^|[/_.-])(cli|main|cmd|bin|scripts?|commands?|tools?|tasks?|demos?|examples?|contrib|"
    r"hack|ops|bench(es|marks?)?|fuzz|migrations?)([/_.-]|$)"
)

#: How the scripts begin that an agent writes to check its own work, the likeliest check first.
SCRATCH_NAMES = (
    *("repro", "reproduce", "reproducer", "reproduction", "test", "verify", "check", "debug"),
    *("dbg", "scratch", "tmp", "temp", "try", "poc", "probe", "quick", "investigate", "explore"),
    *("playground", "issue", "bug", "fix"),
)


def role_of(path: str) -> Reason | None:
    """Why the file is protected, or None for source."""
    if _CI.search(path):
        return Reason.CI
    if is_in_a_test_folder(path):
        return Reason.TEST
    if _MANIFEST.search(path) or is_lock_file(path):
        return Reason.MANIFEST
    if _DOCS.search(path):
        return Reason.DOCS
    if has_a_tests_name(path):
        return Reason.TEST
    return None


def is_test(path: str) -> bool:
    return role_of(path) is Reason.TEST


def is_in_a_test_folder(path: str) -> bool:
    return bool(_TEST_FOLDER.search(path)) or is_test_data(path)


def is_test_data(path: str) -> bool:
    return bool(_TEST_DATA_FOLDER.search(path))


def has_a_tests_name(path: str) -> bool:
    return bool(_TEST_NAME.fullmatch(posixpath.basename(path)))


def is_lock_file(path: str) -> bool:
    return bool(_LOCK_FILE.search(path))


def is_generated_or_vendored(path: str) -> bool:
    return bool(_NOT_WRITTEN_HERE.search(path))


def is_a_program(path: str) -> bool:
    """Whether its name or folder is one for things that people run."""
    return bool(_PROGRAM.search(path))


def name_words(path: str) -> list[str]:
    """`quick` and `check` for `src/quickCheck2.js`."""
    stem = posixpath.splitext(posixpath.basename(path))[0]
    return [word.lower() for word in re.findall(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])", stem)]


def is_scratch_name(path: str) -> bool:
    """Whether it is named like an agent's own check. That alone does not make it one."""
    words = name_words(path)
    return bool(words) and words[0] in SCRATCH_NAMES
