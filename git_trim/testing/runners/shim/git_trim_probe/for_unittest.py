"""Joining unittest, and with it Django's runner, at its loader, its runner and its results.

Loaders and runners that are used within a session are the tests' own business, and left alone.
"""

from __future__ import annotations

from typing import Any

from .recorder import Recorder, one_line


def join(unittest: Any, recorder: Recorder) -> None:
    if not hasattr(unittest, "TextTestRunner"):
        return  # A project's own module of that name.
    started: list[str] = []
    _follow_tests(unittest.TestResult, recorder, started)
    _report_results(unittest.TextTestRunner, recorder, started)
    if recorder.only_tests:
        _select(unittest.TestLoader, recorder)


def _follow_tests(result_class: Any, recorder: Recorder, started: list[str]) -> None:
    start, stop = result_class.startTest, result_class.stopTest
    running: list[Any] = []

    def start_test(self: Any, test: Any) -> None:
        if not recorder.test and hasattr(test, "id"):
            running.append(test)
            started.append(test.id())
            recorder.switch_to(test.id())
        start(self, test)

    def stop_test(self: Any, test: Any) -> None:
        stop(self, test)
        if running and running[-1] is test:
            running.pop()
            recorder.switch_to("")

    result_class.startTest, result_class.stopTest = start_test, stop_test


def _report_results(runner_class: Any, recorder: Recorder, started: list[str]) -> None:
    run = runner_class.run

    def run_and_report(self: Any, suite: Any) -> Any:
        if recorder.test is not None:
            return run(self, suite)
        self.failfast = recorder.fail_fast
        if hasattr(suite, "failfast"):  # Django's parallel suite.
            suite.failfast = recorder.fail_fast
        started.clear()
        recorder.start_session("unittest")
        try:
            result = run(self, suite)
        finally:
            recorder.end_session()
        results = _results(result, started).items()
        recorder.write(*(("result", "unittest", one, name) for name, one in results))
        return result

    runner_class.run = run_and_report


def _results(result: Any, started: list[str]) -> dict[str, str]:
    results = dict.fromkeys(started, "passed")
    for test, _ in (*result.skipped, *result.expectedFailures):
        results[_name(test)] = "skipped"
    for test, _ in (*result.failures, *result.errors):
        results[_name(test)] = "failed"
    for test in result.unexpectedSuccesses:
        results[_name(test)] = "failed"
    return results


def _name(test: Any) -> str:
    """A subtest goes by its test. `setUpClass (module.Class)` is written like a test id."""
    name: str = getattr(test, "test_case", test).id()
    if type(test).__name__ == "_ErrorHolder" and name.endswith(")"):
        method, _, place = name[:-1].partition(" (")
        return f"{place}.{method}"
    return name


def _select(loader_class: Any, recorder: Recorder) -> None:
    """Leave tests out as they are loaded, so that Django sets up no database for them."""
    load = loader_class.loadTestsFromTestCase
    selected = set(recorder.only_tests)
    parts = (name.rpartition(".") for name in selected)
    whole = tuple(f"{place}." for place, _, last in parts if last.startswith(("setUp", "tearDown")))

    def is_selected(test: Any) -> bool:
        return one_line(test.id()) in selected or test.id().startswith(whole)

    def load_selected(self: Any, test_class: Any) -> Any:
        suite = load(self, test_class)
        if recorder.test is not None:
            return suite
        return self.suiteClass(list(filter(is_selected, suite)))

    loader_class.loadTestsFromTestCase = load_selected
