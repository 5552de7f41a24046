from contextlib import closing
from types import SimpleNamespace

import pytest

from ci.runners import Request
from ci.stand_in import StandIn
from support import TEST


@pytest.fixture
def forge(monkeypatch):
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    monkeypatch.delenv("GH_TOKEN", raising=False)
    with closing(StandIn()) as stand_in:
        yield stand_in


@pytest.fixture
def pull(sloppy, forge):
    return Request(sloppy, forge)


@pytest.fixture
def spy(tmp_path):
    """A test command that also writes down its variables and the CI checkout's settings."""
    script, folder = tmp_path / "spy.sh", tmp_path / "seen"
    folder.mkdir()
    seen = folder / "log"
    script.write_text(f"#!/bin/sh\n(env; cat {tmp_path}/*/*/.git/config) >>{seen}\nexec {TEST}\n")
    script.chmod(0o755)
    return SimpleNamespace(script=script, folder=folder, seen=seen.read_text)
