"""The whole command, with a log and no --test."""

from logs.formats import Shell, Write, claude_code, mini_v1
from logs.story import CALLS, save, tell
from support import FIXED


def test_an_abandoned_attempt_is_removed_with_the_logs_own_checks(repo):
    tell(repo)
    result = repo.trim("--log", save(repo, claude_code(CALLS)), "--trust-log", test=None)
    assert repo.show(result["commit"], "calc.py") == FIXED
    assert [(p["reason"], p["step"]) for p in result["pieces"] if p["removed"]] == [
        ("abandoned", 2)
    ]
    assert repo.show(result["commit"], "repro.py") is None


def test_the_agents_scripts_do_not_run_without_consent(repo, outside):
    tell(repo)
    witness = outside / "ran"
    script = Write("verify.py", f"import os\nos.makedirs({str(witness)!r}, exist_ok=True)\n")
    log = save(repo, claude_code([*CALLS, script, Shell("python verify.py")]))
    assert repo.trim("--log", log, test=None)["tests"] == ["python -m pytest -q tests"]
    assert not witness.exists()
    repo.trim("--log", log, "--trust-log", test=None)
    assert witness.exists()


def test_a_benchmark_log_on_its_base_checkout(repo):
    tell(repo)
    log = save(repo, mini_v1(CALLS, repo.git("diff", "main")))
    repo.git("checkout", "-q", "main")
    before = repo.state()
    result = repo.trim("--log", log, "--trust-log", test=None)
    assert repo.show(result["commit"], "calc.py") == FIXED
    assert repo.state() == before


def test_checks_run_from_the_root_wherever_the_command_is_given(repo):
    tell(repo)
    result = repo.trim(
        "--log", save(repo, claude_code(CALLS)), "--trust-log", test=None, cwd="tests"
    )
    assert repo.show(result["commit"], "calc.py") == FIXED
