"""--log auto."""

import json
import os
import re
import sqlite3
from contextlib import closing

import pytest

from logs import formats
from logs.formats import Replace, Shell, claude_code, codex
from logs.story import CALLS, save, show, tell, trajectory_of


def dashed(path):
    return re.sub("[^A-Za-z0-9]", "-", str(path))


def test_auto_takes_the_latest_log_that_edits_this_checkout(repo, sealed):
    tell(repo)
    root = str(repo.path)
    assert "No log was found" in repo.cli("show", "--log", "auto").stderr
    project = f".claude/projects/{dashed(root)}"
    logs = [
        (".codex/sessions/2026/01/01/rollout-1.jsonl", codex(CALLS, root), "codex"),
        (f"{project}/a.jsonl", claude_code(CALLS, root=root), "claude-code"),
        (f"{project}/b.jsonl", claude_code([Shell("ls")], root=root), "claude-code"),
        (
            f"{project}-2/c.jsonl",
            claude_code([Replace("x", "a", "b")], root=f"{root}-2"),
            "claude-code",
        ),
        (".codex/sessions/2026/01/02/rollout-2.jsonl", codex(CALLS, "/elsewhere"), "claude-code"),
    ]
    for time, (name, text, expected) in enumerate(logs):
        os.utime(save(repo, text, sealed / name), (time, time))
        trajectory = trajectory_of(repo, "auto")
        assert (trajectory.format, trajectory.edits) == (expected, 3)
    assert show(repo, "--log", "auto")["lines"] == {"changed": 3, "explained": 3}


@pytest.mark.parametrize("filed_under", ["", ".claude/worktrees/fix"])
def test_claude_code_entered_a_worktree(repo, sealed, filed_under):
    tell(repo)
    worktree = repo.path / ".claude/worktrees/fix"
    repo.git("worktree", "add", "-q", "-b", "fix", worktree)
    before = claude_code([Shell("ls")], root=str(repo.path), prefix="before")
    text = before + claude_code(CALLS, root=str(worktree))
    save(repo, text, sealed / f".claude/projects/{dashed(repo.path / filed_under)}/a.jsonl")
    assert show(repo, "--log", "auto", cwd=worktree)["edits"] == 3
    assert "No log was found" in repo.cli("show", "--log", "auto").stderr


def test_variables_move_the_agents_folders(repo, tmp_path, monkeypatch):
    tell(repo)
    root = str(repo.path)
    for name in ("CLAUDE_CONFIG_DIR", "GEMINI_CLI_HOME", "COPILOT_HOME"):
        monkeypatch.setenv(name, str(tmp_path))
    monkeypatch.setenv("CLAUDE_CODE_PROJECT_DIR_NAME", "mine")
    save(repo, root, ".gemini/tmp/repo/.project_root")
    logs = {
        "claude-code": ("projects/mine/a.jsonl", claude_code(CALLS, root=root)),
        "gemini-cli": (".gemini/tmp/repo/chats/session-1.jsonl", formats.gemini_cli(CALLS)),
        "copilot": ("session-state/1/events.jsonl", formats.copilot(CALLS, root)),
    }
    for time, (expected, (name, text)) in enumerate(logs.items()):
        os.utime(save(repo, text, name), (time, time))
        assert trajectory_of(repo, "auto").format == expected


def test_a_cursor_transcript(repo, sealed):
    tell(repo)
    name = f".cursor/projects/{dashed(repo.path)[1:]}/agent-transcripts/1/1.jsonl"
    save(repo, formats.cursor_transcript(CALLS), sealed / name)
    assert trajectory_of(repo, "auto").format == "cursor"


def test_an_opencode_session_with_its_sub_agent(repo, sealed):
    tell(repo)
    path = save(repo, "", sealed / ".local/share/opencode/opencode.db")
    sessions = [("main", None, repo.path, 1), ("sub", "main", repo.path, 2), ("x", None, "/x", 3)]
    with closing(sqlite3.connect(path)) as database, database:
        database.execute("CREATE TABLE session (id, parent_id, directory, time_updated)")
        database.execute("CREATE TABLE part (id, session_id, time_created, data)")
        for name, parent, directory, time in sessions:
            row = name, parent, str(directory), time
            database.execute("INSERT INTO session VALUES (?, ?, ?, ?)", row)
        for time, part in enumerate(formats.opencode_parts(CALLS)):
            row = time, "sub" if time == 5 else "main", time, json.dumps(part)
            database.execute("INSERT INTO part VALUES (?, ?, ?, ?)", row)
    assert trajectory_of(repo, "auto").authorship["calc.py"].added == {1: 1, 2: 2}
    path.write_text("This is no database.")
    assert "No log was found" in repo.cli("show", "--log", "auto").stderr
