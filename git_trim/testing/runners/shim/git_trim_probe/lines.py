"""Seeing the watched lines run, at next to no cost to all other code.

From Python 3.12, `sys.monitoring` reports them. Before that, `sys.settrace` would slow every call
and push the project's own coverage aside. So a watched module gets a call before each watched
statement as it is imported, in memory only. An audit hook notices what neither way can see.
"""

from __future__ import annotations

import _ast as ast
import builtins
import os
import sys
from _io import FileIO  # Tests may replace `open`.

from .recorder import Recorder
from .statements import Statement, watched_statements

TYPE_CHECKING = False
if TYPE_CHECKING:
    from types import CodeType
    from typing import Any

_SHIM = os.path.dirname(os.path.dirname(__file__))
_FREE_TOOL = 4  # Python keeps 0, 1, 2 and 5 for debuggers, coverage, profilers and optimisers.
_CALL = "__git_trim_ran__"


def watch(recorder: Recorder) -> None:
    files = _Files(recorder)
    monitoring = getattr(sys, "monitoring", None)
    importer = None
    if monitoring and monitoring.get_tool(_FREE_TOOL) is None:
        _Monitor(monitoring, files, recorder)
    else:
        importer = _Importer(files, recorder)

    def audit(event: str, arguments: tuple[Any, ...]) -> None:
        if event not in _AUDITED:
            return
        if event != "exec":
            _notice_child(recorder, event, arguments)
        elif importer:
            importer.notice_running(arguments[0])

    sys.addaudithook(audit)


def _read(file: str) -> bytes | None:
    try:
        with FileIO(file) as stream:
            return stream.readall()
    except (OSError, ValueError):
        return None


class _Files:
    """Tells which watched file some code comes from: that file, or an installed copy of it."""

    def __init__(self, recorder: Recorder) -> None:
        self._recorder = recorder
        self._known: dict[str, str | None] = {}
        self._by_name: dict[str, list[str]] = {}
        for path in recorder.watched:
            self._by_name.setdefault(path.rpartition("/")[2], []).append(path)

    def path_of(self, file: str) -> str | None:
        if file not in self._known:
            self._known[file] = self._identify(file)
        return self._known[file]

    def _identify(self, file: str) -> str | None:
        paths = self._by_name.get(file.rpartition("/")[2], [])
        for path in paths:
            if file == f"{self._recorder.tree}/{path}":
                return path
        source = _read(file) if paths else None
        same = [path for path in paths if source and source == self._source(path)]
        if len(same) > 1:
            self._recorder.write(*(("unseen", path) for path in same))
        return same[0] if same else None

    def _source(self, path: str) -> bytes:
        return _read(f"{self._recorder.tree}/{path}") or b""

    def parse(self, path: str, file: str) -> tuple[Any, list[Statement]]:
        """The module's tree and its watched statements. No tree if it cannot be parsed."""
        source = self._source(path)
        try:
            module = compile(source, file, "exec", ast.PyCF_ONLY_AST, dont_inherit=True)
        except (SyntaxError, ValueError, RecursionError):
            self._recorder.write(("unseen", path))
            return None, []
        statements = watched_statements(module, source, self._recorder.watched[path])
        for statement in statements:
            for line in statement.own:
                self._recorder.credits.setdefault((path, line), []).extend(statement.credits)
        self._recorder.write(("loaded", path))
        return module, statements


class _Monitor:
    """Each event is switched off once it has come, and on again only where a test had it come."""

    def __init__(self, monitoring: Any, files: _Files, recorder: Recorder) -> None:
        self._monitoring = monitoring
        self._files = files
        self._recorder = recorder
        self._parsed: set[str] = set()
        self._spent: dict[int, CodeType] = {}
        recorder.on_new_test = self._switch_on_again
        monitoring.use_tool_id(_FREE_TOOL, "git trim")
        monitoring.register_callback(_FREE_TOOL, monitoring.events.PY_START, self._code_started)
        monitoring.register_callback(_FREE_TOOL, monitoring.events.LINE, self._line_started)
        monitoring.set_events(_FREE_TOOL, monitoring.events.PY_START)

    def _code_started(self, code: CodeType, offset: int) -> Any:
        path = self._files.path_of(code.co_filename)
        if path:
            if path not in self._parsed:
                self._parsed.add(path)
                self._files.parse(path, code.co_filename)
            if any((path, line) in self._recorder.credits for _, _, line in code.co_lines()):
                self._monitoring.set_local_events(_FREE_TOOL, code, self._monitoring.events.LINE)
        return self._monitoring.DISABLE

    def _line_started(self, code: CodeType, line: int) -> Any:
        place = (self._files.path_of(code.co_filename) or "", line)
        if place in self._recorder.credits:
            self._recorder.ran(place)
            self._spent[id(code)] = code
        return self._monitoring.DISABLE

    def _switch_on_again(self) -> None:
        # `restart_events` would do so for all code, and for the project's own coverage too.
        while self._spent:
            _, code = self._spent.popitem()
            self._monitoring.set_local_events(_FREE_TOOL, code, 0)
            self._monitoring.set_local_events(_FREE_TOOL, code, self._monitoring.events.LINE)


class _Importer:
    def __init__(self, files: _Files, recorder: Recorder) -> None:
        self._files = files
        self._recorder = recorder
        self._compiled: dict[str, CodeType] = {}
        setattr(builtins, _CALL, recorder.ran)
        loader_class = sys.modules["_frozen_importlib_external"].SourceFileLoader
        get_code = loader_class.get_code

        def get_watched_code(loader: Any, name: str) -> Any:
            # A subclass may rewrite the module in a way of its own.
            code = self._compile(loader.path) if type(loader) is loader_class else None
            return code or get_code(loader, name)

        loader_class.get_code = get_watched_code

    def _compile(self, file: str) -> CodeType | None:
        path = self._files.path_of(str(file))
        if path and file not in self._compiled:
            module, statements = self._files.parse(path, file)
            if module is None:
                return None
            _insert_calls(path, statements)
            self._compiled[file] = compile(module, file, "exec", dont_inherit=True)
        return self._compiled.get(file)

    def notice_running(self, code: Any) -> None:
        """A main script and a module that pytest rewrites are compiled elsewhere."""
        file = getattr(code, "co_filename", "")
        path = self._files.path_of(file)
        if path and code is not self._compiled.get(file):
            self._recorder.write(("unseen", path))


def _insert_calls(path: str, statements: list[Statement]) -> None:
    calls = {}
    for statement in statements:
        line = statement.own[0]
        at: Any = {"lineno": line, "end_lineno": line, "col_offset": 0, "end_col_offset": 0}
        place: Any = (path, line)
        call = ast.Call(ast.Name(_CALL, ast.Load(), **at), [ast.Constant(place, **at)], [], **at)
        calls[statement.node] = ast.Expr(call, **at)
    for block in {id(statement.block): statement.block for statement in statements}.values():
        nodes = list(block)
        block.clear()
        for node in nodes:
            block += [calls[node], node] if node in calls else [node]


_AUDITED = frozenset({"exec", "subprocess.Popen", "os.exec", "os.posix_spawn", "os.system"})


def _notice_child(recorder: Recorder, event: str, arguments: tuple[Any, ...]) -> None:
    """A child loads this shim too, unless its variables or options prevent that."""
    if event == "os.system":
        program, words, variables = "sh", [arguments[0]], None
    else:
        program, words, variables = arguments[0], arguments[1], arguments[-1]
    if variables is None:
        variables = os.environ
    try:
        line = " ".join(map(os.fsdecode, words)).split()
        has_shim = "GIT_TRIM_PYTHON" in variables and _SHIM in variables.get("PYTHONPATH", "")
        if not has_shim or any(map(_hides_the_shim, line)):
            recorder.write(("escaped", os.fsdecode(program)))
    except TypeError:
        pass  # The call itself will refuse these arguments.


def _hides_the_shim(word: str) -> bool:
    is_flags = word.startswith("-") and len(word) <= 4 and word[1:].isalpha()
    return word.startswith("PYTHONPATH=") or (is_flags and not set("IES").isdisjoint(word))
