import json

import pytest

from git_trim.git.span import Source
from git_trim.trajectory.model import OfferedCheck
from support import FIXED, SLOPPY, Repo

TRIED = 'def add(a, b):\n    print("DEBUG add", a, b)\n    return a - b\n'
STEPS = {2: "try", 3: "fix"}


@pytest.fixture
def session(work, checkpoint):
    """Two uncommitted steps, which wrote a line of calc.py each."""
    checkpoint(work, {}, "--test", "pytest -q", "--status", "1")
    checkpoint(work, {"calc.py": TRIED}, "-m", "try", "--test", "pytest -q", "--status", "1")
    checkpoint(work, {"calc.py": SLOPPY}, "-m", "fix", "--test", "pytest -q", "--status", "0")
    return work


@pytest.fixture
def clone(session, tmp_path):
    """A clone of the remote, as CI would make it after the branch is pushed."""
    remote = Repo.create(tmp_path / "remote", "--bare")
    session.git("remote", "add", "origin", remote.path)
    session.git("push", "-q", "origin", "main")

    def clone(name="clone"):
        session.git("clone", "-q", "-b", "agent", remote.path, tmp_path / name)
        return Repo(tmp_path / name)

    return clone


def note_on(repo, commit="HEAD"):
    return repo.git("notes", "--ref=trim", "show", commit)


def test_uncommitted_work_gets_steps_runs_and_checks(session, read, writers):
    trajectory = read(session, source=Source.WORKTREE)
    assert trajectory.format == "checkpoints"
    assert writers(trajectory, "calc.py") == STEPS
    assert trajectory.authorship["calc.py"].deleted == {1: 2}
    assert [run.passed for step in trajectory.steps for run in step.runs] == [False, False, True]
    assert session.show(trajectory.steps[1].commit, "calc.py") == TRIED
    assert trajectory.checks == [OfferedCheck("pytest -q", known_runner=True)]


def test_an_edit_after_the_last_checkpoint_is_the_commits(session, read, writers):
    session.commit({"calc.py": "import os\n" + SLOPPY}, "commit")
    assert writers(read(session), "calc.py") == {1: "commit", 3: "try", 4: "fix"}


def test_steps_outlive_amend_squash_and_rebase(session, checkpoint, read, writers):
    session.commit({}, "commit")
    checkpoint(session, {"calc.py": SLOPPY + "more = 1\n"}, "-m", "more")
    session.git("commit", "-qa", "--amend", "--no-edit")
    assert writers(read(session), "calc.py") == STEPS | {4: "more"}
    session.git("checkout", "-q", "main")
    session.commit({"calc.py": "import os\n\n" + session.show("main", "calc.py")})
    checkpoint(session, {})
    session.git("rebase", "-q", "main", "agent")
    assert writers(read(session), "calc.py") == {4: "try", 5: "fix", 6: "more"}


def test_a_step_may_go_into_two_commits(work, checkpoint, read, writers):
    checkpoint(work, {"a.py": "first = 1\n", "b.py": "second = 2\n"}, "-m", "both")
    work.git("add", "a.py")
    work.git("commit", "-qm", "a")
    work.commit({}, "b")
    trajectory = read(work)
    assert [step.title for step in trajectory.steps] == ["both", "a", "b"]
    assert writers(trajectory, "a.py") == writers(trajectory, "b.py") == {1: "both"}


def test_a_stash_does_not_rewrite_the_lines(session, checkpoint, read, writers):
    session.git("stash", "-q")
    checkpoint(session, {}, "-m", "stashed")
    session.git("stash", "pop", "-q")
    checkpoint(session, {}, "-m", "popped")
    assert writers(read(session, source=Source.WORKTREE), "calc.py") == STEPS


def test_another_branchs_checkpoints_explain_nothing(session, read):
    session.git("checkout", "-q", "--", ".")
    session.commit({"calc.py": "def add(a, b):\n    return sum((a, b))\n"})
    trajectory = read(session)
    assert (trajectory.format, trajectory.checks) == ("commits", [])


def claimed(trajectory):
    return {path for path, by in trajectory.authorship.items() if by.last_step is not None}


def test_only_files_that_the_agent_made_are_claimed(work, checkpoint, read):
    mine = {"notes.txt": "mine\n", "moved.txt": "also mine\n", "big.txt": "x" * (5 << 20)}
    checkpoint(work, {**mine, "hidden/.gitignore": "secret\n", "hidden/secret": "s\n"})
    checkpoint(work, {"notes.txt": "mine\nedited\n", "repro.py": "1\n", "big.txt": "small\n"})
    checkpoint(work, {"moved.txt": None, "old.txt": "also mine\n", "hidden/.gitignore": ""})
    checkpoint(work, {"adopted.py": "1\n"})
    work.write({"later.txt": "after the last checkpoint\n", "adopted.py": "1\nmine\n"})
    assert claimed(read(work, source=Source.WORKTREE)) == {"repro.py"}


def test_a_file_made_while_nothing_watched_is_not_claimed(session, checkpoint, read):
    checkpoint(session, {"before-start.txt": "mine\n"}, "--start")
    checkpoint(session, {"repro.py": "1\n"})
    session.git("commit", "-qam", "commit")
    checkpoint(session, {"after-commit.txt": "mine too\n"})
    assert claimed(read(session, source=Source.WORKTREE)) == {"repro.py"}


def test_a_deleted_script_is_kept_for_its_check(session, checkpoint, read):
    checkpoint(session, {"repro.py": "print(1)\n"}, "--test", "python repro.py")
    checkpoint(session, {"repro.py": None})
    session.commit({})
    trajectory = read(session)
    assert trajectory.deleted_scripts == {"repro.py": b"print(1)\n"}
    assert OfferedCheck("python repro.py", known_runner=False) in trajectory.checks


def test_the_next_checkpoint_writes_the_note(session, checkpoint):
    session.commit({})
    checkpoint(session, {})
    steps = json.loads(note_on(session))["steps"]
    assert [step.get("files") for step in steps] == [
        None,
        {"calc.py": {"added": "2"}},
        {"calc.py": {"added": "3", "deleted": "2"}},
    ]


def test_the_post_commit_hook_writes_the_note(session):
    session.cli("install", "post-commit")
    session.git("commit", "-qam", "commit")
    assert json.loads(note_on(session))["version"] == 1


def test_an_agents_own_note_is_left_alone(session, checkpoint):
    session.commit({})
    session.git("notes", "--ref=trim", "add", "-m", '{"version": 1}')
    assert checkpoint(session, {}, "--note") == "Wrote 0 notes.\n"
    assert note_on(session) == '{"version": 1}'


PRIVATE_COMMANDS = [
    "python -c 'print(\"PRIVATE\")'",
    "python PRIVATE_repro.py",
    "pytest test_PRIVATE.py",
    "API_KEY=PRIVATE pytest",
    "DJANGO_DB=PRIVATE pytest",
    "pytest --dsn postgres://u:PRIVATE@db/x",
    "pytest --db-pass=PRIVATE",
    "pytest /home/PRIVATE/tests",
    "./run.sh PRIVATE",
    "pytest --pw PRIVATE",
    "pytest -pPRIVATE",
    "pytest -p PRIVATE",
    "npm test -- PRIVATE",
    "make test PW=PRIVATE",
    "GOFLAGS=-ldflags=-X=PRIVATE go test",
    "pytest; echo PRIVATE > /dev/null",
]


def test_a_note_holds_nothing_that_was_not_committed(session, checkpoint):
    scratch = {"PRIVATE_repro.py": "print('PRIVATE')\n", "test_PRIVATE.py": "PRIVATE = 1\n"}
    checkpoint(session, {**scratch, "calc.py": SLOPPY + "# PRIVATE\n"})
    for command in PRIVATE_COMMANDS:
        checkpoint(session, {}, "--test", command, "--status", "0")
    checkpoint(session, {**dict.fromkeys(scratch), "calc.py": SLOPPY + "more = 1\n"})
    session.commit({})
    checkpoint(session, {}, "--note")
    assert "pytest -q" in note_on(session)
    assert "PRIVATE" not in note_on(session)
    checkpoint(session, {}, "--note", "--with-scripts")
    assert json.loads(note_on(session))["scripts"] == scratch


@pytest.mark.parametrize(
    "command",
    [
        "python -m pytest -xq --tb=short check.py::add -k 'add and not calc'",
        "PYTHONPATH=. uv run pytest -n 4 -p no:cacheprovider",
        "go test ./... -count=1",
        "cargo test --all-features add -- --nocapture",
    ],
)
def test_a_note_takes_harmless_options_and_committed_words(session, checkpoint, command):
    checkpoint(session, {}, "--test", command, "--status", "0")
    session.commit({})
    checkpoint(session, {}, "--note")
    assert command in note_on(session)


def test_steps_travel_to_a_clone(session, clone, checkpoint, read, writers):
    session.commit({})
    session.git("push", "-q", "origin", "agent")
    assert checkpoint(session, {}, "--push") == "Pushed 1 note.\n"
    assert checkpoint(session, {}, "--push") == "Pushed 0 notes.\n"
    ci = clone()
    assert checkpoint(ci, {}, "--fetch") == "Fetched 1 note.\n"
    trajectory = read(ci)
    assert (trajectory.format, writers(trajectory, "calc.py")) == ("notes", STEPS)
    assert trajectory.checks == [OfferedCheck("pytest -q", known_runner=True)]
    assert TRIED not in ci.git("cat-file", "--batch-all-objects", "--batch")


def test_a_push_keeps_others_notes_and_holds_back_other_branches(session, clone, checkpoint):
    pushed = session.commit({})
    session.git("push", "-q", "origin", "agent")
    colleague = clone()
    assert checkpoint(colleague, {}, "--fetch") == "Fetched 0 notes.\n"
    colleague.git("notes", "--ref=trim", "add", "-m", "theirs", "origin/main")
    colleague.git("push", "-q", "origin", "refs/notes/trim")
    session.git("checkout", "-qb", "private", "main")
    checkpoint(session, {"calc.py": FIXED + "plan = 1\n"})
    session.commit({})
    checkpoint(session, {}, "--note")
    session.git("checkout", "-q", "agent")
    checkpoint(session, {}, "--push")
    colleague.git("fetch", "-q", "origin", "refs/notes/trim:refs/notes/trim")
    noted = colleague.git("notes", "--ref=trim", "list").split()[1::2]
    assert set(noted) == {pushed, session.git("rev-parse", "main")}


def test_the_pre_push_hook_can_take_the_notes_along(session, clone, checkpoint):
    session.write({".git-trim.toml": 'branches = ["none"]\n'})
    session.commit({})
    session.cli("install", "pre-push", "--push-notes")
    session.git("push", "-q", "origin", "agent")
    assert checkpoint(clone(), {}, "--fetch") == "Fetched 1 note.\n"
