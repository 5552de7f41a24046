"""New files that their author made for a moment: scripts, backups, notes and saved output.

A name alone proves little: `verify_backup.sh` may run every night. So a file is sure only if
nothing refers to it, its commit does not describe it, and its name says "throw-away" in every
word, or its place, its commit or an agent's log says so too.
"""

from __future__ import annotations

import posixpath
import re
from collections.abc import Iterator
from functools import cached_property
from typing import NamedTuple

from git_trim import roles
from git_trim.change.model import CutFile
from git_trim.git.changes import FileChange
from git_trim.languages import language_of
from git_trim.languages.base import WORD
from git_trim.languages.nodes import decode, parse
from git_trim.result import Reason, Strength
from git_trim.rules.applying import doubt_about, is_kept
from git_trim.rules.facts import Facts
from git_trim.rules.messages import speaks_of
from git_trim.rules.patterns import find_matches
from git_trim.rules.protection import GENERATED, SAVED_TEST
from git_trim.rules.references import find_referrers, unreferenced
from git_trim.rules.rule import Example, Hit, Rule, Twin
from git_trim.shell import named_paths

_MAY_TAKE = (Reason.TEST, Reason.DOCS, Reason.MANIFEST)
_BACKUP = re.compile(r"(?i)(\.(orig|bak|backup|old|rej|swp|save|tmp)\d*|~)$")
_COPY = re.compile(r"(?i)(.+?)[-_. ](backup|bak|old|orig|original|copy|fixed|tmp|temp)\d*(\.\w+)")
_SAVED_OUTPUT = re.compile(
    r"(?i)(?!change).*\.log|nohup\.out|((test|debug|tmp|temp)[-_])?out(put)?\d*\.txt"
)
_THROW_AWAY_FOLDER = re.compile(r"(?i)[._]?(te?mp|scratch|scratchpad|repro|reproduction)\d*")
_SAMPLE_PROJECT = re.compile(r"(test|repro|debug|bug|issue)_?(app|proj|project)\d*")
_SAYS_THROW_AWAY = frozenset({"repro", "scratch", "tmp", "dbg", "debug"})
# With the scratch names, these make a name that has no subject, such as `test_edge_cases`.
_VAGUE = """
    again all bugs case cases comprehensive edge error final fixed fixes it main manual minimal my
    new quickly real run sanity script simple t testing the this v verification
"""
_VAGUE_WORDS = frozenset((*roles.SCRATCH_NAMES, *_VAGUE.split()))
_NOTES = "notes plan scratchpad summary findings investigation progress thoughts solution analysis"
_NOTE_WORDS = frozenset(_NOTES.split())
_NOTE_TOPICS = frozenset(
    {"implementation", "change", "changes", "work", "pr", "debugging", "agent"}
)
_A_KIND_OF_FILE = re.compile(
    r"(?i)\b(script|tool|utilit|helper|command|example|demo|sample|doc|guide|note|plan|summar|"
    r"bench|harness|fixture|smoke|log\b)"
)
_ADDS = re.compile(r"(?i)\b(add|introduc|provid|ship|creat|includ|let|allow|offer|new)")
_OWN_MARK = re.compile(
    rb"(?i)\W+((throw-?away|scratch|temporary debug\w*) script\b|"
    rb"([\w -]+[,.:;-] )?(do not (commit|merge)|(delete|remove) (me )?before (merg|commit)\w*)\W*$)"
)
_TAKES_OPTIONS = re.compile(rb"(?i)argparse|getopt|usage:|\bclick\b|typer|yargs|commander|\bclap\b")


class _Verdict(NamedTuple):
    why: str
    doubt: str = ""


def find_scratch_files(facts: Facts) -> Iterator[Hit]:
    project = _Project(facts)
    verdicts: dict[CutFile, _Verdict] = {}
    for file in facts.files:
        if file.change.old is None and not any(is_kept(piece, facts) for piece in file.pieces):
            verdict = _judge(facts, project, file)
            if verdict:
                doubt = verdict.doubt or _doubt(facts, project, file)
                verdicts[file] = _Verdict(verdict.why, doubt)
    targets = {file.change.path: _target(file.change.path) for file in verdicts}
    by_target = find_referrers(facts.mentions, targets.values())
    referrers = {path: by_target[target] for path, target in targets.items()}
    loose = unreferenced(targets.keys(), referrers)
    sure = {file.change.path for file, verdict in verdicts.items() if not verdict.doubt}
    for file in verdicts:
        path = file.change.path
        # Such as `repro_data.py`. With any other name, it may be the feature that they try out.
        if referrers[path] & sure and path.startswith(("repro", "scratch", "tmp", "test")):
            if not _doubt(facts, project, file):
                sure.add(path)
    sure = unreferenced(sure, referrers)
    for file, (why, doubt) in verdicts.items():
        if file.change.path in sure:
            yield Hit(file.pieces, why, is_inert=True)
        elif file.change.path in loose:
            yield Hit(file.pieces, why, doubt or "But a file that stays refers to it.")


class _Project:
    """Where the base keeps its tests, and what the agent ran."""

    def __init__(self, facts: Facts) -> None:
        self._facts = facts

    @cached_property
    def _tests(self) -> list[str]:
        new = [change.path for change in self._facts.branch.changes if "/" in change.path]
        paths = (*self._facts.mentions.base_paths, *new)
        return [path for path in paths if re.search(r"(?i)test|spec", path) and roles.is_test(path)]

    @cached_property
    def other_work(self) -> list[FileChange]:
        changes = self._facts.branch.changes
        return [change for change in changes if change.old and not roles.role_of(change.path)]

    def has_tests(self) -> bool:
        return bool(self._tests)

    def keeps_tests_below_the_top(self) -> bool:
        at_the_top = [path for path in self._tests if "/" not in path]
        return self.has_tests() and all(path.startswith("conftest") for path in at_the_top)

    def keeps_others_like(self, path: str) -> bool:
        """Whether its folder, below the top, had a file whose name starts with the same word."""
        folder, word = posixpath.dirname(path), roles.name_words(path)[0]
        start = f"{folder}/{word}"
        return bool(folder) and any(
            old.startswith(start) for old in self._facts.mentions.base_paths
        )

    @cached_property
    def run_by_the_agent(self) -> set[str]:
        trajectory = self._facts.branch.trajectory
        commands = [check.command for check in trajectory.checks]
        commands += [run.command for step in trajectory.steps for run in step.runs]
        return {path for command in set(commands) for path in named_paths(command, "")}


def _judge(facts: Facts, project: _Project, file: CutFile) -> _Verdict | None:
    path = file.change.path
    if roles.is_test_data(path) or facts.protected.get(file.pieces[0]) in (SAVED_TEST, GENERATED):
        return None
    backup = _judge_backup(facts, file.change)
    if backup:
        return backup
    folder = _top_folder(path)
    if _is_a_loose_folder(folder) and not facts.mentions.base_has_folder(folder):
        return _judge_folder(facts, folder)
    if roles.is_in_a_test_folder(path) or roles.role_of(path) in (Reason.CI, Reason.MANIFEST):
        return None
    if not folder and _SAVED_OUTPUT.fullmatch(path):
        return _Verdict("Saved output.")
    if not folder and path.endswith((".md", ".txt")):
        return _judge_notes(path)
    if language_of(path) or path.endswith(".ipynb"):
        return _judge_script(facts, project, file)
    return None


def _top_folder(path: str) -> str:
    return path.partition("/")[0] if "/" in path else ""


def _is_a_loose_folder(folder: str) -> bool:
    return bool(_THROW_AWAY_FOLDER.fullmatch(folder) or _SAMPLE_PROJECT.fullmatch(folder))


def _target(path: str) -> str:
    """What a reference would name: the file, or the folder that it goes with."""
    folder = _top_folder(path)
    return f"{folder}/" if _is_a_loose_folder(folder) else path


def _judge_folder(facts: Facts, folder: str) -> _Verdict | None:
    paths = [change.path for change in facts.branch.changes if _top_folder(change.path) == folder]
    if any(posixpath.basename(path) in (".gitkeep", ".keep", ".gitignore") for path in paths):
        return None  # The project wants the folder.
    why = f"Part of {folder}/, a new folder that nothing refers to."
    if _SAMPLE_PROJECT.fullmatch(folder):
        return _Verdict(why, "But tests may use it.")
    return _Verdict(why)


def _judge_backup(facts: Facts, change: FileChange) -> _Verdict | None:
    """A file beside its original. `pool_backup.py` may be a feature, so it must be a true copy."""
    copy = _COPY.fullmatch(change.path)
    original = copy[1] + copy[3] if copy else _BACKUP.sub("", change.path)
    if original == change.path or (copy and roles.is_test(change.path)):
        return None
    span, store = facts.branch.span, facts.branch.store
    versions = [store.read_file(commit, original) for commit in (span.base, span.head)]
    if not any(versions):
        return None
    is_named_so = not copy and not roles.is_in_a_test_folder(change.path)
    if is_named_so or b"".join(change.new_lines) in filter(None, versions):
        return _Verdict("A backup copy.")
    known = {line for version in versions for line in (version or b"").splitlines(keepends=True)}
    lines = set(change.new_lines)
    if len(lines & known) > 0.8 * len(lines):
        return _Verdict("A backup copy.", "But it differs from the original.")
    return None


def _judge_notes(path: str) -> _Verdict | None:
    words = set(roles.name_words(path))
    if words.isdisjoint(_NOTE_WORDS) or words == {"summary"}:  # That one lists a book's pages.
        return None
    why = "Notes that their author kept while working."
    if words <= _NOTE_WORDS | _NOTE_TOPICS | _VAGUE_WORDS:
        return _Verdict(why)
    return None


def _is_throw_away_name(path: str) -> bool:
    """`debug_parser` and `test_issue` are. `check_links` and a bare `test` need more."""
    words = roles.name_words(path)
    if words in (["test"], ["check"], ["verify"], ["reproduce"]):
        return False
    if words[:1] and words[0] in _SAYS_THROW_AWAY:
        return True
    return roles.is_scratch_name(path) and _VAGUE_WORDS.issuperset(words)


def _judge_script(facts: Facts, project: _Project, file: CutFile) -> _Verdict | None:
    path = file.change.path
    is_at_the_top = "/" not in path
    words = roles.name_words(path)
    is_vague = _VAGUE_WORDS.issuperset(words)
    if is_at_the_top and _edits_the_change(facts, file) and _is_an_aside(facts, project, file):
        return _Verdict("A script that made one of the branch's edits.")
    if _calls_itself_throw_away(file.change):
        return _Verdict("A script that calls itself throw-away.")
    ends_like_a_check = is_vague and any(word in roles.SCRATCH_NAMES for word in words)
    if not roles.is_scratch_name(path) and not (ends_like_a_check and is_at_the_top):
        return None
    why = "A script that nothing refers to, outside the project's tests."
    if roles.has_a_tests_name(path):
        if not (is_at_the_top and project.keeps_tests_below_the_top()):
            return None
    elif path in facts.started and not project.has_tests() and not _is_throw_away_name(path):
        return None  # It is all the tests that the project has.
    if not _is_a_script(file.change):
        return _Verdict(why, "But it may be a module.") if is_at_the_top else None
    if project.keeps_others_like(path):
        return _Verdict(why, "But the project keeps others like it.")
    if _is_throw_away_name(path) and (is_at_the_top or (is_vague and not _is_with_programs(path))):
        return _Verdict(why)
    if _is_an_aside(facts, project, file):
        return _Verdict(why)
    if is_at_the_top or _is_throw_away_name(path):
        return _Verdict(why, "But it may be meant to stay.")
    return None


def _calls_itself_throw_away(change: FileChange) -> bool:
    header = [line[:200] for line in change.new_lines[:3]]
    return any(map(_OWN_MARK.match, header)) and _is_a_script(change)


def _is_with_programs(path: str) -> bool:
    """In a folder of tools, a name has to say more than `check` or `debug`."""
    says_more = not {"repro", "issue", "bug", "scratch", "tmp"}.isdisjoint(roles.name_words(path))
    return roles.is_a_program(posixpath.dirname(path)) and not says_more


def _is_an_aside(facts: Facts, project: _Project, file: CutFile) -> bool:
    """On the way to other work, an agent ran it, or it was left at the top with no purpose."""
    piece = file.pieces[0]
    if not project.other_work or _is_with_programs(piece.path):
        return False
    if any(map(_TAKES_OPTIONS.search, file.change.new_lines)):
        return False
    if facts.is_by_an_agent(piece) and piece.path in project.run_by_the_agent:
        return True
    if "/" in piece.path or not facts.commits_of(piece) or facts.purpose_of(piece):
        return False
    if roles.has_a_tests_name(piece.path) or _VAGUE_WORDS.issuperset(roles.name_words(piece.path)):
        return True
    # A name with a subject, such as `check_licenses`, is a tool's unless it is about the change.
    changed = " ".join(posixpath.splitext(change.path)[0] for change in project.other_work)
    return speaks_of(changed, _words_in(file.change))


def _words_in(change: FileChange) -> set[str]:
    return set(WORD.findall(decode(b"".join(change.new_lines))))


def _edits_the_change(facts: Facts, file: CutFile) -> bool:
    """Whether it is one of those scripts by which an agent with only a shell edits a file."""
    text = decode(b"".join(file.change.new_lines))
    if not re.search(r"(?i)write|sed -i", text) or not _is_a_script(file.change):
        return False
    for path in re.findall(r"""['"]([\w./-]+)['"]""", text):
        target = facts.change.file(path)
        if target and target.change.old and language_of(path):
            return True
    return False


def _is_a_script(change: FileChange) -> bool:
    language = language_of(change.path)
    text = b"".join(change.new_lines)
    if language is None or text.startswith(b"#!"):
        return True
    return bool(find_matches(parse(language.name, text), language.name, "script"))


def _doubt(facts: Facts, project: _Project, file: CutFile) -> str:
    doubt = doubt_about(file.pieces, _MAY_TAKE, facts)
    if not doubt and _may_be_described(facts, project, file):
        return "But its commit's message may describe it."
    return doubt


def _may_be_described(facts: Facts, project: _Project, file: CutFile) -> bool:
    path = file.change.path
    words = roles.name_words(path)
    purpose = "\n".join(dict.fromkeys(map(facts.purpose_of, file.pieces)))
    name = posixpath.basename(path).lower()
    if not purpose or _BACKUP.search(path) or words[:1] == ["repro"] or words == ["scratch"]:
        # A message's body may name such a file only to say how the work was checked.
        return name in purpose.partition("\n")[0].lower()
    if name in purpose.lower():
        return True
    if {"issue", "bug"}.isdisjoint(words):
        if not project.other_work or facts.may_be_a_purpose(file.pieces[0]):
            return True
    if speaks_of(purpose, words[:1]):
        return True
    is_about_tests = roles.has_a_tests_name(path) and re.search(r"(?i)\btests?\b", purpose)
    if not _ADDS.search(purpose):
        return False
    if _A_KIND_OF_FILE.search(purpose) or is_about_tests or speaks_of(purpose, [path]):
        return True
    # The message fits this file, and none of the other work.
    fits_the_rest = any(speaks_of(purpose, _words_in(change)) for change in project.other_work)
    return not fits_the_rest and speaks_of(purpose, _words_in(file.change))


SCRATCH = Rule(
    "scratch",
    Strength.SURE,
    "A throw-away script, backup, note or log that nothing refers to.",
    find_scratch_files,
    [
        Example(
            {
                "cart.py": "-RATE = 1\n+RATE = 2",
                "debug_rate.py": "!import cart\n!print(cart.RATE)",
            },
            message="Double the rate",
            kept_if=[
                Twin("Its name may be a tool's", "debug_rate", "check_rate"),
                Twin("It is among the project's tools", "debug_rate", "tools/debug_rate"),
                Twin("Another file names it", "RATE = 2", "RATE = 2  # See debug_rate.py"),
                Twin("Another file imports it", "+RATE", "+import debug_rate\n+RATE"),
                Twin("It is a module", "print(cart.RATE)", "SHOWN = cart.RATE"),
                Twin("The message describes it", "the rate", "the rate; add a tool to see it"),
            ],
        )
    ],
    rank=0.6,
    yields_to_the_author=True,
    may_take=_MAY_TAKE,
)
