import pytest

from git_trim.diffs import read_diff
from reports.made_results import committed_result


@pytest.mark.parametrize("quote_path", ["true", "false"])
def test_names_are_read_as_git_has_them(repo, quote_path):
    repo.git("config", "core.quotePath", quote_path)
    names = ["a b/c b/d.py", 'quo"te\\.py', "tab\tnew\nline.py", "naïve.py"]
    tip = {name: name for name in names} | {"old.txt": None, "new é.txt": "moved\n"}
    result = committed_result(repo, {"old.txt": "moved\n"}, tip, {})
    assert {file.path for file in read_diff(result.original_patch)} == {*names, "new é.txt"}


def test_lines_are_numbered_on_both_sides(repo):
    result = committed_result(repo, {"f": "a\n-- b\nc\x0c\r\n"}, {"f": "a\nc\x0c\r\n++ d"}, {})
    [file] = read_diff(result.original_patch)
    assert [tuple(line) for line in file.hunks[0].lines] == [
        (" ", "a", 1, 1),
        ("-", "-- b", 2, 2),
        (" ", "c\x0c\r", 3, 2),
        ("+", "++ d", 4, 3),
        ("\\", " No newline at end of file", 4, 4),
    ]


def test_files_without_lines_are_read(repo):
    result = committed_result(repo, {"gone file": ""}, {"gone file": None, "a b": b"\0"}, {})
    files = read_diff(result.original_patch)
    assert [(file.path, file.created, file.deleted, file.hunks) for file in files] == [
        ("a b", True, False, []),
        ("gone file", False, True, []),
    ]


def test_a_plain_diff_from_a_mail_is_read():
    [file] = read_diff("Hello\n--- a/f\n+++ b/f\n@@ -1,2 +1,2 @@\n\n-a\n+b\n-- \n2.39\n")
    assert file.path == "f"
    assert [line.sign + line.text for line in file.hunks[0].lines] == [" ", "-a", "+b"]
