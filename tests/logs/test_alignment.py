import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from git_trim import TextEdit, TrimError
from git_trim.branch import NothingToTrim, open_branch
from git_trim.git.changes import FileChange
from git_trim.git.repository import Repository
from git_trim.git.span import Source
from git_trim.git.store import FILE, Entry, split_lines
from git_trim.trajectory.logs.attribution import attribute
from logs.formats import ROOT, Replace, Shell, Write, claude_code, mini_v1
from logs.story import BASE, CALLS, TIP, save, tell, trajectory_of
from support import BROKEN, FIXED

RUN = Shell("pytest")
FIX = Replace("calc.py", "a - b", "a + b")


def steps_of(repo, tip, calls, base=BASE, path="calc.py"):
    repo.start(base)
    repo.commit(tip)
    by = trajectory_of(repo, calls).authorship[path]
    return by.added, by.deleted


def test_what_the_log_does_not_explain_has_no_step(repo):
    tip = {"calc.py": "import by_hand\n" + FIXED, "other.py": "x = 1\n"}
    assert steps_of(repo, tip, [FIX]) == ({2: 0}, {1: 0})
    assert trajectory_of(repo, [FIX]).authorship["other.py"].last_step is None


def test_a_failed_edit_explains_nothing(repo):
    calls = [FIX._replace(ok=False), Write("x.py", "")]
    assert steps_of(repo, {"calc.py": FIXED, "x.py": ""}, calls) == ({}, {})


def test_a_formatter_does_not_hide_who_wrote_a_line(repo):
    calls = [Replace("calc.py", "    return a - b", "    log('adding')\n    return a+b")]
    tip = 'def add(a, b):\n    log("adding")\n    return a + b\n'
    assert steps_of(repo, {"calc.py": tip}, calls) == ({1: 0, 2: 0}, {1: 0})


def test_a_checkout_with_windows_line_ends(repo):
    base, tip = ({"calc.py": text.replace("\n", "\r\n")} for text in (BROKEN, TIP))
    assert steps_of(repo, tip, CALLS, base) == ({1: 1, 2: 2}, {1: 2})


def test_a_line_that_was_restored_and_written_again_is_the_later_steps(repo):
    calls = [FIX, RUN, Shell("git checkout calc.py"), RUN, Shell("sed -i 's/a - b/a + b/' calc.py")]
    assert steps_of(repo, {"calc.py": FIXED}, calls) == ({1: 2}, {1: 2})


@pytest.mark.parametrize(
    "command",
    [
        "sed -i '2c\\    return a + b' calc.py",
        "sed -i '' -e 's/-/+/' calc.py",
        "perl -pi -e 's/a - b/a + b/' calc.py",
        f"cd tests && tee ../calc.py <<EOF\n{FIXED}EOF",
        "{ head -1 calc.py; echo '    return a + b'; } > /tmp/new && mv /tmp/new calc.py",
        "python - <<'EOF'\np='calc.py'; t=open(p).read().replace('a - b','a + b')\n"
        "open(p,'w').write(t)\nEOF",
        "git apply <<'EOF'\n--- a/calc.py\n+++ b/calc.py\n@@ -2 +2 @@\n"
        "-    return a - b\n+    return a + b\nEOF",
    ],
)
def test_shell_edits_are_matched_by_their_text(repo, command):
    calls = [Write("repro.py", ""), RUN, Shell(command), Shell("grep 'return a + b' calc.py")]
    assert steps_of(repo, {"calc.py": FIXED}, calls) == ({1: 1}, {1: 1})


def test_a_deletion_counts_although_rm_also_failed(repo):
    calls = [Shell("rm calc.py missing.py", 1)]
    assert steps_of(repo, {"calc.py": None}, calls) == ({}, {0: 0, 1: 0})


def test_a_moved_file_keeps_its_history(repo):
    calls = [
        Write("draft.py", "first = 1\n"),
        RUN,
        Shell("mv draft.py new.py; echo 'b = 2' >> new.py"),
    ]
    tip = {"new.py": "first = 1\nb = 2\n"}
    assert steps_of(repo, tip, calls, path="new.py") == ({0: 0, 1: 1}, {})


@pytest.mark.parametrize("root", ["/testbed", "C:\\Users\\dev\\project", "./masked/project"])
def test_another_machines_root(repo, root):
    tell(repo)
    calls = [*CALLS[:-2], Shell(f"cd '{root}' && pytest '{root}/tests'")]
    trajectory = trajectory_of(repo, save(repo, claude_code(calls, root=root)))
    assert trajectory.authorship["calc.py"].added == {1: 1, 2: 2}
    assert "pytest tests" in [check.command for check in trajectory.checks]


@pytest.mark.parametrize("command", ["cd /testbed && pytest tests", "pytest /testbed/tests"])
def test_a_root_that_only_the_checks_spell_out(repo, command):
    tell(repo)
    log = save(repo, mini_v1([CALLS[5], Shell("cd /tmp && pytest"), Shell(command)]))
    assert [check.command for check in trajectory_of(repo, log).checks] == ["pytest tests"]


def test_a_session_that_started_above_the_repository(repo):
    tell(repo)
    calls = [FIX._replace(path="app/calc.py"), Write("notes.md", ""), Shell("cd app && pytest")]
    trajectory = trajectory_of(repo, calls)
    assert [step.paths for step in trajectory.steps] == [["calc.py"]]
    assert [check.command for check in trajectory.checks] == ["pytest"]


def test_no_path_leaves_the_tree(repo):
    tell(repo)
    paths = ["../up.py", "/etc/check.py", ".git/hooks/check.py", ".GIT/x.py", "a/../../b.py"]
    calls = [c for p in paths for c in (Write(p, "pass\n"), Shell(f"python {p}"))]
    trajectory = trajectory_of(repo, [FIX, *calls])
    assert len(trajectory.deleted_scripts) == len(paths)
    assert all(
        name.startswith("logged_") and "/" not in name for name in trajectory.deleted_scripts
    )


@pytest.mark.parametrize("path", ["", ".", "tests", "calc.py/inner.py"])
def test_a_deleted_script_displaces_nothing(repo, path):
    tell(repo)
    assert trajectory_of(repo, [FIX, Write(path, "pass\n")]).deleted_scripts == {}


def test_a_log_of_another_repository_is_refused(repo):
    tell(repo)
    with pytest.raises(TrimError, match=r"another repository.*src/server\.go"):
        trajectory_of(repo, [Replace("src/server.go", "a", "b"), Shell("go test ./...")])


@pytest.mark.parametrize("call", [Replace("tests/test_calc.py", "2", "4"), Write("repro.py", "")])
def test_a_log_of_other_work_is_remarked_on_but_not_refused(repo, call):
    tell(repo)
    trajectory = trajectory_of(repo, [call])
    assert trajectory.authorship["calc.py"].added == {}
    assert "explains none" in trajectory.remarks[0]


def test_only_untracked_lines_that_the_agent_wrote_are_claimed(repo):
    repo.start(BASE)
    repo.write({"mine.py": "mine = 2\n", "repro.py": "print(1)\nadded_by_hand()\n"})
    calls = [Replace("mine.py", "1", "2"), Write("repro.py", "print(1)\n")]
    authorship = trajectory_of(repo, calls, source=Source.WORKTREE).authorship
    assert authorship["mine.py"].last_step is None
    assert (authorship["repro.py"].last_step, authorship["repro.py"].others_added) == (0, {1})


def test_merged_lines_stay_protected_and_messages_are_kept(repo):
    tell(repo)
    repo.git("checkout", "-q", "-b", "colleague", "main")
    repo.commit({"theirs.py": "print('theirs')\n"})
    repo.git("checkout", "-q", "agent")
    repo.git("merge", "-q", "--no-edit", "colleague")
    trajectory = trajectory_of(repo, CALLS)
    assert trajectory.authorship["theirs.py"].others_added == {0}
    assert "Fix add" in trajectory.steps[0].message


def submitted(repo, diff):
    repo.git("checkout", "-q", "main")
    with open_branch(Repository(repo.path), None, log=save(repo, mini_v1(CALLS, diff))) as subject:
        assert subject.span.source is Source.PATCH
        return {change.path: b"".join(change.new_lines).decode() for change in subject.changes}


@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
def test_the_submitted_patch_is_the_tip_of_an_empty_range(repo, line_end):
    tell(repo)
    diff = repo.git("diff", "main").replace("\n", line_end)
    repo.git("checkout", "-q", "main")
    before = repo.state()
    assert submitted(repo, diff) == {"calc.py": TIP}
    assert repo.state() == before


def test_a_file_that_is_patched_already_is_left_out(repo):
    tell(repo)
    repo.commit({"setup.cfg": "[pinned]\n"})
    diff = repo.git("diff", "main")
    repo.git("checkout", "-q", "main")
    repo.commit({"setup.cfg": "[pinned]\n"})
    assert submitted(repo, diff) == {"calc.py": TIP}
    repo.commit({"calc.py": TIP})
    with pytest.raises(NothingToTrim, match="already"):
        submitted(repo, diff)


@pytest.mark.parametrize("path", ["../escape", ".git/hooks/pre-commit", "calc.py"])
def test_a_patch_that_does_not_fit_is_refused(repo, path):
    tell(repo)
    with pytest.raises(TrimError, match="does not apply"):
        submitted(repo, f"--- /dev/null\n+++ b/{path}\n@@ -0,0 +1 @@\n+x\n")
    assert not (repo.path.parent / "escape").exists()


def test_a_script_from_outside_is_given_a_place_in_the_tree(repo):
    tell(repo)
    script = Write("/tmp/repro.py", f"import sys\nsys.path.insert(0, '{ROOT}')\n")
    trajectory = trajectory_of(repo, [script, FIX, Shell("cd /tmp && python repro.py")])
    assert [check.command for check in trajectory.checks] == ["python logged_repro.py"]
    assert trajectory.deleted_scripts == {
        "logged_repro.py": b"import sys\nsys.path.insert(0, '.')\n"
    }


@settings(max_examples=150)
@given(st.lists(st.tuples(st.integers(0, 30), st.booleans()), max_size=12))
def test_each_line_goes_to_the_step_that_wrote_it(moves):
    lines = [f"base line {number}.\n" for number in range(6)]
    base, edits = "".join(lines).encode(), []
    for step, (position, replaces) in enumerate(moves):
        at = position % len(lines)
        new = [f"step {step} wrote this.\n"] + ([] if replaces else [lines[at]])
        edits.append((step, TextEdit("f", lines[at], "".join(new))))
        lines[at : at + 1] = new
    entry, sides = Entry(FILE, ""), map(split_lines, (base, "".join(lines).encode()))
    added = attribute(FileChange("f", "f", entry, entry, True, False, *sides), edits).added
    assert added == {n: int(line.split()[1]) for n, line in enumerate(lines) if "wrote" in line}
