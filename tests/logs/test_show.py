import os
import sys
from pathlib import Path

import pytest

from git_trim.trajectory.logs.align import trajectory_of
from git_trim.trajectory.logs.reading import read_log
from logs.formats import Replace, Shell, Write, claude_code
from logs.story import CALLS, TIP, save, show, tell

TOLD = """\
claude-code: 4 steps, 3 edits, 1 failed edit, 5 commands

  1. Edit repro.py
       failed   python repro.py
  2. Edit calc.py (1 line in the diff)
       failed   python repro.py
  3. Edit calc.py (2 lines in the diff)
       passed   python repro.py
       passed   python -m pytest -q tests
  4. Edit repro.py

Checks
  python -m pytest -q tests

Checks that run only with your consent
  python repro.py

Written, but not in the result
  repro.py

Changed lines with a step: 3 of 4
  No step: calc.py added 4
"""


def test_the_text(repo):
    tell(repo)
    repo.commit({"calc.py": TIP + "by_hand = 1\n"})
    assert repo.cli("show", "--log", save(repo, claude_code(CALLS))).stdout == TOLD


def test_commits_are_steps_and_no_log_code_is_loaded(sloppy):
    assert [step["title"] for step in show(sloppy)["steps"]] == ["checkpoint", "Fix add"]
    imports = sloppy.run(sys.executable, "-X", "importtime", "-m", "git_trim", "show").stderr
    assert "trajectory.commits" in imports
    assert not [name for name in ("align", "logs", "events") if f"trajectory.{name}" in imports]


def test_a_log_needs_no_repository(repo):
    shown = show(repo, "--log", save(repo, claude_code(CALLS)), cwd="..")
    assert (shown["edits"], shown["failed_edits"], shown["commands"]) == (3, 1, 5)
    assert (len(shown["steps"]), shown["lines"]) == (4, None)


def test_a_foreign_log_is_shown_by_itself_unless_a_range_is_given(repo):
    tell(repo)
    log = save(repo, claude_code([Replace("src/server.go", "a", "b")]))
    assert "another repository" in show(repo, "--log", log)["remarks"][0]
    refused = repo.cli("show", "main", "--log", log)
    assert (refused.returncode, "another repository" in refused.stderr) == (2, True)


def test_no_control_character_or_credential_is_printed(repo):
    tell(repo)
    calls = [
        *CALLS,
        Write("\u202ex\x1b[2J.py", ""),
        Shell("python -c 'print(\"\x1b]0;title\x07\")'"),
        Shell("export DB_PASSWORD=hunter2; GH_TOKEN=hunter2 pytest", 1, "hunter2"),
    ]
    log = save(repo, claude_code(calls))
    for flags in ((), ("--json",)):
        text = repo.cli("show", "--log", log, *flags).stdout
        assert "]0;title" in text
        assert "hunter2" not in text
        assert text.replace("\n", "").isprintable()


# Successful edits, failed edits and shell commands in public logs.
SAMPLES = """
atif/from-claude-code.json 4 1 4, atif/from-codex.json 4 0 14, atif/openhands-hello.json 1 0 0,
atif/terminus2-timeout.json 0 0 3, claude-code/compaction* 17 2 9, claude-code/null* 54 2 54,
claude-code/small* 4 1 4, claude-code/subagent* 17 4 23, codex/code-mode* 7 0 109,
codex/failed* 9 2 65, codex/forked* 13 0 76, codex/small* 4 0 14, gemini-cli/replace* 1 1 0,
gemini-cli/scripted* 4 1 4, gemini-cli/shell* 1 0 6, mini-swe-agent/*10081* 0 0 18,
mini-swe-agent/*6202* 0 0 44, mini-swe-agent/*1343* 0 0 104, mini-swe-agent/*1256* 0 0 49,
openhands-v0/*4588* 4 12 24, openhands-v0/*4595* 1 1 13, openhands-v1/cli-echo 0 0 1,
openhands-v1/early* 2 0 3, openhands-v1/scripted* 5 2 4, swe-agent/classic* 3 3 3,
swe-agent/cursors* 3 1 4, swe-agent/search* 3 1 4, swe-agent/str-replace* 8 0 11,
entire/branch-codex/**/full.jsonl 5 0 31, entire/branch-later*/**/0/full.jsonl 4 0 14,
entire/branch-later*/**/1/full.jsonl 8 2 86, entire/ref-claude/**/full.jsonl 7 1 24
"""
DATA = os.environ.get("GIT_TRIM_DATA")


@pytest.mark.skipif(not DATA, reason="GIT_TRIM_DATA is not set")
@pytest.mark.parametrize("row", [row.strip() for row in SAMPLES.split(",")])
def test_public_samples(row):
    pattern, *counts = row.split()
    [path] = Path(DATA, "samples").glob(pattern)
    trajectory = trajectory_of(read_log(path))
    assert [trajectory.edits, trajectory.failed_edits, trajectory.commands] == [*map(int, counts)]
