"""Cut the slop out of AI-written branches.

Everything public is importable from here. Names load on first use, so that hooks start quickly.
"""

import sys
from importlib import import_module
from types import ModuleType

TYPE_CHECKING = False  # Importing `typing` would cost every hook a few milliseconds.
if TYPE_CHECKING:
    from git_trim.api import Edit as Edit
    from git_trim.api import minimize as minimize
    from git_trim.api import trim as trim
    from git_trim.environment import Answer as Answer
    from git_trim.environment import Candidate as Candidate
    from git_trim.environment import Command as Command
    from git_trim.environment import Context as Context
    from git_trim.environment import Coverage as Coverage
    from git_trim.environment import Environment as Environment
    from git_trim.environment import FileState as FileState
    from git_trim.environment import Opinion as Opinion
    from git_trim.environment import Outcome as Outcome
    from git_trim.environment import Reviewer as Reviewer
    from git_trim.environment import Worker as Worker
    from git_trim.errors import TrimError as TrimError
    from git_trim.folders import remove_path as remove_path
    from git_trim.git.command import Git as Git
    from git_trim.git.command import clean_variables as clean_variables
    from git_trim.hookspecs import hookimpl as hookimpl
    from git_trim.result import FindingResult as FindingResult
    from git_trim.result import Interrupted as Interrupted
    from git_trim.result import PieceResult as PieceResult
    from git_trim.result import Reason as Reason
    from git_trim.result import Result as Result
    from git_trim.result import Strength as Strength
    from git_trim.result import Verdict as Verdict
    from git_trim.review.model import ReviewModel as ReviewModel
    from git_trim.rules.facts import Facts as Facts
    from git_trim.rules.rule import Example as Example
    from git_trim.rules.rule import Hit as Hit
    from git_trim.rules.rule import Rule as Rule
    from git_trim.rules.rule import Twin as Twin
    from git_trim.secrets import is_secret_file as is_secret_file
    from git_trim.testing.runners.launch import Launch as Launch
    from git_trim.testing.runners.launch import can_select_tests as can_select_tests
    from git_trim.trajectory.logs.diffs import edits_in_hunks as edits_in_hunks
    from git_trim.trajectory.logs.diffs import file_patches as file_patches
    from git_trim.trajectory.logs.events import EditCall as EditCall
    from git_trim.trajectory.logs.events import Event as Event
    from git_trim.trajectory.logs.events import LogReader as LogReader
    from git_trim.trajectory.logs.events import ShellCall as ShellCall
    from git_trim.trajectory.logs.events import Snapshot as Snapshot
    from git_trim.trajectory.logs.events import Submission as Submission
    from git_trim.trajectory.logs.events import TextEdit as TextEdit
    from git_trim.trajectory.logs.events import UnknownCall as UnknownCall
    from git_trim.trajectory.logs.file import LogFile as LogFile
    from git_trim.trajectory.logs.file import Record as Record

__version__ = "0.2.0"

_NAMES_BY_MODULE = {
    "api": "Edit minimize trim",
    "environment": "Answer Candidate Command Context Coverage Environment FileState Opinion "
    "Outcome Reviewer Worker",
    "errors": "TrimError",
    "folders": "remove_path",
    "git.command": "Git clean_variables",
    "hookspecs": "hookimpl",
    "result": "FindingResult Interrupted PieceResult Reason Result Strength Verdict",
    "review.model": "ReviewModel",
    "rules.facts": "Facts",
    "rules.rule": "Example Hit Rule Twin",
    "secrets": "is_secret_file",
    "testing.runners.launch": "Launch can_select_tests",
    "trajectory.logs.diffs": "edits_in_hunks file_patches",
    "trajectory.logs.events": "EditCall Event LogReader ShellCall Snapshot Submission TextEdit "
    "UnknownCall",
    "trajectory.logs.file": "LogFile Record",
}
_HOMES = {name: module for module, names in _NAMES_BY_MODULE.items() for name in names.split()}
__all__ = list(_HOMES)


def __getattr__(name: str) -> object:
    if name not in _HOMES:
        raise AttributeError(f"module 'git_trim' has no attribute {name!r}")
    return getattr(import_module(f"git_trim.{_HOMES[name]}"), name)


class _Package(ModuleType):
    def __setattr__(self, name: str, value: object) -> None:
        # Importing trim.py would put that module in the place of the public function `trim`.
        if not (name in _HOMES and isinstance(value, ModuleType)):
            super().__setattr__(name, value)


sys.modules[__name__].__class__ = _Package
