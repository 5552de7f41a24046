"""The real agent programs, with a scripted model, a throw-away home and no other network."""

import json
import re
from pathlib import Path

import pytest

from agents.firing import recorded
from agents.programs import ClaudeCode, Codex, Copilot, Gemini, OpenCode
from logs.story import BASE, show
from scripted_model import ScriptedModel, ToolCall
from support import CHECK, FIXED, SLOPPY, pieces

PROJECT = Path(__file__).parents[2]
PLUGIN = PROJECT / "hooks/agents/claude-code"
PYTEST = "python -m pytest -q"
OPENING = "git trim looked at"


@pytest.fixture
def work(repo):
    repo.start(BASE | {".gitignore": "__pycache__/\n.pytest_cache/\n"})
    return repo


def texts_in(value):
    if isinstance(value, str):
        return [value]
    if isinstance(value, dict):
        value = list(value.values())
    return [text for part in value for text in texts_in(part)] if isinstance(value, list) else []


def feedback_in(request):
    return [text for text in texts_in(request.body) if OPENING in text]


def taking_the_advice(agent):
    def reply(request):
        command = re.search(r"(?m)^git-trim-slop [^<\n]*", feedback_in(request)[-1])
        return agent.shell(command[0])

    return reply


@pytest.mark.parametrize("program", [ClaudeCode, Codex, Gemini, Copilot, OpenCode])
def test_edit_test_hear_the_feedback_drop_and_finish(work, sealed, program):
    agent = program(work, sealed)
    assert work.cli("install", agent.name).returncode == 0
    work.commit({}, "Install the hooks")
    work.write({"mine.py": "print('DEBUG mine')\n"})
    header, attempt = "def add(a, b):\n", "    b = abs(b)\n"
    model = ScriptedModel(
        agent.read("calc.py"),
        agent.write("repro.py", CHECK),
        agent.replace("calc.py", header, header + attempt),
        agent.shell(PYTEST),
        agent.replace("calc.py", "    return a - b\n", SLOPPY.removeprefix(header)),
        agent.shell(PYTEST),
        "Done.",
        taking_the_advice(agent),
        agent.finish,
    )
    agent.run(model, "Fix add.")

    assert len(model.requests) == 9
    feedback = feedback_in(model.requests[7])[-1]
    assert "calc.py:3" in feedback and "repro.py" in feedback and "mine.py" not in feedback
    assert (work.path / "calc.py").read_text() == FIXED
    assert not (work.path / "repro.py").exists()
    assert (work.path / "mine.py").exists()
    runs = [(one.command, one.passed) for one in recorded(work) if one.command]
    assert runs == [(PYTEST, False), (PYTEST, True)]

    # With the slop back, the checkpoints and the log each find the test and the failed attempt.
    assert work.cli("undo").returncode == 0
    work.write({"mine.py": None})
    work.commit({}, "Fix add")
    for log, source in (((), "checkpoints"), (("--log", "auto"), agent.log_format)):
        assert show(work, "HEAD^..HEAD", *log)["format"] == source
        result = work.trim("HEAD^..HEAD", *log, test=None)
        reasons = {piece["reason"] for piece in pieces(result, removed=True)}
        assert (result["tests"], reasons) == ([PYTEST], {"scratch", "debug", "abandoned"})
        assert work.show(result["commit"], "calc.py") == FIXED


@pytest.mark.parametrize("program", [ClaudeCode, Codex])
def test_the_skills_commands_work_in_the_agents_sandbox(work, sealed, program):
    agent = program(work, sealed)
    agent.enter_sandbox()
    skill = (PROJECT / "hooks/agents/skills/git-trim/SKILL.md").read_text()
    work.commit({".agents/skills/git-trim/SKILL.md": skill}, "Add the skill")
    example = re.search(r"```sh\n(.*?)\n *```", skill, re.DOTALL)[1]
    command = re.sub(r"(?m)^ +", "", example).replace("CMD", PYTEST)
    command = command.replace(
        '"src/cart.py", "from": 12, "to": 14', '"calc.py", "from": 2, "to": 3'
    )
    guarded = "    if a is None:\n        return None\n    return a + b\n"
    model = ScriptedModel(
        agent.read("calc.py"),
        agent.replace("calc.py", "    return a - b\n", guarded),
        agent.shell("touch ~/written"),
        agent.shell(command),
        agent.shell(command.replace("--worktree", "--worktree --apply")),
        agent.finish,
    )
    agent.run(model, "$git-trim")
    assert not (sealed / "written").exists()
    if program is Codex:
        assert "Hand the picks over" in model.heard
    proposal = "\n".join(texts_in(model.requests[4].body))
    assert re.search(r"\b4 -> 2 lines", proposal), proposal[proposal.find("~/written") :][:1500]
    assert (work.path / "calc.py").read_text() == FIXED


@pytest.mark.parametrize("code_mode", [False, True])
def test_codex_tells_how_a_silent_script_ended(work, sealed, code_mode):
    agent = Codex(work, sealed)
    work.cli("install", "codex")
    work.commit({"check.py": "import calc, sys\nsys.exit(calc.add(2, 3) != 5)\n"})
    check = agent.shell("python check.py")
    if code_mode:
        check = ToolCall("exec", f"await tools.exec_command({json.dumps(check.arguments)})")
    fix = agent.replace("calc.py", "    return a - b\n", "    return a + b\n")
    options = ["--enable", "code_mode"] if code_mode else []
    agent.run(ScriptedModel(check, fix, check, agent.finish), "Fix add.", *options)
    assert [one.passed for one in recorded(work) if one.command] == [False, True]
    shown = show(work, "--worktree", "--log", "auto")
    runs = shown["first_runs"] + shown["steps"][0]["runs"]
    assert (shown["commands"], [run["passed"] for run in runs]) == (2, [False, True])


def test_the_plugin_is_valid_answers_to_trim_and_records(work, sealed):
    agent = ClaudeCode(work, sealed)
    for folder in (PROJECT, PLUGIN):
        argv = [agent.path, "plugin", "validate", "--strict", folder]
        checked = ScriptedModel("").run(argv, cwd=work.path, env=agent.env)
        assert checked.returncode == 0, checked.stdout + checked.stderr
    line = f"cd tests && PYTHONPATH=.. {PYTEST}"
    model = ScriptedModel(agent.shell(line), agent.finish)
    work.write({"calc.py": FIXED})
    agent.run(model, "/trim main..HEAD", "--plugin-dir", PLUGIN)
    assert "Hand the picks over" in model.heard and "if any: main..HEAD" in model.heard
    [run] = [one for one in recorded(work) if one.command]
    assert (run.command, run.passed) == (line, True)


def test_claude_code_in_a_worktree_of_its_own(work, sealed):
    agent = ClaudeCode(work, sealed)
    work.cli("install", "claude-code", "--user")
    worktree = work.path / ".claude/worktrees/fix"
    model = ScriptedModel(
        ToolCall("EnterWorktree", {"name": "fix"}),
        agent.read(worktree / "calc.py"),
        agent.write(worktree / "calc.py", SLOPPY),
        agent.finish,
    )
    agent.run(model, "Fix add.")
    assert "calc.py:2" in feedback_in(model.requests[-1])[-1]
    assert show(work, "--worktree", "--log", "auto", cwd=worktree)["edits"] == 1


def test_copilot_is_not_misread_through_claude_codes_settings(work, sealed):
    agent = Copilot(work, sealed)
    for name in ("claude-code", "copilot"):
        work.cli("install", name)
    work.commit({}, "Install the hooks")
    model = ScriptedModel(
        agent.shell(PYTEST),
        agent.replace("calc.py", "    return a - b\n", SLOPPY.partition("\n")[2]),
        agent.finish,
    )
    agent.run(model, "Fix add.")
    assert {one.passed for one in recorded(work) if one.command} == {False}
    assert len(model.requests) == 4
    assert json.dumps(model.requests[-1].body).count(OPENING) == 1
