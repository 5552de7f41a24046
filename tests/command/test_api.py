import pytest

import git_trim
from support import BROKEN, FIXED, SLOPPY, TEST


def test_trim(sloppy):
    result = git_trim.trim(sloppy.path, "main..HEAD", test=TEST, apply=True)
    assert (result.lines_before, result.lines_after, result.applied_to) == (6, 2, "agent")
    assert [piece.reason for piece in result.removed] == ["debug", "scratch"]
    assert sloppy.show("HEAD", "calc.py") == FIXED


def test_a_wrong_keyword_is_named(sloppy):
    with pytest.raises(git_trim.TrimError, match="Did you mean 'aggressive'"):
        git_trim.trim(sloppy.path, agressive=True)


def test_minimize_takes_parts_of_files_and_a_named_environment():
    steps = [[("calc.py", "    return", '    print("DEBUG add", a, b)\n    return')]]
    steps.append([git_trim.Edit("calc.py", "a - b", "a + b")])
    test = "python -c 'import calc; assert calc.add(2, 3) == 5'"
    files, result = git_trim.minimize(steps, "local", files={"calc.py": BROKEN}, test=test)
    assert files == {"calc.py": FIXED}
    assert [piece.step for piece in result.pieces] == [1, 2]


def test_an_undecided_answer_keeps_the_piece():
    steps = [[("calc.py", BROKEN, SLOPPY)]]
    files, _ = git_trim.minimize(steps, lambda files: files["calc.py"] == SLOPPY or None)
    assert files == {"calc.py": SLOPPY}


@pytest.mark.parametrize("edit", [("../x", None, ""), ("calc.py", "a", "b"), ("calc.py", "zz", "")])
def test_an_edit_that_does_not_fit(edit):
    with pytest.raises(git_trim.TrimError):
        git_trim.minimize([[edit]], bool, files={"calc.py": BROKEN})
