"""New files that the agent made for itself: scripts, backup copies and notes."""

from __future__ import annotations

import posixpath
import re
from collections.abc import Collection, Sequence

from git_trim.git.changes import FileChange
from git_trim.result import Reason
from git_trim.rules.marks import Suspicion
from git_trim.rules.mentions import Mentions
from git_trim.rules.roles import TEST_FOLDER, TEST_NAME, role_of

_BACKUP = re.compile(r"(?i)(\.(orig|bak|backup|old|rej|swp|save|tmp)\d*|~)$")
_COPY = re.compile(
    r"(?i)^(.+?)[-_. ](backup|bak|old|orig|original|copy|patch|patched|fixed|tmp|temp)\d*(\.\w+)$"
)
_NOTES = re.compile(
    r"(?i)(^|[-_.])(notes?|plan|todo|scratch(pad)?|summary|analysis|findings|investigation|"
    r"progress|debug(ging)?|fix(es)?|thoughts|solution|attempts?|ideas|pr_description)([-_.\d]|$)"
)
_PROJECT_TEXT = re.compile(r"(?i)release|change|upgrad|migrat|^SUMMARY\.md$|^(robots|runtime|llms)")
_OUTPUT = re.compile(r"(?i)\.(log|out|patch|diff|prof|pyc)$")
_SCRATCH_NAME = re.compile(
    r"(?i)^_*(repro\w*|(debug|dbg|scratch\w*|te?mp|try|poc|playground|experiment|verify|check|"
    r"quick|manual|probe|explore|investigate|issue|bug|fix|apply|modify|patch|demo)([-_.\d].*)?$)|"
    r"[-_](repro|debug|scratch|te?mp|issue|bug|fix|verification)\d*(\.\w+)?$"
)
_SURELY_SCRATCH_NAME = re.compile(
    r"(?i)^_*(repro(duc(e|er|tion))?|scratch|te?mp|poc|playground)([-_.\d]|$)"
)
_SCRIPT = re.compile(r"\.(py|[cm]?[jt]s|sh|bash|rb|pl|php|c|cc|cpp|go|rs|java|sql|ipynb)$")
_HAS_ENTRY_POINT = re.compile(
    r"(?m)^#!|^if __name__|\b(int|void|fn|func) main\(|"
    r"^with open\(|^(print|console\.\w+|assert)\b"
)
_ACTS_ON_LOAD = re.compile(r"(?m)^(try|for|while|with)\b|^[\w.]+\(|^\s+print\(|^\s*def test_")
_TAKES_OPTIONS = re.compile(r"argparse|\b(click|typer|getopts?|commander|yargs|clap)\b|[Uu]sage:")
_PLACE_FOR_PROGRAMS = re.compile(
    r"(^|/)(bin|scripts?|tools?|cmd|examples?|bench(es|marks?)?|contrib|hack|fuzz|migrations?)/"
)
_ENTRY_POINT_NAME = re.compile(r"^(__main__|main|index|app|manage|server|cli|[aw]sgi|build)\.")


class ScratchFinder:
    def __init__(
        self,
        changes: Sequence[FileChange],
        mentions: Mentions,
        messages: str,
        started: Collection[str],
    ) -> None:
        """`started` holds the files that the test commands run."""
        self._changes = changes
        self._mentions = mentions
        self._messages = messages
        self._started = started

    def find(self, excluded: Collection[str]) -> dict[str, Suspicion]:
        new = [c for c in self._changes if c.old is None and c.path not in excluded]
        found = {c.path: suspicion for c in new if (suspicion := self._look_at(c))}
        return {path: found[path] for path in self._unreferenced(found)}

    def _look_at(self, change: FileChange) -> Suspicion | None:
        path, name = change.path, posixpath.basename(change.path)
        role = role_of(path)
        if TEST_FOLDER.search(path):
            return _scratch("A backup copy.") if self._is_backup(path) else None
        if _BACKUP.search(name) or self._is_backup(path):
            return _scratch("A backup copy.")
        if role in (Reason.CI, Reason.MANIFEST):
            return None
        if folder := self._scratch_folder(path):
            return _scratch(f"Part of {folder}/, a new folder that nothing refers to.")
        at_the_top = "/" not in path
        if name.endswith((".md", ".txt")) and not _PROJECT_TEXT.search(name):
            is_loose_text = at_the_top and role is not Reason.DOCS
            is_in_docs = role_of(posixpath.dirname(path) + "/x") is Reason.DOCS
            is_note = _NOTES.search(name) and not is_in_docs
            if (is_note or is_loose_text) and not self._is_announced(name):
                evidence = "The agent's notes to itself." if is_note else "Loose text or output."
                return _scratch(evidence, could_be_the_point=not is_note)
        is_a_build = "." not in name and not change.is_text and _SCRATCH_NAME.search(name)
        if at_the_top and (is_a_build or _OUTPUT.search(name)):
            return _scratch("Saved output.")
        is_an_example = role is Reason.DOCS and not name.startswith(("debug", "repro"))
        if change.is_text and not is_an_example and self._is_script(change):
            return _scratch(
                "A script that nothing refers to, outside the project's tests.",
                could_be_the_point=not (_SCRATCH_NAME.search(name) or TEST_NAME.match(name)),
            )
        return None

    def _is_backup(self, path: str) -> bool:
        copy = _COPY.match(path)
        original = copy[1] + copy[3] if copy else _BACKUP.sub("", path)
        text = self._mentions.base_text(original) if original != path else None
        if text is None or not copy:
            return text is not None
        # `pool_backup.py` may be a feature. It is a copy if most of it is the other file's.
        lines = {line for c in self._changes if c.path == path for line in c.new_lines}
        return 2 * len(lines & set(text.splitlines(keepends=True))) > len(lines)

    def _scratch_folder(self, path: str) -> str | None:
        folder, slash, _ = path.partition("/")
        if not slash or self._mentions.base_has_folder(folder) or self._is_announced(folder):
            return None
        is_for_a_test = folder.startswith("test_") and self._keeps_tests_elsewhere(path)
        is_named_so = _SURELY_SCRATCH_NAME.match(folder) or re.match(r"(debug|bug|issue)_", folder)
        return folder if is_for_a_test or is_named_so else None

    def _is_script(self, change: FileChange) -> bool:
        path, name = change.path, posixpath.basename(change.path)
        text = b"".join(change.new_lines).decode(errors="replace")
        if not (_SCRIPT.search(name) or text.startswith("#!")) or _ENTRY_POINT_NAME.match(name):
            return False
        if TEST_NAME.match(name):
            is_conventional = name.startswith("tests.") or name.endswith(".go")
            is_loose = name.startswith("test") or (
                "/" not in path and not name.startswith("conftest")
            )
            return is_loose and not is_conventional and self._keeps_tests_elsewhere(path)
        if path in self._started and not self._project_has_tests():
            return False
        runs = bool(_HAS_ENTRY_POINT.search(text)) or name.endswith((".sh", ".ipynb"))
        if _SURELY_SCRATCH_NAME.match(name):
            is_a_helper = "/" not in path and not re.match(r"te?mp_", name)
            return runs or is_a_helper or bool(_ACTS_ON_LOAD.search(text))
        if _TAKES_OPTIONS.search(text):
            return False
        if _PLACE_FOR_PROGRAMS.search(path):
            return runs and name.startswith("debug")
        if _SCRATCH_NAME.search(name):
            return runs or ("/" not in path and bool(_ACTS_ON_LOAD.search(text)))
        return runs and "/" not in path and not self._is_announced(name)

    def _is_announced(self, name: str) -> bool:
        """A commit message that names a file means it, unless the name itself says scratch."""
        stem = re.sub(r"[\W_]+", "[-_ ]", posixpath.splitext(name)[0])
        is_named = re.search(rf"(?i)\b{stem}(\b|ing|ment)", self._messages)
        return bool(is_named) and not (_SURELY_SCRATCH_NAME.match(name) or _NOTES.search(name))

    def _project_has_tests(self) -> bool:
        paths = (*self._mentions.base_paths, *(c.path for c in self._changes if "/" in c.path))
        return any(role_of(path) is Reason.TEST for path in paths)

    def _keeps_tests_elsewhere(self, path: str) -> bool:
        """Whether the project has a place for tests, and `path` is outside it."""
        paths = self._mentions.base_paths
        has_folder = any(map(TEST_FOLDER.search, (*paths, *(c.path for c in self._changes))))
        loose = [
            test
            for test in paths
            if "test" in test
            and _SCRIPT.search(test)
            and not TEST_FOLDER.search(test)
            and TEST_NAME.match(posixpath.basename(test))
            and not test.endswith("conftest.py")
        ]
        folder = posixpath.dirname(path)
        if any(posixpath.dirname(test) == folder for test in loose):
            return False
        beside_source = any("/" in test for test in loose)
        if folder and not folder.startswith("test_"):
            return has_folder and not beside_source
        return has_folder or beside_source

    def _unreferenced(self, found: Collection[str]) -> list[str]:
        """Drop the files that the project refers to, directly or through one another."""
        handles = {path: self._scratch_folder(path) or path for path in found}
        patterns = {handle: _reference_to(handle) for handle in handles.values()}
        stems = {handle: _stem(handle) for handle in patterns}
        referrers: dict[str, set[str]] = {handle: set() for handle in patterns}
        for path, line in self._mentions.lines_with(set(stems.values())):
            for handle, pattern in patterns.items():
                if not path or (stems[handle] in line and _refers(path, line, handle, pattern)):
                    referrers[handle].add(path)
        loose = set(found)
        while held := {path for path in loose if referrers[handles[path]] - loose - {".gitignore"}}:
            loose -= held
        return sorted(loose)


def _scratch(evidence: str, could_be_the_point: bool = False) -> Suspicion:
    return Suspicion(Reason.SCRATCH, evidence, could_be_the_point=could_be_the_point)


def _stem(path: str) -> str:
    name = posixpath.basename(path)
    return (posixpath.splitext(name)[0] if _SCRIPT.search(name) else name).partition("\n")[0]


def _refers(source: str, line: str, path: str, pattern: re.Pattern[str]) -> bool:
    if relative := re.findall(r"['\"](\.\.?/[^'\"]+)['\"]", line):
        folder = posixpath.dirname(source)
        targets = {posixpath.normpath(posixpath.join(folder, target)) for target in relative}
        if targets & {path, posixpath.splitext(path)[0]}:
            return True
    return bool(pattern.search(line))


def _reference_to(path: str) -> re.Pattern[str]:
    """The file's name, or its stem as a module; not the same word in prose or another folder."""
    name, stem = re.escape(posixpath.basename(path)), re.escape(_stem(path))
    as_module = (
        rf"^\s*(from\s+[\w.]*\b{stem}\b[\w.]*\s+import|"
        rf"(from \S+ )?import [\w., ]*\b{stem}\b(?! from)|"
        rf"(pub\S* )?mod {stem};)|-m {stem}\b|\b{stem}\.o\b|['\"]{stem}:\w"
    )
    if "." not in name:
        return re.compile(rf"{as_module}|(?<![\w/-]){name}/")
    in_another_folder = "" if "/" in path else r"(?<!\w/)"
    return re.compile(rf"{as_module}|{in_another_folder}(?<![\w-]){name}(?![\w-])")
