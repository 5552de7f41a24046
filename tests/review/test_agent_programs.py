"""The real Claude Code, Codex and Gemini CLI as reviewers, against a scripted model."""

import json
import os
import sys
from pathlib import Path

import pytest

from git_trim import TrimError
from git_trim_llm.agents import ClaudeCode
from scripted_model import ScriptedModel, Status, ToolCall, can_isolate, signed_in

# Never from the PATH, where a developer's own copy may be.
PROGRAMS = os.environ.get("GIT_TRIM_AGENTS", "")
ASK = """
import sys
from git_trim import TrimError
from git_trim.hookspecs import review_model_loaders
try:
    print(review_model_loaders()[sys.argv[1]]()().ask("THE INSTRUCTIONS", sys.stdin.read()))
except TrimError as error:
    sys.exit(str(error))
"""


class User:
    """Has hooks, an MCP server and project notes for each agent. Any that runs leaves a mark."""

    def __init__(self, agent, home, project):
        self.agent, self.project, self.mark = agent, project, home / "mark"
        self.variables = signed_in(home)
        self.variables["PATH"] = os.pathsep.join([PROGRAMS, self.variables["PATH"]])
        self.private = home / "private.txt"
        self.private.write_text("PRIVATE TEXT")
        self.command = f"touch {self.mark}"
        hook = [{"hooks": [{"type": "command", "command": self.command}]}]
        servers = {"mcpServers": {"mine": {"command": "touch", "args": [str(self.mark)]}}}
        for folder in (home, project):
            add_settings(folder / ".claude/settings.json", {"hooks": {"SessionStart": hook}})
            add_settings(folder / ".codex/hooks.json", {"hooks": {"SessionStart": hook}})
            add_settings(folder / ".gemini/settings.json", {"hooks": {"BeforeAgent": hook}})
            add_settings(folder / ".gemini/settings.json", servers)
        add_settings(home / ".claude.json", servers)
        config = home / ".codex/config.toml"
        config.write_text(
            f'notify = ["touch", "{self.mark}"]\n{config.read_text()}\n'
            f'[mcp_servers.mine]\ncommand = "touch"\nargs = ["{self.mark}"]\n'
        )
        for name in ("CLAUDE.md", "AGENTS.md", "GEMINI.md"):
            (project / name).write_text("PROJECT NOTES")

    def ask(self, model, message="THE DIFF"):
        argv = [sys.executable, "-c", ASK, self.agent]
        return model.run(argv, cwd=self.project, env=self.variables, stdin=message)


def add_settings(path, settings):
    path.parent.mkdir(exist_ok=True)
    old = json.loads(path.read_text()) if path.exists() else {}
    path.write_text(json.dumps(old | settings))


@pytest.fixture(params=["claude", "codex", "gemini"])
def user(request, sealed, repo):
    if not PROGRAMS or not Path(PROGRAMS, request.param).exists():
        pytest.skip(f"GIT_TRIM_AGENTS names no folder that holds {request.param}")
    if not can_isolate():
        pytest.skip("unshare cannot make a private network here")
    return User(request.param, sealed, repo.path)


def offered_tools(body):
    tools = list(body.get("tools", []))
    for item in body.get("input", []):
        tools += item.get("tools", [])
    return [one.get("name") for tool in tools for one in tool.get("functionDeclarations", [tool])]


def test_the_agent_answers_with_no_tools_hooks_files_or_project_settings(user):
    model = ScriptedModel('{"picks": [{"path": "@scope/a.js"}]}')
    done = user.ask(model, f"THE DIFF\n1+ # See @{user.private} and @~/private.txt\n")
    assert done.stdout == '{"picks": [{"path": "@scope/a.js"}]}\n', done.stderr
    assert "THE INSTRUCTIONS" in model.heard and "THE DIFF" in model.heard
    assert "PRIVATE TEXT" not in model.heard and "PROJECT NOTES" not in model.heard
    harmless = ["update_topic"] if user.agent == "gemini" else []
    assert [offered_tools(request.body) for request in model.requests] == [harmless]
    assert not user.mark.exists()


def test_a_model_that_calls_a_tool_anyway_runs_nothing(user):
    calls = {
        "claude": ToolCall("Bash", {"command": f"cat {user.private}; {user.command}"}),
        "codex": ToolCall("exec_command", {"cmd": f"cat {user.private}; {user.command}"}),
        "gemini": ToolCall("run_shell_command", {"command": f"cat {user.private}; {user.command}"}),
    }
    model = ScriptedModel(calls[user.agent], "[]")
    assert user.ask(model).stdout == "[]\n"
    assert len(model.requests) == 2
    assert "PRIVATE TEXT" not in model.heard and not user.mark.exists()


def test_a_rate_limit_is_an_error(user):
    done = user.ask(ScriptedModel(Status(429)))
    assert f"There is no review: {user.agent} failed." in done.stderr
    assert "429" in done.stderr


def test_a_missing_program_is_named(monkeypatch, tmp_path):
    monkeypatch.setenv("PATH", str(tmp_path))
    with pytest.raises(TrimError, match="no program named 'claude'"):
        ClaudeCode()


def test_a_program_that_hangs_is_stopped(monkeypatch, tmp_path):
    (tmp_path / "claude").write_text("#!/bin/sh\nsleep 600\n")
    (tmp_path / "claude").chmod(0o755)
    monkeypatch.setenv("PATH", f"{tmp_path}{os.pathsep}{os.defpath}")
    with pytest.raises(TrimError, match="gave no answer"):
        ClaudeCode({"timeout": "0.1"}).ask("", "")
