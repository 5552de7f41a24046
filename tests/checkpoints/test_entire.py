import json
import os
import shutil
from pathlib import Path

import pytest

from git_trim.trajectory.model import OfferedCheck
from support import SLOPPY, Repo

DATA = os.environ.get("GIT_TRIM_DATA")
HEX, ULID = "a1b2c3d4e5f6", "01KXDM08H2V0SZREV3NDG2R000"


def call(name, number, failed=False, **arguments):
    """A call and its result, as Claude Code logs them."""
    use = {"type": "tool_use", "id": f"call{number}", "name": name, "input": arguments}
    result = {"type": "tool_result", "tool_use_id": use["id"], "is_error": failed}
    result["content"] = "Exit code 1\n1 failed" if failed else "done"
    common = {"parentUuid": None, "sessionId": "s", "cwd": "/elsewhere/project"}
    return "".join(
        json.dumps({**common, "type": kind, "message": {"content": [block]}}) + "\n"
        for kind, block in (("assistant", use), ("user", result))
    )


def edit(number, old, new):
    path = "/elsewhere/project/calc.py"
    return call("Edit", number, file_path=path, old_string=old, new_string=new)


FIRST = edit(1, "    return", '    print("DEBUG add", a, b)\n    return')
FIRST += call("Bash", 2, failed=True, command="pytest -q")
SECOND = edit(3, "return a - b", "return a + b") + call("Bash", 4, command="pytest -q")


@pytest.fixture
def keep(tmp_path):
    """Store files, or a folder, under one of Entire's refs."""

    def keep(repo, ref, files):
        holder = Repo.create(tmp_path / "holder")
        if isinstance(files, Path):
            shutil.copytree(files, holder.path, dirs_exist_ok=True, copy_function=shutil.copyfile)
        holder.commit({} if isinstance(files, Path) else files)
        repo.git("fetch", "-q", holder.path, f"HEAD:{ref}")

    return keep


@pytest.mark.parametrize(
    ("name", "ref", "folder"),
    [
        (HEX, "refs/heads/entire/checkpoints/v1", "a1/b2c3d4e5f6/0"),
        (HEX, "refs/remotes/origin/entire/checkpoints/v1", "a1/b2c3d4e5f6"),
        (ULID, f"refs/entire/checkpoints/00/{ULID}", "0"),
    ],
)
def test_the_log_splits_the_commit(work, keep, read, name, ref, folder):
    keep(work, ref, {f"{folder}/full.jsonl": FIRST.rstrip(), f"{folder}/full.jsonl.001": SECOND})
    work.commit({"calc.py": SLOPPY}, f"Fix add\n\nEntire-Checkpoint: {name}")
    trajectory = read(work)
    assert (trajectory.format, trajectory.edits, trajectory.commands) == ("entire", 2, 2)
    added = trajectory.authorship["calc.py"].added
    outcomes = [[run.passed for run in trajectory.steps[added[line]].runs] for line in (1, 2)]
    assert outcomes == [[False], [True]]
    assert trajectory.checks == [OfferedCheck("pytest -q", known_runner=True)]


def test_cumulative_logs_count_once(work, keep, read):
    logs = {"a1/b2c3d4e5f6/0/full.jsonl": FIRST, "ff/b2c3d4e5f6/0/full.jsonl": FIRST + SECOND}
    keep(work, "refs/heads/entire/checkpoints/v1", logs)
    work.commit({"calc.py": SLOPPY.replace("+", "-")}, f"Look\n\nEntire-Checkpoint: {HEX}")
    work.commit({"calc.py": SLOPPY}, "Fix\n\nEntire-Checkpoint: ffb2c3d4e5f6")
    trajectory = read(work)
    assert (trajectory.edits, trajectory.commands) == (2, 2)
    added = trajectory.authorship["calc.py"].added
    assert added[1] < [step.title for step in trajectory.steps].index("Look") < added[2]


def test_a_checkpoint_that_is_missing_or_no_log_is_passed_over(work, keep, read):
    keep(work, f"refs/entire/checkpoints/00/{ULID}", {"0/full.jsonl": "not a log"})
    work.commit({"calc.py": SLOPPY}, f"x\n\nEntire-Checkpoint: {HEX}\nEntire-Checkpoint: {ULID}")
    trajectory = read(work)
    assert trajectory.format == "commits"
    assert "git fetch" in trajectory.remarks[0]
    assert "cannot be read" in trajectory.remarks[1]


@pytest.mark.skipif(not DATA, reason="GIT_TRIM_DATA is not set")
@pytest.mark.parametrize(
    ("sample", "name", "counts"),
    [
        ("branch-codex", "a6d0e699272c", (5, 0, 31)),
        ("branch-later-checkpoint", "002f876fb8bb", (12, 2, 100)),
        ("ref-claude", "01KXDM08H2V0SZREV3NDG2R38M", (7, 1, 24)),
    ],
)
def test_real_checkpoints(work, keep, read, sample, name, counts):
    own_ref = f"refs/entire/checkpoints/{name[-2:]}/{name}"
    ref = "refs/heads/entire/checkpoints/v1" if len(name) == 12 else own_ref
    keep(work, ref, Path(DATA, "samples/entire", sample, "tree"))
    work.commit({"calc.py": SLOPPY}, f"x\n\nEntire-Checkpoint: {name}")
    trajectory = read(work)
    assert (trajectory.edits, trajectory.failed_edits, trajectory.commands) == counts
