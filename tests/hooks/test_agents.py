"""The agents are stand-ins: the installed commands are run with each one's documented payloads."""

import json
from pathlib import Path

import pytest

import git_trim
from git_trim.branch import open_branch
from git_trim.git.repository import Repository
from git_trim.git.span import Source
from git_trim.hooks.agents import AGENTS
from git_trim.trajectory.checkpoints.recorder import Recorder
from git_trim.trajectory.checkpoints.storage import read_checkpoints
from support import BROKEN, CHECK, FIXED, SLOPPY, Repo

PROJECT = Path(__file__).parents[2]


@pytest.fixture
def work(repo):
    repo.start({"calc.py": BROKEN, "check.py": CHECK})
    return repo


def fire(repo, agent, event, command=None, env=None, **payload):
    hooks = json.loads((repo.path / AGENTS[agent].file).read_text())["hooks"]
    payload = {"hook_event_name": event, "session_id": "s", "cwd": str(repo.path), **payload}
    if command:
        payload["tool_input"] = {"command": command}
    done = repo.run(
        "sh", "-c", hooks[event][-1]["hooks"][0]["command"], stdin=json.dumps(payload), env=env
    )
    assert (done.returncode, done.stdout, done.stderr) == (0, "", "")


def recorded(repo):
    recorder = Recorder(repo.path)
    return read_checkpoints(recorder.git, recorder.current)


@pytest.mark.parametrize(
    ("agent", "event", "payload", "passed"),
    [
        ("claude-code", "PostToolUse", {"tool_response": {"stdout": "", "stderr": ""}}, True),
        ("claude-code", "PostToolUseFailure", {"error": "Exit code 1\nSECRET"}, False),
        ("claude-code", "PostToolUseFailure", {"error": "Exit code 1", "is_interrupt": True}, None),
        (
            "claude-code",
            "PostToolUse",
            {"tool_response": {"stdout": "", "backgroundTaskId": "1"}},
            None,
        ),
        ("codex", "PostToolUse", {"tool_response": "Process exited with code 0\nOutput:"}, True),
        ("codex", "PostToolUse", {"tool_response": "SECRET\n1 failed in 0.1s"}, False),
        ("codex", "PostToolUse", {"tool_response": "Process running with session ID 1"}, None),
        ("gemini", "AfterTool", {"tool_response": {"llmContent": "Output: SECRET"}}, True),
        (
            "gemini",
            "AfterTool",
            {"tool_response": {"llmContent": "Output: x\nExit Code: 1"}},
            False,
        ),
    ],
)
def test_a_test_run_is_recorded_without_its_output(work, agent, event, payload, passed):
    work.cli("install", agent)
    fire(work, agent, event, f"cd {work.path} && pytest -q 2>&1", **payload)
    assert [(one.command, one.passed) for one in recorded(work)] == [("pytest -q", passed)]
    assert "SECRET" not in work.git("log", "--all")


def test_other_commands_are_not_recorded(work):
    work.cli("install", "claude-code")
    for command in ("ls -l", "npm install", "git push"):
        fire(work, "claude-code", "PreToolUse", command)
    assert recorded(work) == []


def test_a_session_tells_the_agents_work_from_the_users(work):
    def event(name, files, *args, **payload):
        work.write(files)
        fire(work, "claude-code", name, *args, **payload)

    work.cli("install", "claude-code")
    event("UserPromptSubmit", {"mine.txt": "before\n"}, prompt="SECRET")
    event("PreToolUse", {"calc.py": SLOPPY, "repro.py": "print(1)\n"}, "pytest")
    event("PostToolUse", {"left-by-test": "x\n"}, "pytest", tool_response={"stdout": "1 passed"})
    event("Stop", {})
    event("UserPromptSubmit", {"calc.py": SLOPPY + "print('mine')\n", "also-mine.txt": "x\n"})
    work.write({"later.py": "print(2)\n"})
    work.cli("checkpoint")
    with open_branch(Repository(work.path), None, Source.WORKTREE) as subject:
        authorship, steps = subject.trajectory.authorship, subject.trajectory.steps
    claimed = {path for path, by in authorship.items() if by.last_step is not None}
    assert claimed == {"calc.py", "repro.py", "left-by-test", "later.py"}
    assert authorship["calc.py"].others_added == {3}
    assert steps[authorship["calc.py"].added[1]].runs[0].passed
    work.git("commit", "-qam", "Fix")
    assert '"by": "person"' in work.git("notes", "--ref=trim", "show")
    assert "SECRET" not in work.git("log", "--all", "-p")


@pytest.mark.parametrize("stdin", ["", "{", "[]", '{"hook_event_name": "Stop", "cwd": "/no/such"}'])
def test_the_recorder_never_fails(work, stdin):
    done = work.cli("checkpoint", "--agent-event", "--bogus", stdin=stdin)
    assert (done.returncode, done.stdout) == (0, "")


def test_it_records_off_path_and_passes_when_uninstalled(work, bare_path):
    work.cli("install", "codex")
    fire(work, "codex", "Stop", env=bare_path)
    work.git("config", "git-trim.program", "/no/such/git-trim-slop")
    work.write({"calc.py": FIXED})
    fire(work, "codex", "Stop", env=bare_path)
    assert len(recorded(work)) == 1


@pytest.mark.parametrize("agent", AGENTS)
def test_install_merges_and_uninstall_gives_the_settings_back(work, agent):
    theirs = {"matcher": "Edit", "hooks": [{"type": "command", "command": "fmt é"}]}
    event = AGENTS[agent].tool_events[0]
    text = json.dumps({"model": "x", "hooks": {event: [theirs]}}, indent=4, ensure_ascii=False)
    original = f"{text}\n".replace("\n", "\r\n").encode()
    work.write({AGENTS[agent].file: b"\xef\xbb\xbf" + original})
    path = work.path / AGENTS[agent].file
    for _ in range(2):
        assert work.cli("install", agent).returncode == 0
    assert json.loads(path.read_text())["hooks"][event] == [theirs, *AGENTS[agent].hooks()[event]]
    work.cli("uninstall", agent)
    assert path.read_bytes() == original
    assert not (work.path / ".git/hooks/post-commit").exists()


@pytest.mark.parametrize("text", ["// a comment\n{}", "[]", '{"hooks": {"Stop": 1}}'])
def test_settings_that_cannot_be_merged_are_left_alone(work, text):
    work.write({".claude/settings.json": text})
    done = work.cli("install", "claude-code")
    assert (done.returncode, "left as it is" in done.stderr) == (2, True)
    assert (work.path / ".claude/settings.json").read_text() == text


def test_install_for_the_user_needs_no_repository(sealed):
    home = Repo(sealed)
    assert home.cli("install", "gemini", "--user").returncode == 0
    assert "AfterTool" in (sealed / ".gemini/settings.json").read_text()
    home.cli("uninstall", "gemini", "--user")
    assert not (sealed / ".gemini/settings.json").exists()


@pytest.mark.parametrize(
    ("agent", "file"),
    [
        ("claude-code", "claude-code/hooks/hooks.json"),
        ("codex", "codex/hooks.json"),
        ("gemini", "gemini/settings.json"),
    ],
)
def test_the_shipped_settings_are_what_install_writes(agent, file):
    shipped = json.loads((PROJECT / "hooks/agents" / file).read_text())
    assert shipped == {"hooks": AGENTS[agent].hooks()}


def test_the_marketplace_leads_to_the_plugin_whose_command_is_the_skill():
    [listed] = json.loads((PROJECT / ".claude-plugin/marketplace.json").read_text())["plugins"]
    plugin = PROJECT / listed["source"]
    manifest = json.loads((plugin / ".claude-plugin/plugin.json").read_text())
    assert (manifest["name"], manifest["version"]) == (listed["name"], git_trim.__version__)
    skill = (PROJECT / "hooks/agents/skills/git-trim/SKILL.md").read_text().split("---\n")[2]
    assert skill in (plugin / "commands/trim.md").read_text()
