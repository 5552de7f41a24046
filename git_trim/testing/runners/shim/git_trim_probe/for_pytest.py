"""The pytest plugin. It is registered by hand, so that no process needs it on its import path."""

from __future__ import annotations

import os
import re
import sys
from collections.abc import Iterator
from typing import Any

from .recorder import Recorder, one_line

_MOST_WITHOUT_WORKERS = 50  # Starting xdist's workers takes longer than so few tests do.
_NO_TESTS_COLLECTED = 5


def join(pytest: Any, recorder: Recorder) -> None:
    configuring: Any = sys.modules.get("_pytest.config")
    get_config = getattr(configuring, "get_config", None)
    if get_config is None:
        return
    pytest.hookimpl(tryfirst=True)(_Plugin.pytest_load_initial_conftests)
    pytest.hookimpl(tryfirst=True)(_Plugin.pytest_configure)
    pytest.hookimpl(trylast=True)(_Plugin.pytest_collection_modifyitems)
    pytest.hookimpl(hookwrapper=True, tryfirst=True)(_Plugin.pytest_runtest_protocol)

    def get_config_with_plugin(*arguments: Any, **options: Any) -> Any:
        config = get_config(*arguments, **options)
        if not recorder.test:  # A session that a test starts is that test's own business.
            config.pluginmanager.register(_Plugin(recorder), "git-trim")
        return config

    configuring.get_config = get_config_with_plugin


class _Plugin:
    def __init__(self, recorder: Recorder) -> None:
        self._recorder = recorder
        self._selected = set(recorder.only_tests)
        self._results: dict[str, str] = {}

    def pytest_load_initial_conftests(self, early_config: Any) -> None:
        if self._selected:  # A few tests would miss pytest-cov's threshold.
            early_config.known_args_namespace.no_cov = True

    def pytest_configure(self, config: Any) -> None:
        recorder, option = self._recorder, config.option
        recorder.start_session("pytest")
        option.maxfail = 1 if recorder.fail_fast else 0
        option.continue_on_collection_errors = not recorder.fail_fast
        if getattr(option, "xmlpath", None) == recorder.report:
            option.xmlpath = None
        # Sessions that the tests start must not inherit what runners/pytest.py added.
        added = r" ?--maxfail=[01]( '?--junitxml=.*)?$"
        os.environ["PYTEST_ADDOPTS"] = re.sub(added, "", os.environ.get("PYTEST_ADDOPTS", ""))
        if self._selected:
            config.args = self._selected_files(config)
            is_small = len(self._selected) <= _MOST_WITHOUT_WORKERS
            # With groups, workers add to the tests' names.
            if is_small and getattr(option, "dist", "no") not in ("no", "loadgroup"):
                option.dist, option.numprocesses, option.tx = "no", 0, []

    def _selected_files(self, config: Any) -> Any:
        """Collection is most of a short run, so only the selected tests' files are collected."""
        root = str(config.rootdir)
        files = {os.path.join(root, name.partition("::")[0]) for name in self._selected}
        given = [os.path.abspath(str(path).partition("::")[0]) for path in config.args]
        folders = tuple(os.path.join(path, "") for path in given)
        # A line may start pytest twice, each time for other tests.
        ours = [file for file in files if (file + os.sep).startswith(folders)]
        return sorted(filter(os.path.isfile, ours)) or config.args

    def pytest_collection_modifyitems(self, items: list[Any]) -> None:
        if self._selected:
            items[:] = [item for item in items if self._is_selected(one_line(item.nodeid))]

    def _is_selected(self, name: str) -> bool:
        """A file or a function stands for all its cases."""
        names = (name, name.partition("[")[0], name.partition("::")[0])
        return not self._selected.isdisjoint(names)

    def pytest_runtest_protocol(self, item: Any) -> Iterator[None]:
        self._recorder.switch_to(item.nodeid)
        yield
        self._recorder.switch_to("")

    def pytest_collectreport(self, report: Any) -> None:
        if report.failed:
            self._results[report.nodeid] = "failed"

    def pytest_runtest_logreport(self, report: Any) -> None:
        counts = report.failed or report.skipped or (report.passed and report.when == "call")
        if counts and self._results.get(report.nodeid) != "failed":
            self._results[report.nodeid] = report.outcome

    def pytest_sessionfinish(self, session: Any) -> None:
        if not hasattr(session.config, "workerinput"):  # xdist's controller hears of every test.
            results = self._results.items()
            self._recorder.write(*(("result", "pytest", one, name) for name, one in results))
        if self._selected and session.exitstatus == _NO_TESTS_COLLECTED:
            session.exitstatus = 0

    def pytest_unconfigure(self) -> None:
        self._recorder.end_session()
