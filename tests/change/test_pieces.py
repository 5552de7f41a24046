"""Where a change is cut, what its pieces are called, and what a search may take."""

import re

import pytest

from change.picking import cut
from git_trim.change.model import LineRange
from git_trim.errors import TrimError
from git_trim.git.repository import Repository
from git_trim.git.store import FILE, MAX_FOLDER_DEPTH, Store


def ids(change):
    return {piece.summary: piece.id for piece in change.pieces}


def taken_by_a_search(change, summary):
    [piece] = [piece for piece in change.pieces if piece.summary == summary]
    going = change.search_needs((), "piece").close(frozenset(), [piece.number])
    return [change.pieces[number].summary for number in sorted(going)]


def test_an_id_outlasts_edits_and_picks_elsewhere():
    marked = "+def f():\n+    x = [\n+        1,\n+        2,\n+    ]\n+    print(x)"
    before = ids(cut({"a.py": marked}))
    after = ids(cut({"0.py": "+y = 1", "a.py": f".import os\n+z = 2\n{marked}\n+    more()"}))
    split = ids(cut({"a.py": marked}, [LineRange("a.py", 3, 3)]))
    assert before.items() < after.items()
    assert before.items() < split.items()


def test_ids_differ_for_the_same_text_and_are_no_words():
    change = cut({"a.py": "+f()\n+f()", "b.py": "+f()"})
    found = [piece.id for piece in change.pieces] + [file.id for file in change.files]
    assert len(set(found)) == 5
    assert all(re.fullmatch(r"\d[a-z]\w{5}", each) for each in found)
    assert change.find(change.files[0].id) == change.files[0].pieces


def test_a_piece_knows_its_function():
    change = cut({"a.py": """
        +x = 1
        .class Parser:
        +    size = 2
        +    @cached
        +    def read(self):
        +        return 3
        .    def close(self):
        .        pass
        -        flush()
        .y = 4
    """})  # fmt: skip
    within = [piece.within for piece in change.pieces]
    assert within == [None, "Parser", "Parser.read", "Parser.read", "Parser.close"]


def test_a_comment_is_one_piece_apart_from_its_code():
    change = cut({"a.py": ".x = 1\n+# One,\n+# two.\n+y = 2\n+# Of old code.\n.z = 3"})
    comment, code, _ = change.pieces
    assert comment.added == [1, 2]
    assert change.described == {comment: [code]}


@pytest.mark.parametrize(
    ("marked", "last_use"),
    [
        ("-def add(a):\n+def add(a, verbose=False):\n+    note(verbose)\n.    return a", "note(verbose)"),
        ("+class A:\n+    def __init__(self, x):\n+        self.x = x\n+        start()", "self.x = x"),
        ("+from a import b, c\n+b()\n+c()", "b()"),
    ],
)  # fmt: skip
def test_a_last_use_is_not_held_by_what_defines_other_things(marked, last_use):
    assert taken_by_a_search(cut({"a.py": marked}), last_use) == [last_use]


def test_a_search_takes_a_helper_with_its_last_use():
    change = cut({"a.py": "+def _help():\n+    return 1\n.x = 1\n+_help()"})
    assert taken_by_a_search(change, "_help()") == ["def _help():", "return 1", "_help()"]


def test_a_search_follows_uses_that_are_only_possible():
    files = {
        "a.py": ".class A:\n.    x = 1\n+    def get(self): ...",
        "b.py": ".x = 1\n+thing.get()",
    }
    assert taken_by_a_search(cut(files), "def get(self): ...")[1:] == ["thing.get()"]
    files = {"a.py": ".x = 1\n+def full_name(): ...", "a.html": ".<p>\n+{{ full_name() }}"}
    assert taken_by_a_search(cut(files), "def full_name(): ...")[1:] == ["{{ full_name() }}"]


def test_one_name_in_two_go_packages():
    files = {
        "one/a.go": ".package one\n+func parse() {}",
        "two/a.go": ".package two\n+func parse() {}",
        "two/b.go": ".package two\n+var x = parse()",
    }
    change = cut(files)
    assert change.choice_needs.close(frozenset(), [0]) == {0}
    assert change.choice_needs.close(frozenset(), [1]) == {1, 2}


def test_a_path_may_be_deep_up_to_a_limit(repo, tmp_path):
    blob = repo.git("hash-object", "-w", "--stdin", stdin="text")
    store = Store(Repository(repo.path), tmp_path / "store")

    def nested(depth):
        repo.git("read-tree", "--empty")
        repo.git("update-index", "--add", "--cacheinfo", f"{FILE:o},{blob},{'d/' * depth}file")
        return repo.git("write-tree")

    [(path, _, _)] = store.differences(store.empty_tree, nested(MAX_FOLDER_DEPTH))
    assert store.edit_tree(nested(MAX_FOLDER_DEPTH), {path: None}) == store.empty_tree
    with pytest.raises(TrimError, match="folders deep"):
        store.differences(store.empty_tree, nested(1100))
