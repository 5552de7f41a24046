"""The installed commands, run with payloads in each agent's form. test_real_agents.py has more."""

import json
import shutil
from pathlib import Path

import pytest

import git_trim
from agents.firing import fire, recorded
from git_trim.branch import open_branch
from git_trim.git.repository import Repository
from git_trim.git.span import Source
from git_trim.hooks.agents import AGENTS
from git_trim.hooks.agents.installing import our_settings
from support import BROKEN, CHECK, FIXED, SLOPPY, Repo

PROJECT = Path(__file__).parents[2]
WITH_SETTINGS = [name for name in AGENTS if name != "opencode"]


@pytest.fixture
def work(repo):
    repo.start({"calc.py": BROKEN, "check.py": CHECK})
    return repo


def response(value):
    return {"tool_response": value}


def gemini(report):
    return response({"llmContent": f"<untrusted_context>\n{report}\n</untrusted_context>"})


def copilot(result):
    return {"tool_result": {"result_type": "success", "text_result_for_llm": result}}


def cursor(**fields):
    return {"conversation_id": "s", "cwd": "", **fields}


@pytest.mark.parametrize(
    ("agent", "event", "payload", "passed"),
    [
        ("claude-code", "PostToolUse", response({"stdout": "", "stderr": ""}), True),
        ("claude-code", "PostToolUse", response({"stdout": "", "backgroundTaskId": "1"}), None),
        ("claude-code", "PostToolUseFailure", {"error": "Exit code 1\nSECRET"}, False),
        ("claude-code", "PostToolUseFailure", {"error": "Exit code 1", "is_interrupt": True}, None),
        ("codex", "PostToolUse", response("Process exited with code 0\nOutput:"), True),
        ("codex", "PostToolUse", response("SECRET\n1 failed in 0.1s"), False),
        ("codex", "PostToolUse", response("Process running with session ID 1"), None),
        ("gemini", "AfterTool", gemini("Output: SECRET"), True),
        ("gemini", "AfterTool", gemini("Output: x\nExit Code: 1"), False),
        ("gemini", "AfterTool", gemini("Output: x\nSignal: 9"), None),
        ("gemini", "AfterTool", gemini("Command was automatically cancelled."), None),
        ("gemini", "AfterTool", gemini("Command moved to background (PID: 1)."), None),
        ("copilot", "PostToolUse", copilot("<shellId: 0 completed with exit code 0>"), True),
        ("copilot", "PostToolUse", copilot("<command with shellId: 0 is still running>"), None),
        ("cursor", "postToolUse", cursor(tool_output='{"exitCode": 0, "stdout": ""}'), True),
        ("cursor", "postToolUse", cursor(tool_output='{"exitCode": 1, "output": "x"}'), False),
        ("cursor", "postToolUseFailure", cursor(error_message="", failure_type="timeout"), None),
        # These two also run the hooks in Claude Code's settings.
        (
            "claude-code",
            "PostToolUse",
            copilot("x\n<shellId: 0 completed with exit code 1>"),
            False,
        ),
        ("claude-code", "PostToolUse", cursor(tool_output='{"exitCode": 1, "stdout": ""}'), False),
    ],
)
def test_a_test_run_is_recorded_without_its_output(work, agent, event, payload, passed):
    work.cli("install", agent)
    assert fire(work, agent, event, f"cd {work.path} && pytest -q 2>&1", **payload) is None
    assert [(one.command, one.passed) for one in recorded(work)] == [("pytest -q", passed)]
    assert "SECRET" not in work.git("log", "--all")


def test_claude_code_has_left_the_directory_in_which_the_command_started(work):
    work.write({"git-trim/a.py": ""})
    work.cli("install", "claude-code")
    line, done = "cd git-trim && pytest", response({"stdout": ""})
    fire(work, "claude-code", "PreToolUse", line, tool_use_id="1")
    fire(
        work,
        "claude-code",
        "PostToolUse",
        line,
        tool_use_id="1",
        cwd=f"{work.path}/git-trim",
        **done,
    )
    assert recorded(work)[-1].command == line


@pytest.mark.parametrize(("status", "passed"), [(0, True), (1, False)])
def test_codex_has_the_exit_status_in_its_log(work, tmp_path, status, passed):
    items = [{"id": "ours", "exit_code": status}, {"id": "other", "exit_code": 1 - status}]
    log = tmp_path / "rollout.jsonl"
    lines = [json.dumps({"payload": {"item": item}}) for item in items]
    log.write_text("\n".join([*lines, '{"payload": {"exit_code"']))
    work.cli("install", "codex")
    payload = {"tool_use_id": "ours", "transcript_path": str(log), **response("")}
    fire(work, "codex", "PostToolUse", "python check.py", **payload)
    assert recorded(work)[-1].passed is passed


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


def test_it_records_off_path_and_passes_when_uninstalled(work):
    bare_path = {"PATH": f"{Path(shutil.which('git')).parent}:/usr/bin:/bin"}
    work.cli("install", "codex")
    fire(work, "codex", "Stop", env=bare_path)
    work.git("config", "git-trim.program", "/no/such/git-trim-slop")
    work.write({"calc.py": FIXED})
    fire(work, "codex", "Stop", env=bare_path)
    assert len(recorded(work)) == 1


@pytest.mark.parametrize("agent", WITH_SETTINGS)
def test_install_merges_and_uninstall_gives_the_settings_back(work, agent):
    theirs = {"matcher": "Edit", "hooks": [{"type": "command", "command": "fmt é"}]}
    ours = our_settings(AGENTS[agent])
    event = next(iter(ours["hooks"]))
    text = json.dumps(
        ours | {"model": "x", "hooks": {event: [theirs]}}, indent=4, ensure_ascii=False
    )
    original = f"{text}\n".replace("\n", "\r\n").encode()
    work.write({AGENTS[agent].FILE: b"\xef\xbb\xbf" + original})
    path = work.path / AGENTS[agent].FILE
    for _ in range(2):
        assert work.cli("install", agent).returncode == 0
    assert json.loads(path.read_text())["hooks"][event] == [theirs, *ours["hooks"][event]]
    work.cli("uninstall", agent)
    assert path.read_bytes() == original
    assert not (work.path / ".git/hooks/post-commit").exists()


@pytest.mark.parametrize("text", ["// a comment\n{}", "[]", '{"hooks": {"Stop": 1}}'])
def test_settings_that_cannot_be_merged_are_left_alone(work, text):
    work.write({".claude/settings.json": text})
    done = work.cli("install", "claude-code")
    assert (done.returncode, "left as it is" in done.stderr) == (2, True)
    assert (work.path / ".claude/settings.json").read_text() == text


@pytest.mark.parametrize(
    ("agent", "variable", "file"),
    [
        ("claude-code", "CLAUDE_CONFIG_DIR", "moved/settings.json"),
        ("codex", "CODEX_HOME", "moved/hooks.json"),
        ("copilot", "COPILOT_HOME", "moved/hooks/git-trim.json"),
        ("cursor", "UNUSED", ".cursor/hooks.json"),
        ("gemini", "GEMINI_CLI_HOME", "moved/.gemini/settings.json"),
        ("opencode", "XDG_CONFIG_HOME", "moved/opencode/plugins/git-trim.js"),
    ],
)
def test_install_for_the_user_needs_no_repository(sealed, agent, variable, file):
    home, env = Repo(sealed), {variable: str(sealed / "moved")}
    assert home.cli("install", agent, "--user", env=env).returncode == 0
    assert "--agent-event" in (sealed / file).read_text()
    home.cli("uninstall", agent, "--user", env=env)
    assert not (sealed / file).exists()


def test_a_plugin_of_the_users_with_our_name_is_left_alone(work):
    work.write({".opencode/plugins/git-trim.js": "mine"})
    assert work.cli("install", "opencode").returncode == 2
    assert "is not in" in work.cli("uninstall", "opencode").stdout
    assert (work.path / ".opencode/plugins/git-trim.js").read_text() == "mine"


def test_the_first_releases_hooks_still_record_and_are_replaced_by_install(work):
    command = (
        "git_trim=$(command -v git-trim-slop || git config git-trim.program) && "
        '"$git_trim" checkpoint --agent-event >/dev/null 2>&1; exit 0'
    )
    old = {"hooks": {"Stop": [{"hooks": [{"type": "command", "command": command}]}]}}
    work.write({".claude/settings.json": json.dumps(old)})
    fire(work, "claude-code", "Stop")
    assert len(recorded(work)) == 1
    work.cli("install", "claude-code")
    installed = json.loads((work.path / ".claude/settings.json").read_text())
    assert installed == our_settings(AGENTS["claude-code"])


@pytest.mark.parametrize(
    ("agent", "file"),
    [
        ("claude-code", "claude-code/hooks/hooks.json"),
        ("codex", "codex/hooks.json"),
        ("copilot", "copilot/git-trim.json"),
        ("cursor", "cursor/hooks.json"),
        ("gemini", "gemini/settings.json"),
    ],
)
def test_the_shipped_settings_are_what_install_writes(agent, file):
    shipped = json.loads((PROJECT / "hooks/agents" / file).read_text())
    assert shipped == our_settings(AGENTS[agent])


def test_the_marketplace_leads_to_the_plugin_whose_command_is_the_skill():
    [listed] = json.loads((PROJECT / ".claude-plugin/marketplace.json").read_text())["plugins"]
    plugin = PROJECT / listed["source"]
    manifest = json.loads((plugin / ".claude-plugin/plugin.json").read_text())
    assert (manifest["name"], manifest["version"]) == (listed["name"], git_trim.__version__)
    skill = (PROJECT / "hooks/agents/skills/git-trim/SKILL.md").read_text().split("---\n")[2]
    assert skill in (plugin / "skills/trim/SKILL.md").read_text()
