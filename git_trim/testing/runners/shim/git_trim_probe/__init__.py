"""Selects tests, reports their results and maps the lines that they reach, from the inside.

It runs in the project's Python, 3.8 or later, so it uses only the standard library. It starts
with every process, so it imports nothing that Python has not loaded by then.
"""

from __future__ import annotations

import marshal
import sys

from .recorder import Recorder

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any


def start(request_file: str) -> None:
    try:
        with open(request_file, "rb") as file:
            recorder = Recorder(marshal.load(file))
    except OSError:
        return  # A test has started Python as another user, or in a sandbox of its own.

    def join_pytest(module: Any) -> None:
        from .for_pytest import join

        join(module, recorder)

    def join_unittest(module: Any) -> None:
        from .for_unittest import join

        join(module, recorder)

    sys.meta_path.insert(0, _AfterImport({"pytest": join_pytest, "unittest": join_unittest}))
    if recorder.watched:
        from .lines import watch

        watch(recorder)


class _AfterImport:
    """An import hook that calls a function once its module has been imported."""

    def __init__(self, functions: dict[str, Callable[[Any], None]]) -> None:
        self._functions = functions

    def find_spec(self, name: str, path: Any = None, target: Any = None) -> Any:
        if name not in self._functions:
            return None
        others = (finder for finder in sys.meta_path if finder is not self)
        specs = (one.find_spec(name, path, target) for one in others if hasattr(one, "find_spec"))
        spec: Any = next(filter(None, specs), None)
        if spec is None or not hasattr(spec.loader, "exec_module"):
            return spec
        execute = spec.loader.exec_module

        def execute_and_call(module: Any) -> None:
            execute(module)
            if module.__name__ in self._functions:
                self._functions.pop(module.__name__)(module)

        spec.loader.exec_module = execute_and_call
        return spec
