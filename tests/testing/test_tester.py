"""How the tester reads odd runs, with a scripted environment."""

import pytest

from git_trim import Answer, Outcome, TrimError
from scripted import Scripted, outcome_of
from support import BROKEN, FIXED, SLOPPY

BASE = {"calc.py": BROKEN, "other.py": "def half(a):\n    return a / 2\n"}
GUARDED = "def half(a):\n    a = abs(a)\n    return a / 2\n"
TIP = {"calc.py": SLOPPY, "other.py": GUARDED}


def is_fixed(files):
    return "a + b" in files["calc.py"]


def kinds(result):
    return [note.kind for note in result.notes]


def behaviours(environment):
    return {(is_fixed(files), files["other.py"]) for files, _ in environment.runs}


def test_without_a_sandbox_only_what_behaves_like_the_tip_runs():
    environment = Scripted(lambda files, *_: is_fixed(files), is_exposed=True)
    files, result = environment.trim(BASE, TIP, aggressive=True, drop="other.py")
    assert files == {"calc.py": FIXED, "other.py": GUARDED}
    assert behaviours(environment) == {(True, GUARDED)}
    assert "sandbox" in kinds(result)


def test_a_tip_that_passes_only_outside_the_sandbox_takes_no_other_code_there():
    environment = Scripted(lambda files, _, it: it.is_outside and is_fixed(files), has_sandbox=True)
    files, result = environment.trim(BASE, TIP, aggressive=True)
    assert files == {"calc.py": FIXED, "other.py": GUARDED}
    assert behaviours(environment) == {(True, GUARDED)}
    assert "sandbox" in kinds(result)


def test_the_sandbox_is_used_again_once_a_run_outside_has_downloaded_what_was_missing():
    downloads = []

    def script(files, command, environment):
        downloads.append(environment.is_outside)
        return any(downloads) and is_fixed(files)

    files, result = Scripted(script, has_sandbox=True).trim(BASE, TIP, aggressive=True)
    assert (files["other.py"], downloads.count(True)) == (BASE["other.py"], 1)
    assert "sandbox" not in kinds(result)


@pytest.mark.parametrize("passes_outside", [True, False])
def test_a_test_that_the_sandbox_breaks_is_no_old_failure(passes_outside):
    def script(files, command, environment):
        database = passes_outside and environment.is_outside
        return outcome_of({"add": is_fixed(files), "database": database, "other": True})

    files, result = Scripted(script, has_sandbox=True).trim(BASE, TIP, aggressive=True)
    assert (files["other.py"] == GUARDED) == passes_outside
    assert ("sandbox" in kinds(result)) == passes_outside != ("old-failures" in kinds(result))


def test_a_tip_that_fails_everywhere_is_an_error_with_the_cause_from_outside():
    def script(files, command, environment):
        return Outcome(Answer.FAIL, "a real bug" if environment.is_outside else "denied", 1)

    with pytest.raises(TrimError, match="fails on the full change") as error:
        Scripted(script, has_sandbox=True).trim(BASE, TIP)
    assert error.value.output == "a real bug"


def test_a_tip_that_the_map_breaks_is_searched_without_one():
    environment = Scripted(lambda files, command, _: is_fixed(files) and not command.watched)
    files, result = environment.trim(BASE, TIP, aggressive=True)
    assert (files["other.py"], kinds(result)) == (BASE["other.py"], [])


def test_an_unlucky_first_run_is_named_and_only_rules_remove():
    environment = Scripted(lambda files, _, it: is_fixed(files) and len(it.runs) > 1)
    files, result = environment.trim(BASE, TIP, aggressive=True)
    assert files == {"calc.py": FIXED, "other.py": GUARDED}
    assert "flaky" in kinds(result)


def test_a_lucky_pass_is_caught_by_the_final_check():
    def script(files, command, environment):
        times = [seen for seen, _ in environment.runs].count(files)
        return files["other.py"] == GUARDED and (is_fixed(files) or times <= 2)

    files, result = Scripted(script).trim(BASE, TIP, aggressive=True)
    assert files == {"calc.py": FIXED, "other.py": GUARDED}
    assert "unconfirmed" in kinds(result)


def test_no_answer_keeps_the_piece():
    def script(files, *_):
        return is_fixed(files) if "DEBUG" in files["calc.py"] else Outcome(Answer.UNDECIDED)

    files, result = Scripted(script).trim(BASE, TIP)
    assert files == TIP
    assert [one.removed for one in result.findings] == [False]
    assert "gives no answer" in result.findings[0].evidence


def test_a_secret_in_the_output_reaches_neither_the_result_nor_the_cache(monkeypatch, sealed):
    monkeypatch.setenv("SERVICE_TOKEN", "a1b2c3d4e5f6g7h8")
    cached = []

    def script(files, *_):
        cached.extend(path.read_text() for path in sealed.rglob("observations/*"))
        answer = Answer.PASS if is_fixed(files) else Answer.FAIL
        return Outcome(answer, "error with a1b2c3d4e5f6g7h8", int(not is_fixed(files)))

    _, result = Scripted(script).trim(BASE, TIP)
    assert "error with ***" in repr(result)
    assert cached
    assert "a1b2c3" not in repr((result, cached))


def test_an_old_failure_costs_no_whole_run_of_the_base():
    def script(files, command, _):
        results = {"add": is_fixed(files), "old": False, "other": True}
        return outcome_of({name: results[name] for name in command.only_tests or results})

    environment = Scripted(script)
    files, result = environment.trim(BASE, TIP, check=True)
    assert (files["calc.py"], kinds(result)) == (FIXED, ["old-failures"])
    assert BASE not in environment.full_runs
