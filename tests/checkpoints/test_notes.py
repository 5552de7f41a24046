"""Notes that someone else wrote: ours by hand, and git-ai's; and aider's commits."""

import json
import os
import subprocess
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from git_trim.branch import open_branch
from git_trim.git.repository import Repository
from git_trim.trajectory.checkpoints.git_ai import parse_git_ai
from git_trim.trajectory.checkpoints.note import Note, NotedFile, NotedStep, parse_notes, write_note
from git_trim.trajectory.model import CheckRun, OfferedCheck
from git_trim.trajectory.reading import read_trajectory
from support import FIXED, SLOPPY

DATA = os.environ.get("GIT_TRIM_DATA")
GIT_AI_END = '---\n{"schema_version": "authorship/3.0.0"}\n'
TWO_STEPS = [
    {"title": "try", "files": {"calc.py": {"added": "2"}}},
    {"title": "fix", "files": {"calc.py": {"added": "3", "deleted": "2"}}},
]


def attach(repo, ref, note):
    text = note if isinstance(note, str) else json.dumps({"version": 1, **note})
    blob = repo.git("hash-object", "-w", "--stdin", stdin=text)
    repo.git("notes", f"--ref={ref}", "add", "-f", "-C", blob)


@pytest.fixture
def fixed(work):
    work.commit({"calc.py": SLOPPY}, "commit")
    return work


def test_with_nothing_recorded_it_costs_one_git_call(fixed, monkeypatch):
    calls, run = [], subprocess.Popen
    with open_branch(Repository(fixed.path), None) as branch:
        monkeypatch.setattr(subprocess, "Popen", lambda *a, **k: calls.append(a) or run(*a, **k))
        assert read_trajectory(branch.store, branch.span, branch.changes).format == "commits"
        assert len(calls) == 1


def test_a_note_by_hand_is_followed_through_later_commits(fixed, read, writers):
    document = json.dumps({"version": 1, "steps": TWO_STEPS, "unknown": 1}, indent=1)
    attach(fixed, "trim", "\ufeff" + document.replace("\n", "\r\n"))
    fixed.commit({"calc.py": "import os\n" + SLOPPY}, "later")
    assert writers(read(fixed), "calc.py") == {1: "later", 3: "try", 4: "fix"}


def test_lines_of_another_version_are_not_believed(fixed, read, writers):
    attach(fixed, "trim", {"steps": TWO_STEPS, "blobs": {"calc.py": "0" * 40}})
    assert writers(read(fixed), "calc.py") == {2: "commit", 3: "commit"}


def test_a_persons_step_is_protected(fixed, read):
    attach(fixed, "trim", {"steps": [TWO_STEPS[0] | {"by": "person"}, TWO_STEPS[1]]})
    assert read(fixed).authorship["calc.py"].others_added == {1}


def test_a_note_cannot_vouch_for_its_commands(fixed, read):
    commands = ["pytest -q && git push", "rm -rf .", "python repro.py", "python -m unittest test_x"]
    runs = [{"command": command, "passed": True, "known_runner": True} for command in commands]
    attach(fixed, "trim", {"steps": [{"runs": runs}], "scripts": {"test_x.py": "import os\n"}})
    assert read(fixed).checks == [
        OfferedCheck("pytest -q", True),
        OfferedCheck("python -m unittest test_x", False),
        OfferedCheck("python repro.py", False),
    ]


def test_no_path_in_a_note_leaves_the_repository(work, read):
    (work.path / "link").symlink_to("..")
    work.commit({"calc.py": FIXED})
    folders = ["..", "", ".git/hooks", "d/.GIT", "link", "calc.py", "g\0", "ok"]
    paths = ["calc.py", "pytest.py", *(f"{folder}/repro.py" for folder in folders)]
    step = {"title": "\x1b[2J", "files": {path: {} for path in paths}}
    attach(work, "trim", {"steps": [step], "scripts": dict.fromkeys(paths, "x")})
    trajectory = read(work)
    assert list(trajectory.deleted_scripts) == ["ok/repro.py"]
    assert (trajectory.steps[0].paths, trajectory.steps[0].title) == (["calc.py"], "\\x1b[2J")


@pytest.mark.parametrize(
    ("ref", "note"),
    [
        ("trim", '{"version": 1, "steps": ['),
        ("trim", '{"version": 2}'),
        ("trim", "[]"),
        ("trim", "[" * 100_000),
        ("trim", '{"version": ' + "1" * 5000 + "}"),
        ("trim", {"steps": [7]}),
        ("trim", {"steps": [{"files": {"calc.py": {"added": "1-999999999"}}}]}),
        ("trim", {"steps": [{"files": {"calc.py": {"added": "3-1"}}}]}),
        ("trim", {"steps": [{"runs": [{"command": "pytest \ud800"}]}]}),
        ("ai", "calc.py\n  abc 2\n"),
        ("ai", "  abc 2\n" + GIT_AI_END),
        ("ai", "calc.py\n  abc two\n" + GIT_AI_END),
    ],
    ids=lambda value: str(value)[:30],
)
def test_a_broken_note_is_passed_over_with_a_remark(fixed, read, ref, note):
    attach(fixed, ref, note)
    trajectory = read(fixed)
    assert (trajectory.format, len(trajectory.remarks)) == ("commits", 1)


def test_a_notes_ref_that_names_no_tree_is_passed_over(fixed, read):
    fixed.git("update-ref", "refs/notes/trim", fixed.git("rev-parse", "HEAD:calc.py"))
    assert "cannot be read" in read(fixed).remarks[0]


lines = st.dictionaries(st.integers(0, 30), st.integers(0, 2))
runs = st.builds(CheckRun, st.just("pytest"), st.none() | st.booleans(), st.text())
steps = st.builds(NotedStep, st.text(), st.text(), st.booleans(), st.lists(runs), st.none())
files = st.builds(NotedFile, st.text(), lines, lines, st.just(2))


@given(st.lists(steps, min_size=3, max_size=3), st.dictionaries(st.text(), files, max_size=3))
def test_a_written_note_reads_back_also_when_git_joins_two(steps, files):
    note = Note("notes", steps, files)
    assert parse_notes(write_note(note) + b"\n" + write_note(note)) == [note, note]


def test_git_ai_tells_an_agents_lines_from_a_persons(work, read):
    work.commit({"calc.py": SLOPPY + "mine = 1\nknown = 2\n", "my file.py": "a\nb\n"})
    attested = 'calc.py\n  s_1::t_1 2\n  s_1::t_2 3\n  h_1 5\n"my file.py"\n  s_1::t_2 1\n'
    attach(work, "ai", attested + GIT_AI_END)
    work.commit({"calc.py": "import os\n" + work.show("HEAD", "calc.py")})
    trajectory = read(work)
    calc = trajectory.authorship["calc.py"]
    assert (trajectory.format, calc.others_added, calc.others_deleted) == ("git-ai", {4, 5}, set())
    assert calc.added[2] != calc.added[3] == trajectory.authorship["my file.py"].added[0]
    assert trajectory.authorship["my file.py"].others_added == {1}


def test_an_old_git_ai_note_offers_the_commands_that_a_shell_would_take(fixed, read):
    commands = ["pytest -q", 'python -c "print(1) \ud83d"']
    messages = [{"name": "Bash", "input": {"command": command}} for command in commands]
    metadata = {"schema_version": "authorship/3.0.0", "prompts": {"a": {"messages": messages}}}
    attach(fixed, "ai", "calc.py\n  a 2-3\n---\n" + json.dumps(metadata))
    assert read(fixed).checks == [OfferedCheck("pytest -q", True)]


def test_a_git_ai_note_with_no_attestations_is_all_a_persons(fixed, read):
    attach(fixed, "ai", GIT_AI_END)
    calc = read(fixed).authorship["calc.py"]
    assert (calc.others_added, calc.others_deleted) == ({1, 2}, {1})


@pytest.mark.skipif(not DATA, reason="GIT_TRIM_DATA is not set")
@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("sessions", (5, 253, None)),
        ("legacy-no-messages", (9, 151, None)),
        ("legacy-with-messages", (1, 164, (7, 0, 8))),
    ],
)
def test_real_git_ai_notes(name, expected):
    [note] = parse_git_ai(Path(DATA, "samples/git-ai", f"{name}.note").read_bytes())
    assert (
        len(note.files),
        sum(len(f.added) for f in note.files.values()),
        note.counts,
    ) == expected


def test_aiders_commits_are_told_from_the_users(work, read):
    marked = "Test (aider)"
    for path, message, variables in [
        ("trailer", "x\n\nCo-authored-by: aider (model) <aider@aider.chat>", {}),
        ("author", "x", {"GIT_AUTHOR_NAME": marked, "GIT_COMMITTER_NAME": marked}),
        ("prefix", "aider: x", {}),
        ("other-agent", "x\n\nCo-Authored-By: Claude <noreply@example.invalid>", {}),
        ("users-through-aider", "x", {"GIT_COMMITTER_NAME": marked}),
        ("users", "x", {}),
    ]:
        work.write({path: f"{path}\n"})
        work.git("add", path)
        work.git("commit", "-qm", message, env=variables)
    trajectory = read(work)
    protected = {path for path, by in trajectory.authorship.items() if by.others_added}
    assert (trajectory.format, protected) == ("aider", {"users-through-aider", "users"})
    assert len(trajectory.steps) == 6


def test_a_mention_of_aider_protects_nothing(work, read):
    work.commit({"calc.py": FIXED}, "Stop the raider, as aider suggested")
    assert read(work).format == "commits"
