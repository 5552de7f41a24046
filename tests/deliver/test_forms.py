"""--commits squash, keep and cleanup."""

import subprocess

import pytest

from support import BROKEN, CHECK, FIXED, SLOPPY, needs, notes


def subjects(repo, tip="agent"):
    return repo.git("log", "--reverse", "--format=%s", f"main..{tip}").splitlines()


def versions(repo, path, tip="agent"):
    commits = repo.git("rev-list", "--reverse", f"main..{tip}").split()
    return [repo.show(commit, path) for commit in commits]


def said(result):
    return " ".join(note.text for note in result.notes)


def text(lines):
    return "".join(f"{line}\n" for line in lines.split("|") if line)


# The base, each commit's version, the result, and what each commit should then hold.
STORIES = {
    "a line and its earlier wording": (
        "a = 1",
        ["a = 1|print('DEBUG a')", "a = 1|print('DEBUG a', a)|b = 2"],
        "a = 1|b = 2",
        ["a = 1", "a = 1|b = 2"],
    ),
    "other work that a removed line replaced stays": (
        "a = 1",
        ["a = 1|limit = choose(a)", "a = 1|print('DEBUG')"],
        "a = 1",
        ["a = 1|limit = choose(a)", "a = 1"],
    ),
    "other work between removed lines stays": (
        "a = 1",
        ["a = 1|print('one')|limit = choose(a)|print('two')", "a = 1|print('one')|print('two')"],
        "a = 1",
        ["a = 1|limit = choose(a)", "a = 1"],
    ),
    "a line that was deleted and written again": (
        "a = 1",
        ["a = 1|breakpoint()", "a = 2", "a = 2|breakpoint()"],
        "a = 2",
        ["a = 1", "a = 2", "a = 2"],
    ),
    "a block that was deleted and written again": (
        "a = 1",
        ["a = 1|show(|    a,|)", "a = 2", "a = 2|show(|    a,|)"],
        "a = 2",
        ["a = 1", "a = 2", "a = 2"],
    ),
    "the same line in other code stays": (
        "a = 1",
        ["def f():|    x = get()|    use(x)|def g():|    x = get()", "def f():|    use(1)|def g():|    x = get()"],
        "def f():|    use(1)",
        ["def f():|    x = get()|    use(x)", "def f():|    use(1)"],
    ),
    "a function that was edited later": (
        "a = 1",
        ["a = 1|def f():|    x = old()|    y = 1|    return x", "a = 2|def f():|    x = 5 * 7|    return x"],
        "a = 2",
        ["a = 1", "a = 2"],
    ),
    "a function that lost its last line": (
        "a = 1",
        ["def f():|    one()|    two()|a = 1", "def f():|    one()|a = 1"],
        "a = 1",
        ["a = 1", "a = 1"],
    ),
    "the base's line comes back through two attempts": (
        "a = 1|retries = 1|b = 1",
        ["a = 1|retries = 5|b = 1", "a = 2|retries = 9|b = 1"],
        "a = 2|retries = 1|b = 1",
        ["a = 1|retries = 1|b = 1", "a = 2|retries = 1|b = 1"],
    ),
    "one of two deleted lines comes back": (
        "a = 1|b = 2|c = 3|d = 4",
        ["a = 1|d = 4", "a = 0|d = 4"],
        "a = 0|b = 2|d = 4",
        ["a = 1|b = 2|d = 4", "a = 0|b = 2|d = 4"],
    ),
    "an unwrapped try": (
        "run(1)",
        ["try:|    run(1)|except OSError:|    pass", "try:|    run(2)|    more()|except OSError:|    pass"],
        "run(2)|more()",
        ["run(1)", "run(2)|more()"],
    ),
    "a formatter joins what is left": (
        "a = 1",
        ["a = 1|run(|    a,|    debug=True,|)", "a = 1|run(|    a,|    debug=True,|)|b = 2"],
        "a = 1|run(a)|b = 2",
        ["a = 1|run(a)", "a = 1|run(a)|b = 2"],
    ),
}  # fmt: skip


@pytest.mark.parametrize("name", STORIES)
def test_keep_takes_a_removal_out_of_each_commit(repo, hand_over, name):
    base, steps, result, expected = STORIES[name]
    repo.start({"a.py": text(base)})
    for number, step in enumerate(steps):
        repo.commit({"a.py": text(step), "step": str(number)})
    hand_over(repo, {"a.py": text(result)}, apply=True)
    assert versions(repo, "a.py") == [text(version) for version in expected]


def test_a_brace_of_other_code_is_not_taken(repo, hand_over):
    old, new = "function a() {|  first();|}", "function zebra(x, y) {|  return x + y;|}"
    repo.start({"a.js": "start();\n"})
    repo.commit({"a.js": text(f"start();|{old}")})
    repo.commit({"a.js": text(f"start();|{new}")})
    hand_over(repo, {"a.js": "start();\n"}, apply=True)
    assert versions(repo, "a.js") == [text(f"start();|{old}"), "start();\n"]


def test_what_would_break_an_earlier_commit_goes_in_a_last_one(repo, hand_over):
    repo.start({"a.py": "a = 1\n"})
    first = repo.commit({"a.py": text("a = 1|if a:|    print('DEBUG')")}, "Look")
    repo.commit(
        {"a.py": text("a = 1|if a:|    print('DEBUG')|    run()"), "repro.py": "1\n"}, "Run"
    )
    result = hand_over(repo, {"a.py": text("a = 1|if a:|    run()"), "repro.py": None}, apply=True)
    assert subjects(repo) == ["Look", "Run", "Clean up a.py"]
    assert repo.git("rev-parse", "HEAD~2") == first
    assert versions(repo, "repro.py") == [None] * 3
    assert "one last commit" in said(result)


HELPER = "def root(x):|    return math.sqrt(x)"


@pytest.mark.parametrize(
    ("first", "second", "result"),
    [
        (
            {"a.py": f"import math|a = 1|{HELPER}|b = root(4)"},
            {"a.py": f"import math|a = 1|{HELPER}|b = 2"},
            {"a.py": "a = 1|b = 2"},
        ),
        (
            {"a.py": f"import math|a = 1|{HELPER}", "b.py": "from a import root|b = root(4)"},
            {"b.py": "b = 2"},
            {"a.py": "a = 1"},
        ),
        (
            {"roots.py": f"import math|{HELPER}", "b.py": "import roots|b = roots.root(4)"},
            {"b.py": "b = 2"},
            {"roots.py": ""},
        ),
    ],
    ids=["in its own file", "in another file", "as a module"],
)
def test_what_an_earlier_commit_uses_goes_in_a_last_one(repo, hand_over, first, second, result):
    def files(lines_by_path):
        return {path: text(lines) or None for path, lines in lines_by_path.items()}

    repo.start({"a.py": "a = 1\n"})
    repo.commit(files(first), "Take a root")
    tip = repo.commit(files(second), "Use a constant")
    assert "one last commit" in said(hand_over(repo, files(result), apply=True))
    assert repo.git("rev-parse", "HEAD^") == tip


def test_a_helper_that_only_removed_lines_used_leaves_every_commit(repo, hand_over):
    repo.start({"a.py": "a = 1\n"})
    slop = f"import math|a = 1|{HELPER}|print(root(a))"
    repo.commit({"a.py": text(slop), "b.py": text("import math|b = math.pi")}, "Look")
    repo.commit({"a.py": text(f"{slop}|c = 3"), "b.py": "b = 3\n"}, "Round")
    hand_over(repo, {"a.py": text("a = 1|c = 3")}, apply=True)
    assert versions(repo, "a.py") == [text("a = 1"), text("a = 1|c = 3")]


def test_an_edit_to_the_bases_own_lines_goes_in_a_last_commit(repo, hand_over):
    repo.start({"a.txt": text("one|two|three")})
    repo.commit({"a.txt": text("one|two|three|four")}, "Add four")
    hand_over(repo, {"a.txt": text("ONE|two|three|four")}, apply=True, message="Tidy")
    assert subjects(repo) == ["Add four", "Tidy"]


def test_keep_undoes_renames_modes_deletions_binaries_and_line_endings(repo, hand_over):
    base = {"old.txt": "a\nb\nc\n", "gone": "x\n", "tool": "y\n", "bin": "\0a", "dos": "p\r\nq\r\n"}
    repo.start(base)
    repo.git("mv", "old.txt", "new.txt")
    (repo.path / "tool").chmod(0o755)
    repo.commit({"gone": None, "bin": "\0b", "dos": "p\nq\n"}, "Shuffle")
    repo.commit({"work": "1\n"}, "Work")
    hand_over(repo, {**base, "new.txt": None}, apply=True)
    assert subjects(repo) == ["Work"]
    assert repo.git("diff", "--name-only", "main") == "work"


def test_keep_follows_a_rebase_in_authors_dates_messages_notes_and_hooks(repo, tmp_path):
    repo.start({"calc.py": BROKEN, "check.py": CHECK})
    untouched = repo.commit({"README.md": "Adds.\n"}, "Describe it")
    repo.commit({"repro.py": "from calc import add\n\nprint(add(2, 3))\n"})
    repo.write({"calc.py": SLOPPY})
    author = ("--author", "Claude <noreply@anthropic.com>", "--date", "2020-02-02T02:02:02+0530")
    repo.git("commit", "-qam", "Fix add\n\n# Why: caf\u00e9\n\nCloses: #4", *author)
    repo.git("config", "notes.rewriteRef", "refs/notes/commits")
    repo.git("notes", "add", "-m", "a note")
    fix, layout = repo.git("rev-parse", "HEAD"), "--format=%an %ae %aI%n%B%N"
    repo.commit({}, "Empty from the start")
    repo.write({".git/hooks/post-rewrite": f"#!/bin/sh\ncat >{tmp_path}/rewritten\n"})
    (repo.path / ".git/hooks/post-rewrite").chmod(0o755)
    assert subjects(repo, repo.trim("--commits", "keep")["commit"])[1] == "Fix add"
    document = repo.trim("--commits", "keep", "--apply")
    assert subjects(repo) == ["Describe it", "Fix add", "Empty from the start"]
    assert repo.git("rev-parse", "HEAD~2") == untouched
    assert repo.git("log", "-1", layout, "HEAD^") == repo.git("log", "-1", layout, fix)
    assert repo.show("HEAD^", "calc.py") == FIXED
    assert f"{fix} {repo.git('rev-parse', 'HEAD^')}\n" in (tmp_path / "rewritten").read_text()
    assert "Only the last commit's tree was tested" in notes(document, "history")[0]


@needs("ssh-keygen")
def test_keep_signs_each_commit(sloppy, hand_over, tmp_path):
    key = tmp_path / "key"
    subprocess.run(["ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-f", key], check=True)
    sloppy.commit({"more": ""})
    for name, value in (("commit.gpgsign", "1"), ("gpg.format", "ssh"), ("user.signingkey", key)):
        sloppy.git("config", name, value)
    dates = sloppy.git("log", "--format=%ad")
    hand_over(sloppy, {"calc.py": FIXED}, apply=True)
    signed = ["SSH SIGNATURE" in sloppy.git("cat-file", "commit", f"HEAD~{n}") for n in range(3)]
    assert (signed, sloppy.git("log", "--format=%ad")) == ([True, True, False], dates)


def test_cleanup_lists_what_went_and_may_follow_other_peoples_commits(sloppy):
    sloppy.git("commit", "-q", "--amend", "--no-edit", "--author", "Other <other@example.invalid>")
    assert "--commits cleanup" in sloppy.trim("--apply", status=2)["error"]["next_step"]
    document = sloppy.trim("--commits", "cleanup", "--apply")
    assert sloppy.git("rev-parse", "HEAD^") == document["head"]
    message = sloppy.git("log", "-1", "--format=%an%n%B")
    assert message.startswith("Test\nClean up calc.py and 1 other file\n")
    assert "- calc.py:2 in add (debug)" in message and "- repro.py" in message


def test_a_squash_does_not_close_what_the_removed_work_closed(repo, hand_over):
    repo.start({"a.txt": "a\n"})
    repo.commit({"retry.txt": "retry\n"}, "Add retries\n\nCloses: #42")
    repo.commit({"a.txt": "b\n"}, "Mend a\n\nCloses: #7")
    hand_over(repo, {"retry.txt": None}, "squash", apply=True)
    assert repo.git("log", "-1", "--format=%B") == "Mend a\n\nCloses: #7\n"


@pytest.mark.parametrize("form", ["squash", "keep"])
def test_a_branch_with_nothing_left_ends_at_its_base(sloppy, hand_over, take_back, form):
    before = sloppy.state()
    result = hand_over(sloppy, {"repro.py": None, "calc.py": BROKEN}, form, apply=True)
    assert (subjects(sloppy), "Nothing is left" in said(result)) == ([], True)
    take_back(sloppy)
    assert sloppy.state() == before


@pytest.mark.parametrize(
    ("form", "expected"), [("keep", [FIXED, FIXED]), ("cleanup", [None, SLOPPY, FIXED])]
)
def test_uncommitted_work_becomes_the_last_commit_of_a_new_branch(sloppy, form, expected):
    sloppy.write({"README.md": "Adds.\n"})
    sloppy.git("add", ".")
    sloppy.trim("main", "--staged", "--commits", form, "--branch", "tidy")
    assert versions(sloppy, "calc.py", "tidy") == [version or BROKEN for version in expected]
    assert sloppy.show("tidy", "README.md") == "Adds.\n"
