"""--drop, --drop-from and -i: a judgement becomes a tested, delete-only change."""

import json
import shlex

import pytest

from git_trim import TrimError
from scripted import Scripted
from support import BROKEN, CHECK, FIXED, SLOPPY, pieces

BASE = "def f(a):\n    return a\n"
TIP = """\
def f(a):
    first(a)
    second(a)
    third(a)
    return a
"""


def lacking(*names):
    return "".join(line for line in TIP.splitlines(True) if not line.strip().startswith(names))


def drop(passes, *what, **settings):
    environment = Scripted(lambda files, *_: passes(files["m.py"]))
    files, result = environment.trim({"m.py": BASE}, {"m.py": TIP}, drop=what, **settings)
    return files["m.py"], result, environment


def test_the_set_is_tested_in_one_run():
    text, result, environment = drop(
        lambda text: "second" in text, "m.py:2", "m.py:4-4", check=True
    )
    assert text == lacking("first", "third")
    assert [(p.verdict, p.reason) for p in result.removed] == [("slop", "chosen")] * 2
    assert len(environment.runs) == 2


def test_a_pick_at_fault_is_named_and_the_rest_is_taken():
    text, result, _ = drop(lambda text: "second" in text, "m.py:2", "m.py:3-3", "m.py:4")
    assert text == lacking("first", "third")
    (refused,) = [finding for finding in result.findings if not finding.removed]
    assert (refused.drop, refused.evidence) == ("m.py:3-3", "Without it, `check` fails")


def test_of_two_picks_that_stand_in_for_each_other_one_goes_and_the_pair_is_named():
    text, result, _ = drop(lambda t: "first" in t or "third" in t, "m.py:2", "m.py:4")
    assert text == lacking("first")
    assert "not together with m.py:2-2" in result.findings[1].evidence


def test_an_id_names_the_same_piece_in_another_call():
    _, result, _ = drop(lambda text: True)
    assert drop(lambda text: True, result.pieces[1].id)[0] == lacking("second")


def test_what_is_kept_is_not_dropped():
    text, result, _ = drop(lambda text: True, "m.py:2-3", keep="m.py:3-3")
    assert text == lacking("first")
    assert [finding.removed for finding in result.findings] == [True, False]


@pytest.mark.parametrize(
    ("what", "cause"),
    [
        ("other.py:1-2", "not among the changed files"),
        ("m.py:5-9", "holds no line that the change adds"),
        ("m.py:4-2", "holds no line that the change adds"),
        ("other.py", "names nothing"),
        ("no-such-rule", "names nothing"),
    ],
)
def test_a_choice_outside_the_change_is_an_error(what, cause):
    with pytest.raises(TrimError, match=cause):
        drop(lambda text: True, what)


TESTS = "from calc import add\n\n\ndef test_sum():\n    assert add(2, 3) == 5\n"
TWIN = "\n\ndef test_sum_again():\n    assert add(2, 3) == 5\n"
NARRATED = FIXED.replace("    return", "    # Now we add.\n    return")


@pytest.fixture
def wordy(repo):
    repo.start({"calc.py": BROKEN})
    repo.commit({"calc.py": NARRATED, "tests/test_calc.py": TESTS + TWIN, "docs/a.md": "Hi.\n"})
    return repo


def test_a_comment_a_test_and_a_page_go_and_the_printed_command_applies_that(wordy):
    picks = [
        {"path": "calc.py", "from": 2, "to": 2, "why": "It narrates."},
        {"path": "tests/test_calc.py", "from": 8, "to": 9},
    ]
    document = wordy.trim(
        "--drop-from", "-", "--drop", "docs/a.md", test="python -m pytest", stdin=json.dumps(picks)
    )
    assert pieces(document, path="calc.py", removed=True)[0]["evidence"] == "It narrates."
    assert wordy.run(*shlex.split(document["next_command"])).returncode == 0
    files = [wordy.show("HEAD", path) for path in ("calc.py", "tests/test_calc.py", "docs/a.md")]
    assert files == [FIXED, TESTS, None]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("[", "not JSON"),
        ("{}", "not a list"),
        ('[{"path": "calc.py", "from": "2", "to": 2}]', "Pick 1"),
        ('[{"from": 2, "to": 2}]', 'no "path"'),
    ],
)
def test_bad_picks(wordy, text, cause):
    assert cause in wordy.trim("--drop-from", "-", stdin=text, status=2)["error"]["cause"]


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_picks_as_an_editor_or_a_shell_saves_them(wordy, tmp_path, encoding):
    (tmp_path / "picks").write_text('[{"path": "./calc.py", "from": 2, "to": 2}]\r\n', encoding)
    document = wordy.trim("--drop-from", tmp_path / "picks", "--env", "dry-run")
    assert wordy.show(document["commit"], "calc.py") == FIXED


def test_paths_limit_the_trim(sloppy):
    done = sloppy.cli("main..HEAD", "--json", "--env", "dry-run", "--", "repro.py")
    assert {piece["path"] for piece in pieces(json.loads(done.stdout), removed=True)} == {
        "repro.py"
    }


def test_keep_saves_lines_as_an_id_that_outlasts_other_edits(sloppy):
    assert sloppy.cli("keep", "calc.py:2-2", "repro.py").returncode == 0
    sloppy.commit({"calc.py": "import sys\n\nsys.path\n\n\n" + sloppy.show("HEAD", "calc.py")})
    assert not pieces(sloppy.trim("--keep", "nothing.txt"), removed=True)


def test_each_finding_is_asked_once_and_a_no_can_be_saved(repo):
    repo.start({"calc.py": BROKEN, "check.py": CHECK})
    script = "from calc import add\n\nfor n in range(3):\n    print(add(n, n))\nprint('done')\n"
    repo.commit({"repro.py": script, "calc.py": SLOPPY})
    done = repo.cli("-i", "--json", "--test", "python check.py", stdin="y\nn\ny\n")
    assert done.stderr.count("Remove this") == 2
    (gone,) = {piece["path"] for piece in pieces(json.loads(done.stdout), removed=True)}
    assert {piece["path"] for piece in pieces(repo.trim(), removed=True)} == {gone}


def test_a_line_that_another_diff_would_show_as_added_is_no_error():
    base, tip = "a()\nend()\n", "a()\nend()\nb()\nend()\n"
    environment = Scripted(lambda *_: True)
    files, _ = environment.trim({"m.py": base}, {"m.py": tip}, drop=["m.py:2", "m.py:3", "m.py:4"])
    assert files == {"m.py": base}
