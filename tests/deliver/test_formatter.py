"""The `formatter` setting."""

import pytest

from git_trim.branch import open_branch
from git_trim.deliver.formatter import formatted
from git_trim.errors import TrimError
from git_trim.git.repository import Repository
from git_trim.git.store import FILE, Entry
from support import needs

CALL = 'run(\n    first,\n    second,\n    debug="a long value that does not fit"\n)\n'
SHORTER = "run(\n    first,\n    second\n)\n"
UNTIDY = "\nx  =  [1,2]\n"
CONFIG = "line-length = 50\n[format]\nskip-magic-trailing-comma = true\n"


def format_result(repo, files, command):
    """The files in which the formatted result differs from the head."""
    before = repo.state()
    with open_branch(Repository(repo.path), "main") as branch:
        store, head = branch.store, branch.span.head
        entries = {
            path: Entry(FILE, store.write_blob(text.encode())) for path, text in files.items()
        }
        tree = formatted(branch, store.edit_tree(head, entries), command)
        assert repo.state() == before
        return {
            path: store.read(new.object_id).decode()
            for path, _, new in store.differences(head, tree)
        }


@needs("ruff")
@pytest.mark.parametrize("command", ["ruff format", "ruff format .", "(ruff format)"])
def test_only_what_the_removal_left_untidy_is_formatted(repo, command):
    repo.start({"ruff.toml": CONFIG, "other.py": UNTIDY})
    repo.commit({"a b.py": CALL.replace('fit"', 'fit",') + UNTIDY})
    result = format_result(repo, {"a b.py": SHORTER + UNTIDY}, command)
    assert result == {"a b.py": "run(first, second)\n" + UNTIDY}


@needs("gofmt")
def test_lines_are_aligned_again_despite_a_file_that_the_formatter_cannot_read(repo):
    struct = "package a\n\ntype T struct {{\n{}}}\n".format
    repo.start({})
    repo.commit(
        {"a.go": struct("\tA         int\n\tBB        int\n\tDebugging bool\n"), "b.md": "x\ny\n"}
    )
    result = format_result(
        repo, {"a.go": struct("\tA         int\n\tBB        int\n"), "b.md": "x\n"}, "gofmt -w"
    )
    assert result == {"a.go": struct("\tA  int\n\tBB int\n"), "b.md": "x\n"}


def test_a_tool_in_the_projects_ignored_environment_is_found(repo):
    repo.start({".gitignore": ".venv\n"})
    repo.commit(
        {
            "a.txt": "one\n\nDEBUG\n\ntwo\n",
            ".venv/bin/squeeze": '#!/bin/sh\ncat -s "$1" >out; mv out "$1"\n',
        }
    )
    (repo.path / ".venv/bin/squeeze").chmod(0o755)
    result = format_result(repo, {"a.txt": "one\n\n\ntwo\n"}, ".venv/bin/squeeze")
    assert result == {"a.txt": "one\n\ntwo\n"}


def test_a_missing_formatter_is_an_error(sloppy):
    with pytest.raises(TrimError, match="could not be started"):
        format_result(sloppy, {"calc.py": "pass\n"}, "no-such-formatter")


@needs("ruff")
def test_the_setting_reaches_the_tested_tree_and_the_kept_commits(repo):
    repo.start({"ruff.toml": CONFIG, ".git-trim.toml": 'formatter = "ruff format"\n'})
    imports = (
        "from operator import (\n    add,\n    attrgetter,\n    itemgetter,\n    methodcaller,\n)\n"
    )
    body = "\n\ndef total(a, b):\n    return add(a, b)\n"
    repo.commit({"calc.py": imports + body})
    repo.commit({"README.md": "Adds.\n"})
    test = (
        "ruff format --no-cache --check . && python -c 'import calc; assert calc.total(2, 3) == 5'"
    )
    repo.trim("--drop", "calc.py:3-5", "--commits", "keep", "--apply", test=test)
    assert repo.show("HEAD^", "calc.py") == "from operator import add\n" + body
