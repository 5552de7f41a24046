"""What an agent hears at the end of a turn."""

import json

import pytest

from agents.firing import fire
from support import BROKEN, CHECK, FIXED, SLOPPY, TEST

OTHER = "def double(x):\n    return 2 * x\n"
USERS = 'def double(x):\n    print("DEBUG mine", x)\n    return 2 * x\n'


@pytest.fixture
def work(repo):
    settings = f'test = ["{TEST}"]\n'
    files = {"calc.py": BROKEN, "other.py": OTHER, "check.py": CHECK, ".git-trim.toml": settings}
    repo.start(files)
    repo.cli("install", "claude-code")
    repo.commit({}, "Install the hooks")
    return repo


def begin(repo, prompt="Fix it."):
    fire(repo, "claude-code", "UserPromptSubmit", prompt=prompt)


def end(repo, files, **payload):
    """What the agent is told, if anything."""
    repo.write(files)
    answer = fire(repo, "claude-code", "Stop", **payload)
    return answer and answer["reason"]


def obey(repo, feedback, cwd=""):
    done = repo.run("sh", "-c", feedback.splitlines()[-1], cwd=cwd)
    assert done.returncode == 0, done.stderr


def text(repo, path):
    return (repo.path / path).read_text()


@pytest.mark.parametrize(
    ("agent", "events", "answer"),
    [
        ("claude-code", ("UserPromptSubmit", "Stop"), {"decision": "block"}),
        ("codex", ("UserPromptSubmit", "Stop"), {"decision": "block"}),
        ("copilot", ("UserPromptSubmit", "Stop"), {"decision": "block"}),
        ("gemini", ("BeforeAgent", "AfterAgent"), {"decision": "deny"}),
        ("cursor", ("beforeSubmitPrompt", "stop"), {}),
    ],
)
def test_each_agent_is_answered_in_its_own_form(work, agent, events, answer):
    work.cli("install", agent)
    fire(work, agent, events[0])
    work.write({"calc.py": SLOPPY})
    given = fire(work, agent, events[1])
    assert "calc.py:2" in given.pop("reason" if answer else "followup_message")
    assert given == answer


def test_the_command_takes_what_was_named_from_wherever_the_agent_is(work):
    work.write({"sub/file": ""})
    begin(work)
    feedback = end(work, {"calc.py": SLOPPY, "repro.py": CHECK}, cwd=f"{work.path}/sub")
    assert len(feedback.splitlines()) <= 6
    obey(work, feedback, "sub")
    assert text(work, "calc.py") == FIXED
    assert not (work.path / "repro.py").exists()


def test_work_that_the_turn_committed_is_named_and_no_commit_is_rewritten(work):
    begin(work)
    head = work.commit({"calc.py": SLOPPY}, "Fix add")
    obey(work, end(work, {}))
    assert (text(work, "calc.py"), work.git("rev-parse", "HEAD")) == (FIXED, head)


def test_a_strong_suggestion_is_offered(work):
    begin(work)
    feedback = end(work, {"calc.py": FIXED, "FIX_SUMMARY.md": "# Summary\n\nI fixed add.\n"})
    assert "FIX_SUMMARY.md" in feedback
    obey(work, feedback)
    assert not (work.path / "FIX_SUMMARY.md").exists()


def test_with_no_test_known_the_command_has_the_agents_own_check(work):
    work.commit({".git-trim.toml": None})
    begin(work)
    work.write({"calc.py": SLOPPY})
    fire(work, "claude-code", "PostToolUse", TEST, tool_response={"stdout": ""})
    obey(work, end(work, {}))
    assert text(work, "calc.py") == FIXED


@pytest.mark.parametrize("files", [{}, {"calc.py": FIXED}])
def test_a_clean_turn_hears_nothing(work, files):
    begin(work)
    assert end(work, files) is None


def test_the_users_lines_are_neither_named_nor_removed(work):
    work.write({"calc.py": BROKEN + "\n\n" + USERS, "other.py": USERS, "debug_mine.py": CHECK})
    begin(work)
    feedback = end(work, {"calc.py": SLOPPY + "\n\n" + USERS})
    named = [line for line in feedback.splitlines() if line.startswith("- ")]
    assert len(named) == 1 and "calc.py:2" in named[0]
    obey(work, feedback)
    assert (text(work, "calc.py"), text(work, "other.py")) == (FIXED + "\n\n" + USERS, USERS)
    assert (work.path / "debug_mine.py").exists()


def test_a_line_of_the_users_that_the_agent_moved_is_still_the_users(work):
    work.write({"other.py": USERS})
    begin(work)
    assert end(work, {"other.py": "", "calc.py": FIXED + "\n\n" + USERS}) is None


@pytest.mark.parametrize("command", [("merge", "-q"), ("checkout", "-q")])
def test_commits_that_the_agent_only_fetched_are_not_its_work(work, command):
    work.git("checkout", "-qb", "colleague")
    work.write({"other.py": USERS})
    work.git("commit", "-qam", "Double", "--date=2020-01-01T00:00:00")
    work.git("checkout", "-q", "agent")
    begin(work)
    work.git(*command, "colleague")
    assert end(work, {"calc.py": FIXED}) is None


def test_it_speaks_once_even_to_an_agent_that_has_no_guard_and_adds_more(work):
    begin(work)
    feedback = end(work, {"calc.py": SLOPPY})
    assert feedback
    assert end(work, {}) is None
    begin(work, feedback)
    assert end(work, {"other.py": USERS}) is None
    begin(work, "Now something else.")
    later = end(work, {"repro.py": CHECK})
    assert "repro.py" in later and "calc.py:" not in later


@pytest.mark.parametrize("payload", [{"stop_hook_active": True}, {"background_tasks": [{}]}])
def test_an_agent_that_was_sent_back_or_is_waiting_hears_nothing(work, payload):
    begin(work)
    assert end(work, {"calc.py": SLOPPY}, **payload) is None


def test_a_turn_whose_start_was_not_seen_hears_nothing(work):
    assert end(work, {"calc.py": SLOPPY}) is None


@pytest.mark.parametrize("settings", ["feedback = false\n", "not TOML"])
def test_a_setting_turns_it_off_and_no_fault_reaches_the_agent(work, settings):
    work.commit({".git-trim.toml": settings})
    begin(work)
    assert end(work, {"calc.py": SLOPPY}) is None


def test_it_runs_no_command_of_the_projects(work):
    commands = {"test": ["touch ran"], "setup": "touch ran", "formatter": "touch ran"}
    work.commit(
        {".git-trim.toml": "".join(f"{k} = {json.dumps(v)}\n" for k, v in commands.items())}
    )
    begin(work)
    assert end(work, {"calc.py": SLOPPY})
    assert not (work.path / "ran").exists()


def test_a_trim_in_the_middle_of_a_turn_knows_the_agents_new_files(work):
    begin(work)
    work.write({"calc.py": FIXED, "repro.py": CHECK})
    fire(work, "claude-code", "PreToolUse", "git-trim-slop --worktree --apply")
    work.trim("--worktree", "--apply")
    assert not (work.path / "repro.py").exists()
