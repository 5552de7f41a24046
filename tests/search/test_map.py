"""What the search does with a map of which tests reach which lines."""

import sys

import pytest

from git_trim import Coverage
from scripted import Scripted, outcome_of
from support import notes, pieces

COUNT = 40


def module(*values):
    values = [*values, *[0] * COUNT][:COUNT]
    return "".join(f"def f{n}():\n    return {value}\n\n\n" for n, value in enumerate(values))


def suite_of(tests, alone_fails=()):
    """Runs m.py for real, and maps it if asked. Each test is an expression."""

    def script(files, command, _):
        reached, results = {}, {}
        for name in command.only_tests or tests:

            def trace(frame, event, argument, name=name):
                if frame.f_code.co_filename == "m.py" and frame.f_code.co_name != "<module>":
                    reached.setdefault(frame.f_lineno, set()).add(name)
                    return trace
                return None

            names, tracer = {}, sys.gettrace()
            exec(compile(files["m.py"], "m.py", "exec"), names)
            sys.settrace(trace)
            results[name] = bool(eval(tests[name], names))
            sys.settrace(tracer)
            results[name] &= not (command.only_tests and name in alone_fails)
        coverage = Coverage({"m.py": reached}, set(command.watched)) if command.watched else None
        return outcome_of(results, coverage)

    return Scripted(script)


def labels(result):
    return [(piece.verdict, piece.reason) for piece in result.pieces]


NEEDED, UNTESTED = ("needed", "tests-fail"), ("untested", "tests-pass")
PADDING = {f"test_other{n}": "True" for n in range(60)}


def test_one_whole_run_labels_every_piece():
    tests = {f"test_{n}": f"f{n}() == 1" if n < 10 else f"f{n}() < 2" for n in range(20)}
    environment = suite_of(tests | PADDING)
    _, result = environment.trim({"m.py": module()}, {"m.py": module(*[1] * 30)})
    assert labels(result) == [NEEDED] * 10 + [UNTESTED] * 20
    assert result.pieces[3].evidence == "Without it, `check` fails test_3"
    assert result.pieces[15].evidence == "It is run by 1 test, and none fails without it."
    assert result.pieces[25].evidence == "No test runs it."
    assert (len(environment.full_runs), result.runs) == (1, 4)


def test_a_test_that_fails_only_by_itself_needs_nothing():
    tests = {"test_0": "f0() == 1", "test_1": "f1() < 2"}
    environment = suite_of(tests | PADDING, alone_fails={"test_1"})
    _, result = environment.trim({"m.py": module()}, {"m.py": module(1, 1)})
    assert labels(result) == [NEEDED, UNTESTED]


def test_the_map_removes_nothing_by_itself():
    """A test that reads the source reaches no line."""
    tests = {"test_0": "f0() == 1", "test_source": "1 in f1.__code__.co_consts"}
    environment = suite_of(tests | PADDING)
    files, _ = environment.trim({"m.py": module()}, {"m.py": module(1, 1, 1)}, aggressive=True)
    assert files["m.py"] == module(1, 1)


def test_needed_pieces_are_rejected_by_their_own_tests():
    environment = suite_of({f"test_{n}": f"f{n}() == 1" for n in range(10)} | PADDING)
    files, _ = environment.trim({"m.py": module()}, {"m.py": module(*[1] * 30)}, aggressive=True)
    assert files["m.py"] == module(*[1] * 10)
    assert all(module(*[1] * 10)[:250] in seen["m.py"] for seen in environment.full_runs)


def test_a_folder_that_no_command_loads_is_not_untested_and_stays():
    tool = "def main():\n    return {}\n"
    files, result = suite_of({"test_0": "f0() == 1"}).trim(
        {"m.py": module(), "tools/t.py": tool.format(0)},
        {"m.py": module(1, 1), "tools/t.py": tool.format(1)},
        aggressive=True,
    )
    assert files == {"m.py": module(1), "tools/t.py": tool.format(1)}
    assert result.pieces[-1].reason == "blind"
    assert "tools/t.py" in next(note.text for note in result.notes if note.kind == "unseen")


@pytest.mark.parametrize(
    ("failing", "goes"), [("f0() + f1() * 0 == 1", True), ("f0() == 1", False)]
)
def test_an_attempt_is_abandoned_only_if_the_failing_test_runs_it(failing, goes):
    environment = suite_of({"test_red": failing, "test_green": "f1() < 99"} | PADDING)
    files, _ = environment.trim(
        {"m.py": module()}, {"m.py": module(0, "0 * 7")}, {"m.py": module(1, "0 * 7")}
    )
    assert (files["m.py"] == module(1)) == goes


@pytest.mark.parametrize("runner", ["pytest -q", "unittest"])
def test_with_a_real_runner_the_whole_suite_runs_once(repo, tmp_path, runner):
    log = tmp_path / "log"
    log.touch()
    tests = "import unittest, m\n\nclass Test(unittest.TestCase):\n"
    tests += "".join(f"    def test_f{n}(self): self.assertEqual(m.f{n}(), 1)\n" for n in range(3))
    tests += "    def test_loose(self): m.f3()\n"
    tests += "".join(f"    def test_x{n}(self): open('{log}', 'a').write('x')\n" for n in range(10))
    repo.start({"m.py": module(), "test_m.py": tests})
    repo.commit({"m.py": module(1, 1, 1, 1, 1)})
    document = repo.trim("--writable", log, test=f"python -m {runner}")
    assert [piece["verdict"] for piece in pieces(document)] == ["needed"] * 3 + ["untested"] * 2
    assert not notes(document, "blind")
    assert log.read_text() == "x" * 10
